"""Find where a page draws each code. PDFium tells no codes, so each gets a character of its own."""

import ctypes
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import pypdfium2 as pdfium
from pikepdf import Page, Pdf

from ocrtriage.ocr.font_repair.accents import sits_on
from ocrtriage.ocr.font_repair.font_objects import fonts_by_key, set_map
from ocrtriage.ocr.font_repair.glyphs import FontGlyph, SampleWord, Shape, WordPlace
from ocrtriage.ocr.native import placing
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.excerpt import as_file, excerpt

_STAND_INS = range(0x4E00, 0x9FFF)  # ideographs, which PDFium neither reorders nor expands
_LONGEST_WORD = 24
_NO_INK = 0.011  # points: PDFium gives a blank glyph a sliver of a box


class _Drawn(NamedTuple):
    glyph: FontGlyph
    origin: tuple[float, float]
    direction: tuple[float, float]
    em: float
    box: tuple[float, float, float, float]
    """All in the page's own space."""


def samples_on(
    pdf: Pdf,
    page: Page,
    number: int,
    glyphs: Sequence[FontGlyph],
    is_wanted: Callable[[Sequence[FontGlyph]], bool],
) -> Iterator[SampleWord]:
    """Yield the page's distinct words that are wanted. Also sets `shape` or `blank` on its `glyphs`."""
    by_char = dict(zip(map(chr, _STAND_INS), glyphs, strict=False))
    with excerpt(pdf, [page]) as probe:
        for key, font in fonts_by_key(probe.pages):
            set_map(probe, font, {g.code: char for char, g in by_char.items() if g.font.key == key})
        file = as_file(probe)
    with PdfiumDocument(file) as document, document.page(1) as shown:
        text = shown.get_textpage()
        count = text.count_chars()
        found = [by_char.get(chr(pdfium.raw.FPDFText_GetUnicode(text, at) & 0xFFFF)) for at in range(count)]
        for index, glyph in enumerate(found):
            if glyph and not glyph.blank and not glyph.shape:
                _measure(_drawn(text, index, glyph))
        seen = set()
        for start, stop in _words(found):
            if (word := tuple(filter(None, found[start:stop]))) not in seen and is_wanted(word):
                drawn = [_drawn(text, at, glyph) for at, glyph in enumerate(word, start)]
                if sample := _sample(drawn, shown, number):
                    seen.add(word)
                    yield sample


def _words(found: Sequence[FontGlyph | None]) -> Iterator[tuple[int, int]]:
    """Yield the (start, stop) of each run of inked glyphs, cutting runs that are too long."""
    start = 0
    for index, glyph in enumerate([*found, None]):
        gap = glyph is None or glyph.shape is None
        if gap or index - start == _LONGEST_WORD:
            if start < index:
                yield start, index
            start = index + gap


def _drawn(text: pdfium.PdfTextPage, index: int, glyph: FontGlyph) -> _Drawn:
    """Get from PDFium the position, direction, size and ink box of the character at `index`."""
    raw, x, y, matrix = pdfium.raw, ctypes.c_double(), ctypes.c_double(), pdfium.raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    raw.FPDFText_GetMatrix(text, index, matrix)
    size, length = raw.FPDFText_GetFontSize(text, index), math.hypot(matrix.a, matrix.b) or 1
    along = math.copysign(1 / length, size)
    em = abs(size * (matrix.a * matrix.d - matrix.b * matrix.c)) / length
    left, bottom, right, top = box = text.get_charbox(index)
    if part := glyph.inked_part:
        corners = [(u - 0.5, v - 0.5) for u in part[::2] for v in part[1::2]]
        a, b, c, d = (along * entry for entry in (matrix.a, matrix.b, matrix.c, matrix.d))
        c, d = (entry / (math.hypot(c, d) or 1) for entry in (c, d))
        xs = [(left + right) / 2 + (u * a + v * c) * (right - left) for u, v in corners]
        ys = [(bottom + top) / 2 + (u * b + v * d) * (top - bottom) for u, v in corners]
        box = min(xs), min(ys), max(xs), max(ys)
    return _Drawn(glyph, (x.value, y.value), (matrix.a * along, matrix.b * along), em, box)


def _ink(drawn: _Drawn, first: _Drawn) -> Shape:
    """A glyph's ink box, in points along the line and up from the origin of `first`."""
    (x0, y0), (dx, dy) = first.origin, first.direction
    corners = [(x - x0, y - y0) for x in drawn.box[::2] for y in drawn.box[1::2]]
    along, up = [x * dx + y * dy for x, y in corners], [y * dx - x * dy for x, y in corners]
    return Shape(min(along), min(up), max(along), max(up))


def _measure(drawn: _Drawn) -> None:
    """Set the glyph's `shape`, or mark it `blank` if it has no ink."""
    ink = _ink(drawn, drawn)
    if min(ink.top - ink.bottom, ink.right - ink.left) <= _NO_INK * max(1, drawn.em / 10):
        drawn.glyph.blank = True
    elif drawn.em:
        drawn.glyph.shape = Shape(*(edge / drawn.em for edge in ink))


def _sample(drawn: Sequence[_Drawn], page: pdfium.PdfPage, number: int) -> SampleWord | None:
    """Make a sample of a word, and set `leads` on its accents. None if off the page or not on one line."""
    first = drawn[0]
    inks = [_ink(each, first) for each in drawn]
    lefts, bottoms, rights, tops = zip(*inks, strict=True)
    ink = Shape(min(lefts), min(bottoms), max(rights), max(tops))
    shown = placing(page)
    x, y = shown(*first.origin)
    ahead = shown(first.origin[0] + first.direction[0], first.origin[1] + first.direction[1])
    width, height = page.get_size()
    tall = first.em * first.glyph.font.tall
    if not (0 <= x <= width and 0 <= y <= height) or not 0 < ink.top - ink.bottom < 3 * tall:
        return None
    glyphs, has_accents = [each.glyph for each in drawn], False
    for index in range(len(inks) - 1):
        has_accents |= sits_on(inks[index + 1], inks[index])
        follows = index > 0 and sits_on(inks[index], inks[index - 1])
        if not follows and sits_on(inks[index], inks[index + 1]) and glyphs[index] is drawn[index].glyph:
            has_accents = glyphs[index].leads = True
            glyphs[index : index + 2] = glyphs[index + 1], glyphs[index]
    angle = round(math.atan2(ahead[1] - y, ahead[0] - x), 2)
    return SampleWord(
        tuple(glyphs), WordPlace(number, x, y, (math.cos(angle), math.sin(angle)), first.em, ink), has_accents
    )
