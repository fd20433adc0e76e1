"""The marks on a page that could be letters, and the rows that they form."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ocrtriage.recognition.components import Components
from ocrtriage.recognition.pictures import Pixels as Pixels

Boxes = NDArray[Any]
"""A row of left, top, right and bottom for each."""

INK = 150
"""Darker than this is ink, once the paper is white."""
# All in letter heights.
_SMALLEST, _TALLEST, _LONGEST = 0.45, 6, 25
_LETTER_GAP, _WORD_GAP = 0.4, 1.7
_WORD_LENGTH = 3.0
_LEADER_GAP, _LEADER_LENGTH = 1.0, 4
_LEADER_DOTS = 8
_MAX_SKEW = 20


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def grown(self, across: float, down: float, within: Pixels) -> "Box":
        """Return the box with a margin on each side, clipped to the picture `within`."""
        height, width = within.shape
        return Box(
            max(0, round(self.left - across)),
            max(0, round(self.top - down)),
            min(width, round(self.right + across)),
            min(height, round(self.bottom + down)),
        )

    def of(self, pixels: Pixels) -> Pixels:
        """Return a view of the pixels inside the box."""
        return pixels[self.top : self.bottom, self.left : self.right]


def find_marks(pixels: Pixels) -> Boxes:
    """Return the box around each connected piece of ink."""
    return Components(pixels < INK).boxes()


def are_dots(pixels: Pixels, marks: Boxes) -> NDArray[Any]:
    """Which marks are round and solid, as no letter is."""
    width, height = _sizes(marks).T
    dots: NDArray[Any] = _are_solid(pixels, marks) & (width < 1.5 * height) & (height < 1.5 * width)
    return dots


def _are_solid(pixels: Pixels, marks: Boxes) -> NDArray[Any]:
    """Which marks have ink at all of nine points inside their box."""
    shares = product((0.25, 0.5, 0.75), repeat=2)
    points = ((marks[:, :2] + _sizes(marks) * share).astype(int).T for share in shares)
    solid: NDArray[Any] = np.all([pixels[y, x] < INK for x, y in points], axis=0)
    return solid


def find_leaders(pixels: Pixels, marks: Boxes, height: float) -> Boxes:
    """The dots and dashes that stand in long rows, as in a table of contents or a dashed rule."""
    wide, tall = _sizes(marks).T / height
    dots: Boxes = marks[(np.maximum(wide, tall) < _SMALLEST) | ((tall < _SMALLEST / 2) & (wide < 1.5))]
    if len(dots) < _LEADER_DOTS:
        return dots[:0]
    labels = _chains(dots, _LEADER_GAP, height)
    length, thickness = _sizes(_bounds(dots, labels)[labels]).T
    level = (thickness < _SMALLEST * height + length / 100) & (length > _LEADER_LENGTH * height)
    # Small print stands in such rows too, but is not solid.
    count, solid = (np.bincount(labels, weights)[labels] for weights in (None, _are_solid(pixels, dots)))
    leaders: Boxes = dots[level & (count >= _LEADER_DOTS) & (solid >= 0.6 * count)]
    return leaders


def writing_among(marks: Boxes, height: float) -> Boxes:
    """Return the marks that are or may hold letters: also small print, and words that a rule crosses."""
    short, long = np.sort(_sizes(marks), axis=1).T
    writing: Boxes = marks[(long >= 0.25 * height) & (short <= _TALLEST * height)]
    return writing


def letter_height(marks: Boxes) -> float | None:
    """The usual size of a letter, whichever way it is turned. None if there are none."""
    sides = np.sort(_sizes(marks), axis=1)
    sides = sides[(sides[:, 0] >= 3) & (sides[:, 1] >= 5) & (sides[:, 1] < 12 * sides[:, 0])]
    if not len(sides):
        return None
    # A joined word is as long as several letters. Specks are many, so size counts, up to a point.
    sizes = np.sort(np.minimum(sides[:, 1], 1.4 * sides[:, 0]))
    weights = np.cumsum(np.minimum(sizes, 3 * np.percentile(sizes, 75)))
    return float(sizes[np.searchsorted(weights, weights[-1] / 2)])


def letters_among(marks: Boxes, height: float) -> Boxes:
    """Return the marks of about a letter's or a word's size, given the usual letter's `height`."""
    short, long = np.sort(_sizes(marks), axis=1).T
    letters: Boxes = marks[
        (long >= _SMALLEST * height) & (short <= 2 * _TALLEST * height) & (long <= _LONGEST * height)
    ]
    return letters


def transposed(boxes: Boxes) -> Boxes:
    return boxes[:, [1, 0, 3, 2]]


def directions(letters: Boxes, height: float) -> NDArray[Any]:
    """For each letter, 1 if its word runs across, -1 if it runs down, and 0 if that does not show."""
    across, down = (_word_lengths(boxes, height) for boxes in (letters, transposed(letters)))
    long = np.maximum(across, down) >= _WORD_LENGTH * height
    return np.where(long & (across > 1.5 * down), 1, np.where(long & (down > 1.5 * across), -1, 0))


def skew_of(letters: Boxes, height: float) -> float:
    """Degrees anticlockwise that make the rows level."""
    x, y = ((letters[:, :2] + letters[:, 2:]) / 2).T

    def sharpness(angle: float) -> float:
        level = (y * np.cos(np.radians(angle)) - x * np.sin(np.radians(angle))) * 4 / height
        counts = np.convolve(np.bincount((level - level.min()).astype(int)), [1, 2, 2, 1])
        return float(counts @ counts)

    rough = max(np.arange(-_MAX_SKEW, _MAX_SKEW + 0.1, 0.5), key=sharpness)
    best = max(rough + np.arange(-0.4, 0.5, 0.1), key=sharpness)
    return float(best) if sharpness(best) > 1.05 * sharpness(0) else 0.0


def find_rows(letters: Boxes, height: float) -> list[Box]:
    """Level rows, from the top down. A wide gap ends one."""
    if not len(letters):
        return []
    labels = _chains(letters, _WORD_GAP, height)
    rows = _bounds(letters, labels)[np.unique(labels)]
    rows = rows[np.argsort(-_sizes(rows)[:, 0], kind="stable")]
    # Accents and the loose strokes of ideographs make rows of their own, inside longer ones.
    taken = np.zeros((letters[:, 3].max() + 1, letters[:, 2].max() + 1), bool)
    kept = []
    for row in map(Box._make, rows.tolist()):
        if not taken[(row.top + row.bottom) // 2, (row.left + row.right) // 2]:
            row.grown(0, 0.25 * height, taken).of(taken)[:] = True
            if row.height >= 0.6 * height:
                kept.append(row)
    return sorted(kept, key=lambda row: (row.top, row.left))


def with_signs(rows: Sequence[Box], marks: Boxes, height: float) -> Iterator[Box]:
    """Yield each row grown to take in accents, minus signs and points, too small to count as letters."""
    across, down, sizes = round(2 * _LETTER_GAP * height), round(_LETTER_GAP * height), _sizes(marks)
    signs = marks[(sizes[:, 1] < 0.6 * height) & (sizes[:, 0] < 2 * height) & (sizes.max(axis=1) > 2)]
    for row in rows:
        near = signs[(signs[:, 3] > row.top - down) & (signs[:, 1] < row.bottom + down / 2)]
        reach = Box(row.left - across, row.top - 2 * down, row.right + across, row.bottom + down)
        yield box_around(np.vstack([near[inside(near, reach)], row])) if len(near) else row


def inside(boxes: Boxes, box: Box) -> NDArray[Any]:
    """Which of the boxes have their centres in this one."""
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).T
    found: NDArray[Any] = (box.left <= x) & (x < box.right) & (box.top <= y) & (y < box.bottom)
    return found


def box_around(boxes: Boxes) -> Box:
    return Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())


def runs_of(holds: ArrayLike) -> NDArray[Any]:
    """The start and the end of each stretch that is true."""
    padded = np.concatenate([[False], holds, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def _sizes(boxes: Boxes) -> NDArray[Any]:
    return boxes[:, 2:] - boxes[:, :2]


def _word_lengths(letters: Boxes, height: float) -> NDArray[Any]:
    labels = _chains(letters, _LETTER_GAP, height)
    return _sizes(_bounds(letters, labels)[labels])[:, 0]


def _chains(letters: Boxes, gap: float, height: float) -> NDArray[Any]:
    """Label the boxes, alike for neighbours in a row up to about `gap` letter heights apart.

    Only their middles link, since lines may touch.
    """
    tall = _sizes(letters)[:, 1]
    reach = gap / 2 * np.clip(0.7 * tall, height, 3 * height)
    shrink = max(1.0, height / 10)
    spread = np.stack([-reach, 0.3 * tall, reach, -0.3 * tall], axis=1)
    bands = ((letters + spread) / shrink).clip(0).astype(int)
    canvas = np.zeros((bands[:, 3].max() + 1, bands[:, 2].max() + 1), bool)
    for left, top, right, bottom in bands.tolist():
        canvas[top : bottom + 1, left : right + 1] = True
    return Components(canvas, diagonals=False).labels_at(bands[:, 0], bands[:, 1])


def _bounds(letters: Boxes, labels: NDArray[Any]) -> Boxes:
    """Return the box around each label's letters, indexed by label."""
    bounds = np.zeros((labels.max() + 1, 4), letters.dtype)
    bounds[labels] = letters
    np.minimum.at(bounds[:, :2], labels, letters[:, :2])
    np.maximum.at(bounds[:, 2:], labels, letters[:, 2:])
    return bounds
