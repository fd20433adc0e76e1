"""Keeps together the halves of a word that is broken at a line's end, so that a renderer can join them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from ocrtriage.language.identify import is_word, languages_of
from ocrtriage.model.layout import HYPHENS, Block, Line, PlacedWord, Word

_START, _END = re.compile(rf"(?<![^\W\d_])[^\W\d_]{{2,}}(?=[{HYPHENS}]$)"), re.compile(r"[^\W\d_]{2,}")
_Halves = dict[int, Word]
"""Each second half, by the identity of the first."""


def with_halves_together(blocks: list[Block], words: Sequence[PlacedWord]) -> list[Block]:
    """Reorder blocks and move words, so that a hyphenated word's second half follows its first."""
    # `words` are in the file's order, which tells what follows a hyphen. Notes and formulas come later.
    halves = {
        id(a.word): b.word
        for a, b in pairwise(words)
        if a.word.text[-1] in HYPHENS and _may_be_halves(a.word, b.word, a.size)
    }
    if not halves:
        return blocks
    blocks = list(_chained(blocks, halves))
    if not (parted := _parted(blocks, halves)):
        return blocks
    moved = set(map(id, parted.values()))
    mended = []
    for block in blocks:
        cells = [replace(cell, lines=_mended(cell.lines, parted, moved)) for cell in block.cells]
        lines = _mended(block.own_lines, parted, moved)
        mended.append(replace(block, own_lines=lines, cells=tuple(cell for cell in cells if cell.lines)))
    return [block for block in mended if block.own_lines or block.cells]


def _may_be_halves(first: Word, second: Word, size: float) -> bool:
    """Whether two words look like a hyphenated word's halves, on different lines. `size` is the font's."""
    if not (_START.search(first.text) and _END.match(second.text) and second.text[0].islower()):
        return False
    return second.box[2] < first.box[0] or abs(second.box[3] - first.box[3]) > 0.7 * size


def _chained(blocks: list[Block], halves: _Halves) -> Iterator[Block]:
    """Yield the blocks, with one that starts with a second half right after the one ending with the first."""
    waiting = {id(block.lines[0].words[0]): block for block in blocks}
    for first in list(waiting):
        while block := waiting.pop(first, None):
            yield block
            first = id(halves.get(id(block.own_lines[-1].words[-1]))) if block.own_lines else 0


def _parted(blocks: list[Block], halves: _Halves) -> _Halves:
    """The halves that the layout has separated, and that must be brought together again."""
    # Where the layout puts other letters after a hyphen than the file does, the word list decides.
    stacks = [block.own_lines for block in blocks] + [cell.lines for block in blocks for cell in block.cells]
    joints = [(a.own_lines[-1], b.own_lines[0]) for a, b in pairwise(blocks) if a.breaks_into(b)]
    following = {id(a.words[-1]): b.words[0] for lines in stacks + joints for a, b in pairwise(lines)}
    if all(following.get(first) is second for first, second in halves.items()):
        return {}
    words = {id(word): word for lines in stacks for line in lines for word in line.words}
    languages, parted = None, {}
    for first, second in halves.items():
        rival = following.get(first)
        if rival is second or first not in words or id(second) not in words:
            continue
        if rival and _END.match(rival.text):
            languages = languages or languages_of(" ".join([word.text for word in words.values()]))[:1]
            if _spell(words[first], rival, languages) or not _spell(words[first], second, languages):
                continue
        parted[first] = second
    return parted


def _spell(first: Word, second: Word, languages: list[str]) -> bool:
    """Whether the two halves, joined without the hyphen, make a listed word."""
    return bool(is_word(_START.findall(first.text)[0] + _END.findall(second.text)[0], languages))


def _mended(lines: Sequence[Line], parted: _Halves, moved: set[int]) -> tuple[Line, ...]:
    """Take the `moved` second halves out of the lines, and start a line with each after its first half."""
    mended = []
    for line in lines:
        words: list[Word] = []
        for word in line.words:
            if id(word) not in moved:
                words.append(word)
                while second := parted.get(id(words[-1])):
                    mended.append(Line(tuple(words), True))
                    words = [second]
        if words:
            mended.append(Line(tuple(words), line.wraps))
    return tuple(mended)
