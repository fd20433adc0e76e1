"""Tables that show only by their gaps, and labels with their values."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from ocrtriage.layout.cells import Columns, Draft, can_merge, is_continuation, merge_into, table_of
from ocrtriage.layout.rules import Rules
from ocrtriage.layout.spans import LEFT, Row, WordRun, is_prose, line_of
from ocrtriage.model.layout import Block, BlockKind

_WIDEST_STEP = 3.6  # ems from one baseline to the next
_MOST_SINGLE_ROWS = 4


def part_at_tables(rows: Sequence[Row], rules: Rules) -> Iterator[Sequence[Row] | Block]:
    """Find tables and fields among the rows. Yields their blocks and the runs of other rows, in order."""
    done = at = 0
    while at < len(rows):
        stop, blocks = at + 1, []
        if block := rows[at][0].block:
            blocks = [block]
        elif len(rows[at]) > 1:
            stop, blocks = _blocks_from(rows, at, rules)
        if blocks:
            if done < at:
                yield rows[done:at]
            yield from blocks
            done = stop
        at = stop
    if done < len(rows):
        yield rows[done:]


def is_label(span: WordRun) -> bool:
    return span.text[-1:] in (":", "：") and len(span.tokens) < 7


def _blocks_from(rows: Sequence[Row], start: int, rules: Rules) -> tuple[int, list[Block]]:
    """Read the rows from `start` as a table or fields. Returns where they end, and the blocks, if any."""
    stop = _end_of_run(rows, start)
    run = rows[start:stop]
    gapped = [row for row in run if len(row) > 1]
    if 2 * sum(map(_is_loose_prose, gapped)) > len(gapped):
        return stop, []
    if 2 * sum(map(_is_fields, gapped)) > len(gapped):
        return stop, [field for row in run for field in _fields(row)]
    if len(gapped) < 2:
        return stop, []
    columns = Columns(gapped)
    lines = [columns.drafts(row, number) for number, row in enumerate(run)]
    if not _line_up(lines):
        return stop, []
    if stop < len(rows) and len(rows[stop]) == 1 and not rows[stop][0].block:  # the last row's second line
        last = columns.drafts(rows[stop], len(lines))
        if last[0].column == last[0].last_column and is_continuation(lines[-1], last):
            lines, stop = [*lines, last], stop + 1
    return stop, [table_of([draft for row in _rows(lines, columns, rules) for draft in row])]


def _end_of_run(rows: Sequence[Row], start: int) -> int:
    """The index after the last row with gaps that may be in one table with the row at `start`."""
    last, widest = start, rows[start]
    for at in range(start + 1, len(rows)):
        row = rows[at]
        step = (row[0].base - rows[at - 1][0].base) / max(row[0].size, rows[at - 1][0].size)
        if row[0].block or step > _WIDEST_STEP or at - last > _MOST_SINGLE_ROWS + 1:
            break
        closed = _gaps_closed(widest, row)
        if len(row) > 1:
            if 2 * closed > len(widest) - 1 and (step > 2 or any(map(is_prose, row))) and at > start + 1:
                break
            last, widest = at, row if len(row) >= len(widest) else widest
        elif closed and is_prose(row[0]) and (row[0].left < widest[0].right or step > 2):
            break
    return last + 1


def _gaps_closed(widest: Row, row: Row) -> int:
    """How many of the widest row's gaps lie within a span of the other."""
    lefts, reach = list(map(LEFT, row)), [-math.inf, *accumulate([span.right for span in row], max)]
    return sum([reach[bisect_left(lefts, a.right)] > b.left for a, b in pairwise(widest)])


def _is_loose_prose(row: Row) -> bool:
    """Whether a row is prose with wide spaces, or with holes where OCR lost a word."""
    if len(row) > 3 or row[-1].is_figure or not any(len(span.tokens) > 5 and is_prose(span) for span in row):
        return False
    runs_on = row[0].text[0].islower() and is_prose(row[0])
    return runs_on or all(b.left - a.right < 2 * a.size for a, b in pairwise(row))


def _is_fields(row: Row) -> bool:
    return len(row) % 2 == 0 and all(map(is_label, row[::2])) and not any(map(is_label, row[1::2]))


def _fields(row: Row) -> list[Block]:
    if not _is_fields(row):
        return [Block(BlockKind.FIELD if ":" in row[0].text else BlockKind.PARAGRAPH, (line_of(row),))]
    return [Block(BlockKind.FIELD, (line_of(row[at : at + 2]),)) for at in range(0, len(row), 2)]


def _line_up(lines: list[list[Draft]]) -> bool:
    """Whether cells stand under each other, as the chance gaps of loose prose do not."""
    full = [line for line in lines if sum(cell.column == cell.last_column for cell in line) > 1]
    if len(full) < max(2, sum(len(line) > 1 for line in lines) / 2):
        return False
    aligned = 0
    for above, below in pairwise(full):
        cells = {cell.column: cell.spans for cell in above[1:]}
        aligned += any(
            _are_aligned(cells[cell.column], cell.spans) for cell in below[1:] if cell.column in cells
        )
    has_figures = any(cell.spans[0].is_figure for line in full for cell in line[1:])
    return 2 * aligned >= len(full) - 1 and (len(full) > 2 or has_figures or min(map(len, full)) > 2)


def _are_aligned(above: list[WordRun], below: list[WordRun]) -> bool:
    left, right = above[0].left - below[0].left, above[-1].right - below[-1].right
    return min(abs(left), abs(right), abs(left + right) / 2) < 0.6 * above[0].size


def _rows(lines: list[list[Draft]], columns: Columns, rules: Rules) -> list[list[Draft]]:
    """Join a table's lines into rows: those of the head, and those of cells that wrap."""
    left, right = columns.lefts[0], columns.rights[-1]
    ruled = [
        sum(
            max(0, min(right, rule.end) - max(left, rule.start))
            for rule in rules.across_between(above[0].spans[0].base, below[0].spans[0].top)
        )
        > 0.7 * (right - left)
        for above, below in pairwise(lines)
    ]
    has_figures = [any(cell.spans[0].is_figure for cell in line if cell.column) for line in lines]
    body = has_figures.index(True) if any(has_figures[:6]) else 0
    is_ruled_throughout = sum(ruled) >= max(3, len(ruled) / 3)
    rows, is_begun = lines[:1], False
    for at, line in enumerate(lines[1:], 1):
        above = rows[-1]
        if is_begun:
            merge_into(above, line)
            is_begun = False
            continue
        is_begun = body < at < len(ruled) and not ruled[at] and _begins_next_row(*lines[at - 1 : at + 2])
        is_close = line[0].spans[0].base - lines[at - 1][0].spans[0].base < 1.5 * line[0].spans[0].size
        is_head = at < body and is_close and (len(line) > 1 or line[0].column > 0)
        is_banded = is_ruled_throughout and is_close and not (has_figures[at] and _has_figures(above))
        goes_on = ((is_head or is_banded) and can_merge(above, line)) or is_continuation(above, line)
        if goes_on and not (ruled[at - 1] or is_begun):
            merge_into(above, line)
        else:
            rows.append(line)
    return rows


def _begins_next_row(above: list[Draft], line: list[Draft], below: list[Draft]) -> bool:
    """Whether `line` starts the row `below`, as a wrapped cell does where cells are aligned at the bottom."""
    if not line[0].column or len(line) >= len(below) or _has_figures(line) or not can_merge(line, below):
        return False
    top, middle, bottom = (max(cell.spans[-1].base for cell in row) for row in (above, line, below))
    return bottom - middle < middle - top - 0.08 * line[0].spans[0].size


def _has_figures(row: list[Draft]) -> bool:
    return any(span.is_figure for cell in row if cell.column for span in cell.spans)
