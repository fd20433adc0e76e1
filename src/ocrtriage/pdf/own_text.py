"""A page's own text: all that can be had without OCR."""

import ctypes
from collections.abc import Iterator

import pypdfium2 as pdfium

from ocrtriage.pdf.document import Document

# PDFium marks a hyphen at the end of a line, and joins the lines.
_TIDY = str.maketrans({"\x02": "-\n", "\ufffe": "-\n", "\r": "\n", "\0": ""})


def own_text(document: Document, number: int, *, annotations: bool = True) -> str:
    """With `annotations`, also what form fields and stamps show. That alters the open document's page."""
    raw = pdfium.raw
    with document.page(number) as page:
        unshown = list(_values_without_appearance(page))
        flattened = annotations and raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS
        if not flattened:  # nearly every page: spare it a second load
            return _tidy([page.get_textpage().get_text_bounded(), *unshown])
    return _tidy([document.text(number), *unshown])


def _tidy(parts: list[str]) -> str:
    return "\n".join(parts).replace("\r\n", "\n").translate(_TIDY)


def _values_without_appearance(page: pdfium.PdfPage) -> Iterator[str]:
    """Some form fillers leave it to the viewer to draw a field."""
    raw = pdfium.raw
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        size = raw.FPDFAnnot_GetStringValue(annotation, b"V", None, 0)
        if size > 2 and not raw.FPDFAnnot_HasKey(annotation, b"AP"):
            value = (ctypes.c_ushort * (size // 2))()
            raw.FPDFAnnot_GetStringValue(annotation, b"V", value, size)
            yield bytes(value).decode("utf-16-le", "replace")
        raw.FPDFPage_CloseAnnot(annotation)
