"""What tables with and without rules share: columns from gaps, rows from lines, and the block."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct

from ocrtriage.layout.spans import Row, WordRun, line_of, rows_of, span_of
from ocrtriage.model.layout import Block, BlockKind, Cell

_COLUMN, _LAST_COLUMN = attrgetter("column"), attrgetter("last_column")


class Draft(Struct, gc=False):
    """A cell in the making. Its last row and column are part of it."""

    spans: list[WordRun]
    row: int
    column: int
    last_row: int
    last_column: int


class Columns:
    """A table's columns, from its spans' x ranges. The fullest rows decide, so a wide cell closes no gap."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.lefts: list[float] = []
        self.rights: list[float] = []
        for row in sorted(rows, key=len, reverse=True):
            for span in row:
                first, last = self.touched(span)
                if first > last:
                    self.lefts.insert(first, span.left)
                    self.rights.insert(first, span.right)
                elif first == last:
                    self.lefts[first] = min(self.lefts[first], span.left)
                    self.rights[first] = max(self.rights[first], span.right)

    def __len__(self) -> int:
        return len(self.lefts)

    def touched(self, span: WordRun) -> tuple[int, int]:
        """The first and last column that a span overlaps. The first is the greater if it overlaps none."""
        return bisect_left(self.rights, span.left), bisect_right(self.lefts, span.right) - 1

    def drafts(self, row: Row, number: int) -> list[Draft]:
        """Sort a row's spans into cells by column. `number` is the row's."""
        drafts: list[Draft] = []
        for span in (part for whole in row for part in self._parted(whole)):
            first, last = self.touched(span)
            first = min(first, len(self) - 1)
            if drafts and first <= drafts[-1].column:
                drafts[-1].spans.append(span)
                continue
            if drafts:
                drafts[-1].last_column = min(drafts[-1].last_column, first - 1)
            drafts.append(Draft([span], number, first, number, max(first, last)))
        return drafts

    def _parted(self, span: WordRun) -> list[WordRun]:
        """Split a span at the gaps between columns: cells may stand so close that they made one span."""
        first, last = self.touched(span)
        if first >= last:
            return [span]
        cuts = [0]
        for at, (a, b) in enumerate(pairwise(span.tokens), 1):
            is_apart = b.left - a.right > 0.5 * span.size or (a.word.text[-1] + b.word.text[0]).isdigit()
            if is_apart and bisect_right(self.lefts, a.right) <= bisect_left(self.rights, b.left):
                cuts.append(at)
        return [span_of(span.tokens[start:stop]) for start, stop in pairwise([*cuts, len(span.tokens)])]


def merge_into(row: list[Draft], below: Sequence[Draft]) -> None:
    """Add the cells of the line `below` to those of `row`, in place."""
    for draft in below:
        if cell := _above(draft, row):
            cell.spans += draft.spans
        else:
            draft.row = draft.last_row = row[0].row
            insort(row, draft, key=_COLUMN)


def is_continuation(row: Sequence[Draft], below: Sequence[Draft]) -> bool:
    """Whether a line holds the wrapped text of the row above it. Figures do not wrap."""
    pairs = [(cell, draft) for draft in below if (cell := _above(draft, row))]
    if not can_merge(row, below) or any(cell.spans[-1].is_figure for cell, _ in pairs):
        return False
    step = min(draft.spans[0].base for draft in below) - max(cell.spans[-1].base for cell in row)
    size = below[0].spans[0].size
    if step < 0.8 * size:  # cells of different heights, centred on each other
        return True
    if step > 1.6 * size or any(draft.spans[0].is_figure for _, draft in pairs):
        return False
    goes_on = [_goes_on(cell.spans[-1].text, draft.spans[0].text) for cell, draft in pairs]
    if below[0].column > min(cell.column for cell in row):
        return len(pairs) == len(below) and (any(goes_on) or len(below) < len(row) - 1 or len(below) == 1)
    return bool(pairs) and all(goes_on) and (len(below) != len(row) or len(row) == 1)


def can_merge(row: Sequence[Draft], below: Sequence[Draft]) -> bool:
    """Whether two lines can be one row: no cell of either spans two cells of the other."""
    for some, others in ((row, below), (below, row)):
        for cell in some:
            if cell.last_column > cell.column and sum(_overlap(cell, other) for other in others) > 1:
                return False
    return True


def _goes_on(before: str, after: str) -> bool:
    return after[0].islower() or after[0] == "(" or (before[-1] in ",-/&" and len(before) > 1)


def _above(draft: Draft, row: Sequence[Draft]) -> Draft | None:
    """The cell of `row` that shares a column with `draft`, if any. A row's cells are sorted and disjoint."""
    at = bisect_left(row, draft.column, key=_LAST_COLUMN)
    return row[at] if at < len(row) and row[at].column <= draft.last_column else None


def _overlap(first: Draft, second: Draft) -> bool:
    return first.column <= second.last_column and second.column <= first.last_column


def table_of(drafts: Sequence[Draft]) -> Block:
    """Build a table block from its cells, leaving out rows and columns in which no cell starts."""
    rows, columns = sorted({draft.row for draft in drafts}), sorted({draft.column for draft in drafts})
    cells = []
    for draft in sorted(drafts, key=lambda draft: (draft.row, draft.column)):
        row, column = bisect_left(rows, draft.row), bisect_left(columns, draft.column)
        is_in_order = len(draft.spans) == 1 or all(span.is_turned for span in draft.spans)
        lines = [[span] for span in draft.spans] if is_in_order else rows_of(draft.spans)
        cells.append(
            Cell(
                row,
                column,
                tuple([line_of(line, line is not lines[-1]) for line in lines]),
                bisect_right(rows, draft.last_row) - row,
                bisect_right(columns, draft.last_column) - column,
            )
        )
    return Block(BlockKind.TABLE, cells=tuple(cells))
