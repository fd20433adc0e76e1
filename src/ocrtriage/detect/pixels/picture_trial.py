"""L3 for pictures beside real text: try the rows on which the decision hangs.

The longest go first. A row does not count if it repeats the text on its picture, or is a pattern in which no
word is read. A few short rows in a large picture are read, and count if they are words.
"""

from collections.abc import Callable
from enum import Enum, auto

from ocrtriage.detect import tuning
from ocrtriage.detect.pixels.ink.cover import any_in
from ocrtriage.detect.pixels.picture_check import PictureFindings, PlacedRow, weigh_rows
from ocrtriage.detect.pixels.row_reader import RowReader
from ocrtriage.language.kinds import letters_in
from ocrtriage.model.evidence import Pixels
from ocrtriage.verification.results import TextStatus, Verification


class _RowKind(Enum):
    WORDS = auto()
    WRITING = auto()
    """No pattern, so it may be in any hand or script."""
    PATTERN = auto()
    REPEATED = auto()
    """By the text that lies on its picture."""


def try_flagged(reader: RowReader, findings: PictureFindings) -> Pixels:
    """Recount a flagged page's evidence without rows that are no writing, or that its text repeats."""
    tried: dict[PlacedRow, _RowKind] = {}
    for place in findings.loose[: tuning.ROWS_TRIED]:
        tried[place] = _try(reader, place)
        if len(tried) == tuning.ROWS_TO_STAND and set(tried.values()) <= {_RowKind.WORDS, _RowKind.WRITING}:
            return findings.pixels
    rest = findings.loose[tuning.ROWS_TRIED :]
    sample = [place for place in rest if place.row.letters >= tuning.PHRASE_MIN_LETTERS]
    tried |= {place: _try(reader, place) for place in sample[:: len(sample) // tuning.ROWS_TRIED + 1]}
    kept = []
    for region in {id(place.region): place.region for place in findings.loose}.values():
        own = {place: row for place, row in tried.items() if place.region is region}
        # Among many patterns, some look like writing by chance. Then only words count.
        if list(own.values()).count(_RowKind.PATTERN) * tuning.PATTERNS_ONE_IN >= len(own):
            own = {
                p: _RowKind.PATTERN if row is _RowKind.WRITING and not _has_words(reader.read(p)) else row
                for p, row in own.items()
            }
        standing = [place for place, row in own.items() if row in (_RowKind.WORDS, _RowKind.WRITING)]
        kept += standing
        if len(standing) * tuning.ROWS_KEPT_ONE_IN >= len(own):
            kept += [place for place in rest if place.region is region and place not in own]
    return weigh_rows(findings, kept, reader.raster)


def _try(reader: RowReader, place: PlacedRow) -> _RowKind:
    """Classify a row of ink. It is OCRed only if it looks like a pattern, or its picture has text on it."""
    from ocrtriage.detect.pixels.pattern import is_pattern

    patterned = is_pattern(reader.cut(place))
    under_text = bool(place.region.images) and any_in(reader.raster.spans, *place.region.box)
    if not patterned and not under_text:
        return _RowKind.WRITING
    found = reader.read(place, place.region.box if under_text else None)
    if found is None or _has_words(found):
        return _RowKind.WORDS
    if under_text and 3 * len(found.words_that_are(TextStatus.RIGHT)) > 2 * len(found.words):
        return _RowKind.REPEATED
    return _RowKind.PATTERN if patterned else _RowKind.WRITING


def _has_words(found: Verification | None) -> bool:
    """Whether OCR read words that the page's text lacks. True if there was no data to read with."""
    lost = found.words_that_are(TextStatus.WRONG) if found else None
    return lost is None or sum(len(word.reading) for word in lost) >= tuning.VOTING_WORD_MIN_LETTERS


def try_passed(reader: RowReader, findings: PictureFindings, is_flagged: Callable[[Pixels], bool]) -> Pixels:
    """OCR a few rows of a page that would be skipped, and return its evidence with what its text lacks.

    If the text on the longest covered rows is wrong, no row counts as covered. May change `findings.pixels`.
    """
    pixels, raster = findings.pixels, reader.raster
    if findings.covered and is_flagged(
        uncovered := weigh_rows(findings, findings.loose, raster, covers=False)
    ):
        longest = sorted(findings.covered, key=lambda place: -place.row.letters)[: tuning.ROWS_TO_STAND]
        readings = [reading for place in longest if (reading := reader.read(place))]
        if any(reading.is_mostly_wrong for reading in readings):
            return uncovered
    rows = [*findings.loose, *findings.covered]
    pixels.read_letters = sum(place.row.letters for place in rows) * tuning.READ_LETTERS_AN_INKED_ONE
    worth_reading = is_flagged(pixels)
    pixels.read_letters = 0
    for place in rows[: tuning.ROWS_TRIED] if worth_reading else ():
        if (reading := reader.read(place)) and reading.is_mostly_wrong:
            pixels.read_letters += letters_in(reading.reading)
    return pixels
