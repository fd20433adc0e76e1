"""Verify parts of a page's text against its pixels."""

import re
from collections.abc import Callable, Sequence

from ocrtriage.detect import tuning
from ocrtriage.detect.analysis import as_shares
from ocrtriage.detect.pixels.line_reader import LineVerifier
from ocrtriage.detect.pixels.page_text import PlacedText
from ocrtriage.detect.pixels.raster import LineBand, PageRaster
from ocrtriage.detect.words.doubts import is_level
from ocrtriage.detect.words.sampling import Excerpt, WordSample
from ocrtriage.language.lexicon import Lexicon
from ocrtriage.language.spelling import is_right_to_left
from ocrtriage.model.evidence import Box
from ocrtriage.pdf.canvas import Bitmap
from ocrtriage.verification.results import TextStatus, Verification

_CONTROL = re.compile("[\0-\x08\x0e-\x1f]")


class ExcerptReader:
    def __init__(self, raster: PageRaster, page: PlacedText, lexicon: Lexicon, lines: LineVerifier) -> None:
        self._raster, self._page, self._lexicon, self._lines = raster, page, lexicon, lines
        self._wrong: list[LineBand] = []

    def read(
        self, excerpt: Excerpt, draw: Callable[[LineBand], Bitmap], *, anywhere: bool = False
    ) -> Verification | None:
        """Verify an excerpt against the picture that `draw` makes, and keep its wrong words' boxes.

        With `anywhere`, the words may stand elsewhere in the text: a layer can lie beside its ink. None if
        there is no language data to read it with.
        """
        page, word = self._page, excerpt.word
        line, claim = page.lines[excerpt.line], page.text[excerpt.start : excerpt.end]
        whole = page.box_of(line, excerpt.start, excerpt.end)
        box = whole.shortened(tuning.LINE_LONGEST)
        cut = [excerpt.start > line.start, excerpt.end < line.end]
        cut = cut[::-1] if is_right_to_left(claim) else cut
        cut[1] |= box.length < whole.length
        picture, spelt = draw(box), page.text[word.start : word.end]

        def verify(text: str) -> Verification | None:
            return self._lines.verify(picture, text, self._lexicon, cut, spelt)

        found = verify(claim)
        if found and not anywhere and (wrong := found.words_that_are(TextStatus.WRONG)):
            spans = (
                (word, excerpt.start + word.places.start, excerpt.start + word.places.stop) for word in wrong
            )
            uneven = [word for word, start, end in spans if not is_level(page.text, page.places, start, end)]
            found = found.amended(uneven, TextStatus.UNKNOWN)
        if found and found.words_that_are(TextStatus.WRONG):
            # The transcript is a forecast. PDFium has the last word.
            given = _CONTROL.sub("\ufffd", " ".join(self._raster.canvas.text(box.band).split()))
            found = found.unless_right_in(verify(given)) if given not in (claim.strip(), "") else found
        if anywhere and found and not found.legible and (passage := passage_like(found.reading, page.text)):
            found = found.unless_right_in(verify(passage))
        for lost in found.words_that_are(TextStatus.WRONG) if found else ():
            self._wrong.append(box.part(lost.start / picture.width, lost.end / picture.width))
        return found

    def wrong_boxes(self, sample: WordSample) -> tuple[Box, ...]:
        """Return boxes, in fractions of the page, around words that OCR refuted or with a wrong glyph."""
        page, lines = self._page, list(self._wrong)
        for line, words in page.by_line(sorted(sample.settled[TextStatus.WRONG][: tuning.MAX_ROWS_KEPT])):
            lines += [page.box_of(line, word.start, min(word.end, line.end)) for word in words]
        return tuple(
            as_shares(line.bounds, self._raster.analysis.page)
            for line in _apart(lines[: tuning.MAX_ROWS_KEPT])
        )


def passage_like(reading: str, text: str) -> str:
    """The part of the text that is much the same as the reading, with a margin. Empty if there is none."""
    from rapidfuzz.fuzz import partial_ratio_alignment

    if len(reading) < tuning.EXCERPT_MIN_CHARS // 2:
        return ""
    text = " ".join(text.split())
    found = partial_ratio_alignment(reading, text, score_cutoff=tuning.PASSAGE_LIKENESS)
    margin = tuning.EXCERPT_MARGIN
    return text[max(found.dest_start - margin, 0) : found.dest_end + margin] if found else ""


def _apart(lines: Sequence[LineBand]) -> list[LineBand]:
    """Return the boxes, without those that are empty or lie on an earlier one."""
    kept: list[LineBand] = []
    for line in lines:
        if line.length and all(other.distance_to(*line.middle) > 0.5 for other in kept):
            kept.append(line)
    return kept
