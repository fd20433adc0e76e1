"""L3 for pictures: weigh the rows of ink on a page against the text that lies on them."""

from collections.abc import Hashable, Iterable, Iterator
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from ocrtriage.detect.content.text import Span
from ocrtriage.detect.ink.cover import cover
from ocrtriage.detect.ink.rows import Ink, Row
from ocrtriage.detect.regions import Region
from ocrtriage.detect.sight import Sight
from ocrtriage.detect.survey import as_shares
from ocrtriage.detect.views import glances_at, ink_in
from ocrtriage.evidence import Pixels

_ROWS_KEPT = 30
_MARGIN = 0.07
_SIGNATURE_LETTERS = 25
_PHRASE_LETTERS, _PHRASE_POINTS = 9, 60
_HAND_LETTER_POINTS, _HAND_HEIGHT_POINTS = 9, 50
_REGIONS_REMEMBERED = 256
_TONED_SHARE_OF_A_PICTURE = 0.06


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
    return _weigh([(region, ink_in(region, sight, shrink=2))], sight).pixels


def glances(sight: Sight) -> Iterator[Pixels]:
    """What parts of the page's largest picture show, where that is cheaper than a look."""
    region = sight.survey.regions[0]
    for ink in glances_at(region, sight):
        yield replace(_weigh([(region, ink)], sight).pixels, partial=True)


def _weigh(found: Iterable[tuple[Region, Ink]], sight: Sight) -> Look:
    pixels, covered, loose_rows = Pixels(), [], []
    outlined_letters = 0
    for region, ink in found:
        pictorial = ink.toned_share > _TONED_SHARE_OF_A_PICTURE
        pixels.marks += ink.marks
        pixels.pictorial |= pictorial or bool(region.shapes)
        for row in ink.rows:
            loose, longest, span = cover(row, sight.spans)
            pixels.loose_letters += loose
            pixels.phrase_letters += _phrase_letters(row, longest)
            pixels.covered_letters += row.letters - loose
            pixels.longest_loose_row = max(pixels.longest_loose_row, _line_letters(row, longest, sight))
            outlined_letters += 0 if region.images else loose
            if span is not None and loose * 4 < row.letters:
                covered.append(Covered(row, span, region))
            elif loose:
                loose_rows.append(row)
    pixels.outlined = outlined_letters * 2 > pixels.loose_letters
    pixels.tall_letters = min(_tall_letters(loose_rows, covered), pixels.loose_letters)
    loose_rows.sort(key=lambda row: -row.letters)
    pixels.loose_rows = tuple(as_shares(row.box, sight.survey.page) for row in loose_rows[:_ROWS_KEPT])
    return Look(pixels, covered)


def _line_letters(row: Row, loose: int, sight: Sight) -> int:
    height = sight.survey.page.height
    in_margin = max(row.y0, row.y1) < _MARGIN * height or min(row.y0, row.y1) > (1 - _MARGIN) * height
    return loose * 2 // 3 if in_margin and sight.survey.evidence.chars else loose


def _tall_letters(loose_rows: list[Row], covered: list[Covered]) -> int:
    if not covered:
        return 0
    tall = 2 * median(place.row.height for place in covered)
    return sum(row.letters for row in loose_rows if row.height > tall and row.letters < _SIGNATURE_LETTERS)


def _phrase_letters(row: Row, loose: int) -> int:
    """The words in a logo are too small to count. Ink undercounts handwriting, so length counts too."""
    length = row.length * loose / row.letters
    if loose < _PHRASE_LETTERS or length < _PHRASE_POINTS:
        return 0
    return max(loose, int(length / _HAND_LETTER_POINTS) if row.height < _HAND_HEIGHT_POINTS else 0)
