"""Signs, figures and form fields, which a search needs exactly."""

import json
from unicodedata import normalize

import pytest
from support.small_pdfs import CASES

import ocrtriage
from ocrtriage.language.identify import name_of
from ocrtriage.model.ocr import OcrLine, OcrResult, OcrStatus, OcrWord
from ocrtriage.ocr.font_repair.repair import _doubted_for_accents

DETAILS = CASES.parent / "fixtures/details"
PASSAGES = json.loads((DETAILS / "passages.json").read_text("utf-8"))


@pytest.mark.parametrize("name", PASSAGES)
def test_passages_come_out_exactly(name):
    text = " ".join(normalize("NFKC", ocrtriage.extract(DETAILS / name, isolate=False).text).split())
    assert [passage for passage in PASSAGES[name] if normalize("NFKC", passage) not in text] == []


def test_digits_that_the_data_lacks_are_not_vouched_for():
    assert (
        ocrtriage.extract(DETAILS / "ocr_arabic_digits.pdf", isolate=False).page(1).outcome
        == "low-confidence"
    )


@pytest.mark.parametrize(("text", "is_verified"), [("Plze ´ ň", False), ("Plzeň isn´t far", True)])
def test_a_repaired_page_with_a_parted_word_is_not_verified(text, is_verified):
    line = OcrLine(tuple(OcrWord(word, 1, 0, 0, 1, 1) for word in text.split()))
    repaired = OcrResult(page=1, engine="", outcome=OcrStatus.VERIFIED, lines=(line,))
    assert (_doubted_for_accents(repaired).outcome is OcrStatus.VERIFIED) == is_verified


def test_traditional_chinese_is_called_so():
    assert name_of("chi_tra") == "Traditional Chinese"
