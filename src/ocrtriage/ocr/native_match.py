"""Find the recognised words that the page's native text already gives, at the same spot."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import pypdfium2 as pdfium
from msgspec.structs import replace

from ocrtriage.language.spelling import bare_letters, folded
from ocrtriage.model.ocr import NativeMatch, OcrLine, OcrWord
from ocrtriage.ocr.native import text_pages
from ocrtriage.pdf.document import PagePart, PdfiumDocument

_CELL = 24  # points: the side of a square in the look-up grid
_PRECISION = 100  # PDFium gives device coordinates as integers
# OCR may misread real text. But where it is sure and differs, the native text is what is wrong.
_SURE = 0.9
_ALIKE_IF_UNSURE = 0.5


class Glyph(NamedTuple):
    order: int
    """Its index in PDFium's text of the page. Form fields follow."""
    text: str
    x: float
    y: float
    hidden: bool


def native_glyphs(document: PdfiumDocument, number: int) -> list[Glyph]:
    """The page's characters, with their centres in the coordinates of a `OcrWord`."""
    raw = pdfium.raw
    glyphs: list[Glyph] = []
    x, y = ctypes.c_int(), ctypes.c_int()
    for part, page, text, first in text_pages(document, number):
        if part is PagePart.MARKUP:
            continue
        width, height = (round(side * _PRECISION) for side in page.get_size())
        for index in range(text.count_chars()):
            code = raw.FPDFText_GetUnicode(text, index)
            if code <= ord(" ") or code > 0x10FFFF:
                continue
            left, bottom, right, top = text.get_charbox(index)
            raw.FPDF_PageToDevice(page, 0, 0, width, height, 0, (left + right) / 2, (bottom + top) / 2, x, y)
            mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text, index))
            hidden = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            glyphs.append(Glyph(first + index, chr(code), x.value / _PRECISION, y.value / _PRECISION, hidden))
    return glyphs


def mark_native_matches(lines: Sequence[OcrLine], glyphs: Sequence[Glyph]) -> list[OcrLine]:
    """Return the lines with each word's `native_match` set from the glyphs that lie under it."""
    grid: defaultdict[tuple[int, int], list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        grid[int(glyph.x // _CELL), int(glyph.y // _CELL)].append(glyph)

    def under(word: OcrWord, line: OcrLine) -> Iterator[Glyph]:
        dx, dy = line.direction
        along, across = word.width / 2 + 1, word.height / 2 + 1
        reach_x, reach_y = abs(along * dx) + abs(across * dy), abs(along * dy) + abs(across * dx)
        for column in _cells(word.x, reach_x):
            for row in _cells(word.y, reach_y):
                for glyph in grid.get((column, row), ()):
                    x, y = glyph.x - word.x, glyph.y - word.y
                    if abs(x * dx + y * dy) <= along and abs(y * dx - x * dy) <= across:
                        yield glyph

    def marked(word: OcrWord, line: OcrLine) -> OcrWord:
        return replace(word, native_match=_match(word, sorted(under(word, line))))

    return [replace(line, words=tuple(marked(word, line) for word in line.words)) for line in lines]


def _cells(centre: float, reach: float) -> range:
    return range(int((centre - reach) // _CELL), int((centre + reach) // _CELL) + 1)


def _match(word: OcrWord, glyphs: Sequence[Glyph]) -> NativeMatch | None:
    """Whether the glyphs under a word spell it in visible text, in hidden text, or not at all (None)."""
    read = _plain(word.text)
    visible = _plain("".join(glyph.text for glyph in glyphs if not glyph.hidden))
    if folded(visible) == folded(read):
        return NativeMatch.VISIBLE
    if (
        visible
        and word.confidence < _SURE
        and SequenceMatcher(None, read, visible).ratio() >= _ALIKE_IF_UNSURE
    ):
        return NativeMatch.VISIBLE
    # A hidden layer is only another OCR's opinion, so it must agree exactly.
    hidden = _plain("".join(glyph.text for glyph in glyphs if glyph.hidden))
    return NativeMatch.HIDDEN if hidden == read else None


def _plain(text: str) -> str:
    return bare_letters(text.casefold()) or "." * bool(text)
