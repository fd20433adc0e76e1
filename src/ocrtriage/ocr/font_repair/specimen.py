"""Set a font's codes one by one in a PDF of their own, and ask PDFium about each."""

import ctypes
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pikepdf
import pypdfium2 as pdfium
from pikepdf import Dictionary, Object

from ocrtriage.ocr.font_repair.glyphs import Shape
from ocrtriage.pdf.canvas import Canvas
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.excerpt import as_file

_ROW = 40  # points
_CELL = 128  # pixels
_INK = 200


def extracted(font: Object, codes: Sequence[bytes]) -> list[dict[bytes, str]]:
    """What PDFium makes of each code on a line of its own: with the font's /ToUnicode, and without."""
    with pikepdf.new() as specimen:
        mapped = specimen.copy_foreign(font)
        unmapped = Dictionary({key: item for key, item in mapped.items() if key != "/ToUnicode"})
        # Twice, since PDFium drops a string that takes no room.
        rows = (
            f"BT /F 10 Tf 5 Tc 0 {_ROW * row} Td <{code.hex() * 2}> Tj ET" for row, code in enumerate(codes)
        )
        content = specimen.make_stream("\n".join(rows).encode())
        for variant in (mapped, unmapped):
            page = specimen.add_blank_page()
            page.Resources, page.Contents = Dictionary(Font=Dictionary(F=variant)), content
        file = as_file(specimen)
    with PdfiumDocument(file) as document:
        return [_by_row(document, number, codes) for number in (1, 2)]


def _by_row(document: PdfiumDocument, number: int, codes: Sequence[bytes]) -> dict[bytes, str]:
    """Extract a specimen page that has one code a row, and map each code to its text."""
    raw, x, y = pdfium.raw, ctypes.c_double(), ctypes.c_double()
    rows: dict[int, dict[tuple[float, float], str]] = defaultdict(lambda: defaultdict(str))
    with document.page(number) as page:
        text = page.get_textpage()
        for index in range(text.count_chars()):
            if raw.FPDFText_IsGenerated(text, index) != 1:
                raw.FPDFText_GetCharOrigin(text, index, x, y)
                point = min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF)
                char = "-" if raw.FPDFText_IsHyphen(text, index) == 1 else chr(point)
                rows[round(y.value / _ROW)][x.value, y.value] += char
    firsts = {codes[row]: next(iter(texts.values())) for row, texts in rows.items() if 0 <= row < len(codes)}
    return {c: t.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for c, t in firsts.items()}


def inked_parts(font: Object, codes: Sequence[bytes]) -> dict[bytes, Shape | None]:
    """Where each glyph's ink lies in the box that it states, from 0 to 1. None if it has no ink.

    A Type 3 font may state one box for all its glyphs.
    """
    with pikepdf.new() as specimen:
        resources = specimen.make_indirect(Dictionary(Font=Dictionary(F=specimen.copy_foreign(font))))
        for code in codes:
            page = specimen.add_blank_page()
            page.Resources = resources
            page.Contents = specimen.make_stream(f"BT /F 10 Tf 300 400 Td <{code.hex()}> Tj ET".encode())
        file = as_file(specimen)
    with PdfiumDocument(file) as document:
        return {code: _inked_part(document, number) for number, code in enumerate(codes, 1)}


def _inked_part(document: PdfiumDocument, number: int) -> Shape | None:
    """Render a specimen page's one glyph, and find its ink within its stated box. None if it has none."""
    with document.page(number) as page:
        left, bottom, right, top = next((item.get_bounds() for item in page.get_objects()), (0, 0, 0, 0))
        if left >= right or bottom >= top:
            return None
        across, down = _CELL / (right - left), _CELL / (top - bottom)
        to_cell = (across, 0, 0, down, -across * left, down * (top - page.get_height()))
        drawn = Canvas(page, None).draw(to_cell, _CELL, _CELL)
    rows, columns = np.nonzero(np.frombuffer(drawn.pixels, np.uint8).reshape(_CELL, _CELL)[::-1] < _INK)
    edges = (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if len(rows) else ()
    return Shape(*(float(edge) / _CELL for edge in edges)) if edges else None
