"""Find where a viewer draws annotations over a page, whether or not they bring an appearance."""

from pikepdf import Array, Dictionary, Name, Object

from ocrtriage.pdf.geometry import Rect, apply
from ocrtriage.pdf.objects import numbers
from ocrtriage.pdf.page_tree import PageObject

_HIDDEN_OR_NO_VIEW = 2 | 32
_LINK, _POPUP, _WIDGET = Name.Link, Name.Popup, Name.Widget
_SHAPES = (Name.Line, Name.PolyLine, Name.Polygon)


def is_hidden(annotation: Object) -> bool:
    return bool(annotation.get_int("/F", 0) & _HIDDEN_OR_NO_VIEW)


def find_overlays(page: PageObject) -> tuple[list[Rect], int]:
    """The boxes of a page's visible annotations, and how many are fields or shapes with no appearance."""
    boxes, fields = [], 0
    annotations = page.source.get("/Annots")
    for annotation in annotations if isinstance(annotations, Array) else ():
        if not isinstance(annotation, Dictionary):
            continue
        kind, bare = annotation.get("/Subtype"), "/AP" not in annotation
        if (bare and kind in (_LINK, _POPUP)) or is_hidden(annotation):
            continue
        if box := _box_on(page, annotation):
            boxes.append(box)
            fields += kind == _WIDGET or (bare and kind in _SHAPES)
    return boxes, fields


def _box_on(page: PageObject, annotation: Object) -> Rect | None:
    """An annotation's /Rect on the page as it is shown. None if it is malformed, a point or off the page."""
    rect = numbers(annotation.get("/Rect"), 4)
    if rect is None or rect[:2] == rect[2:]:
        return None
    (x0, y0), (x1, y1) = apply(page.to_reader, *rect[:2]), apply(page.to_reader, *rect[2:])
    left, top, right, bottom = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
    return (
        (left, top, right, bottom)
        if right > 0 and left < page.width and bottom > 0 and top < page.height
        else None
    )
