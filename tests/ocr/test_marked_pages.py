"""Pen marks, boxes and foreign names among ordinary print."""

import pytest
from PIL import ImageDraw, ImageFont
from support.languages import as_pdf, sheet

from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.local.engine import LocalEngine
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.pdf.document import PdfiumDocument

TERMS = (
    "The parties agree that the goods shall be sent",
    "before the end of the month and that payment",
    "will follow within thirty days of the invoice",
    "which the seller sends to the office of the buyer",
)


def lines_of(image, engine=None):
    with PdfiumDocument(as_pdf(image)) as document:
        return recognise_page(document, 1, engine or open_engine(), dpi=300).text.splitlines()


def test_a_coloured_frame_is_no_stamp():
    image = sheet([*TERMS, "", "  Please pay before the end of March"])
    ImageDraw.Draw(image).rectangle((36, 244, 620, 310), outline=(200, 0, 0), width=4)
    assert lines_of(image) == [*TERMS, "Please pay before the end of March"]


def test_a_figure_in_a_box_is_no_cross():
    image = sheet([*TERMS, *["Number of children in the house"] * 3])
    pen, font = ImageDraw.Draw(image), ImageFont.truetype("DejaVuSans.ttf", 24)
    for row, figure in enumerate("248"):
        pen.rectangle((600, 214 + 46 * row, 634, 248 + 46 * row), outline="black", width=2)
        pen.text((617, 231 + 46 * row), figure, "black", font, anchor="mm")
    lines = lines_of(image)
    assert tuple(lines[:4]) == TERMS
    assert "☒" not in "".join(lines)


@pytest.mark.parametrize(
    ("language", "name", "second_opinion"),
    [("eng+rus", "Иван Петров", True), ("eng+deu", "Hans Müller", False)],
)
def test_a_name_is_read_in_another_language_that_was_named(language, name, second_opinion):
    lines = [*TERMS, f"The witness for the seller is {name} of the bank"]
    engine = LocalEngine("tesseract", language, second_opinion=second_opinion)
    assert lines_of(sheet(lines), engine) == lines
