"""A page's text line by line, with the glyph behind each character and the place where it shows."""

import math
import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.analysis import LocatedText
from ocrtriage.detect.content.text import Span
from ocrtriage.detect.fonts.glyph_table import HIDDEN, GlyphTable
from ocrtriage.detect.pixels.raster import LineBand, PageRaster
from ocrtriage.detect.words.doubts import ODD_LINE, DoubtfulWord

_LOST = "\ufffd"
_LINE_END_HYPHENS = str.maketrans("\x02\ufffe", "--")
_BETWEEN_LINES = re.compile(r"\n| ?(?:[.·_…] ?){5,}")  # leaders too: line OCR stumbles over them
_LEADER_GLYPHS = 3  # with the spaces. More are letters that all extract as one sign.
_RIGHT_TO_LEFT = re.compile("[\u05d0-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


class PlacedTextLine(NamedTuple):
    start: int
    end: int
    """In the page's text."""
    span: Span
    """Its longest, which gives the size of its type."""
    whole: LineBand | None = None
    """Where the text is PDFium's, only the place of the whole line is known."""


class PlacedText(NamedTuple):
    text: str
    glyphs: str
    table: GlyphTable
    lines: list[PlacedTextLine]
    """In the order of the text."""
    places: "array[float]"
    replaced: Sequence[DoubtfulWord] = ()
    """Lines for which PDFium gives other words than their glyphs' own."""

    @property
    def ranges(self) -> list[range]:
        return [range(line.start, line.end) for line in self.lines]

    def by_line(self, words: Iterable[DoubtfulWord]) -> Iterator[tuple[PlacedTextLine, list[DoubtfulWord]]]:
        """Group words by their line. They must be in the order of the text, and lie within lines."""
        starts = [line.start for line in self.lines]
        for after, group in groupby(words, lambda word: bisect_right(starts, word.start)):
            yield self.lines[after - 1], list(group)

    def box_of(self, line: PlacedTextLine, start: int, end: int) -> LineBand:
        """Return the box around a line's characters `start` to `end`, in whichever order they are drawn."""
        if line.whole:
            return line.whole
        span, places = line.span, self.places
        cos, sin = self._direction(line)
        corners = [
            at for index in range(start, end) if self.text[index] != " " for at in (4 * index, 4 * index + 2)
        ] or [4 * start]
        along = [places[at] * cos + places[at + 1] * sin for at in corners]
        across = sorted(places[at + 1] * cos - places[at] * sin for at in corners)[len(corners) // 2]
        across -= 0 if span.font.vertical else tuning.FONT_LINE_LIFT * span.size
        first, last = min(along), max(*along, min(along) + span.size)
        ends = (
            first * cos - across * sin,
            first * sin + across * cos,
            last * cos - across * sin,
            last * sin + across * cos,
        )
        return LineBand(*ends, tuning.FONT_LINE_HEIGHT * span.size)

    def _direction(self, line: PlacedTextLine) -> tuple[float, float]:
        """The unit vector in which the line's glyphs advance."""
        places = self.places[4 * line.start : 4 * line.end]
        across, down = sum(places[2::4]) - sum(places[0::4]), sum(places[3::4]) - sum(places[1::4])
        length = math.hypot(across, down)
        return (across / length, down / length) if length > 0 else (1.0, 0.0)


def page_text(raster: PageRaster, *, hidden: bool = False) -> PlacedText:
    """Return the page's text in lines: the scanner's, or PDFium's where that cannot be predicted.

    With `hidden`, lines of invisible text are included.
    """
    located = raster.analysis.located
    assert located is not None
    page = PlacedText(
        located.text, located.glyphs, located.table, list(_lines(located, hidden)), located.places
    )
    return _ask_pdfium(page, raster) if raster.analysis.unforeseen else page


def _lines(located: LocatedText, hidden: bool) -> Iterator[PlacedTextLine]:
    """Split the text into lines, at line breaks, dot leaders and wide gaps."""
    text, glyphs = located.text, located.glyphs
    spans = [span for span in located.spans if span.size > 0]
    starts, places = [span.start for span in spans], located.places
    found = (match.span() for match in _BETWEEN_LINES.finditer(text))
    breaks = [(start, end) for start, end in found if len(set(glyphs[start:end])) <= _LEADER_GLYPHS]
    for span in spans[1:]:
        at = span.start
        if 2 <= at < len(text) and text[at - 1] == " ":
            gap = math.dist(places[4 * at - 6 : 4 * at - 4], places[4 * at : 4 * at + 2])
            if gap > tuning.LINE_MAX_GAP * span.size:
                breaks.append((at - 1, at))
    start = 0
    for end, after in [*sorted(breaks), (len(text), len(text))] if spans else ():
        if (hidden or glyphs[start:end].strip(HIDDEN + " ")) and text[start:end].strip():
            first, last = (max(bisect_right(starts, at) - 1, 0) for at in (start, end - 1))
            yield PlacedTextLine(start, end, max(spans[first : last + 1], key=lambda span: span.chars))
        start = max(start, after)


def _ask_pdfium(page: PlacedText, raster: PageRaster) -> PlacedText:
    """Return the page with PDFium's text for each line that the scanner could not predict.

    Where PDFium gives the page far less than is drawn, the lines that fall short count as lost.
    """
    whole = " ".join(raster.canvas.text().split())
    falls_short, given_words = (
        raster.analysis.evidence.chars - len(whole) + whole.count(" "),
        set(whole.split()),
    )
    unforeseen = [span.start for span in raster.spans if span.unforeseen]
    texts, glyphs, lines, replaced, start, asked = [], [], [], [], 0, 0
    for line in page.lines:
        text, shown = page.text[line.start : line.end], page.glyphs[line.start : line.end]
        box = page.box_of(line, line.start, line.end)
        holds_one = bisect_right(unforeseen, line.end - 1) > bisect_right(unforeseen, line.start - 1)
        is_as_foreseen = line.span.font.predictable and given_words.issuperset(text.split())
        if _RIGHT_TO_LEFT.search(text) or ((line.span.unforeseen or holds_one) and not is_as_foreseen):
            asked += 1
            given = (
                " ".join(raster.canvas.text(box.band).split()) if asked <= tuning.MAX_LINES_ASKED else text
            )
            if 2 * len(given) < len(text) and falls_short >= tuning.UNFORESEEN_CHARS:
                shown = "".join(
                    char if char == " " else _lost_glyph(page.table, line.span, char) for char in shown
                )
                text = "".join(char if char == " " else _LOST for char in text)
            elif box.is_square:  # or its band takes in other lines
                known = dict(zip(text, shown, strict=True)) | {" ": " "}
                if line.span.font.predictable and not _RIGHT_TO_LEFT.search(text):
                    letters = sum(len(word) for word in set(text.split()).difference(given.split()))
                    replaced += (
                        [DoubtfulWord(start, start + len(given), letters, ODD_LINE)] if letters else []
                    )
                text = given[:-1] + given[-1:].translate(_LINE_END_HYPHENS)
                shown = "".join(known.get(char) or page.table.glyph(line.span.font, char) for char in text)
            elif line.span.font.predictable and not _RIGHT_TO_LEFT.search(text):
                text = " ".join(
                    word if word in given_words else _LOST * len(word) for word in text.split(" ")
                )
                pairs = zip(text, shown, strict=True)
                shown = "".join(_lost_glyph(page.table, line.span, g) if c == _LOST else g for c, g in pairs)
        texts.append(text)
        glyphs.append(shown)
        lines.append(PlacedTextLine(start, start + len(text), line.span, box))
        start += len(text) + 1
    return PlacedText("\n".join(texts), "\n".join(glyphs), page.table, lines, array("f"), replaced)


def _lost_glyph(table: GlyphTable, span: Span, glyph: str) -> str:
    """Return a stand-in for a glyph whose text is lost here, since it may extract well elsewhere."""
    return table.glyph(span.font, chr(0xE000 | ord(glyph) & 0xFF))
