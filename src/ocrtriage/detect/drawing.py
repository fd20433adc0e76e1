"""Draw a page with its evidence on it."""

from collections.abc import Iterable
from typing import cast

from PIL import Image, ImageDraw

from ocrtriage.detect.markings import Mark, Marking
from ocrtriage.detect.pixels.ink.components import GrayImage
from ocrtriage.detect.pixels.ink.rows import find_ink
from ocrtriage.model.evidence import Box, Pixels

_TINT = "30"
_TEXT = (Mark.TEXT, Mark.DOUBTFUL_TEXT)


def paint(image: Image.Image, markings: Iterable[Marking]) -> None:
    """Draw the markings' boxes, in place, on an RGB picture of the whole page."""
    pen, stroke = ImageDraw.Draw(image, "RGBA"), max(1, max(image.size) // 600)
    for marking in markings:
        fill = marking.colour + _TINT if marking.kind in (*_TEXT, Mark.WRONG_WORD, Mark.INK) else None
        outline = None if marking.kind in _TEXT else marking.colour
        gap = 2 * stroke if outline else 0  # or the outline would cover the letters
        for box in marking.boxes:
            left, top, right, bottom = (edge * size for edge, size in zip(box, image.size * 2, strict=True))
            right, bottom = min(right + gap, image.width), min(bottom + gap, image.height)
            corners = max(left - gap, 0), max(top - gap, 0), right, bottom
            pen.rectangle(corners, fill=fill, outline=outline, width=stroke)


def loose_rows(pixels: Pixels | None, image: Image.Image) -> tuple[Box, ...]:
    """The rows of ink that no text accounts for."""
    if pixels is None or not (pixels.partial or pixels.like_neighbours):
        return pixels.loose_rows if pixels else ()
    # A plain scan, which the detector did not look at in full.
    rows = find_ink(GrayImage(image.convert("L").tobytes(), *image.size)).rows
    sizes = image.size * 2
    return tuple(
        cast("Box", tuple(edge / size for edge, size in zip(row.box, sizes, strict=True))) for row in rows
    )
