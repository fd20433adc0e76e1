"""L3 for pictures beside real text: try the rows on which the decision hangs."""

from collections.abc import Callable

from ocrtriage.detect import tuning
from ocrtriage.detect.pixels.ink.cover import any_in
from ocrtriage.detect.pixels.picture_check import PictureFindings, PlacedRow, weigh_rows
from ocrtriage.detect.pixels.row_reader import RowReader
from ocrtriage.language.kinds import letters_in
from ocrtriage.model.evidence import Pixels
from ocrtriage.verification.results import TextStatus


def try_flagged(reader: RowReader, findings: PictureFindings) -> Pixels:
    """The evidence without the rows that are no writing, or that repeat the text lying on their picture."""
    kept: list[PlacedRow] = []
    longest, rest = findings.loose[: tuning.ROWS_TRIED], findings.loose[tuning.ROWS_TRIED :]
    for count, place in enumerate(longest, 1):
        if _is_unsearchable_writing(reader, place):
            kept.append(place)
            if len(kept) == count == tuning.ROWS_TO_STAND:
                return findings.pixels
    sample = [place for place in rest if place.row.letters >= tuning.PHRASE_MIN_LETTERS]
    sample = sample[:: len(sample) // tuning.ROWS_TRIED + 1]
    standing = sum(_is_unsearchable_writing(reader, place) for place in sample)
    stands = len(kept) * tuning.ROWS_KEPT_ONE_IN > len(longest) or standing * tuning.ROWS_KEPT_ONE_IN > len(
        sample
    )
    return weigh_rows(findings, kept + rest if stands else kept, reader.raster)


def _is_unsearchable_writing(reader: RowReader, place: PlacedRow) -> bool:
    from ocrtriage.detect.pixels.pattern import is_pattern

    patterned = is_pattern(reader.cut(place))
    under_text = bool(place.region.images) and any_in(reader.raster.spans, *place.region.box)
    if not patterned and not under_text:
        return True
    found = reader.read(place, place.region.box if under_text else None)
    if found is None:
        return True
    right, _, lost = map(found.words_that_are, TextStatus)
    if under_text and not lost and 3 * len(right) > 2 * len(found.words):
        return False
    return not patterned or sum(len(word.reading) for word in lost) >= tuning.VOTING_WORD_MIN_LETTERS


def try_passed(reader: RowReader, findings: PictureFindings, is_flagged: Callable[[Pixels], bool]) -> Pixels:
    """The evidence with rows that the text on them does not repeat, and the words of a few short rows."""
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
