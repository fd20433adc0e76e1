"""A page's picture as an engine likes it: even, level, cropped, and with letters of a good size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from msgspec import structs

from ocrtriage.model.ocr import Grid, OcrLine, OcrWord
from ocrtriage.recognition.cleaning import evened
from ocrtriage.recognition.forms import close_up_combs
from ocrtriage.recognition.lines import LineBox
from ocrtriage.recognition.marks import (
    INK,
    Box,
    Boxes,
    Pixels,
    are_dots,
    box_around,
    directions,
    find_leaders,
    find_marks,
    inside,
    letter_height,
    letters_among,
    runs_of,
    skew_of,
    transposed,
    writing_among,
)
from ocrtriage.recognition.pictures import eroded, scaled, warped
from ocrtriage.recognition.rules import erase_rules
from ocrtriage.recognition.word_boxes import scaled_grid

# Letter heights in pixels. Smaller ones are misread, and larger ones only take longer.
_SMALL, _GOOD, _LARGE = 15, 20, 30
_MIN_SKEW = 0.35  # degrees. Turning blurs the letters.
_MAX_PIXELS, _MAX_SIDE = 60_000_000, 32_000  # Tesseract keeps coordinates in 16 bits
_MARGIN = 2  # letter heights
_TINY, _DOTS_A_LETTER = 1 / 220, 2.5
_TABLE_INK = 0.35
_RULED, _CELL_GAP = 0.8, 0.35  # of a line's height, and of a letter's


@dataclass(frozen=True)
class Prepared:
    pixels: Pixels
    grey: Pixels
    """The same part of the page, before it was cleaned."""
    marks: Boxes
    letters: Boxes
    height: float
    """Of a usual letter."""
    back: Pixels
    """The 3 by 3 matrix that takes a point to the picture that this was made from."""
    leader_dots: Sequence[Sequence[float]] = ()
    grids: Sequence[Grid] = ()
    """Leader dots and grids are erased from `pixels`, and given as they lie on the original picture."""
    tables: Sequence[Grid] = ()
    """The same grids, in the coordinates of `pixels`."""
    rules: Pixels | None = None
    """1 where a rule was erased, if any was."""

    def share_of_ink_outside(self, lines: Iterable[LineBox]) -> float:
        """The share of the ink that none of the lines covers. They must run across or down."""
        ink = self.pixels[::2, ::2] < INK
        total = int(np.count_nonzero(ink))
        for line in lines:
            wide, high = (line.height, line.length) if line.angle % 180 else (line.length, line.height)
            Box(*[round(line.x / 2), round(line.y / 2)] * 2).grown(wide / 4, high / 4, ink).of(ink)[:] = False
        return float(np.count_nonzero(ink) / max(total, 1))

    def without(self, boxes: Iterable[Box]) -> "Prepared":
        """Return a copy with these boxes erased."""
        pixels, grey = self.pixels.copy(), self.grey.copy()
        for box in (box.grown(2, 2, pixels) for box in boxes):
            box.of(pixels)[:], box.of(grey)[:] = 255, box.of(grey).max()
        return replace(self, pixels=pixels, grey=grey)

    def cells_of(self, line: LineBox) -> list[LineBox]:
        """Split a line at the erased rules, or a table's close figures would run together."""
        if self.rules is None or not (is_ruled := line.strip(self.rules).mean(axis=0) > _RULED).any():
            return [line]
        margin = round(line.height / 5)
        gaps = runs_of(line.strip(self.pixels)[margin : -margin or None].min(axis=0) >= INK).tolist()
        cuts = [
            (start + end) / 2
            for start, end in gaps
            if 0 < start < end - _CELL_GAP * self.height and end < len(is_ruled) and is_ruled[start:end].any()
        ]
        return [line.part(*ends) for ends in pairwise([0, *cuts, line.length])] if cuts else [line]

    def restored(self, lines: Iterable[OcrLine]) -> list[OcrLine]:
        """Map lines from this picture's coordinates back to the original picture's."""
        (a, b, c), (d, e, f), _ = self.back.tolist()
        scale, turn = math.hypot(a, d), math.degrees(math.atan2(-d, a))

        def moved(word: OcrWord) -> OcrWord:
            x, y = a * word.x + b * word.y + c, d * word.x + e * word.y + f
            return structs.replace(word, x=x, y=y, width=word.width * scale, height=word.height * scale)

        return [
            OcrLine(tuple(map(moved, line.words)), (line.angle + turn) % 360, line.language) for line in lines
        ]


def prepare(grey: Pixels) -> Prepared | None:
    """Clean, deskew, crop and scale a page, and erase its rules and leaders.

    Any side may still be up. None if it shows nothing like a letter.
    """
    pixels = evened(grey)
    marks, height = _measured(pixels)
    # Perhaps it is the dots of dot-matrix print that were measured.
    if height and height < _TINY * max(grey.shape):
        bold_marks, bold_height = _measured(bold := eroded(pixels, 3, 3))
        if bold_height and bold_height > _DOTS_A_LETTER * height:
            pixels, grey, marks, height = bold, eroded(grey, 3, 3), bold_marks, bold_height
    if height is None or not len(letters := letters_among(marks, height)):
        return None
    sideways = directions(letters, height).sum() < 0
    skew = -skew_of(transposed(letters), height) if sideways else skew_of(letters, height)
    angle = skew if abs(skew) >= _MIN_SKEW else 0
    writing = writing_among(marks, height)
    forth, size = _placing(np.vstack([writing, _tables_beyond(pixels, marks, writing)]), height, angle)
    back = np.linalg.inv(forth)
    pixels, grey = _placed(pixels, back, size, 255), _placed(grey, back, size)
    height *= math.hypot(*forth[0, :2])
    marks = find_marks(pixels)
    if close_up_combs(pixels, grey, marks, height):
        marks = find_marks(pixels)
    erased, grids = erase_rules(pixels, marks, height)
    if (rules := erased.view(np.uint8) if erased.any() else None) is not None:
        marks = find_marks(pixels)
    dots = (
        transposed(find_leaders(pixels.T, transposed(marks), height))
        if sideways
        else find_leaders(pixels, marks, height)
    )
    for dot in map(Box._make, dots.tolist()):  # they would read as long strings of letters
        dot.grown(1, 1, pixels).of(pixels)[:] = 255
    centres = (dots[:, :2] + dots[:, 2:]) / 2 @ back[:2, :2].T + back[:2, 2]
    if not len(letters := letters_among(marks, height)):
        return None
    return Prepared(
        pixels, grey, marks, letters, height, back, centres.tolist(), _restored(grids, back), grids, rules
    )


def _placed(picture: Pixels, back: Pixels, size: tuple[int, int], fill: int = -1) -> Pixels:
    """Warp a picture to `size`, by the matrix `back` from new points to old.

    It is resized first and then turned, which is several times quicker than one smooth step.
    """
    scale = 1 / math.hypot(*back[0, :2])
    if not 0.6 <= scale <= 1.001:
        corners = back[:2] @ [[0, size[0]] * 2, [0, 0, size[1], size[1]], [1] * 4]
        part = Box(*corners.min(axis=1), *corners.max(axis=1)).grown(2, 2, picture)
        picture = scaled(part.of(picture), scale)
        left, top = ((0.5 - edge) * scale - 0.5 for edge in part[:2])
        back = [[scale, 0, left], [0, scale, top], [0, 0, 1]] @ back
    return warped(picture, back.round(9), *size, fill)


def _measured(pixels: Pixels) -> tuple[Boxes, float | None]:
    """Return the marks, and the usual letter's height, without dots if possible."""
    marks = find_marks(pixels)
    return marks, letter_height(marks[~are_dots(pixels, marks)]) or letter_height(marks)


def _tables_beyond(pixels: Pixels, marks: Boxes, writing: Boxes) -> Boxes:
    """Return the marks outside the writing that may be tables.

    A table whose words all touch its rules is one large mark. A scan's edge or a photo is none.
    """
    clear_of_edges = (marks[:, :2] > 0).all(axis=1) & (marks[:, 2:] < pixels.shape[::-1]).all(axis=1)
    beyond = marks[clear_of_edges & ~inside(marks, box_around(writing))]
    tables: Boxes = beyond[[(Box(*mark).of(pixels) < INK).mean() < _TABLE_INK for mark in beyond.tolist()]]
    return tables


def _restored(grids: Iterable[Grid], back: Pixels) -> list[Grid]:
    (a, b, c), (d, e, f), _ = back.tolist()
    scale, turn = math.hypot(a, d), math.degrees(math.atan2(-d, a))
    return [
        structs.replace(
            scaled_grid(grid, scale), x=a * grid.x + b * grid.y + c, y=d * grid.x + e * grid.y + f, angle=turn
        )
        for grid in grids
    ]


def _placing(letters: Boxes, height: float, angle: float) -> tuple[Pixels, tuple[int, int]]:
    """The matrix that turns, scales and crops the page, and the size that it then has."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    turn = np.array([[cos, sin], [-sin, cos]])
    corners = np.vstack([letters[:, pair] for pair in ([0, 1], [2, 1], [0, 3], [2, 3])]) @ turn.T
    low = np.floor(corners.min(axis=0) - _MARGIN * height)
    sides = corners.max(axis=0) + _MARGIN * height - low
    scale = 1 if _SMALL <= height <= _LARGE else _GOOD / height
    scale = min(scale, math.sqrt(_MAX_PIXELS / sides.prod()), _MAX_SIDE / sides.max())
    forth = np.vstack([np.hstack([turn, -low[:, None]]) * scale, [0, 0, 1]])
    return forth, (math.ceil(sides[0] * scale), math.ceil(sides[1] * scale))
