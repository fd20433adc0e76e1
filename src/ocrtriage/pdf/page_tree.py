"""List a file's pages. qpdf's own list drops a lost page without a trace, so this one walks the tree."""

from collections.abc import Iterator
from typing import NamedTuple

from pikepdf import Array, Dictionary, Object

from ocrtriage.pdf.geometry import Transform
from ocrtriage.pdf.objects import numbers

MAX_LOST_PAGES = 100_000
_MAX_DEPTH = 500
_LARGEST_SIDE = 14_400  # points, as without /UserUnit
_INHERITED = ("/Resources", "/MediaBox", "/CropBox", "/Rotate")
_LETTER = (0.0, 0.0, 612.0, 792.0)


class PageObject(NamedTuple):
    source: Object
    resources: Object | None
    width: float
    height: float
    to_reader: Transform
    """From the page's own space to points from the top left of what a reader sees."""
    unit: float = 1.0
    """Points in one unit of that space. PDFium always takes it for 1."""


PageLeaf = tuple[Object, dict[str, Object]]
"""A page's dictionary, and what it inherits."""


def list_pages(root: object, repaired: bool) -> list[PageLeaf | None]:
    """The pages in order, with None for each that was lost."""
    return list(_walk(root, {}, set(), repaired)) if isinstance(root, Dictionary) else []


def _walk(
    node: Object, inherited: dict[str, Object], seen: set[tuple[int, int]], repaired: bool, depth: int = 0
) -> Iterator[PageLeaf | None]:
    """Yield the pages below a node of the page tree, with None for each that its /Count shows to be lost."""
    kids = node.get("/Kids")
    if not isinstance(kids, Array):
        yield (node, inherited) if "/Count" not in node or "/Contents" in node else None
        return
    if depth > _MAX_DEPTH or (node.is_indirect and node.objgen in seen):
        yield None
        return
    seen.add(node.objgen)
    inherited = inherited | {key: node[key] for key in _INHERITED if key in node}
    found: list[PageLeaf | None] = []
    for kid in kids:
        found.extend(
            _walk(kid, inherited, seen, repaired, depth + 1) if isinstance(kid, Dictionary) else [None]
        )
    missing = min(node.get_int("/Count", 0), MAX_LOST_PAGES) - len(found)
    if missing > 0 and (repaired or None in found):  # else the count is merely wrong
        at = found.index(None) if None in found else len(found)
        found[at:at] = [None] * missing
    yield from found


def read_page(leaf: PageLeaf) -> PageObject:
    """Work out a page's size, resources and transform from its own and inherited entries."""
    source, inherited = leaf
    resources, media, crop, turn = (
        own if (own := source.get(key)) is not None else inherited.get(key) for key in _INHERITED
    )
    left, bottom, right, top = _visible_box(_upright(media) or _LETTER, _upright(crop))
    unit = _unit_of(source, max(right - left, top - bottom))
    left, bottom, right, top = left * unit, bottom * unit, right * unit, top * unit
    width, height = right - left, top - bottom
    match turn // 90 % 4 if isinstance(turn, int) else 0:
        case 1:
            return PageObject(source, resources, height, width, (0, unit, unit, 0, -bottom, -left), unit)
        case 2:
            return PageObject(source, resources, width, height, (-unit, 0, 0, unit, right, -bottom), unit)
        case 3:
            return PageObject(source, resources, height, width, (0, -unit, -unit, 0, top, right), unit)
    return PageObject(source, resources, width, height, (unit, 0, 0, -unit, -left, top), unit)


def _unit_of(page: Object, longest_side: float) -> float:
    return max(1.0, min(page.get_float("/UserUnit", 1.0, coerce=True), _LARGEST_SIDE / longest_side))


def _upright(array: object) -> tuple[float, ...] | None:
    """A box's corners in ascending order. None if it is malformed or has no area."""
    box = numbers(array, 4)
    if box is None or box[0] == box[2] or box[1] == box[3]:
        return None
    return min(box[0], box[2]), min(box[1], box[3]), max(box[0], box[2]), max(box[1], box[3])


def _visible_box(media: tuple[float, ...], crop: tuple[float, ...] | None) -> tuple[float, ...]:
    if crop is None:
        return media
    box = max(media[0], crop[0]), max(media[1], crop[1]), min(media[2], crop[2]), min(media[3], crop[3])
    return box if box[0] < box[2] and box[1] < box[3] else media
