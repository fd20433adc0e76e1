"""What stands around a page's text: line numbers, dividers, headers, footers and stamps."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ocrtriage.layout.spans import BASE, LEFT, Row, UprightWord, WordRun, line_of, rows_of, spans_of
from ocrtriage.model.layout import Block, BlockKind, Line

_LEAST_LINE_NUMBERS = 8
_DIVIDER_MARKS, _LEAST_DIVIDER_MARKS = frozenset(")]}§:|"), 5
_MARGIN = 0.1  # of the page's height
_MOST_MARGIN_ROWS = 3
_BATES = re.compile(r"(?!ISO|FY|DIN)[A-Z][A-Z&.]+(?:[-_ ][A-Z]+)*[-_ ]?(?:0\d{3,}|\d{6,})|0\d{5,}")
_COURT = re.compile(
    r"\bCase\b.*\d.*\b(?:Doc(?:ument)?|ECF|Dkt)\b.*\b(?:Filed|Entered|Page)|^FILED: .* CLERK|^NYSCEF DOC"
)
_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d{1,4})?\W*", re.I)


class Margins(NamedTuple):
    head: list[Block]
    body: list[WordRun]
    foot: list[Block]


def without_line_numbers(tokens: list[UprightWord]) -> tuple[list[UprightWord], list[Block]]:
    """Split off line numbers, which count up evenly down a margin. Returns the other tokens, and blocks."""
    numbers = [token for token in tokens if len(token.word.text) < 5 and token.word.text.isdecimal()]
    blocks = []
    for stack in _stacks(numbers) if len(numbers) >= _LEAST_LINE_NUMBERS else ():
        if counted := _line_numbers(sorted(stack, key=lambda token: token.base), tokens):
            taken = set(map(id, counted))
            tokens = [token for token in tokens if id(token) not in taken]
            blocks.append(Block(BlockKind.LINE_NUMBERS, tuple(Line((token.word,)) for token in counted)))
    return tokens, blocks


def _stacks(numbers: list[UprightWord]) -> Iterator[list[UprightWord]]:
    """Yield the leftmost column of numbers, and the rightmost if that is far from it."""
    first, last = min(token.right for token in numbers), max(token.left for token in numbers)
    yield [token for token in numbers if token.left < first + 0.6 * token.size]
    if last > first + 10 * numbers[0].size:
        yield [token for token in numbers if token.right > last - 0.6 * token.size]


def _line_numbers(stack: list[UprightWord], tokens: list[UprightWord]) -> list[UprightWord]:
    """The tokens in this column of numbers, if they are line numbers. Empty if they are not."""
    counting = [(a, b) for a, b in pairwise(stack) if int(b.word.text) - int(a.word.text) in (1, 5)]
    if len(counting) < max(_LEAST_LINE_NUMBERS - 1, 0.6 * len(stack)):
        return []
    steps = sorted(b.base - a.base for a, b in counting)
    step = steps[len(steps) // 2]
    if steps[len(steps) * 3 // 4] > 1.6 * step or int(counting[0][0].word.text) > 1500:
        return []
    top, bottom = counting[0][0].base - 2.5 * step, counting[-1][1].base + 2.5 * step
    left, right = min(a.left for a, _ in counting) - 1, max(b.right for _, b in counting) + 1
    beside = [token for token in tokens if top < token.base < bottom]
    # OCR misreads some of them.
    strip = [t for t in beside if left - 2 < t.left and t.right < right + 2 and t.word.text.isalnum()]
    strip = [t for t in strip if len(t.word.text) <= len(counting[-1][1].word.text)]
    before, after = [t for t in beside if t.right < left], [t for t in beside if t.left > right]
    crossing = len(beside) - len(strip) - len(before) - len(after)
    if min(len(before), len(after)) + crossing > len(stack) / 2:
        return []
    rows = rows_of(spans_of(max(before, after, key=len)))
    if _are_records(rows, stack):
        return []
    return sorted(strip, key=lambda token: token.base)


def _are_records(rows: Sequence[Row], numbers: list[UprightWord]) -> bool:
    """Whether the numbers are a table's first column, or a list's: each has a row, and no text runs on."""
    bases = [number.base for number in numbers]
    beside = [
        row
        for row in rows
        if (at := bisect_left(bases, row[0].base - 0.3 * row[0].size)) < len(bases)
        and bases[at] < row[0].base + 0.3 * row[0].size
    ]
    if 2 * sum(len(row) > 2 or row[-1].is_figure for row in beside) > len(numbers):
        return True
    running_on = sum(not row[0].text[0].isupper() or len(row[0].tokens) > 7 for row in beside)
    return len(beside) > 0.9 * len(numbers) and running_on < 0.2 * len(beside)


def without_dividers(tokens: list[UprightWord]) -> tuple[list[UprightWord], list[WordRun]]:
    """Split off the stacks of brackets or the like that divide a court's caption, as one span each.

    Unlike the signs in a table's column, some of them have their row to themselves.
    """
    marks = sorted([token for token in tokens if token.word.text in _DIVIDER_MARKS], key=LEFT)
    if len(marks) < _LEAST_DIVIDER_MARKS:
        return tokens, []
    bases, dividers = sorted(map(BASE, tokens)), []
    for column in _clusters(marks, LEFT, 0.3):
        for stack in _clusters(sorted(column, key=BASE), BASE, 2.6):
            first, size = stack[0], stack[0].size
            level = [
                bisect_right(bases, m.base + size / 2) - bisect_left(bases, m.base - size / 2) for m in stack
            ]
            if len(stack) >= _LEAST_DIVIDER_MARKS and level.count(1) > 1:
                block = Block(BlockKind.PARAGRAPH, (Line(tuple(mark.word for mark in stack)),))
                top, base = first.base - 0.7 * size, stack[-1].base
                dividers.append(WordRun([], first.right, first.right, top, base, size, "", block))
    taken = {id(word) for span in dividers if span.block for word in span.block.words}
    return [token for token in tokens if id(token.word) not in taken], dividers


def _clusters(
    tokens: list[UprightWord], place: Callable[[UprightWord], float], step: float
) -> Iterator[list[UprightWord]]:
    """Parts sorted tokens wherever the next is more than `step` ems further."""
    cuts = [at for at, (a, b) in enumerate(pairwise(tokens), 1) if place(b) - place(a) > step * a.size]
    return (tokens[start:stop] for start, stop in pairwise([0, *cuts, len(tokens)]))


def part_margins(spans: list[WordRun], top: float, bottom: float, em: float) -> Margins:
    """Split off header and footer: a few rows near the edge, in no larger type, set off by white space."""
    reach = _MARGIN * (bottom - top)
    head = _set_off(rows_of(s for s in spans if s.base < top + reach and not s.block), spans, em, 1)
    foot = _set_off(rows_of(s for s in spans if s.top > bottom - reach and not s.block)[::-1], spans, em, -1)
    taken = {id(token) for row in head + foot for span in row for token in span.tokens}
    return Margins(
        [block for row in head for block in _blocks(row, BlockKind.HEADER)],
        [span for span in spans if span.block or id(span.tokens[0]) not in taken],
        [block for row in foot[::-1] for block in _blocks(row, BlockKind.FOOTER)],
    )


def _set_off(rows: list[Row], spans: list[WordRun], em: float, way: int) -> list[Row]:
    """The first `rows`, counted from the page's edge, that make a header (`way` is 1) or a footer (-1)."""
    count = 0
    for at, row in enumerate(rows[:_MOST_MARGIN_ROWS], 1):
        text, edge = " ".join(span.text for span in row), way * row[0].base
        inner = [way * (s.top + s.size if s.block and way > 0 else s.base) - edge for s in spans]
        steps = sorted(step for step in inner if step > 0.5 * em)
        is_stamp = _COURT.search(text) or all(
            _BATES.fullmatch(s.text) or _PAGE_NUMBER.fullmatch(s.text) for s in row
        )
        if is_stamp and at == count + 1 and len(row) < 3 + 5 * bool(_COURT.search(text)):
            count = at
        elif not steps or (way > 0 and any(span.size > 1.15 * em for span in row)):
            break
        elif steps[0] > 2.2 * em:
            usual = next((step for step in steps if step > steps[0] + 0.5 * em), 0) - steps[0]
            if steps[0] > 1.3 * min(usual, 2.5 * em):
                count = at
    return rows[:count]


def _blocks(row: Row, kind: BlockKind) -> Iterator[Block]:
    if _COURT.search(" ".join(span.text for span in row)):
        kind = BlockKind.COURT_HEADER
    for is_bates, spans in groupby(row, lambda span: _BATES.fullmatch(span.text) is not None):
        yield Block(BlockKind.BATES_NUMBER if is_bates else kind, (line_of(spans),))
