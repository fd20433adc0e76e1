"""What forms have and line networks cannot read: check boxes, lone minus signs, and boxed characters."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from ocrtriage.recognition.lines import LineBox
from ocrtriage.recognition.marks import INK, Box, Boxes, Pixels, runs_of

EMPTY_BOX, CROSSED_BOX = "☐", "☒"
# In letter heights.
_CHECK_BOX, _COMB_HEIGHT, _CELL_WIDTH, _APART, _LETTER_GAP = (0.8, 2.6), (1.2, 4), (0.9, 3.2), 0.25, 0.2
_MINUS_REACH = 8
_WIDEST_LETTER = 1.2  # in its own heights
_LEAST_SIDE, _SIDE_SHARE, _COMB_CELLS, _SPECKS = 12, 0.9, 5, 0.03


def find_check_boxes(pixels: Pixels, marks: Boxes, height: float) -> Iterator[tuple[Box, str]]:
    """Yield each empty or crossed square frame that stands alone, with its character.

    `height` is a letter's. The Chinese for "mouth" is such a frame too.
    """
    wide, high = (marks[:, 2:] - marks[:, :2]).T
    is_square = (abs(wide - high) <= 0.12 * high) & (high >= max(_LEAST_SIDE, _CHECK_BOX[0] * height))
    for box in map(Box._make, marks[is_square & (high <= _CHECK_BOX[1] * height)].tolist()):
        ink, edge = box.of(pixels) < INK, max(2, round(box.height / 9))
        sides = (ink[:edge].any(0), ink[-edge:].any(0), ink[:, :edge].any(1), ink[:, -edge:].any(1))
        inner = ink[edge + 1 : -edge - 1, edge + 1 : -edge - 1]
        around = box.grown(_APART * height, 0, pixels).of(pixels) < INK
        if (
            min(side.mean() for side in sides) >= _SIDE_SHARE
            and inner.mean() < 0.6
            and around.sum() == ink.sum()
        ):
            if not inner[1:-1, 1:-1].mean() > _SPECKS:
                yield box, EMPTY_BOX
            elif _has_diagonal(inner) and _has_diagonal(inner[::-1]) and not inner[:, :1].all():
                yield box, CROSSED_BOX


def _has_diagonal(ink: Pixels) -> bool:
    """Whether ink runs from top left to bottom right. No letter or figure in a box has both diagonals."""
    rows, columns = (np.linspace(0, side - 2, 12).round().astype(int) for side in ink.shape)
    near = ink[rows, columns] | ink[rows + 1, columns] | ink[rows, columns + 1] | ink[rows + 1, columns + 1]
    return bool(near.mean() >= 0.75 and near[:3].any() and near[-3:].any())


def find_minus_signs(
    pixels: Pixels, marks: Boxes, height: float, lines: Sequence[LineBox], figures: Sequence[LineBox]
) -> Iterator[tuple[Box, str]]:
    """Yield the box of each lone dash to the left of a figure, with its character.

    Accounts set the sign far from its figure, where no line takes it in. `figures` are upright lines.
    """
    wide, high = (marks[:, 2:] - marks[:, :2]).T / height
    dashes = marks[(high < 0.3) & (wide > 1.5 * high) & (wide > 0.25) & (wide < 1.2)]
    x, y, length, tall = np.array([line[:4] for line in lines]).reshape(-1, 4).T
    starts, middles = np.array([(line.x - line.length / 2, line.y) for line in figures]).reshape(-1, 2).T
    for box in map(Box._make, dashes.tolist()):
        dash, ink = LineBox.around(box), box.of(pixels) < INK
        is_level = (abs(middles - dash.y) < 0.3 * height) & (starts > dash.x)
        if (
            (starts[is_level] < dash.x + _MINUS_REACH * height).any()
            and not ((abs(x - dash.x) < length / 2) & (abs(y - dash.y) < tall / 2)).any()
            and ink.mean() > 0.6
            and (box.grown(height, height / 3, pixels).of(pixels) < INK).sum() == ink.sum()
        ):
            yield box, "-"


def close_up_combs(pixels: Pixels, grey: Pixels, marks: Boxes, height: float) -> bool:
    """Erase each comb field (a row of boxes for one letter each), and move its letters into words.

    Changes `pixels` and `grey` in place. Returns whether there was any.
    """
    wide, high = (marks[:, 2:] - marks[:, :2]).T / height
    found = False
    for comb in map(
        Box._make, marks[(high >= _COMB_HEIGHT[0]) & (high <= _COMB_HEIGHT[1]) & (wide > 3 * high)].tolist()
    ):
        inset = max(3, round(comb.height / 8))
        inner = comb._replace(top=comb.top + inset, bottom=comb.bottom - inset)
        if (cells := _cells(comb.of(pixels) < INK, height)) and _hold_one_each(cells, inner.of(pixels) < INK):
            found, content = True, inner.of(pixels).copy()
            comb.grown(2, 2, pixels).of(pixels)[:] = 255
            _set_close(content, cells, inner.of(pixels), round(_LETTER_GAP * height))
            comb.grown(2, 2, grey).of(grey)[:] = comb.grown(2, 2, pixels).of(pixels)
    return found


def _cells(ink: Pixels, height: float) -> list[tuple[int, int]]:
    """Return the left and right of each cell of a comb. Empty unless it has enough at one pitch."""
    is_tooth = (ink[:, :-1] | ink[:, 1:]).mean(axis=0) >= _SIDE_SHARE
    teeth = runs_of(is_tooth)
    pitches = np.diff(teeth.mean(axis=1))
    if len(pitches) < _COMB_CELLS or np.ptp(pitches) > 0.25 * np.median(pitches):
        return []
    is_narrow = _CELL_WIDTH[0] * height <= np.median(pitches) <= _CELL_WIDTH[1] * height
    return [(before[1] + 2, after[0] - 1) for before, after in pairwise(teeth.tolist())] if is_narrow else []


def _hold_one_each(cells: list[tuple[int, int]], ink: Pixels) -> bool:
    """Whether most filled cells hold one character. Otherwise they are a table's narrow cells."""
    pieces = [runs_of(ink[:, start:end].any(axis=0)) for start, end in cells]
    filled, widest = [runs for runs in pieces if len(runs)], _WIDEST_LETTER * (ink.sum(axis=1) > 2).sum()
    return 3 * sum(len(runs) > 1 or np.ptp(runs) > widest for runs in filled) < len(filled)


def _set_close(content: Pixels, cells: list[tuple[int, int]], target: Pixels, gap: int) -> None:
    """Draw the cells' characters on `target`, `gap` pixels apart.

    An empty cell separates two words. Each word stays centred on its own cells.
    """
    inked = [
        (start, start + np.flatnonzero((content[:, start:end] < INK).sum(axis=0) > 1)) for start, end in cells
    ]
    for is_filled, run in groupby(inked, lambda cell: len(cell[1]) > 0):
        if is_filled:
            columns = [found for _, found in run]
            letters = [
                np.pad(content[:, c[0] - 1 : c[-1] + 2], ((0, 0), (0, gap)), constant_values=255)
                for c in columns
            ]
            word = np.hstack(letters)[:, : target.shape[1]]
            left = min(
                max(0, (columns[0][0] + columns[-1][-1] - word.shape[1]) // 2),
                target.shape[1] - word.shape[1],
            )
            place = target[:, left : left + word.shape[1]]
            np.minimum(place, word, out=place)
