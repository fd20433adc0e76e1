"""A page's native text: all that can be had without OCR."""

import ctypes
import math

import pypdfium2 as pdfium

from ocrtriage.pdf.annotations import annotation_page, drawn_values
from ocrtriage.pdf.document import PdfiumDocument

_SAMPLES = 40


def native_text(document: PdfiumDocument, number: int, *, annotations: bool = True) -> str:
    """Extract a page's text and what its form fields show. With `annotations`, also its stamps and notes."""
    with document.shown_page(number) as page:
        text = page.get_textpage()
        parts = content_text(text, whole_text(text)), annotation_text(page, number, markup=annotations)
    return "\n".join(filter(None, parts))


def content_text(text: pdfium.PdfTextPage, whole: str) -> str:
    """The text within the crop box, in the order in which it is drawn.

    PDFium's bounded text joins lines that start at one height, so a page whose lines run up or down is taken
    whole where that adds nothing. `whole` is its `whole_text`.
    """
    bounded, count = _bounded_text(text), text.count_chars()
    if bounded == whole or _unspaced(whole) != _unspaced(bounded):
        return bounded
    angles = (pdfium.raw.FPDFText_GetCharAngle(text, at) for at in range(0, count, count // _SAMPLES + 1))
    runs_across = [abs(math.cos(angle)) > 0.5 for angle in angles]
    return whole if 2 * sum(runs_across) < len(runs_across) else bounded


def annotation_text(page: pdfium.PdfPage, number: int, *, markup: bool) -> str:
    """What the form fields of a shown page say. With `markup`, also its stamps and notes."""
    if not pdfium.raw.FPDFPage_GetAnnotCount(page):
        return ""
    with annotation_page(page, number, markup=markup) as flattened:
        added = flattened.get_textpage().get_text_bounded() if flattened else ""
    drawn = _unspaced(added)
    undrawn = [value for value, _ in drawn_values(page) if _unspaced(value) not in drawn]
    return _tidied("\n".join(filter(None, [added, *undrawn])))


def whole_text(text: pdfium.PdfTextPage) -> str:
    """All of a page's text, with what lies outside the crop box and every line break that PDFium gave it."""
    count = text.count_chars()
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    return _tidied(_decoded(buffer, pdfium.raw.FPDFText_GetText(text, 0, count, buffer) if count > 0 else 0))


def _bounded_text(text: pdfium.PdfTextPage) -> str:
    """The text within the crop box. pypdfium2's own method has PDFium make it twice, once for its length."""
    left, bottom, right, top = text.page.get_bbox()
    buffer = (ctypes.c_ushort * (4 * max(text.count_chars(), 0) + 1))()  # each may bring a line break
    written = pdfium.raw.FPDFText_GetBoundedText(text, left, top, right, bottom, buffer, len(buffer))
    return _tidied(_decoded(buffer, written))


def _decoded(buffer: "ctypes.Array[ctypes.c_ushort]", count: int) -> str:
    return ctypes.string_at(buffer, 2 * count).decode("utf-16-le", "ignore")


def _tidied(text: str) -> str:
    """Normalise line ends, drop NULs, and restore the hyphens and line breaks where PDFium joined lines."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    return lines.replace("\x02", "-\n").replace("\ufffe", "-\n")


def _unspaced(text: str) -> str:
    return "".join(_tidied(text).split())
