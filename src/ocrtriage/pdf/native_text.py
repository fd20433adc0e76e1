"""A page's native text: all that can be had without OCR."""

from ocrtriage.pdf.annotations import annotation_page, drawn_values
from ocrtriage.pdf.document import PdfiumDocument

# PDFium marks a hyphen at the end of a line, and joins the lines.
_TIDY = str.maketrans({"\x02": "-\n", "\ufffe": "-\n", "\r": "\n", "\0": ""})


def native_text(document: PdfiumDocument, number: int, *, annotations: bool = True) -> str:
    """With what its form fields show, and with `annotations` also what its stamps and notes do."""
    with document.shown_page(number) as page, annotation_page(page, number, markup=annotations) as flattened:
        content = page.get_textpage().get_text_bounded()
        added = flattened.get_textpage().get_text_bounded() if flattened else ""
        drawn = _unspaced(added)
        undrawn = [value for value in drawn_values(page) if _unspaced(value) not in drawn]
    return "\n".join(filter(None, [content, added, *undrawn])).replace("\r\n", "\n").translate(_TIDY)


def _unspaced(text: str) -> str:
    return "".join(text.translate(_TIDY).split())
