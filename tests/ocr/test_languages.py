import pytest
from PIL import ImageFilter
from support.languages import TEXTS, as_pdf, sheet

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


def test_a_hint_of_another_script_does_not_outlast_poor_print():
    ocr_result = read(sheet(TEXTS["deu"]).filter(ImageFilter.GaussianBlur(2.9)), hint="chi_sim")
    assert {line.language for line in ocr_result.lines} == {"deu"}


def test_a_few_english_words_do_not_make_a_page_english():
    first, *others = TEXTS["rus"]
    ocr_result = read(sheet([first.replace(" ", " WITH THIS FILE FROM ", 1), *others]))
    assert ocr_result.text.split("\n")[1:] == others


def test_a_named_language_is_used_and_a_page_in_another_is_not_verified():
    ocr_result = read(sheet(TEXTS["deu"]), "eng")
    assert {line.language for line in ocr_result.lines} == {"eng"}
    assert (ocr_result.outcome, ocr_result.doubt) == (OcrStatus.LOW_CONFIDENCE, Doubt.OTHER_LANGUAGE)
