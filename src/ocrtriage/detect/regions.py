"""L2: where on a page images and letter-like shapes lie, and how much of it they cover."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ocrtriage.detect.content.resources import Placement
from ocrtriage.detect.content.state import Rect

_GRID = 256
_MAX_REGIONS = 24
# The least that could show a line of text.
_LINE_POINTS, _LINE_PIXELS = (36, 3.5), (48, 5)
_LINE_SHAPES = 10


@dataclass(slots=True)
class Region:
    box: Rect
    images: list[Placement] = field(default_factory=list)
    shapes: int = 0

    @property
    def area(self) -> float:
        return (self.box[2] - self.box[0]) * (self.box[3] - self.box[1])

    def near(self, box: Rect) -> "Region":
        """The part of it inside a box."""
        parts = (placed._replace(box=_overlap(placed.box, box)) for placed in self.images)
        return Region(box, [part for part in parts if _has_area(part.box)], self.shapes)

    def absorb(self, other: "Region") -> None:
        self.box = (
            min(self.box[0], other.box[0]),
            min(self.box[1], other.box[1]),
            max(self.box[2], other.box[2]),
            max(self.box[3], other.box[3]),
        )
        self.images += other.images
        self.shapes += other.shapes


def covered_share(boxes: Sequence[Rect], width: float, height: float) -> float:
    """The share of the page under the union of boxes that lie on it."""
    if len(boxes) <= 1:
        return sum((right - left) * (bottom - top) for left, top, right, bottom in boxes) / (width * height)
    rows = [0] * _GRID
    across, down = _GRID / width, _GRID / height
    cells = {
        (round(b[0] * across), round(b[1] * down), round(b[2] * across), round(b[3] * down)) for b in boxes
    }
    for left, top, right, bottom in cells:
        bits = (1 << right) - (1 << left)
        for row in range(top, bottom):
            rows[row] |= bits
    return sum(row.bit_count() for row in rows) / _GRID**2


def find_regions(images: Sequence[Placement], groups: Sequence[tuple[Rect, int]]) -> list[Region]:
    """The places that could hold a line of text, largest first. Pieces that touch make one place."""
    regions: list[Region] = []
    pieces = [
        Region(placed.box, [placed]) for placed in images if placed.image.width * placed.image.height > 1
    ]
    for piece in pieces + [Region(box, shapes=count) for box, count in groups]:
        while touched := next((region for region in reversed(regions) if _touch(region, piece)), None):
            regions = [region for region in regions if region is not touched]
            touched.absorb(piece)
            piece = touched
        regions.append(piece)
        if len(regions) > _MAX_REGIONS:
            for region in regions[1:]:
                regions[0].absorb(region)
            del regions[1:]
    scattered_shapes = sum(region.shapes for region in regions) >= 4 * _LINE_SHAPES
    if scattered_shapes:
        outlines = [region for region in regions if region.shapes]
        regions = [region for region in regions if not region.shapes] + outlines[:1]
        for region in outlines[1:]:
            outlines[0].absorb(region)
    return sorted(filter(_could_hold_a_line, regions), key=lambda region: -region.area)


def _overlap(a: Rect, b: Rect) -> Rect:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def _has_area(box: Rect) -> bool:
    return box[0] < box[2] and box[1] < box[3]


def _touch(one: Region, other: Region) -> bool:
    """Letters that are each an image or a shape stand a little apart."""
    a, b = one.box, other.box
    thinnest = min(a[2] - a[0], a[3] - a[1], b[2] - b[0], b[3] - b[1])
    gap = 1 + (1.5 * thinnest if thinnest < 24 else 0)
    return a[0] - gap <= b[2] and b[0] - gap <= a[2] and a[1] - gap <= b[3] and b[1] - gap <= a[3]


def _could_hold_a_line(region: Region) -> bool:
    if not _at_least(region.box[2] - region.box[0], region.box[3] - region.box[1], _LINE_POINTS):
        return False
    if region.shapes >= _LINE_SHAPES:
        return True
    if len(region.images) > 4 and len({placed.image.key for placed in region.images}) > 4:
        return True
    return any(_at_least(placed.image.width, placed.image.height, _LINE_PIXELS) for placed in region.images)


def _at_least(width: float, height: float, least: tuple[float, float]) -> bool:
    return max(width, height) >= least[0] and min(width, height) >= least[1]
