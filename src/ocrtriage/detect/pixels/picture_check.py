"""L3 for pictures: weigh the rows of ink on a page against the text that lies on them.

Each region is drawn without the native text, and its ink is chained into rows at any angle. A picture with
few letters that stands in one place on several pages of text is a logo.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from ocrtriage.detect import tuning
from ocrtriage.detect.analysis import PageAnalysis, as_shares
from ocrtriage.detect.content.text import Span
from ocrtriage.detect.pixels.ink.cover import cover
from ocrtriage.detect.pixels.ink.rows import Ink, Row
from ocrtriage.detect.pixels.raster import PageRaster
from ocrtriage.detect.pixels.views import ink_in, ink_in_previews
from ocrtriage.detect.regions import Region
from ocrtriage.model.evidence import Pixels

_REGIONS_CACHED = 256


class PlacedRow(NamedTuple):
    row: Row
    region: Region
    span: Span | None
    """Text that lies on it."""


class PictureFindings(NamedTuple):
    pixels: Pixels
    covered: list[PlacedRow]
    loose: list[PlacedRow]
    """The longest first."""


class PictureChecker:
    """Finds ink in a file's pictures. One that stands in the same place on many pages is examined once."""

    def __init__(self) -> None:
        self._seen: dict[Hashable, Ink] = {}
        self._repeats: Counter[Hashable] = Counter()

    def count_repeats(self, batch: Iterable[PageAnalysis]) -> None:
        self._repeats = Counter(_key(region) for analysis in batch for region in analysis.regions)

    def check(self, raster: PageRaster) -> PictureFindings:
        """Find the rows of ink in a page's pictures, and sort them by whether text covers them."""
        page = raster.analysis.page
        regions = raster.analysis.regions or [Region((0, 0, page.width, page.height), [], 1)]
        return _weigh(((region, self._ink_in(region, raster)) for region in regions), raster)

    def _ink_in(self, region: Region, raster: PageRaster) -> Ink:
        """Return a region's ink, from the cache if possible. A repeated logo counts as having none."""
        if not raster.analysis.regions or raster.is_overlaid(region.box):
            return ink_in(region, raster)
        key = _key(region)
        if key not in self._seen:
            if len(self._seen) >= _REGIONS_CACHED:
                self._seen.clear()
            self._seen[key] = ink_in(region, raster)
        ink = self._seen[key]
        is_logo = (
            self._repeats[key] >= tuning.LOGO_MIN_PAGES
            and raster.analysis.evidence.chars > raster.analysis.evidence.hidden_chars
            and sum(row.letters for row in ink.rows) < tuning.LOGO_MAX_LETTERS
        )
        return ink._replace(rows=[], marks=0) if is_logo else ink


def _key(region: Region) -> Hashable:
    return region.box, region.shapes, tuple((placed.image.key, placed.matrix) for placed in region.images)


def check_shrunk(raster: PageRaster) -> Pixels:
    """Return the evidence of the largest picture at half the resolution, where dither melts away."""
    region = raster.analysis.regions[0]
    return _weigh([(region, ink_in(region, raster, shrink=tuning.DITHER_SHRINK))], raster).pixels


def previews(raster: PageRaster) -> Iterator[Pixels]:
    """Yield evidence from those parts of the largest picture that are cheaper to decode than all of it."""
    region = raster.analysis.regions[0]
    for ink in ink_in_previews(region, raster):
        yield replace(_weigh([(region, ink)], raster).pixels, partial=True)


def _weigh(found: Iterable[tuple[Region, Ink]], raster: PageRaster) -> PictureFindings:
    pixels, rows = Pixels(), []
    for region, ink in found:
        pixels.marks += ink.marks
        pixels.pictorial |= ink.toned_share > tuning.PICTURE_TONED_SHARE or bool(region.shapes)
        rows += [PlacedRow(row, region, None) for row in ink.rows]
    return _count(pixels, rows, raster.spans, raster)


def weigh_rows(
    findings: PictureFindings, loose: list[PlacedRow], raster: PageRaster, *, covers: bool = True
) -> Pixels:
    """Recount the evidence with only these uncovered rows. Without `covers`, no text accounts for ink."""
    before = findings.pixels
    pixels = Pixels(marks=before.marks, pictorial=before.pictorial)
    _count(pixels, [*findings.covered, *loose], raster.spans if covers else [], raster)
    pixels.dismissed_letters = max(before.loose_letters - pixels.loose_letters, 0)
    return pixels


def _count(pixels: Pixels, rows: list[PlacedRow], spans: list[Span], raster: PageRaster) -> PictureFindings:
    """Add the rows' letters to `pixels`, and sort the rows into covered by text and not (loose)."""
    covered, loose_rows = [], []
    outlined_letters = 0
    for row, region, _ in rows:
        loose, longest, span = cover(row, spans)
        pixels.loose_letters += loose
        pixels.phrase_letters += _phrase_letters(row, longest)
        pixels.covered_letters += row.letters - loose
        pixels.longest_loose_row = max(pixels.longest_loose_row, _line_letters(row, longest, raster))
        outlined_letters += 0 if region.images else loose
        if span is not None and loose * tuning.COVERED_ROW_LOOSE_ONE_IN < row.letters:
            covered.append(PlacedRow(row, region, span))
        elif loose:
            loose_rows.append(PlacedRow(row, region, span))
    pixels.outlined = outlined_letters * 2 > pixels.loose_letters
    pixels.tall_letters = min(_tall_letters(loose_rows, covered), pixels.loose_letters)
    loose_rows.sort(key=lambda place: -place.row.letters)
    pixels.loose_rows = tuple(
        as_shares(place.row.box, raster.analysis.page) for place in loose_rows[: tuning.MAX_ROWS_KEPT]
    )
    return PictureFindings(pixels, covered, loose_rows)


def _line_letters(row: Row, loose: int, raster: PageRaster) -> int:
    """Return `loose`, discounted if the row is in the top or bottom margin of a page with text."""
    height, margin = raster.analysis.page.height, tuning.MARGIN_SHARE
    in_margin = max(row.y0, row.y1) < margin * height or min(row.y0, row.y1) > (1 - margin) * height
    return int(loose * tuning.MARGIN_WEIGHT) if in_margin and raster.analysis.evidence.chars else loose


def _tall_letters(loose: list[PlacedRow], covered: list[PlacedRow]) -> int:
    """Count the letters in short uncovered rows much taller than the covered ones, as signatures are."""
    if not covered:
        return 0
    tall = tuning.SIGNATURE_MIN_HEIGHT * median(place.row.height for place in covered)
    return sum(
        row.letters for row, _, _ in loose if row.height > tall and row.letters < tuning.SIGNATURE_MAX_LETTERS
    )


def _phrase_letters(row: Row, loose: int) -> int:
    """Return how many letters a row's `loose` uncovered ones count as, or 0 if they are no phrase.

    The words in a logo are too small to count. Ink undercounts handwriting, so length counts too.
    """
    length = row.length * loose / row.letters
    if loose < tuning.PHRASE_MIN_LETTERS or length < tuning.PHRASE_MIN_POINTS:
        return 0
    if row.height < tuning.HAND_MAX_HEIGHT_POINTS:
        return max(loose, int(length / tuning.HAND_LETTER_POINTS))
    return loose
