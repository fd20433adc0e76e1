"""The lines of one column, as paragraphs, list items and headings."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ocrtriage.layout.spans import BULLETS, CHECK_BOXES, MARKER, Row, WordRun, joined, line_of
from ocrtriage.model.layout import Block, BlockKind

_LONGEST_HEADING, _MOST_HEADING_LINES = 160, 3
_TITLE_SIZE, _SECTION_SIZE = 1.5, 1.2  # in the body's size
_SECTION_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})+\.?|\d{1,2}\.?|[IVX]{1,5}\.|[A-H]\.) +(\w)")
_NO_HEADING = re.compile(r"\S@\S|https?://|www\.|[,;]$|\.{4}|: \S*\d|[=<>]|^(?:Fig(?:ure|\.)|Table) ?\d+[.:]")
_SENTENCE_ENDS = ".!?:。"


class Body(NamedTuple):
    """The type that most of the page is set in."""

    size: float
    is_bold: bool
    tolerance: float
    """Sizes that differ by a smaller factor count as one."""


def paragraphs_of(rows: Sequence[Row], body: Body, left: float, right: float) -> Iterator[Block]:
    """Group a column's rows, from `left` to `right`, into paragraphs, headings, list items and fields."""
    lines = list(map(joined, rows))
    full = {
        id(line)
        for at, (line, following) in enumerate(pairwise(lines))
        if _is_full(line, following, _edge(lines[max(0, at - 3) : at + 4], right))
        and all(b.left - a.right < 4 * line.size for a, b in pairwise(rows[at]))
    }
    groups = _groups(lines, full, body)
    indents: list[float] = []
    for at, group in enumerate(groups):
        wraps = [id(above) in full or below.text[0].islower() for above, below in pairwise(group)]
        made = tuple([line_of([line], wrap) for line, wrap in zip(group, [*wraps, False], strict=True)])
        above, below = groups[at - 1] if at else None, groups[at + 1] if at + 1 < len(groups) else None
        if level := _heading_level(group, above, below, body, left, right):
            indents = []
            yield Block(BlockKind.HEADING, made, level)
        elif _has_marker(group[0]):
            indents = [*(indent for indent in indents if indent < group[0].left - body.size), group[0].left]
            yield Block(BlockKind.LIST_ITEM, made, len(indents))
        else:
            indents = []
            is_field = len(group) == 1 and re.match(r"[^:.]{2,30}: \S.{,50}$", group[0].text)
            yield Block(BlockKind.FIELD if is_field else BlockKind.PARAGRAPH, made)


def _edge(neighbours: list[WordRun], right: float) -> float:
    """The edge at which these lines wrap: the column's `right`, or their own if several end together."""
    # A quotation or a box is narrower than its column.
    widest = max(neighbours, key=lambda line: line.right)
    width = widest.right - widest.left
    level = sum(widest.right - line.right < 0.08 * width for line in neighbours)
    runs_on = any(line.text[0].islower() for line in neighbours)
    return widest.right if level > 1 and runs_on and width > 14 * widest.size else right


def _groups(lines: list[WordRun], full: set[int], body: Body) -> list[list[WordRun]]:
    """Group lines into paragraphs. `full` has the identities of the lines that end for want of room."""
    steps = sorted((b.base - a.base) / max(a.size, b.size) for a, b in pairwise(lines) if id(a) in full)
    leading = min(steps[len(steps) // 3], 2.6) if len(steps) > 1 else 1.3
    groups, bold = [lines[:1]], [line.is_bold for line in lines]
    for at in range(1, len(lines)):
        line, following = lines[at], lines[at + 1] if at + 1 < len(lines) else None
        restyled = bold[at] != bold[at - 1] and not line.text[0].islower()
        if restyled or _starts_anew(
            groups[-1], line, following, max(leading, 1.1), body, id(lines[at - 1]) in full
        ):
            groups.append([])
        groups[-1].append(line)
    return groups


def _starts_anew(
    group: list[WordRun], line: WordRun, following: WordRun | None, leading: float, body: Body, is_full: bool
) -> bool:
    """Whether `line` starts a new paragraph after `group`. `is_full` says that the line above it wraps."""
    last = group[-1]
    size = max(last.size, line.size)
    step, runs_on = (line.base - last.base) / size, is_full and line.text[0].islower()
    if step > (1.6 if runs_on and last.text[-1] not in _SENTENCE_ENDS else 1.22) * leading + 0.05:
        return True
    if line.left > last.right or line.right < last.left:
        return True
    if size > body.tolerance * min(last.size, line.size) and not runs_on:
        return True
    ends = last.text.rstrip("\"'”’)")[-1:] in _SENTENCE_ENDS
    if _has_marker(line):
        is_next = _has_marker(group[0]) and line.left < group[0].left + size
        return is_next or ends or not is_full or line.text[0] in BULLETS
    if line.text[0].islower():
        return False
    if (
        _has_marker(group[0])
        and line.left < group[0].left + 0.3 * size
        and (not is_full or last.left > line.left + size)
    ):
        return True
    if line.left - last.left > 0.8 * size and (ends or not is_full) and not _has_marker(last):
        return following is None or following.left < line.left - 0.8 * size or len(group) > 1
    if last.left - line.left > 0.8 * size and len(group) > 1 and abs(group[0].left - line.left) < 0.3 * size:
        return True  # the next entry of a list with hanging indents
    return not is_full and ends and (len(group) > 1 or len(last.tokens) > 5)


def _is_full(line: WordRun, following: WordRun, right: float) -> bool:
    """Whether the next line's first word had no room on it."""
    first = following.tokens[0]
    needed = min(first.right - first.left, 12 * line.size) if first.word.text.isascii() else 4 * line.size
    width = line.right - line.left
    return right - line.right < max(needed + 1.5 * line.size, 0.1 * width) and width > 11 * line.size


def _has_marker(line: WordRun) -> bool:
    """Whether a line starts with a bullet, a check box or a list item's number."""
    first = line.tokens[0].word.text
    if first[0] in BULLETS or first in CHECK_BOXES:
        return len(line.text) > 1
    return len(line.tokens) > 1 and MARKER.fullmatch(first) is not None


def _heading_level(
    group: list[WordRun],
    above: list[WordRun] | None,
    below: list[WordRun] | None,
    body: Body,
    left: float,
    right: float,
) -> int:
    """The heading level of a group of lines, from 1 to 3, or 0 if it is no heading."""
    if len(group) > _MOST_HEADING_LINES:
        return 0
    first, text = group[0], " ".join(line.text for line in group)
    letters, numbered = sum(map(str.isalpha, text)), _SECTION_NUMBER.match(text)
    if len(text) > _LONGEST_HEADING or letters < max(3 if text.isascii() else 2, len(text) / 2):
        return 0
    start = numbered[1] if numbered else text[0]
    if _NO_HEADING.search(text) or (_has_marker(first) and not numbered) or start.islower():
        return 0
    size = min(line.size for line in group) / body.size
    if size >= max(body.tolerance, 1.12) and (text[-1] != "." or len(text) < 50):
        return 1 if size >= _TITLE_SIZE else 2 if size >= _SECTION_SIZE else 3
    if (
        size < 0.93 / body.tolerance
        or len(group) > 2
        or (text[-1] in ".!" and not text.isupper())
        or ": " in text
    ):
        return 0
    if not body.is_bold and all(line.is_bold for line in group):
        return 3
    # With neither size nor weight, it must stand alone above a paragraph.
    if below is None or len(text) > 80 or text[-1] == ":" or (len(below) < 2 and len(below[0].text) < 60):
        return 0
    if below[0].right - below[0].left < 0.6 * (right - left) or (
        above and first.base - above[-1].base < 1.6 * first.size
    ):
        return 0
    if _has_marker(first) and (_has_marker(below[0]) or (above and _has_marker(above[0]))):
        return 0
    is_short = len(group) == 1 and first.right - first.left < 0.7 * (right - left)
    return (
        3 if (text.isupper() and not below[0].text.isupper()) or (is_short and len(first.tokens) < 9) else 0
    )
