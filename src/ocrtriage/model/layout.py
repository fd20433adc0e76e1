"""One tree for a page: blocks in reading order, their lines and their words."""

import re
from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from ocrtriage.model.evidence import around
from ocrtriage.model.results import TextSource

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in points from the top left of the page as it is shown."""

UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
"""Chinese and Japanese have no spaces, but engines put them between the "words" that they find."""
HYPHENS = "-\u00ad\u2010"
_UNSPACED_PAIR = re.compile(f"[{UNSPACED}]{{2}}")


class BlockKind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    LIST_ITEM = "list_item"
    FIELD = "field"
    """A label and its value."""
    TABLE = "table"
    HEADER = "header"
    FOOTER = "footer"
    COURT_HEADER = "court_header"
    BATES_NUMBER = "bates_number"
    LINE_NUMBERS = "line_numbers"
    HIDDEN = "hidden"
    """Text in a layer that is switched off."""


_MARGINS = {BlockKind.HEADER, BlockKind.FOOTER}
_RUNNING_TEXT = {BlockKind.PARAGRAPH, BlockKind.FIELD, BlockKind.LIST_ITEM, *_MARGINS}


class Word(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    text: str
    box: Box
    confidence: float = 1.0
    """From 0 to 1. It is 1 for a word that was not read from pixels."""
    source: TextSource = TextSource.OWN
    """Never `merged`."""
    bold: bool = False
    italic: bool = False
    link: str | None = None


class Line(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    words: tuple[Word, ...]
    wraps: bool = False
    """It ends for want of room, and the next line goes on with its text."""

    @property
    def box(self) -> Box:
        return around(word.box for word in self.words)

    @property
    def text(self) -> str:
        words = self.words
        if (text := " ".join([word.text for word in words])).isascii():
            return text
        return words[0].text + "".join([space_between(a, b) + b.text for a, b in pairwise(words)])


class Cell(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    row: int
    column: int
    """Both count from 0."""
    lines: tuple[Line, ...]
    row_span: int = 1
    column_span: int = 1

    @property
    def box(self) -> Box:
        return around(line.box for line in self.lines)

    @property
    def text(self) -> str:
        """The cell's text on one line, except that a line break stays after a hyphenated word."""
        texts = (line.text for line in self.lines)
        return "".join(text + ("\n" if _is_broken(text) else " ") for text in texts)[:-1]


class Block(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    kind: BlockKind
    own_lines: tuple[Line, ...] = ()
    level: int = 0
    """A heading's level, from 1 to 3, or how deep a list item is nested, from 1."""
    cells: tuple[Cell, ...] = ()
    """Those of a table that hold words, row by row."""

    @property
    def lines(self) -> tuple[Line, ...]:
        return self.own_lines or tuple(line for cell in self.cells for line in cell.lines)

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for line in self.lines for word in line.words)

    @property
    def box(self) -> Box:
        return around(word.box for word in self.words)

    @property
    def rows(self) -> list[list[Cell]]:
        rows: dict[int, list[Cell]] = {}
        for cell in self.cells:
            rows.setdefault(cell.row, []).append(cell)
        return list(rows.values())

    @property
    def text(self) -> str:
        """The block's text, with a line for each of its lines, or for each row of a table."""
        if self.cells:
            rows = [" ".join([cell.text for cell in row]) for row in self.rows]
            return "".join([row + _line_break(row) for row in rows[:-1]]) + rows[-1]
        return "\n".join([line.text for line in self.own_lines])

    def breaks_into(self, following: "Block") -> bool:
        """Whether its last word is broken and ends in the next block, as at the foot of a column."""
        if self.kind not in _RUNNING_TEXT or following.kind not in _RUNNING_TEXT - {BlockKind.LIST_ITEM}:
            return False
        last, first = self.own_lines[-1].words[-1], following.own_lines[0].words[0]
        is_alike = last.bold == first.bold and (self.kind in _MARGINS) == (following.kind in _MARGINS)
        return is_alike and _is_broken(last.text) and first.text[0].isalpha()


class PageLayout(Struct, frozen=True, array_like=True):
    width: float = 0.0
    height: float = 0.0
    """In points. 0 for a page that is text only, such as a mail's."""
    blocks: tuple[Block, ...] = ()
    has_columns: bool = False

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for block in self.blocks for word in block.words)

    @property
    def text(self) -> str:
        parts = [block.text for block in self.blocks]
        for at, (block, following) in enumerate(pairwise(self.blocks)):
            parts[at] += "\n" if block.breaks_into(following) else _line_break(parts[at])
        return "".join(parts)


class PlacedWord(Struct, gc=False):
    """A word, with what layout must know besides its box."""

    word: Word
    angle: float
    """Degrees anticlockwise from upright."""
    length: float
    """Along its line."""
    drop: float
    """How far its baseline lies below the middle of its box."""
    size: float
    """Its font's, in points."""
    run: int
    """The same for words that were drawn, or read, in one go."""
    is_measured: bool = False
    """Its size is an estimate from pixels."""
    is_switched_off: bool = False


class Rule(NamedTuple):
    """A drawn line, from one point to another."""

    x0: float
    y0: float
    x1: float
    y1: float


class PageContent(NamedTuple):
    """What layout starts from."""

    width: float
    height: float
    words: Sequence[PlacedWord]
    rules: Sequence[Rule] = ()


def _is_broken(text: str) -> bool:
    return text[-1] in HYPHENS and text[-2:-1].isalnum()


def _line_break(text: str) -> str:
    """The separator after a row or block: a blank line after a hyphen, so that no words get joined."""
    return "\n\n" if _is_broken(text) else "\n"


def space_between(first: Word, second: Word) -> str:
    """The separator of two words on a line: a space, or "" within Chinese or Japanese that OCR read."""
    if TextSource.OCR not in (first.source, second.source):
        return " "
    return "" if are_unspaced(first, second) else " "


def are_unspaced(first: Word, second: Word) -> bool:
    """Whether two words meet in Chinese or Japanese characters."""
    return _UNSPACED_PAIR.match(first.text[-1] + second.text[0]) is not None
