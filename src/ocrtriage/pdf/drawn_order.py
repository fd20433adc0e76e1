"""Whether a page draws its text as it is read. Such a page's text needs no layout, which costs more."""

import ctypes
import math

import pypdfium2 as pdfium
from pypdfium2 import raw

from ocrtriage.pdf import pdfium_calls as calls

_MOST_PIECES = 400  # past this, layout is as quick as the check
_LEAST_LINE_NUMBERS = 8


def is_one_flow(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, text: str) -> bool:
    """Whether each piece of text follows the last on its line or lies below it, and no lines are numbered."""
    count = raw.FPDFText_CountRects(text_page, 0, -1)
    if count > _MOST_PIECES or page.get_rotation() or "...." in text:
        return False
    if count and math.cos(raw.FPDFText_GetCharAngle(text_page, 0)) < 0.5:  # down the page is not onwards
        return False
    edges, handle = (ctypes.c_double * 4)(), ctypes.byref(text_page.raw.contents)
    addresses = calls.references(edges)
    last_right, last_top, last_bottom = 0.0, 1e9, 1e9
    for index in range(count):
        calls.get_rect(handle, index, *addresses)
        left, top, right, bottom = edges[:]
        if top + bottom > 2 * last_bottom:
            height = max(top, last_top) - min(bottom, last_bottom)
            if bottom > last_top + height / 2 or not -height / 3 < left - last_right < height:
                return False
            top, bottom = max(top, last_top), min(bottom, last_bottom)
        last_right, last_top, last_bottom = right, top, bottom
    ends = sum([line.lstrip()[:1].isdigit() or line.rstrip()[-1:].isdigit() for line in text.split("\n")])
    return ends < _LEAST_LINE_NUMBERS
