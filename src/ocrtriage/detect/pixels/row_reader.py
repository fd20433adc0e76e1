"""Read rows of ink in a page's pictures, and look their words up in its text."""

from functools import cached_property
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.pixels.agreement import (
    ReadWord,
    Searchable,
    align,
    is_sure,
    letters_in,
    plain,
    words_read,
)
from ocrtriage.detect.pixels.line_ocr import LineOcr, LineOcrChooser, LineWord
from ocrtriage.detect.pixels.picture_check import PlacedRow
from ocrtriage.detect.pixels.raster import LineBox, PageRaster
from ocrtriage.detect.pixels.views import LineCutter
from ocrtriage.detect.words.kinds import Kind, kind_of, words_in
from ocrtriage.detect.words.lexicon import Lexicon
from ocrtriage.detect.words.word_test import WordTest
from ocrtriage.pdf.canvas import Bitmap
from ocrtriage.pdf.geometry import Rect


class RowReading(NamedTuple):
    text: str
    words: list[ReadWord]
    lost: list[str]
    """The sure ones that the text has neither there, nor elsewhere beside the same neighbour."""
    found: list[str]
    """Those that it has, and that are words or were read fairly well."""
    local: str
    """The text that lies there."""
    fair: bool
    """Line OCR had some confidence."""
    alike: bool
    """Letter by letter, that is much the same as the reading."""
    letters: int
    """All that were read, as they weigh."""

    @property
    def mostly_lost(self) -> bool:
        return len(self.lost) > len(self.found)


class RowReader:
    def __init__(self, raster: PageRaster, word_test: WordTest, line_ocr: LineOcrChooser) -> None:
        self.raster, self._word_test, self._chooser = raster, word_test, line_ocr
        self._cutter = LineCutter(raster)

    @cached_property
    def text(self) -> str:
        return self.raster.canvas.text() if self.raster.analysis.evidence.chars else ""

    @cached_property
    def lexicon(self) -> Lexicon:
        return self._word_test.lexicon_for(self.text)

    def cut(self, place: PlacedRow) -> Bitmap:
        return self._cutter.cut(line_of(place).shortened(tuning.LINE_LONGEST), place.region)

    def read(
        self,
        place: PlacedRow,
        around: float = 0,
        heights: float = tuning.LINE_LONGEST,
        *,
        anywhere: Rect | bool = True,
    ) -> RowReading | None:
        """A part of the row, around a share of its length. None where no data reads the text on it.

        Its words are looked for in all the page's text, or in a box, or only on the row.
        """
        whole = line_of(place)
        share = min(heights * whole.height / whole.length, 1)
        first = min(max(around - share / 2, 0), 1 - share)
        line = whole.part(first, first + share)
        margin = (
            tuning.LAYER_ROW_REACH * line.height / line.length
        )  # a layer's letters lie only near their ink
        local = self.raster.canvas.text(line.part(-margin, 1 + margin).band) if self.text else ""
        line_ocr = self._chooser.choose(local or self.text, self.lexicon)
        if line_ocr is None:
            return None
        read = self._read_either_way(line, place, line_ocr)
        size = sum(len(word.text) for word in read)
        fair = sum(word.confidence * len(word.text) for word in read) >= tuning.FAIR_CONFIDENCE * size
        alike = (
            len(align(read, local).agreed)
            >= (tuning.LEGIBLE_LIKENESS if fair else tuning.CLOSE_LIKENESS) * size
            > 0
        )
        # Line OCR makes nonsense of a script that it lacks, but not whole words of another with confidence.
        if local and not alike and not line_ocr.reads(local) and 2 * _sure_letters(read, line_ocr) <= size:
            return None
        words = words_read(read, line_ocr.lexicon)
        has = self._has(words, Searchable(local, line_ocr.alphabet), anywhere=not alike and anywhere)
        # A word at either end may be cut in two.
        ends, spelt = [*words[:1], *words[-1:]], plain(local)
        cut = {word for word in ends if word.text in spelt}
        cut |= {
            word
            for word in ends
            if (first > 0 and word.start == 0) or (first + share < 1 and word.end >= size - 1)
        }
        lost = [
            word.text
            for word in words
            if word not in has | cut and _is_credible(word, spelt, line_ocr, alike=alike)
        ]
        found = [
            word.text
            for word in has
            if word.confidence >= tuning.FAIR_CONFIDENCE or line_ocr.lexicon.has(word.text)
        ]
        return RowReading(
            plain(" ".join(word.text for word in read)),
            words,
            lost,
            found,
            local,
            fair,
            alike,
            letters_in("".join(word.text for word in read)),
        )

    def _has(self, words: list[ReadWord], local: Searchable, *, anywhere: Rect | bool) -> set[ReadWord]:
        """A layer may lie beside its ink, so the rest of the text counts too."""
        has = {word for word in words if local.finds(word.text)}
        if anywhere and len(has) < len(words):
            passage = self._passage if anywhere is True else _run_together(self.raster.canvas.text(anywhere))
            for pair in (words[at : at + 2] for at in range(max(len(words) - 1, 1))):
                has.update(pair if "".join(word.text for word in pair) in passage else ())
        return has

    @cached_property
    def _passage(self) -> str:
        return _run_together(self.text)

    def _read_either_way(self, line: LineBox, place: PlacedRow, line_ocr: LineOcr) -> list[LineWord]:
        """Ink does not tell which way an upright row reads, and the text on it may be junk."""
        read = line_ocr.read(self._cutter.cut(line, place.region))
        if (
            abs(line.x1 - line.x0) > abs(line.y1 - line.y0)
            or _sure_letters(read, line_ocr) >= tuning.LONG_WORD_MIN_CHARS
        ):
            return read
        back = line_ocr.read(self._cutter.cut(line.part(1, 0), place.region))
        return max(read, back, key=lambda words: _sure_letters(words, line_ocr))


def line_of(place: PlacedRow) -> LineBox:
    """The text that lies on a row says which way it reads."""
    row, _, span = place
    line = LineBox(row.x0, row.y0, row.x1, row.y1, tuning.LAYER_LINE_HEIGHT * row.height)
    if span and (row.x1 - row.x0) * (span.x1 - span.x0) + (row.y1 - row.y0) * (span.y1 - span.y0) < 0:
        return line.part(1, 0)
    return line


def _sure_letters(read: list[LineWord], line_ocr: LineOcr) -> int:
    return sum(
        len(word.text) for word in words_read(read, line_ocr.lexicon) if is_sure(word, line_ocr.lexicon)
    )


def _is_credible(word: ReadWord, local: str, line_ocr: LineOcr, *, alike: bool) -> bool:
    """It needs no list behind it where the rest agrees, or its letters lie there spaced or reversed."""
    if is_sure(word, line_ocr.lexicon):
        return True
    if len(word.text) < tuning.VOTING_WORD_MIN_LETTERS:
        return False
    disordered = " ".join(word.text) in local or word.text[::-1] in local
    return disordered or (alike and word.confidence >= tuning.SURE_SHORT_CONFIDENCE)


def _run_together(text: str) -> str:
    """The words that are long enough to be compared."""
    text = plain(text)
    words = (text[start:end] for start, end in words_in(text))
    return "".join(
        word
        for word in words
        if len(word) + word.isdigit() >= tuning.WORD_MIN_CHARS or kind_of(word[0]) == Kind.UNSPACED
    )
