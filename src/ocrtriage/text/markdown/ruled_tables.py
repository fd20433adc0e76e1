"""Recognised words, put in the cells of the rules that were found around them."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median

from msgspec.structs import replace

from ocrtriage.model.ocr import Grid, Line, Word
from ocrtriage.text.best import without_false_spaces
from ocrtriage.text.markdown.sheet import RIGHT_TO_LEFT
from ocrtriage.text.markdown.tidy import paragraph

# More lines than this in most cells of a row: the rules frame columns of prose, or leave rows unruled.
_MOST_LINES = 4
_Cell = list[tuple[Word, Line]]


def part_at_tables(lines: Sequence[Line], grids: Sequence[Grid]) -> Iterator[list[Line] | str]:
    """Runs of lines, and between them each table as Markdown."""
    tables: dict[int, str] = {}  # by the identity of each word in it
    free = [(word, line) for line in lines for word in line.words]
    # A table may lie inside the frame of a form.
    for grid in sorted(grids, key=lambda grid: grid.columns[-1] * grid.rows[-1]):
        rows = _rows(grid, free)
        if table := _table(rows):
            tables |= {id(word): table for row in rows for cell in row for word, _ in cell}
            free = [(word, line) for word, line in free if id(word) not in tables]
    run: list[Line] = []
    written: set[int] = set()
    for line in lines:
        for inside, words in groupby(line.words, lambda word: tables.get(id(word))):
            if inside is None:
                run.append(replace(line, words=tuple(words)))
            elif id(inside) not in written:
                written.add(id(inside))
                yield from filter(None, (run, inside))
                run = []
    if run:
        yield run


def _rows(grid: Grid, words: _Cell) -> list[list[_Cell]]:
    """Upright, and without empty rows and columns."""
    cells: defaultdict[tuple[int, int], _Cell] = defaultdict(list)
    for word, line in words:
        along, down = _turned(word.x - grid.x, word.y - grid.y, grid.angle)
        row, column = bisect(grid.rows, down), bisect(grid.columns, along)
        if 0 < row < len(grid.rows) and 0 < column < len(grid.columns):
            cells[row, column].append((word, line))
    turns = [round((line.angle - grid.angle) / 90) % 4 for cell in cells.values() for _, line in cell]
    upright = dict(cells)
    for _ in range(max(range(4), key=turns.count)):
        upright = {(column, -row): cell for (row, column), cell in upright.items()}
    rows, columns = (sorted({place[axis] for place in upright}) for axis in (0, 1))
    backwards = sum(bool(RIGHT_TO_LEFT.search(word.text)) for cell in cells.values() for word, _ in cell)
    columns = columns[:: -1 if 4 * backwards > len(turns) else 1]
    return [[upright.get((row, column), []) for column in columns] for row in rows]


def _table(rows: list[list[_Cell]]) -> str | None:
    if len(rows) < 2 or len(rows[0]) < 2:
        return None
    lines = [part for row in rows for part in _parted([_lines(cell) for cell in row])]
    if any(median(len(cell) for cell in row if cell) > _MOST_LINES for row in lines):
        return None
    sources = list({id(line): line for row in rows for cell in row for _, line in cell}.values())
    sources = [line for line in sources if any(word.is_native for word in line.words)]
    texts = [[paragraph(without_false_spaces(" ".join(cell), sources)) for cell in row] for row in lines]
    head, *body = ("| " + " | ".join(map(_escaped, row)) + " |" for row in texts)
    return "\n".join([head, "|---" * len(rows[0]) + "|", *body])


def _parted(row: list[list[str]]) -> list[list[list[str]]]:
    """Figures do not wrap, so a rule is missing where they and every cell beside them have as many lines."""
    counts = {len(cell) for cell in row if cell}
    figures = any(cell and not any(map(str.isalpha, "".join(cell))) for cell in row)
    if len(counts) > 1 or not figures or sum(map(bool, row)) < 2:
        return [row]
    return [[cell[index : index + 1] for cell in row] for index in range(counts.pop())]


def _lines(cell: _Cell) -> list[str]:
    """From the top down."""
    parts = (list(part) for _, part in groupby(cell, lambda pair: id(pair[1])))
    placed = [(_turned(part[0][0].x, part[0][0].y, cell[0][1].angle)[1], part) for part in parts]
    step = max(1, median(word.height for word, _ in cell)) if cell else 1
    top = min((down for down, _ in placed), default=0)
    placed.sort(key=lambda pair: round((pair[0] - top) / step))
    return [" ".join(word.text for word, _ in part) for _, part in placed]


def _escaped(text: str) -> str:
    """A bar would end the cell. `paragraph` has escaped one at the start."""
    return text[:2] + text[2:].replace("|", "\\|") if text.startswith("\\|") else text.replace("|", "\\|")


def _turned(x: float, y: float, angle: float) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos - y * sin, x * sin + y * cos
