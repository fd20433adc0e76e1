"""The widths of the standard fonts, which a file need not list."""

import ctypes
from functools import cache

from ocrtriage.detect import tuning
from ocrtriage.detect.fonts.widths import Widths


def standard_widths(name: bytes) -> Widths:
    bold, italic = b"Bold" in name, b"Italic" in name
    if b"Courier" in name:
        return _widths_of(b"Courier")
    if b"Times" in name:
        return _widths_of(b"Times-" + ((b"Bold" * bold + b"Italic" * italic) or b"Roman"))
    return _widths_of(b"Helvetica-Bold" if bold else b"Helvetica")


@cache
def _widths_of(name: bytes) -> Widths:
    import pypdfium2 as pdfium

    listed, width = [], ctypes.c_float()
    with pdfium.PdfDocument.new() as document:
        font = pdfium.raw.FPDFText_LoadStandardFont(document, name)
        for code in range(ord(" "), ord("~") + 1):
            pdfium.raw.FPDFFont_GetGlyphWidth(font, code, 1000, width)
            listed.append(b"%d" % round(width.value))
        pdfium.raw.FPDFFont_Close(font)
    widths = Widths(tuning.STANDARD_GLYPH_WIDTH)
    widths.read(b"32 [%s]" % b" ".join(listed), 0.001)
    return widths
