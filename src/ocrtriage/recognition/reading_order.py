"""Whole lines in the order in which they are read, by layout's columns and rows."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from ocrtriage.layout.margins import without_line_numbers
from ocrtriage.layout.reading_order import regions_of
from ocrtriage.layout.spans import UprightWord, WordRun
from ocrtriage.model.layout import Word

_EM = 0.7  # in line heights
_WRAPPED_ROWS = 6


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
    """Yield rows of lines in reading order. For a right-to-left script, mirror the page first."""
    spans = [_span(line, at) for at, line in enumerate(lines)]
    rest, _ = without_line_numbers([token for span in spans for token in span.tokens])
    in_text = {token.run for token in rest}
    em = _EM * median([line.height for line in lines] or [1])
    for rows, _ in regions_of([spans[at] for at in sorted(in_text)], em) if in_text else ():
        runs = (dict.fromkeys(token.run for span in row for token in span.tokens) for row in rows)
        for _, group in groupby(([lines[at] for at in row] for row in runs), lambda row: row[0].band):
            yield from _cell_by_cell(list(group))
    numbers = [line for at, line in enumerate(lines) if at not in in_text]
    yield from ([line] for line in sorted(numbers, key=lambda line: line.middle))


def _span(line: Placed, run: int) -> WordRun:
    """Convert a line to layout's `WordRun`. Its words get even shares of its length, with no gaps."""
    size, texts = line.height, line.text.split() or ["?"]
    top, base = line.middle - 0.35 * size, line.middle + 0.35 * size
    edges = [line.left + (line.right - line.left) * at / len(texts) for at in range(len(texts) + 1)]
    tokens = [
        UprightWord(Word(text, (left, top, right, base)), left, right, base, size, run, False)
        for text, (left, right) in zip(texts, pairwise(edges), strict=True)
    ]
    return WordRun(tokens, line.left, line.right, top, base, size, " ".join(texts))


def _cell_by_cell(rows: list[list[Placed]]) -> list[list[Placed]]:
    """Reorder the rows between two rules of a table cell by cell, if they hold wrapped text.

    Cells with uneven numbers of lines hold wrapped text, and not more rows.
    """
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
    return [[line] for cell in cells for line in sorted(cell, key=lambda line: line.middle)]
