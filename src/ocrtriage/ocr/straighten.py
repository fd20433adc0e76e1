"""Turn a page for an engine, and put what it read back where it lies on the page."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from msgspec.structs import replace
from PIL import Image, ImageOps

from ocrtriage.model.ocr import Line, Word

_THUMBNAIL_SIDE = 500
_MAX_SKEW = 20
# Engines follow a slighter slope themselves, and turning blurs the letters.
_MIN_SKEW = 2
_CLEARLY_SHARPER = 1.5


def skew_of(image: Image.Image) -> float:
    """Degrees anticlockwise that make rows (or columns) of ink level; 0 if they nearly are."""
    small = image.reduce(math.ceil(max(image.size) / _THUMBNAIL_SIDE))
    ink = ImageOps.invert(ImageOps.autocontrast(small))
    paper = ink.resize((1, 1), Image.Resampling.BOX).tobytes()[0]

    def sharpness(angle: float) -> int:
        turned = ink.rotate(angle, fillcolor=paper)
        profiles = (
            turned.resize(size, Image.Resampling.BOX).tobytes() for size in ((1, ink.height), (ink.width, 1))
        )
        return max(sum((a - b) ** 2 for a, b in pairwise(profile)) for profile in profiles)

    rough = max(range(-_MAX_SKEW, _MAX_SKEW + 1), key=sharpness)
    if abs(rough) < _MIN_SKEW:
        return 0.0
    best = max((rough + step / 4 for step in range(-3, 4)), key=sharpness)
    return best if sharpness(best) > _CLEARLY_SHARPER * sharpness(0) else 0.0


def read_turned(
    read: Callable[[Image.Image], Sequence[Line]], image: Image.Image, angle: float, max_side: int
) -> list[Line]:
    """Read the image turned anticlockwise by `angle`, and shrunk to `max_side` if need be."""
    turned = image.rotate(angle, Image.Resampling.BILINEAR, expand=True, fillcolor=255) if angle else image
    shrink = math.ceil(max(turned.size) / max_side)
    lines = scaled(read(turned.reduce(shrink) if shrink > 1 else turned), shrink)
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))

    def turned_back(word: Word) -> Word:
        x, y = word.x - turned.width / 2, word.y - turned.height / 2
        return replace(word, x=image.width / 2 + x * cos - y * sin, y=image.height / 2 + x * sin + y * cos)

    return [Line(tuple(map(turned_back, line.words)), (line.angle - angle) % 360) for line in lines]


def scaled(lines: Sequence[Line], factor: float) -> list[Line]:
    """The lines in other units, with no more digits than are worth storing."""

    def scale(word: Word) -> Word:
        x, y, width, height = (round(n * factor, 1) for n in (word.x, word.y, word.width, word.height))
        return Word(word.text, round(word.confidence, 2), x, y, width, height)

    return [Line(tuple(map(scale, line.words)), round(line.angle, 1)) for line in lines]
