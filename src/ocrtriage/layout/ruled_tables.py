"""Tables whose rules cross. A missing rule makes a cell span, unless the text shows rows or columns."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ocrtriage.layout.cells import Columns, Draft, is_continuation, merge_into, table_of
from ocrtriage.layout.rules import NEAR, Rules, Stroke, between
from ocrtriage.layout.spans import WordRun, is_prose, rows_of, span_of

_MOST_CELLS = 20_000
_FILLED_SHARE = 0.2  # below it, the rules are a chart's
_PROSE_LINES = 8  # in most cells of a row: the rules frame columns of prose
_Place = tuple[int, int, int, int]
"""A cell's first row and column, and its last."""


def with_ruled_tables(spans: list[WordRun], rules: Rules) -> list[WordRun]:
    """Replace the spans inside each ruled table by one span that holds the table."""
    # A table may lie in the frame of a form, so small ones go first.
    grids = sorted(_grids(rules), key=lambda grid: (grid.xs[-1] - grid.xs[0]) * (grid.ys[-1] - grid.ys[0]))
    if not grids:
        return spans
    levels = sorted(((span.top + span.base) / 2, at) for at, span in enumerate(spans))
    tables: list[WordRun] = []
    taken: set[int] = set()
    for grid in grids:
        level = levels[bisect(levels, (grid.ys[0], len(spans))) : bisect(levels, (grid.ys[-1], -1))]
        grid = grid.with_labels([spans[at] for _, at in level if spans[at].right < grid.xs[0]])
        left, right = grid.xs[0], grid.xs[-1]
        places = sorted(at for _, at in level if left - spans[at].size < spans[at].left < right)
        inside = [spans[at] for at in places]
        if 4 * sum(not span.is_turned for span in inside) <= len(inside) or not taken.isdisjoint(places):
            continue
        if drafts := grid.drafts(inside):
            taken.update(places)
            tables.append(
                WordRun(
                    [], left, right, grid.ys[0] + 1, grid.ys[-1] - 1, inside[0].size, "", table_of(drafts)
                )
            )
    return [span for at, span in enumerate(spans) if at not in taken] + tables


def _grids(rules: Rules) -> Iterator["_Grid"]:
    """Yield a grid for each set of touching rules that makes at least two rows and two columns."""
    parents: dict[Stroke, Stroke] = {}

    def root(stroke: Stroke) -> Stroke:
        while (parent := parents.setdefault(stroke, stroke)) is not stroke:
            parents[stroke] = stroke = parents[parent]
        return stroke

    downs = []
    for down in rules.down:
        crossed = [
            across
            for across in rules.across_between(down.start - NEAR, down.end + NEAR)
            if across.start - NEAR <= down.at <= across.end + NEAR
        ]
        if crossed:
            first = root(crossed[0])
            for across in crossed[1:]:
                parents[root(across)] = first
            downs.append((down, first))
    groups: defaultdict[Stroke, Rules] = defaultdict(lambda: Rules([], []))
    for across in sorted(parents):
        groups[root(across)].across.append(across)
    for down, across in downs:
        groups[root(across)].down.append(down)
    for group in groups.values():
        grid = _Grid(group)
        if len(grid.xs) > 2 and len(grid.ys) > 2 and len(grid.xs) * len(grid.ys) < _MOST_CELLS:
            yield grid


def _edges(strokes: Sequence[Stroke], others: Sequence[Stroke]) -> list[float]:
    """The sorted positions of `strokes`, plus the ends of the `others` where a table has no frame."""
    edges = sorted({stroke.at for stroke in strokes})
    start, end = min(other.start for other in others), max(other.end for other in others)
    return [start] * (start < edges[0] - 2 * NEAR) + edges + [end] * (end > edges[-1] + 2 * NEAR)


class _Grid:
    def __init__(self, rules: Rules) -> None:
        self.xs, self.ys = _edges(rules.down, rules.across), _edges(rules.across, rules.down)
        self._rules = rules
        self._walls: dict[int, list[int]] = {}

    def with_labels(self, beside: Sequence[WordRun]) -> "_Grid":
        """The grid with a column added on its left, if `beside` is a name for each row but maybe the head."""
        ys, edge = self.ys, self.xs[0]
        rows = {bisect(ys, (span.top + span.base) / 2) for span in beside}
        if len(rows) != len(beside) or len(rows) < max(3, len(ys) - 2):
            return self
        is_stack = max(span.left for span in beside) < min(span.right for span in beside)
        if not is_stack or 2 * sum(span.is_figure or is_prose(span) for span in beside) > len(beside):
            return self
        left = min(span.left for span in beside) - 3 * NEAR
        across = [s._replace(start=left) if s.start < edge + NEAR else s for s in self._rules.across]
        return _Grid(Rules(across, [Stroke(edge, ys[0], ys[-1]), *self._rules.down]))

    def drafts(self, spans: Sequence[WordRun]) -> list[Draft]:
        """Sort the spans into cells. Empty if the grid is no table."""
        cells: defaultdict[_Place, list[WordRun]] = defaultdict(list)
        for span in spans:
            row = bisect(self.ys, (span.top + span.base) / 2) - 1
            for part in self._parted(span, row):
                cells[self._place(part, row)].append(part)
        drafts = _without_overlaps([Draft(inside, *place) for place, inside in cells.items()])
        counts = Counter(draft.row for draft in drafts)
        area = sum((d.last_row - d.row + 1) * (d.last_column - d.column + 1) for d in drafts)
        if area < _FILLED_SHARE * (len(self.xs) - 1) * len(counts) or max(counts.values()) < 2:
            return []
        if sum(sum(map(is_prose, draft.spans)) >= _PROSE_LINES for draft in drafts) > len(drafts) / 4:
            return []
        drafts = _with_unruled_rows(_with_unruled_columns(drafts))
        counts = Counter(draft.row for draft in drafts)
        return drafts if sum(count > 1 for count in counts.values()) > 1 else []

    def _walls_of(self, row: int) -> list[int]:
        """The edges at which the row has a rule, and its two ends."""
        if row not in self._walls:
            middle = (self.ys[row] + self.ys[row + 1]) / 2
            ruled = {down.at for down in self._rules.down if down.start < middle < down.end}
            last = len(self.xs) - 1
            self._walls[row] = [at for at, x in enumerate(self.xs) if x in ruled or at in (0, last)]
        return self._walls[row]

    def _parted(self, span: WordRun, row: int) -> list[WordRun]:
        """Split a span at rules, but not where text runs on: that is a spanning cell, or clipped overflow."""
        if span.is_turned or bisect(self.xs, span.left) == bisect(self.xs, span.right):
            return [span]
        walls, cuts = [self.xs[at] for at in self._walls_of(row)], [0]
        for at, (a, b) in enumerate(pairwise(span.tokens), 1):
            are_figures = (a.word.text[-1] + b.word.text[0]).isdigit()
            is_apart = a.run != b.run or are_figures or not 0 <= b.left - a.right <= 0.45 * span.size
            if is_apart and bisect(walls, (a.left + a.right) / 2) < bisect(walls, (b.left + b.right) / 2):
                cuts.append(at)
        return [span_of(span.tokens[start:stop]) for start, stop in pairwise([*cuts, len(span.tokens)])]

    def _place(self, span: WordRun, row: int) -> _Place:
        """The rows and columns of the cell that a span is in, extended wherever a rule is missing."""
        xs, walls = self.xs, self._walls_of(row)
        x = min(span.left + span.size / 2, (span.left + span.right) / 2)
        after = bisect(walls, min(max(bisect(xs, x) - 1, 0), len(xs) - 2))
        first, last = walls[after - 1], walls[after] - 1
        middle, top, bottom = (xs[first] + xs[last + 1]) / 2, row, row
        while top > 0 and self._is_open(top, middle, first, last, top - 1):
            top -= 1
        while bottom < len(self.ys) - 2 and self._is_open(bottom + 1, middle, first, last, bottom + 1):
            bottom += 1
        return top, first, bottom, last

    def _is_open(self, edge: int, x: float, first: int, last: int, row: int) -> bool:
        """Whether the cell goes on over this edge, into a row that has the same cell."""
        y = self.ys[edge]
        for across in between(self._rules.across, y, y + 0.01):
            if across.start < x < across.end:
                return False
        return [wall for wall in self._walls_of(row) if first <= wall <= last + 1] == [first, last + 1]


def _without_overlaps(drafts: list[Draft]) -> list[Draft]:
    """Split a cell that spans rows if its lines are level with theirs: it is a column that lacks rules."""
    parted = []
    for draft in drafts:
        if draft.last_row > draft.row and len(draft.spans) > 1:
            beside = [d for d in drafts if draft.row <= d.row == d.last_row <= draft.last_row]
            levels = [
                next((d.row for d in beside if abs(d.spans[0].base - span.base) < 0.3 * span.size), None)
                for span in draft.spans
            ]
            if None not in levels and not any(span.text[0].islower() for span in draft.spans):
                by_row: defaultdict[int, list[WordRun]] = defaultdict(list)
                for level, span in zip(levels, draft.spans, strict=True):
                    by_row[level or 0].append(span)
                parted += [
                    Draft(spans, row, draft.column, row, draft.last_column) for row, spans in by_row.items()
                ]
                continue
        parted.append(draft)
    return parted


def _with_unruled_columns(drafts: list[Draft]) -> list[Draft]:
    """Split a ruled column where figures stand apart in it, line after line. Renumbers all columns."""
    room = 64  # new columns for each of the grid's
    stacks: defaultdict[tuple[int, int], list[Draft]] = defaultdict(list)
    for draft in drafts:
        stacks[draft.column, draft.last_column].append(draft)
    parted = []
    for (first, last), stack in stacks.items():
        lines = [line for draft in stack if len(draft.spans) > 1 for line in rows_of(draft.spans)]
        apart = [line for line in lines if len(line) > 1 and line[-1].is_figure]
        count = len(lines) + sum(len(draft.spans) == 1 for draft in stack)
        if len(apart) < max(2, count / 2) or len(columns := Columns(apart)) > room:
            parted += [Draft(d.spans, d.row, first * room, d.last_row, last * room + room - 1) for d in stack]
            continue
        for draft in stack:
            cells: dict[int, Draft] = {}
            for part in (part for line in rows_of(draft.spans) for part in columns.drafts(line, draft.row)):
                column = first * room + part.column
                cells.setdefault(
                    column, Draft([], draft.row, column, draft.last_row, column)
                ).spans += part.spans
            parted += cells.values()
    return parted


def _with_unruled_rows(drafts: list[Draft]) -> list[Draft]:
    """Split rows whose cells have figures on several lines, as figures do not wrap. Renumbers all rows."""
    rows: defaultdict[int, list[Draft]] = defaultdict(list)
    for draft in drafts:
        rows[draft.row].append(draft)
    room, parted = 1 + max(len(draft.spans) for draft in drafts) * len(drafts), []
    for number, row in rows.items():
        single = [draft for draft in row if draft.last_row == number]
        if _lacks_rules(single):
            row = [draft for draft in row if draft.last_row != number]
            parted += _line_by_line(single, number * room)
        parted += [
            Draft(d.spans, number * room, d.column, d.last_row * room + room - 1, d.last_column) for d in row
        ]
    return parted


def _lacks_rules(row: list[Draft]) -> bool:
    """Whether a ruled row is really several: most of its cells have several lines, some of them figures."""
    tall = [lines for draft in row if len(draft.spans) > 1 and len(lines := rows_of(draft.spans)) > 1]
    figures = [
        lines for lines in tall if sum(line[-1].is_figure for line in lines) > max(1, 0.6 * len(lines))
    ]
    if len(tall) < 2 or not figures:
        return False
    return 2 * len(tall) > len(row) and (len(tall) == len(row) or max(map(len, figures)) > 2)


def _line_by_line(row: list[Draft], number: int) -> list[Draft]:
    """Split a row's cells into a row for each line, numbered from `number`. Wrapped text stays together."""
    homes = {id(span): draft for draft in row for span in draft.spans}
    levels: list[list[WordRun]] = []
    for span in sorted((span for draft in row for span in draft.spans), key=lambda span: span.base):
        if not levels or span.base - levels[-1][0].base > 0.45 * span.size:
            levels.append([])
        levels[-1].append(span)
    rows: list[list[Draft]] = []
    for at, level in enumerate(levels, number):
        cells: dict[int, Draft] = {}
        for span in sorted(level, key=lambda span: span.left):
            home = homes[id(span)]
            cells.setdefault(home.column, Draft([], at, home.column, at, home.last_column)).spans.append(span)
        if rows and is_continuation(rows[-1], list(cells.values())):
            merge_into(rows[-1], list(cells.values()))
        else:
            rows.append(list(cells.values()))
    return [draft for cells in rows for draft in cells]
