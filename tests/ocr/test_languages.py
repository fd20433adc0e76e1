import subprocess
import sys

import pytest
from support.languages import TEXTS, as_pdf, sheet

from ocrtriage.language.tessdata import find_data
from ocrtriage.model.ocr import Doubt, OcrStatus
from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.pdf.document import PdfiumDocument


def read(image, language="auto", hint=None):
    with PdfiumDocument(as_pdf(image)) as document:
        return recognise_page(document, 1, open_engine("tesseract", language), hint=hint)


@pytest.mark.parametrize(
    ("language", "turn", "hint"), [("deu", 0, None), ("rus", 180, None), ("deu", 90, "rus")]
)
def test_a_page_is_read_in_its_own_language_whatever_the_hint(language, turn, hint):
    ocr_result = read(sheet(TEXTS[language]).rotate(turn, expand=True), hint=hint)
    assert (ocr_result.language, ocr_result.outcome) == (language, OcrStatus.VERIFIED)
    assert ocr_result.text == "\n".join(TEXTS[language])


@pytest.mark.parametrize("other", ["deu", "rus"])
def test_each_part_of_a_mixed_page_is_read_in_its_language(other):
    lines = (*TEXTS["eng"], *TEXTS[other])
    assert read(sheet(lines)).text == "\n".join(lines)


def test_a_named_language_is_used_and_a_page_in_another_is_not_verified():
    ocr_result = read(sheet(TEXTS["deu"]), "eng")
    assert {line.language for line in ocr_result.lines} == {"eng"}
    assert (ocr_result.outcome, ocr_result.doubt) == (OcrStatus.LOW_CONFIDENCE, Doubt.OTHER_LANGUAGE)


def test_a_page_whose_data_is_missing_names_its_language(tmp_path, monkeypatch):
    for name in ("eng", "osd"):
        (tmp_path / f"{name}.traineddata").symlink_to(find_data([name])[0] / f"{name}.traineddata")
    for language in ("deu", "rus"):
        (tmp_path / f"{language}.pdf").write_bytes(as_pdf(sheet(TEXTS[language] * 2)).read())
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    program = """
import sys
from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.pdf.document import PdfiumDocument
for path in sys.argv[1:]:
    read = recognise_page(PdfiumDocument(open(path, "rb")), 1, open_engine())
    print(read.outcome, read.missing_language)
"""
    call = [sys.executable, "-c", program, tmp_path / "deu.pdf", tmp_path / "rus.pdf"]
    assert subprocess.check_output(call, text=True).splitlines() == [
        "low_confidence deu",
        "low_confidence rus",
    ]
