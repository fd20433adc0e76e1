"""The order in which a page's lines are read: down each column of prose, and across each row of a table."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

_PROSE_LENGTH, _GUTTER = 8, 0.2  # in line heights
_COLUMN_ROWS, _PROSE_SHARE, _WRAPPED_ROWS = 3, 0.5, 6


class Placed(NamedTuple):
    """A line, as it lies on the page once that is upright."""

    left: float
    right: float
    middle: float
    height: float
    text: str
    number: int
    band: tuple[int, int] | None = None
    """Its table, and how many of that one's rules lie above it."""


def in_reading_order(lines: Sequence[Placed]) -> Iterator[list[Placed]]:
    """Rows of lines. For a script that runs from right to left, mirror the page first."""
    pending = [list(lines)]
    while pending:
        rows = _rows(sorted(pending.pop(), key=lambda line: line.middle))
        if not (found := _gutter(rows)):
            for _, group in groupby(rows, lambda row: row[0].band):
                yield from _cell_by_cell(list(group))
            continue
        span, gutter = found
        beside = [line for row in rows[span] for line in row]
        above, below = (
            [line for row in part for line in row] for part in (rows[: span.start], rows[span.stop :])
        )
        left, right = ([line for line in beside if (line.left < gutter) == side] for side in (True, False))
        pending += [below, right, left, above]


def _cell_by_cell(rows: list[list[Placed]]) -> list[list[Placed]]:
    """Between two rules of a table. Cells of uneven numbers of lines hold wrapped text, and not more rows."""
    if rows[0][0].band is None or len(rows) > _WRAPPED_ROWS:
        return rows
    cells: list[list[Placed]] = []
    for line in sorted(line for row in rows for line in row):
        if cells and line.left < max(other.right for other in cells[-1]) - line.height / 2:
            cells[-1].append(line)
        else:
            cells.append([line])
    has_figures = any(sum(not any(map(str.isalpha, line.text)) for line in cell) > 1 for cell in cells)
    if has_figures or len(set(map(len, cells))) == 1:
        return rows
    return _rows(line for cell in cells for row in rows for line in row if line in cell)


def _rows(lines: Iterable[Placed]) -> list[list[Placed]]:
    rows: list[list[Placed]] = []
    for line in lines:
        if rows and all(_is_beside(line, other) for other in rows[-1]):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row) for row in rows]


def _is_beside(line: Placed, other: Placed) -> bool:
    overlap = min(line.right, other.right) - max(line.left, other.left)
    return overlap < 1.2 * min(line.height, other.height) and 2 * abs(line.middle - other.middle) < max(
        line.height, other.height
    )


def _gutter(rows: Sequence[Sequence[Placed]]) -> tuple[slice, float] | None:
    """The longest run of rows that is parted into columns, and where."""
    lines = [(index, line) for index, row in enumerate(rows) for line in row]
    if len(rows) < _COLUMN_ROWS:
        return None
    index, left, right = np.array([(at, line.left, line.right) for at, line in lines]).T
    height = float(np.median([line.height for _, line in lines]))
    best: tuple[int, slice, float] | None = None
    starts = [line.left for _, line in lines if _is_prose(line) and line.left > left.min() + height]
    for gutter in np.unique((np.array(starts) / height - _GUTTER).round(1)) * height:
        crossing = np.unique(index[(left < gutter) & (gutter < right)]).astype(int).tolist()
        for before, after in pairwise([-1, *crossing, len(rows)]):
            if after - before > max(_COLUMN_ROWS, best[0] + 1 if best else 0):
                run = rows[before + 1 : after]
                lefts = [row[-1] for row in ([line for line in r if line.left < gutter] for r in run) if row]
                rights = [row[0] for row in ([line for line in r if line.left >= gutter] for r in run) if row]
                if (_is_column(lefts) or _are_line_numbers(lefts)) and _is_column(rights):
                    best = len(run), slice(before + 1, after), float(gutter)
    return best[1:] if best else None


def _is_prose(line: Placed) -> bool:
    letters = sum(map(str.isalpha, line.text))
    return (
        line.band is None
        and line.right - line.left >= _PROSE_LENGTH * line.height
        and 2 * letters > len(line.text)
    )


def _is_column(lines: Sequence[Placed]) -> bool:
    return sum(map(_is_prose, lines)) >= max(_COLUMN_ROWS, _PROSE_SHARE * len(lines))


def _are_line_numbers(lines: Sequence[Placed]) -> bool:
    """As on pleading paper. A numbered list has full stops, or is short."""
    numbers = [int(line.text) for line in lines if line.text.isdecimal() and len(line.text) < 4]
    return sum(b == a + 1 for a, b in pairwise(numbers)) >= max(4 * _COLUMN_ROWS, _PROSE_SHARE * len(lines))
