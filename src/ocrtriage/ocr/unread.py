"""The writing that an engine passed over. Its confidence speaks only of the words that it read."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw

from ocrtriage.model.ocr import OcrLine

Point = tuple[float, float]
_GLYPH_REACH = 8  # points around the centre of a character
_SHORTEST_ROW = 8  # letters: pictures and rules fall into shorter rows by chance
_MASK_SIDE = 2000


class InkRow(NamedTuple):
    """The middle line of a row of writing, in the coordinates of a `Word`."""

    x0: float
    y0: float
    x1: float
    y1: float
    letters: int


def unread_letters(
    rows: Iterable[InkRow], lines: Sequence[OcrLine], known: Sequence[Point], size: tuple[float, float]
) -> int:
    """Count the letters in `rows` that lie under no recognised word, and near no `known` point."""
    scale = min(1, _MASK_SIDE / max(size))
    mask = _known_places(lines, known, size, scale)

    def is_unread(row: InkRow, letter: int) -> bool:
        share = (letter + 0.5) / row.letters
        x, y = (row.x0 + share * (row.x1 - row.x0)) * scale, (row.y0 + share * (row.y1 - row.y0)) * scale
        return 0 <= x < mask.width and 0 <= y < mask.height and not mask.getpixel((int(x), int(y)))

    counts = (sum(is_unread(row, letter) for letter in range(row.letters)) for row in rows)
    return sum(count for count in counts if count >= _SHORTEST_ROW)


def _known_places(
    lines: Sequence[OcrLine], known: Sequence[Point], size: tuple[float, float], scale: float
) -> Image.Image:
    """Draw a mask of the page that is set on the recognised words and around the `known` points."""
    mask = Image.new("1", (math.ceil(size[0] * scale), math.ceil(size[1] * scale)))
    pen = ImageDraw.Draw(mask)
    for line in lines:
        dx, dy = line.direction
        for word in line.words:
            if any(map(str.isalnum, word.text)):
                reach = (word.width + word.height) / 2  # the spaces beside it too
                ends = [((word.x + way * dx) * scale, (word.y + way * dy) * scale) for way in (-reach, reach)]
                pen.line(ends, 1, math.ceil(word.height * scale) + 2)
    for point in known:
        pen.rectangle([(at + way) * scale for way in (-_GLYPH_REACH, _GLYPH_REACH) for at in point], 1)
    return mask
