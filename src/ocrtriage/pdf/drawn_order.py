"""Whether a page draws its text as it is read. Such a page's text needs no layout, which costs more."""

import ctypes

import pypdfium2 as pdfium
from pypdfium2 import raw

_MOST_PIECES = 400  # past this, layout is as quick as the check
_LEAST_LINE_NUMBERS = 8


def is_one_flow(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, text: str) -> bool:
    """Each piece of text follows the last on its line, or stands below it, and no lines are numbered."""
    count = raw.FPDFText_CountRects(text_page, 0, -1)
    if count > _MOST_PIECES or page.get_rotation() or "...." in text:
        return False
    # Bounded text drops a line break that PDFium put after a raised mark, and so glues two words.
    if text_page.count_chars() > len(text) + text.count("\n"):
        return False
    edges = [ctypes.c_double() for _ in range(4)]
    last_right, last_top, last_bottom, handle = 0.0, 1e9, 1e9, text_page.raw
    for index in range(count):
        raw.FPDFText_GetRect(handle, index, *edges)
        left, top, right, bottom = edges[0].value, edges[1].value, edges[2].value, edges[3].value
        if top + bottom > 2 * last_bottom:
            height = max(top, last_top) - min(bottom, last_bottom)
            if bottom > last_top + height / 2 or not -height / 3 < left - last_right < height:
                return False
            top, bottom = max(top, last_top), min(bottom, last_bottom)
        last_right, last_top, last_bottom = right, top, bottom
    ends = sum(line.lstrip()[:1].isdigit() or line.rstrip()[-1:].isdigit() for line in text.split("\n"))
    return ends < _LEAST_LINE_NUMBERS
