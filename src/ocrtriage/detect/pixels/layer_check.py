"""L3 for an earlier OCR layer: verify a sample of its words against the scan.

Text that lies on a scan's ink is a layer. It is bad if it leaves out much ink, covers writing with junk, or
lacks too many words. It passes only on words that were read and found, and else is `uncertain`.
"""

from array import array

from ocrtriage.detect import tuning
from ocrtriage.detect.pixels.excerpts import ExcerptReader
from ocrtriage.detect.pixels.line_reader import LineVerifier
from ocrtriage.detect.pixels.page_text import page_text
from ocrtriage.detect.pixels.picture_check import PictureFindings
from ocrtriage.detect.pixels.raster import LineBand
from ocrtriage.detect.pixels.row_reader import RowReader, line_of
from ocrtriage.detect.rules import is_layer_confirmed, layer_allowance
from ocrtriage.detect.words.doubts import LISTED, ODD_LINE, REPEATED, UNACCENTED, UNLISTED, misshapen_words
from ocrtriage.detect.words.layer_doubts import layer_doubts
from ocrtriage.detect.words.sampling import WordSample
from ocrtriage.detect.words.word_test import WordTest
from ocrtriage.language.kinds import letters_in
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.pdf.canvas import Bitmap
from ocrtriage.verification.glyphs import GlyphEvidence
from ocrtriage.verification.results import TextStatus

RIGHT, UNKNOWN, WRONG = TextStatus


class LayerChecker:
    """Checks each page's OCR layer separately. Pages share only the unlisted words that OCR confirmed."""

    def __init__(self, word_test: WordTest, lines: LineVerifier, settings: DetectionSettings) -> None:
        self._word_test, self._lines, self._settings = word_test, lines, settings
        self._confirmed: set[str] = set()

    def check(self, rows: RowReader, findings: PictureFindings) -> None:
        """OCR a sample of the layer's words, and record the results in `findings.pixels`.

        A bad layer also gets `evidence.wrong_words`.
        """
        pixels, page = findings.pixels, page_text(rows.raster, hidden=True)
        words = layer_doubts(page.text, page.ranges, rows.lexicon, self._confirmed)
        odd, listed = (
            sum(word.causes in kinds for word in words)
            for kinds in ((UNLISTED, REPEATED), (LISTED, UNACCENTED))
        )
        pixels.layer_oddity = round(odd / (odd + listed + 1), 3)
        if not self._word_test.installed:
            pixels.layer_unchecked = True
            return
        # A layer's letters lie only near their ink, so their places settle nothing.
        misshapen = misshapen_words(page.text, page.text, array("f"), rows.lexicon)
        words += [word for word in misshapen if page.text[word.start : word.end] not in self._confirmed]
        sample = WordSample(
            page.text, page.glyphs, page.ranges, words, GlyphEvidence(), whole_lines=not page.places
        )
        reader = ExcerptReader(rows.raster, page, rows.lexicon, self._lines)
        allowance, left_out = layer_allowance(pixels, self._settings), self._left_out(rows, findings)
        junk_counts = sum(
            word.letters for word in words if word.causes == ODD_LINE
        ) * tuning.JUNK_ONE_IN >= len(page.text)

        def cut(line: LineBand) -> Bitmap:
            return _cut_on_ink(line, rows, findings)

        for count in range(tuning.EXCERPTS_A_PAGE):
            if (
                left_out + sum(sample.least()) >= allowance
                or pixels.junk_letters >= self._settings.phrase_letters
            ):
                break
            is_settled = is_layer_confirmed(pixels) or count >= tuning.LAYER_MAX_UNCONFIRMED
            if (is_settled and left_out + sum(sample.most()) < allowance) or not (
                excerpt := sample.next_excerpt()
            ):
                break
            found = reader.read(excerpt, cut, anywhere=True)
            sample.note(excerpt, found)
            if found:
                right, unknown, wrong = (len(found.words_that_are(status)) for status in TextStatus)
                pixels.layer_words += right + wrong
                pixels.layer_words_found += right
                pixels.layer_words_unsure += unknown
                if junk_counts and excerpt.word.causes == ODD_LINE and not (found.legible or right):
                    pixels.junk_letters += letters_in(page.text[excerpt.start : excerpt.end])
        pixels.lost_letters = left_out + sum(sample.least())
        pixels.layer_unchecked = not is_layer_confirmed(pixels) and not self._lines.reads_script(page.text)
        pixels.junk_letters *= not pixels.layer_unchecked
        if pixels.lost_letters >= allowance:
            rows.raster.analysis.evidence.wrong_words = reader.wrong_boxes(sample)
        if len(self._confirmed) < tuning.MAX_KNOWN_WORDS:
            self._confirmed.update(page.text[word.start : word.end] for word in sample.settled[RIGHT])

    def _left_out(self, rows: RowReader, findings: PictureFindings) -> int:
        """The letters in lines that the layer leaves out. Signatures and seals give no words."""
        loose = [place for place in findings.loose if place.row.letters >= tuning.LEFT_OUT_MIN_LETTERS]
        if sum(place.row.letters for place in loose) < self._settings.line_letters:
            return 0
        readings = (rows.read(place) for place in loose[: tuning.ROWS_TRIED])
        return sum(letters_in(found.reading) for found in readings if found and found.is_mostly_wrong)


def _cut_on_ink(line: LineBand, rows: RowReader, findings: PictureFindings) -> Bitmap:
    """Return the picture of a layer's line, moved onto its row of ink if one is near.

    A layer says where along a line its words are. The ink says better how high the line is.
    """
    x, y = line.middle
    near = [
        (line_of(place).distance_to(x, y), place)
        for place in findings.covered
        if min(place.row.y0, place.row.y1) - line.height < y < max(place.row.y0, place.row.y1) + line.height
    ]
    distance, place = min(near, key=lambda pair: pair[0], default=(0, None))
    if place is None:
        return rows.raster.draw_line(line)
    moved = line.moved_onto(line_of(place), tuning.LAYER_END_REACH)
    is_its_row = distance < tuning.LAYER_ROW_REACH and 2 * moved.length > line.length
    return rows.cutter.cut(moved if is_its_row else line, place.region)
