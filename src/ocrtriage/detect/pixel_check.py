"""L3 for pictures: weigh the rows of ink on a page against the text that lies on them."""

from collections.abc import Hashable, Iterable, Iterator
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from ocrtriage.detect import tuning
from ocrtriage.detect.content.text import Span
from ocrtriage.detect.ink.cover import cover
from ocrtriage.detect.ink.rows import Ink, Row
from ocrtriage.detect.regions import Region
from ocrtriage.detect.sight import Sight
from ocrtriage.detect.survey import as_shares
from ocrtriage.detect.views import glances_at, ink_in
from ocrtriage.evidence import Pixels

_REGIONS_REMEMBERED = 256


class Covered(NamedTuple):
    """A row of ink that text lies on."""

    row: Row
    span: Span
    region: Region


class Look(NamedTuple):
    pixels: Pixels
    covered: list[Covered]


class PixelChecker:
    """A picture that stands in the same place on many pages is looked at once."""

    def __init__(self) -> None:
        self._seen: dict[Hashable, Ink] = {}

    def look(self, sight: Sight) -> Look:
        page = sight.survey.page
        regions = sight.survey.regions or [Region((0, 0, page.width, page.height), [], 1)]
        return _weigh(((region, self._ink_in(region, sight)) for region in regions), sight)

    def _ink_in(self, region: Region, sight: Sight) -> Ink:
        if not sight.survey.regions or sight.is_overlaid(region.box):
            return ink_in(region, sight)
        images = tuple((placed.image.key, placed.matrix) for placed in region.images)
        key = (region.box, region.shapes, images)
        if key not in self._seen:
            if len(self._seen) >= _REGIONS_REMEMBERED:
                self._seen.clear()
            self._seen[key] = ink_in(region, sight)
        return self._seen[key]


def squint(sight: Sight) -> Pixels:
    """What the page's largest picture shows at half the resolution, where dither melts into a ground."""
    region = sight.survey.regions[0]
    return _weigh([(region, ink_in(region, sight, shrink=tuning.DITHER_SHRINK))], sight).pixels


def glances(sight: Sight) -> Iterator[Pixels]:
    """What parts of the page's largest picture show, where that is cheaper than a look."""
    region = sight.survey.regions[0]
    for ink in glances_at(region, sight):
        yield replace(_weigh([(region, ink)], sight).pixels, partial=True)


def _weigh(found: Iterable[tuple[Region, Ink]], sight: Sight) -> Look:
    pixels, covered, loose_rows = Pixels(), [], []
    outlined_letters = 0
    for region, ink in found:
        pictorial = ink.toned_share > tuning.PICTURE_TONED_SHARE
        pixels.marks += ink.marks
        pixels.pictorial |= pictorial or bool(region.shapes)
        for row in ink.rows:
            loose, longest, span = cover(row, sight.spans)
            pixels.loose_letters += loose
            pixels.phrase_letters += _phrase_letters(row, longest)
            pixels.covered_letters += row.letters - loose
            pixels.longest_loose_row = max(pixels.longest_loose_row, _line_letters(row, longest, sight))
            outlined_letters += 0 if region.images else loose
            if span is not None and loose * tuning.COVERED_ROW_LOOSE_ONE_IN < row.letters:
                covered.append(Covered(row, span, region))
            elif loose:
                loose_rows.append(row)
    pixels.outlined = outlined_letters * 2 > pixels.loose_letters
    pixels.tall_letters = min(_tall_letters(loose_rows, covered), pixels.loose_letters)
    loose_rows.sort(key=lambda row: -row.letters)
    pixels.loose_rows = tuple(
        as_shares(row.box, sight.survey.page) for row in loose_rows[: tuning.MAX_ROWS_KEPT]
    )
    return Look(pixels, covered)


def _line_letters(row: Row, loose: int, sight: Sight) -> int:
    height, margin = sight.survey.page.height, tuning.MARGIN_SHARE
    in_margin = max(row.y0, row.y1) < margin * height or min(row.y0, row.y1) > (1 - margin) * height
    return int(loose * tuning.MARGIN_WEIGHT) if in_margin and sight.survey.evidence.chars else loose


def _tall_letters(loose_rows: list[Row], covered: list[Covered]) -> int:
    if not covered:
        return 0
    tall = tuning.SIGNATURE_MIN_HEIGHT * median(place.row.height for place in covered)
    return sum(
        row.letters for row in loose_rows if row.height > tall and row.letters < tuning.SIGNATURE_MAX_LETTERS
    )


def _phrase_letters(row: Row, loose: int) -> int:
    """The words in a logo are too small to count. Ink undercounts handwriting, so length counts too."""
    length = row.length * loose / row.letters
    if loose < tuning.PHRASE_MIN_LETTERS or length < tuning.PHRASE_MIN_POINTS:
        return 0
    if row.height < tuning.HAND_MAX_HEIGHT_POINTS:
        return max(loose, int(length / tuning.HAND_LETTER_POINTS))
    return loose
