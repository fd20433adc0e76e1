"""A page's picture as an engine likes it: even, level, cropped, and with letters of a good size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from msgspec import structs

from ocrtriage.model.ocr import Grid, Line, Word
from ocrtriage.ocr.pixels.cleaning import evened
from ocrtriage.ocr.pixels.letters import (
    INK,
    Box,
    Boxes,
    Pixels,
    are_dots,
    directions,
    find_leaders,
    find_marks,
    find_rows,
    inside,
    letter_height,
    letters_among,
    skew_of,
    transposed,
    writing_among,
)
from ocrtriage.ocr.pixels.rules import erase_rules
from ocrtriage.ocr.word_boxes import scaled_grid

# Letter heights in pixels. Smaller ones are misread, and larger ones only take longer.
_SMALL, _GOOD, _LARGE = 15, 20, 30
_MIN_SKEW = 0.35  # degrees. Turning blurs the letters.
_MAX_PIXELS, _MAX_SIDE = 60_000_000, 32_000  # Tesseract keeps coordinates in 16 bits
_MARGIN, _PROSE_LENGTH = 2, 12  # letter heights
_TABLE_INK = 0.35
_COLUMN_ROWS, _PROSE_SHARE = 3, 0.9


@dataclass(frozen=True)
class Prepared:
    pixels: Pixels
    letters: Boxes
    height: float
    """Of a usual letter."""
    back: Pixels
    """The 3 by 3 matrix that takes a point to the picture that this was made from."""
    rules: Pixels
    """True where one was erased."""
    leader_dots: Sequence[Sequence[float]] = ()
    grids: Sequence[Grid] = ()
    """These two are erased here, and given as they lie on that picture."""
    upright: bool = False
    """All its writing is known to be."""

    @cached_property
    def rows(self) -> list[Box]:
        return find_rows(self.letters, self.height)

    @cached_property
    def has_columns(self) -> bool:
        """Of prose: several long rows have another beside them. A table's cells are shorter."""
        long = [row for row in self.rows if row.width >= _PROSE_LENGTH * self.height]
        beside = sum(
            second.top < first.bottom and (second.left > first.right or first.left > second.right)
            for first, second in pairwise(long)
        )
        return beside >= _COLUMN_ROWS

    @cached_property
    def is_prose(self) -> bool:
        """Nearly all its writing is in long rows, and not in cells."""
        widths = [row.width for row in self.rows]
        return sum(width for width in widths if width >= _PROSE_LENGTH * self.height) >= _PROSE_SHARE * sum(
            widths
        )

    def strip(self, row: Box) -> tuple[Box, Pixels]:
        """A row with room around it: where that lies, and its pixels."""
        box = row.grown(0.6 * self.height, 0.25 * self.height, self.pixels)
        return box, box.of(self.pixels)

    def turned(self, quarters: int) -> "Prepared":
        """Anticlockwise."""
        letters, back, (height, width) = self.letters, self.back, self.pixels.shape
        for _ in range(quarters % 4):
            left, top, right, bottom = letters.T
            letters = np.stack([top, width - right, bottom, width - left], axis=1)
            back = back @ np.array([[0, -1, width], [1, 0, 0], [0, 0, 1]])
            height, width = width, height
        pixels = np.ascontiguousarray(np.rot90(self.pixels, quarters))
        return Prepared(pixels, letters, self.height, back, np.rot90(self.rules, quarters))

    def without(self, boxes: Iterable[Box]) -> "Prepared":
        pixels, gone = self.pixels.copy(), np.zeros(self.pixels.shape, bool)
        for box in boxes:
            box.of(pixels)[:], box.of(gone)[:] = 255, True
        x, y = ((self.letters[:, :2] + self.letters[:, 2:]) // 2).T
        return replace(self, pixels=pixels, letters=self.letters[~gone[y, x]])

    def restored(self, lines: Iterable[Line]) -> list[Line]:
        """Lines of this picture, where they lie on the one that it was made from."""
        (a, b, c), (d, e, f), _ = self.back.tolist()
        scale, turn = math.hypot(a, d), math.degrees(math.atan2(-d, a))

        def moved(word: Word) -> Word:
            x, y = a * word.x + b * word.y + c, d * word.x + e * word.y + f
            return structs.replace(word, x=x, y=y, width=word.width * scale, height=word.height * scale)

        return [
            Line(tuple(map(moved, line.words)), (line.angle + turn) % 360, line.language) for line in lines
        ]


def prepare(grey: Pixels, *, columns: bool = False, upright: bool = False) -> Prepared | None:
    """None if it shows nothing like a letter. With `columns`, writing that runs down is left so."""
    pixels = evened(grey)
    marks = find_marks(pixels)
    height = letter_height(marks[~are_dots(pixels, marks)]) or letter_height(marks)
    if height is None or not len(letters := letters_among(marks, height)):
        return None
    sideways = not upright and directions(letters, height).sum() < 0
    skew = -skew_of(transposed(letters), height) if sideways else skew_of(letters, height)
    angle = (skew if abs(skew) >= _MIN_SKEW and not upright else 0) + (90 if sideways and not columns else 0)
    writing = writing_among(marks, height)
    forth, size = _placing(np.vstack([writing, _tables_beyond(pixels, marks, writing)]), height, angle)
    straight = angle % 90 == 0 and _SMALL <= height <= _LARGE
    scale = math.hypot(*forth[0, :2])
    if scale < 0.6:
        pixels = cv2.GaussianBlur(pixels, (0, 0), 0.4 / scale)
    method = cv2.INTER_NEAREST if straight else cv2.INTER_CUBIC if scale > 1 else cv2.INTER_LINEAR
    pixels = cv2.warpAffine(pixels, forth[:2], size, flags=method, borderValue=255)
    height *= scale
    marks = find_marks(pixels)
    erased, grids = erase_rules(pixels, marks, height)
    if erased.any():
        marks = find_marks(pixels)
    dots, back = find_leaders(pixels, marks, height), np.linalg.inv(forth)
    for dot in map(Box._make, dots.tolist()):  # they would read as long strings of letters
        dot.grown(1, 1, pixels).of(pixels)[:] = 255
    centres = (dots[:, :2] + dots[:, 2:]) / 2 @ back[:2, :2].T + back[:2, 2]
    letters = letters_among(marks, height)
    return Prepared(pixels, letters, height, back, erased, centres.tolist(), _restored(grids, back), upright)


def _tables_beyond(pixels: Pixels, marks: Boxes, writing: Boxes) -> Boxes:
    """A table whose words all touch its rules is one large mark. A scan's edge or a photo is none."""
    bounds = Box(*writing[:, :2].min(axis=0), *writing[:, 2:].max(axis=0))
    clear_of_edges = (marks[:, :2] > 0).all(axis=1) & (marks[:, 2:] < pixels.shape[::-1]).all(axis=1)
    beyond = marks[clear_of_edges & ~inside(marks, bounds)]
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
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2]
    corners = np.vstack([letters[:, pair] for pair in ([0, 1], [2, 1], [0, 3], [2, 3])]) @ turn.T
    low = np.floor(corners.min(axis=0) - _MARGIN * height)
    sides = corners.max(axis=0) + _MARGIN * height - low
    scale = 1 if _SMALL <= height <= _LARGE else _GOOD / height
    scale = min(scale, math.sqrt(_MAX_PIXELS / sides.prod()), _MAX_SIDE / sides.max())
    forth = np.vstack([np.hstack([turn, -low[:, None]]) * scale, [0, 0, 1]])
    return forth, (math.ceil(sides[0] * scale), math.ceil(sides[1] * scale))
