"""Stop PDFium from taking a page with wide gaps, as a table has, for one whose lines run down.

Otherwise it breaks the line at each character that is shown alone, or joins cells with no space between.
"""

import ctypes
import re
from collections.abc import Sequence

import pypdfium2 as pdfium
from pikepdf import Name, Page, Pdf, Rectangle

from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.glyphless import ADVANCE, GlyphlessFont
from ocrtriage.pdf.shown_text import with_resource

_SAME_BASELINE = 0.01  # points
_FALSE_SHARE = 0.1
_NAME = Name("/OCR-Flow")


def has_false_breaks(document: PdfiumDocument, number: int) -> bool:
    """Whether many of PDFium's line breaks on a page lie between characters on one baseline."""
    with document.page(number) as page:
        text, x, y = page.get_textpage(), ctypes.c_double(), ctypes.c_double()

        def origin(place: int) -> tuple[float, float]:
            index = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(text, place)
            pdfium.raw.FPDFText_GetCharOrigin(text, index, x, y)
            return x.value, y.value

        breaks = re.finditer("(?<=.)\r\n(?=.)", text.get_text_range(errors="replace"))
        steps = [(*origin(found.start() - 1), *origin(found.end())) for found in breaks]
    false = sum(left < right and abs(before - after) < _SAME_BASELINE for left, before, right, after in steps)
    return false > _FALSE_SHARE * len(steps)


def set_across(pdf: Pdf, pages: Sequence[Page]) -> None:
    """Add to each page an invisible space as wide as the page, so that PDFium reads its lines across."""
    if not pages:
        return
    font = GlyphlessFont()
    space, font_object = font.encode(" "), pdf.make_indirect(font.font(pdf, embedded=True))
    for page in pages:
        box = Rectangle(page.mediabox)
        matrix = f"{box.width / ADVANCE:.2f} 0 0 1 {box.llx:.2f} {box.lly + box.height / 2:.2f}"
        page.Resources = with_resource(page.resources, Name.Font, _NAME, font_object)
        shown = f"/Artifact BMC q BT 3 Tr {_NAME} 1 Tf {matrix} Tm {space} Tj ET Q EMC\n"
        page.contents_add(shown.encode(), prepend=True)
