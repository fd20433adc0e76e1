"""A page's words, as blocks in reading order."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ocrtriage.layout.broken_words import with_halves_together
from ocrtriage.layout.margins import part_margins, without_dividers, without_line_numbers
from ocrtriage.layout.paragraphs import Body, paragraphs_of
from ocrtriage.layout.reading_order import regions_of
from ocrtriage.layout.ruled_tables import with_ruled_tables
from ocrtriage.layout.rules import Rules, upright_rules
from ocrtriage.layout.spans import Frame, WordRun, line_of, rows_of, spans_of
from ocrtriage.layout.unruled_tables import part_at_tables
from ocrtriage.model.evidence import around
from ocrtriage.model.layout import Block, BlockKind, PageContent, PageLayout, PlacedWord

_SAME_DIRECTION = 10  # degrees
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Sizes that are estimated from pixels vary from line to line.
_EXACT_SIZES, _MEASURED_SIZES = 1.08, 1.22


def lay_out(content: PageContent) -> PageLayout:
    """Arrange a page's words into blocks, each word in exactly one. Text in other directions comes later."""
    shown = [placed for placed in content.words if not placed.is_switched_off]
    hidden = _hidden([placed for placed in content.words if placed.is_switched_off])
    if not shown:
        return PageLayout(content.width, content.height, tuple(hidden))
    (angle, words), *others = _by_direction(shown)
    frame, body = _frame(angle, words), _body(words)
    rules = upright_rules(content.rules, frame)
    tokens, line_numbers = without_line_numbers(frame.tokens(words))
    tokens, dividers = without_dividers(tokens)
    spans = with_ruled_tables(spans_of(tokens) + _turned_spans(others, frame), rules) + dividers
    left_over = {id(token.word) for span in spans if span.is_turned for token in span.tokens}
    width, height = (content.width, content.height) if content.width else _extent(shown)
    corners = [frame.point(x, y)[1] for x in (0, width) for y in (0, height)]
    head, spans, foot = part_margins(
        [s for s in spans if not s.is_turned], min(corners), max(corners), body.size
    )
    blocks, has_columns = _blocks(spans, rules, body)
    blocks = with_halves_together(blocks, words)
    for angle, words in others:
        if words := [placed for placed in words if id(placed.word) in left_over]:
            frame = _frame(angle, words)
            rules = upright_rules(content.rules if len(words) > 3 else (), frame)
            blocks += _blocks(with_ruled_tables(spans_of(frame.tokens(words)), rules), rules, _body(words))[0]
    return PageLayout(
        content.width, content.height, (*head, *blocks, *foot, *line_numbers, *hidden), has_columns
    )


def _extent(words: Sequence[PlacedWord]) -> tuple[float, float]:
    """Guess the size of a page from its words, taking its margins to be even."""
    left, top, right, bottom = around(placed.word.box for placed in words)
    return left + right, top + bottom


def _blocks(spans: list[WordRun], rules: Rules, body: Body) -> tuple[list[Block], bool]:
    """Arrange spans into blocks in reading order. Also returns whether any stand in columns."""
    blocks: list[Block] = []
    has_columns = False
    for rows, is_column in regions_of(spans, body.size):
        has_columns |= is_column
        left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
        for part in part_at_tables(rows, rules):
            blocks += [part] if isinstance(part, Block) else paragraphs_of(part, body, left, right)
    return blocks, has_columns


def _turned_spans(directions: Sequence[tuple[float, Sequence[PlacedWord]]], frame: Frame) -> list[WordRun]:
    """Text in other directions, each line as a point at its middle, so that a table's cell can take it."""
    spans = []
    for angle, words in directions:
        for span in spans_of(_frame(angle, words).tokens(words)):
            left, top, right, bottom = line_of([span]).box
            x, y = frame.point((left + right) / 2, (top + bottom) / 2)
            spans.append(WordRun(span.tokens, x, x, y, y, span.size, span.text, is_turned=True))
    return spans


def _hidden(words: Sequence[PlacedWord]) -> Iterator[Block]:
    for angle, some in _by_direction(words):
        tokens = _frame(angle, some).tokens(some)
        yield Block(BlockKind.HIDDEN, tuple(map(line_of, rows_of(spans_of(tokens)))))


def _by_direction(words: Sequence[PlacedWord]) -> Iterator[tuple[float, Sequence[PlacedWord]]]:
    """Group the words by direction, and yield each group's median angle and words, the commonest first."""
    while words:
        counts = Counter([placed.angle for placed in words])
        if len(counts) == 1:
            yield words[0].angle, words
            return
        coarse: Counter[int] = Counter()
        for angle, count in counts.items():
            coarse[round(angle / _SAME_DIRECTION) * _SAME_DIRECTION % 360] += count
        [(usual, _)] = coarse.most_common(1)
        turns = {angle: (angle - usual + 180) % 360 - 180 for angle in counts}
        some = [placed for placed in words if abs(turns[placed.angle]) <= _SAME_DIRECTION]
        yield usual + sorted(turns[placed.angle] for placed in some)[len(some) // 2], some
        words = [placed for placed in words if abs(turns[placed.angle]) > _SAME_DIRECTION]


def _frame(angle: float, words: Sequence[PlacedWord]) -> Frame:
    text = "".join([placed.word.text for placed in words])
    leftwards = 0 if text.isascii() else len(_RIGHT_TO_LEFT.findall(text))
    return Frame(angle, mirrored=bool(leftwards) and 2 * leftwards > sum(map(str.isalpha, text)))


def _body(words: Sequence[PlacedWord]) -> Body:
    """The size and weight that most of the words have."""
    sizes, half = sorted([placed.size for placed in words]), len(words) // 2
    is_bold = sum([placed.word.bold for placed in words]) > half
    is_measured = sum([placed.is_measured for placed in words]) > half
    return Body(sizes[half], is_bold, _MEASURED_SIZES if is_measured else _EXACT_SIZES)
