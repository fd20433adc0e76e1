"""Recognised lines as Markdown."""

import math
import re
from collections.abc import Sequence
from statistics import median, median_low
from typing import NamedTuple

from ocrtriage.model.ocr import Grid, Line, Word
from ocrtriage.text.best import without_false_spaces
from ocrtriage.text.markdown.layout import columns_of
from ocrtriage.text.markdown.ruled_tables import part_at_tables
from ocrtriage.text.markdown.sheet import RIGHT_TO_LEFT, TextRun, lay_out_runs
from ocrtriage.text.markdown.tidy import blocks_of, lost_lines, paragraph

# In ems: how far letters reach above and below the baseline.
_TALL, _SHORT, _DESCENT = 0.72, 0.52, 0.21
_SAME_DIRECTION = 10
# A smaller difference in size is noise in the boxes, and would make headings of body text.
_HEADING_SIZE = 1.25


class Typeset(NamedTuple):
    blocks: list[str]
    columns: int = 1


def typeset(lines: Sequence[Line], grids: Sequence[Grid] = ()) -> Typeset:
    parts = [
        Typeset([part]) if isinstance(part, str) else _set(part) for part in part_at_tables(lines, grids)
    ]
    blocks = [block for part in parts for block in part.blocks]
    return Typeset(blocks, max((part.columns for part in parts), default=1))


def _set(lines: Sequence[Line]) -> Typeset:
    if len(lines) < 2 or any(RIGHT_TO_LEFT.search(line.text) for line in lines):
        return line_by_line(lines)
    angle = median_low(_signed(line.angle) for line in lines for _ in line.words)
    level = [line for line in lines if abs(_signed(line.angle - angle)) <= _SAME_DIRECTION]
    across = [line for line in lines if abs(_signed(line.angle - angle)) > _SAME_DIRECTION]
    page = lay_out_runs(_runs(level, angle))
    if page is None:
        return line_by_line(lines)
    lost = lost_lines((line.text for line in level), page.markdown)
    blocks = blocks_of(without_false_spaces(page.markdown, level)) + [paragraph(text) for text in lost]
    return Typeset(blocks + line_by_line(across).blocks, columns_of(page))


def line_by_line(lines: Sequence[Line]) -> Typeset:
    return Typeset([paragraph(without_false_spaces(line.text, [line])) for line in lines])


def _signed(degrees: float) -> float:
    return (degrees + 135) % 360 - 135


def _runs(lines: Sequence[Line], angle: float) -> list[TextRun]:
    """The words, turned upright, with one size and one baseline for each line."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    sizes = [median(map(_size_of, line.words)) for line in lines]
    body = median(size for size, line in zip(sizes, lines, strict=True) for _ in line.words)
    runs = []
    for line, measured in zip(lines, sizes, strict=True):
        # The boxes of a line that has hardly a word say little about its size.
        wordy = sum(map(str.isalpha, line.text)) > 3
        size = round(measured if wordy and measured >= body * _HEADING_SIZE else min(body, measured * 1.5))
        baseline = median(w.x * sin + w.y * cos + w.height / 2 - _descent(w) * measured for w in line.words)
        runs += [
            TextRun(w.text, w.x * cos - w.y * sin - w.width / 2, baseline, max(w.width, 0.1), max(size, 1))
            for w in line.words
        ]
    return runs


def _size_of(word: Word) -> float:
    ascent = _SHORT if re.fullmatch("[acegmnopqrsuvwxyz.,-]+", word.text) else _TALL
    return word.height / (ascent + _descent(word))


def _descent(word: Word) -> float:
    return _DESCENT if re.search(r"[gjpqy()\[\]]", word.text) else 0
