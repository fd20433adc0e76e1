"""Words on an upright page, joined into spans and rows. A span is a stretch of a line without a wide gap."""

import math
import re
from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from msgspec import Struct

from ocrtriage.model.layout import Block, Line, PlacedWord, Word

# In ems.
_WORD_GAP, _WIDEST_WORD_GAP, _SAME_ROW = 0.75, 1.6, 0.45
BULLETS = "•◦▪▫■●○‣⁃∙·➢➤►▶✓✔❖◆♦\uf0a7\uf0b7\uf0d8\uf0fc\uf076\uf0a8"
"""With those of the Symbol and Wingdings fonts. A dash or a star is a bullet only where a line may start."""
SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.?")
MARKER = re.compile(
    rf"[{BULLETS}*–—-]|\(?(?:\d{{1,2}}|[a-z]|[ivx]{{2,4}})\)|(?:\d{{1,3}}|[a-z]|[ivx]{{2,4}})\.|\[\d{{1,3}}\]"
)
CHECK_BOXES = frozenset("☐☑☒□")
_LEADER = re.compile(r"[.·…_]{4,}$")
_LEADER_IN_LINE = re.compile(r"[.·…_] ?[.·…_] ?[.·…_] ?[.·…_] ")
_FIGURE = re.compile(r"[^\w]*\d[\d\W]*(?:[a-zA-Z]\W*)?")
_CURRENCIES = frozenset("$€£¥")
LEFT, BASE, SIZE = attrgetter("left"), attrgetter("base"), attrgetter("size")


class UprightWord(Struct, gc=False):
    """A word, where it lies once the page is upright and reads from left to right."""

    word: Word
    left: float
    right: float
    base: float
    size: float
    run: int
    is_mirrored: bool


class WordRun(Struct, gc=False):
    tokens: list[UprightWord]
    left: float
    right: float
    top: float
    base: float
    size: float
    text: str
    block: Block | None = None
    """A ruled table or a divider takes its place in the reading order as a span without tokens."""
    is_turned: bool = False
    """It runs another way than the page, as the head of a narrow column may."""

    @property
    def is_figure(self) -> bool:
        return _FIGURE.fullmatch(self.text) is not None

    @property
    def is_bold(self) -> bool:
        return all(token.word.bold or not token.word.text[0].isalnum() for token in self.tokens) and any(
            token.word.bold for token in self.tokens
        )


Row = list[WordRun]


class Frame:
    """Turns the page so that text at this angle is upright. Text that runs leftwards is mirrored."""

    def __init__(self, angle: float, mirrored: bool = False) -> None:
        self._cos, self._sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        self._way = -1 if mirrored else 1

    def point(self, x: float, y: float) -> tuple[float, float]:
        return self._way * (x * self._cos - y * self._sin), x * self._sin + y * self._cos

    def tokens(self, words: Iterable[PlacedWord]) -> list[UprightWord]:
        """Convert words to tokens, in the upright page's coordinates."""
        cos, sin, way, tokens = self._cos / 2, self._sin / 2, self._way, []
        for placed in words:
            left, top, right, bottom = placed.word.box
            x, y, half = left + right, top + bottom, placed.length / 2
            middle, base = way * (x * cos - y * sin), x * sin + y * cos + placed.drop
            tokens.append(
                UprightWord(placed.word, middle - half, middle + half, base, placed.size, placed.run, way < 0)
            )
        return tokens


def span_of(tokens: list[UprightWord]) -> WordRun:
    """Make one span of these tokens. A dot leader at its end is not part of its extent."""
    text = " ".join([token.word.text for token in tokens])
    if len(tokens) == 1:
        left, right, base, size = tokens[0].left, tokens[0].right, tokens[0].base, tokens[0].size
    else:
        left, right = min(map(LEFT, tokens)), max([token.right for token in tokens])
        if len(tokens) == 2:
            main = tokens[len(tokens[1].word.text) > len(tokens[0].word.text)]
            base, size = main.base, main.size
        else:
            base, size = (sorted(map(key, tokens))[len(tokens) // 2] for key in (BASE, SIZE))
    if text[-1] in ".·…_" and len(bare := text.rstrip(".·…_ ")) < len(text) - 3:
        right = min(right, left + max(1, len(bare)) * size * 0.5)
    return WordRun(tokens, left, right, base - 0.7 * size, base, size, text)


def spans_of(tokens: Sequence[UprightWord]) -> list[WordRun]:
    """Join consecutive tokens into spans. They keep their order, so a script's direction is not undone."""
    if not tokens:
        return []
    lines: list[tuple[list[UprightWord], list[float]]] = []
    line: list[UprightWord] = []
    gaps: list[float] = []
    main = tokens[0]
    for token in tokens:
        if line:
            last = line[-1]
            size = last.size if last.size > token.size else token.size
            gap = token.left - last.right
            if gap < -0.4 * size:  # as in a script of the other direction, or after it
                gap = _gap_to(token, line, size)
            # A raised or lowered mark stays in its line, whose baseline is that of its last full-sized word.
            is_mark = token.size < 0.85 * main.size
            reach = (0.85 if is_mark and gap < size else 0.55) * max(main.size, token.size)
            if -reach < token.base - main.base < reach and gap < _WIDEST_WORD_GAP * size:
                gaps.append(gap / size)
                main = main if is_mark else token
            else:
                lines.append((line, gaps))
                line, gaps, main = [], [], token
        line.append(token)
    lines.append((line, gaps))
    space = _usual_space(lines)
    spans = []
    for _, group in groupby(lines, lambda line: (line[0][0].run, line[0][-1].run)):
        some = list(group)
        has_wide_gaps = len(some) > 1 or min(some[0][1], default=0) > _WORD_GAP
        if has_wide_gaps and _is_spaced_out(words := [token for line, _ in some for token in line]):
            spans.append(span_of(words))
        else:
            for line, gaps in some:
                spans += _parted(line, gaps, space)
    return spans


def _is_spaced_out(words: list[UprightWord]) -> bool:
    """Whether words that were drawn in one go, far apart, are a phrase.

    Its gaps are even. Those of a table's row are so only where its words are as wide as each other.
    """
    if len(words) < 3 or words[0].run != words[-1].run:
        return False
    if 2 * sum([token.word.text[0].islower() for token in words]) < len(words):
        return False
    gaps = [b.left - a.right for a, b in pairwise(words)]
    widths = [token.right - token.left for token in words]
    spread = max(gaps) - min(gaps)
    differ = all(max(some) - min(some) > 2 * spread + 1 for some in (widths[1:], widths[:-1]))
    return differ and min(gaps) > 0 and spread < 0.3 * words[0].size


def _usual_space(lines: list[tuple[list[UprightWord], list[float]]]) -> float:
    """The usual gap between words in the page's sentences, in ems, or 0 if there are too few."""
    # A typewriter's is as wide as a table's gaps.
    spaces = sorted(gaps[1] for line, gaps in lines if len(gaps) > 2 and line[2].word.text[0].isalpha())
    return min(spaces[len(spaces) // 3], _WORD_GAP) if len(spaces) > 3 else 0


def _gap_to(token: UprightWord, line: list[UprightWord], size: float) -> float:
    """The gap from the line's last word to a token that starts before that word's end."""
    # Infinite for a word that lies over the line's others, as a cell's does over clipped overflow.
    last = line[-1]
    has_two_ways = token.is_mirrored or not (last.word.text + token.word.text).isascii()
    if has_two_ways and token.right < last.left + 0.2 * size:
        return last.left - token.right
    if token.left > last.left and (token.run == last.run or len(token.word.text) == 1):
        return 0.0
    return math.inf


def _parted(line: list[UprightWord], gaps: list[float], space: float) -> list[WordRun]:
    """Split a line into spans at wide gaps and dot leaders. `gaps` and the usual `space` are in ems."""
    # Justified and typewritten lines have wide spaces, all alike. Between figures those part columns.
    if not gaps or (
        max(gaps) < _WORD_GAP and not _LEADER_IN_LINE.search(" ".join([t.word.text for t in line]))
    ):
        return [span_of(line)]
    usual = sorted(gaps)[(len(gaps) - 1) // 2] if len(gaps) > 2 else 0
    spans, start, dots = [], 0, 0
    for at, gap in enumerate(gaps, 1):
        before, after = line[at - 1].word.text, line[at].word.text
        dots = dots + 1 if before == "." else 0
        if after[0] in ".·…_" and not after.strip(".·…_"):
            continue
        are_words = before[-1].isalpha() or after[0].isalpha()
        is_wide = gap > max(_WORD_GAP, 1.6 * space) and not (
            are_words and (gap < 1.6 * usual or before[-1] in ".,;?!")
        )
        if is_wide or dots > 3 or _LEADER.search(before):
            spans.append(span_of(line[start:at]))
            start = at
    return [*spans, span_of(line[start:])]


def rows_of(spans: Iterable[WordRun]) -> list[Row]:
    """Group spans into rows from the top down, each from left to right. Spans that touch are joined."""
    rows: list[Row] = []
    top = base = size = 0.0
    for span in sorted(spans, key=BASE):
        if rows and span.base - base < _SAME_ROW * max(size, span.size) and _fits(span, rows[-1], top):
            insort(rows[-1], span, key=LEFT)
            if span.size > 1.2 * size:  # what came first was raised
                base, size = span.base, span.size
        else:
            rows.append([span])
            top, base, size = span.base, span.base, span.size
    return [_closed_up(row) if len(row) > 1 else row for row in rows]


def _fits(span: WordRun, row: Row, top: float) -> bool:
    """Whether a span can join a row whose highest baseline is `top`. A lower one must lie under no other."""
    if span.block or row[0].block:
        return False
    if span.base - top < 0.2 * span.size:
        return True
    at = bisect_left(row, span.left, key=LEFT)
    near = row[max(at - 4, 0) : at + 4]
    return all(min(span.right, other.right) - max(span.left, other.left) < span.size for other in near)


def _closed_up(row: Row) -> Row:
    """Joins what was drawn apart and stands together, and a sign to what it marks."""
    groups = [row[:1]]
    right = row[0].right
    for span in row[1:]:
        last = groups[-1][-1]
        gap = (span.left - right) / max(last.size, span.size)
        sign = last.text if len(groups[-1]) == 1 else ""
        is_marked = (sign in _CURRENCIES and span.is_figure) or (sign in CHECK_BOXES and gap < 2)
        is_same = span.tokens[0].run == last.tokens[-1].run
        if is_marked or (-0.3 < gap < 0.45 and not is_same and not last.text.endswith("..")):
            groups[-1].append(span)
            right = max(right, span.right)
        else:
            groups.append([span])
            right = span.right
    return list(map(joined, groups))


def joined(spans: Sequence[WordRun]) -> WordRun:
    return spans[0] if len(spans) == 1 else span_of([token for span in spans for token in span.tokens])


def with_marker_joined(row: Row) -> Row:
    """Join a row's leading bullet or list number to its text, so that it is not taken for a column."""
    if len(row) > 1 and len(row[0].text) < 8 and row[1].left - row[0].right < 4 * row[1].size:
        sign = row[0].text.lower()
        is_marker = MARKER.fullmatch(sign) or SECTION_NUMBER.fullmatch(sign) or re.fullmatch(r"\W", sign)
        if is_marker and not row[1].is_figure and any(map(str.isalpha, row[1].text)):
            return [joined(row[:2]), *row[2:]]
    return row


def line_of(spans: Iterable[WordRun], wraps: bool = False) -> Line:
    return Line(tuple([token.word for span in spans for token in span.tokens]), wraps)


def is_prose(span: WordRun) -> bool:
    if span.right - span.left < 8 * span.size or (len(span.tokens) < 3 and span.text.isascii()):
        return False
    return 2 * sum(map(str.isalpha, span.text)) > len(span.text)
