"""Read rows of ink in a page's pictures, and look their words up in its text."""

from functools import cached_property

from ocrtriage.detect import tuning
from ocrtriage.detect.pixels.excerpts import passage_like
from ocrtriage.detect.pixels.line_reader import LineVerifier
from ocrtriage.detect.pixels.picture_check import PlacedRow
from ocrtriage.detect.pixels.raster import LineBand, PageRaster
from ocrtriage.detect.pixels.views import LineCutter
from ocrtriage.detect.words.word_test import WordTest
from ocrtriage.language.lexicon import Lexicon
from ocrtriage.pdf.canvas import Bitmap
from ocrtriage.pdf.geometry import Rect
from ocrtriage.verification.results import Verification


class RowReader:
    def __init__(self, raster: PageRaster, word_test: WordTest, lines: LineVerifier) -> None:
        self.raster, self._word_test, self._lines = raster, word_test, lines
        self.cutter = LineCutter(raster)

    @cached_property
    def lexicon(self) -> Lexicon:
        located = self.raster.analysis.located
        return self._word_test.lexicon_for(located.text if located else "")

    def cut(self, place: PlacedRow) -> Bitmap:
        return self.cutter.cut(line_of(place).shortened(tuning.LINE_LONGEST), place.region)

    def read(self, place: PlacedRow, within: Rect | None = None) -> Verification | None:
        """OCR a row, and verify the text that lies on it. None without language data.

        If that text is mostly wrong, the most similar passage `within` a box, or in the page, is tried.
        """
        whole = line_of(place)
        line = whole.shortened(tuning.LINE_LONGEST)
        found = self._read(line, place, within, cut=line.length < whole.length)
        if found and not found.sure_letters and abs(line.x1 - line.x0) < abs(line.y1 - line.y0):
            # Ink does not tell which way an upright row reads, and the text on it may be junk.
            return self._read(line.part(1, 0), place, within, cut=False)
        return found

    def _read(
        self, line: LineBand, place: PlacedRow, within: Rect | None, *, cut: bool
    ) -> Verification | None:
        picture, has_text = self.cutter.cut(line, place.region), self.raster.analysis.evidence.chars
        margin = line.height / line.length  # a layer's letters lie only near their ink
        claim = (
            " ".join(self.raster.canvas.text(line.part(-margin, 1 + margin).band).split()) if has_text else ""
        )
        found = self._lines.verify(picture, claim, self.lexicon, (False, cut))
        if not (found and has_text and found.is_mostly_wrong):
            return found
        passage = passage_like(found.reading, self.raster.canvas.text(within))
        return self._lines.verify(picture, passage, self.lexicon, (False, cut)) if passage else found


def line_of(place: PlacedRow) -> LineBand:
    """Return a row's `LineBand`, running the same way as any text that lies on it."""
    row, _, span = place
    line = LineBand(row.x0, row.y0, row.x1, row.y1, tuning.LAYER_LINE_HEIGHT * row.height)
    if span and (row.x1 - row.x0) * (span.x1 - span.x0) + (row.y1 - row.y0) * (span.y1 - span.y0) < 0:
        return line.part(1, 0)
    return line
