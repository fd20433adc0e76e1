"""L2: where on a page images and letter-like shapes lie, and how much of it they cover.

Those that touch form one region, which matters only if it could show a line of text.
"""

from operator import attrgetter

from ocrtriage.detect.content.placement import Placement
from ocrtriage.detect.content.state import BoundingBox
from ocrtriage.detect.tuning import (
    COVERAGE_GRID,
    LETTER_GAP,
    LETTER_MAX_POINTS,
    LINE_MIN_PIXELS,
    LINE_MIN_POINTS,
    LINE_MIN_SHAPES,
    MAX_ORNAMENT_IMAGES,
    MAX_REGIONS,
    REGION_GAP_POINTS,
    SPREAD_MIN_SHAPES,
)
from ocrtriage.pdf.geometry import Rect


class Region:
    def __init__(self, box: Rect, images: list[Placement], shapes: int) -> None:
        self.extent = BoundingBox()
        self.extent.add(box[0], box[1])
        self.extent.add(box[2], box[3])
        self.images, self.shapes = images, shapes

    @property
    def box(self) -> Rect:
        return self.extent.box()

    @property
    def area(self) -> float:
        return (self.extent.right - self.extent.left) * (self.extent.bottom - self.extent.top)

    def near(self, box: Rect) -> "Region":
        """Return the part of the region that lies inside a box."""
        part = Region(box, [], self.shapes)
        for placed in self.images:
            overlap = Region(placed.box, [], 0).extent
            overlap.intersect(part.extent)
            if not overlap.is_empty():
                part.images.append(Placement(placed.image, overlap.box(), placed.matrix))
        return part

    def absorb(self, other: "Region") -> "Region":
        """Merge two regions in place, into the one with more images, and return that one."""
        if len(other.images) > len(self.images):
            return other.absorb(self)
        self.extent.enclose(other.extent)
        self.images += other.images
        self.shapes += other.shapes
        return self

    def thickness(self) -> float:
        return min(self.extent.right - self.extent.left, self.extent.bottom - self.extent.top)

    def touches(self, other: "Region") -> bool:
        """Whether two regions meet. Letter-sized ones may stand a little apart, as letters do."""
        thinnest = min(self.thickness(), other.thickness())
        gap = REGION_GAP_POINTS + (LETTER_GAP * thinnest if thinnest < LETTER_MAX_POINTS else 0)
        return self.extent.meets(other.extent, gap)


def covered_share(images: list[Placement], width: float, height: float) -> float:
    """The share of the page under the union of the images."""
    if len(images) <= 1:
        return Region(images[0].box, [], 0).area / (width * height) if images else 0.0
    owner = bytearray(COVERAGE_GRID * COVERAGE_GRID)
    cells = owner
    for placed in images:
        left, top, right, bottom = placed.box
        first, last = _cell(left / width), _cell(right / width)
        for row in range(_cell(top / height), _cell(bottom / height)):
            for column in range(first, last):
                cells[row * COVERAGE_GRID + column] = 1
    return owner.count(1) / float(COVERAGE_GRID * COVERAGE_GRID)


def _cell(share: float) -> int:
    return int(min(share, 1.0) * COVERAGE_GRID + 0.5) if share > 0 else 0


def find_regions(images: list[Placement], groups: list[tuple[Rect, int]]) -> list[Region]:
    """The places that could hold a line of text, largest first. Pieces that touch make one place."""
    regions: list[Region] = []
    for placed in images:
        if placed.image.width > 1 or placed.image.height > 1:
            _join(regions, Region(placed.box, [placed], 0))
    for box, count in groups:
        _join(regions, Region(box, [], count))
    if sum([region.shapes for region in regions]) >= SPREAD_MIN_SHAPES:  # words far apart, as in a table
        outlines = _as_one([region for region in regions if region.shapes])
        regions = [region for region in regions if not region.shapes] + [outlines]
    return sorted(filter(_could_hold_a_line, regions), key=attrgetter("area"), reverse=True)


def _join(regions: list[Region], piece: Region) -> int:
    """Add a piece to `regions`, merged with all that it touches. Too many become one. Returns 0."""
    index = len(regions)
    while index:
        index -= 1
        region = regions[index]
        if region.touches(piece):
            del regions[index]
            piece, index = region.absorb(piece), len(regions)
    regions.append(piece)
    if len(regions) > MAX_REGIONS:
        regions[:] = [_as_one(regions)]
    return 0


def _as_one(regions: list[Region]) -> Region:
    whole = regions[0]
    for region in regions[1:]:
        whole = whole.absorb(region)
    return whole


def _could_hold_a_line(region: Region) -> bool:
    left, top, right, bottom = region.box
    if not _at_least(right - left, bottom - top, LINE_MIN_POINTS):
        return False
    if region.shapes >= LINE_MIN_SHAPES:
        return True
    kinds = set()
    for placed in region.images:
        kinds.add(placed.image.key)
        width, height = placed.image.width, placed.image.height
        if len(kinds) > MAX_ORNAMENT_IMAGES or _at_least(width, height, LINE_MIN_PIXELS):
            return True
    return False


def _at_least(width: float, height: float, least: tuple[float, float]) -> bool:
    return max(width, height) >= least[0] and min(width, height) >= least[1]
