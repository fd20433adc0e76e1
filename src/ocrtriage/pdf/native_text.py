"""A page's native text: all that can be had without OCR."""

import math

import pypdfium2 as pdfium

from ocrtriage.pdf.annotations import annotation_page, drawn_values
from ocrtriage.pdf.document import PdfiumDocument

# PDFium marks a hyphen at the end of a line, and joins the lines.
_TIDY = str.maketrans({"\x02": "-\n", "\ufffe": "-\n", "\r": "\n", "\0": ""})
_SAMPLES = 40


def native_text(document: PdfiumDocument, number: int, *, annotations: bool = True) -> str:
    """Extract a page's text and what its form fields show. With `annotations`, also its stamps and notes."""
    with document.shown_page(number) as page:
        parts = content_text(page.get_textpage()), annotation_text(page, number, markup=annotations)
    return "\n".join(filter(None, parts))


def content_text(text: pdfium.PdfTextPage) -> str:
    """The text of the page's content, in the order in which it is drawn."""
    return _tidied(_within_page(text))


def annotation_text(page: pdfium.PdfPage, number: int, *, markup: bool) -> str:
    """What the form fields of a shown page say. With `markup`, also its stamps and notes."""
    with annotation_page(page, number, markup=markup) as flattened:
        added = flattened.get_textpage().get_text_bounded() if flattened else ""
    drawn = _unspaced(added)
    undrawn = [value for value, _ in drawn_values(page) if _unspaced(value) not in drawn]
    return _tidied("\n".join(filter(None, [added, *undrawn])))


def _tidied(text: str) -> str:
    return text.replace("\r\n", "\n").translate(_TIDY)


def _within_page(text: pdfium.PdfTextPage) -> str:
    """The text within the crop box.

    PDFium's bounded text joins lines that start at one height, so a page whose lines run up or down is taken
    whole where that adds nothing.
    """
    bounded: str = text.get_text_bounded()
    count = text.count_chars()
    angles = (pdfium.raw.FPDFText_GetCharAngle(text, at) for at in range(0, count, count // _SAMPLES + 1))
    runs_across = [abs(math.cos(angle)) > 0.5 for angle in angles]
    if 2 * sum(runs_across) < len(runs_across):
        whole: str = text.get_text_range()
        return whole if _unspaced(whole) == _unspaced(bounded) else bounded
    return bounded


def _unspaced(text: str) -> str:
    return "".join(text.translate(_TIDY).split())
