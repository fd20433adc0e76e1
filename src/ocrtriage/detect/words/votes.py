"""Let a file's words vouch for its glyphs.

A listed word is a vote that each of its glyphs extracts as it shows, and any other word is a vote against.
Code and names lose few votes for a glyph that prose has won. A wrong map loses nearly all.

Compiled without bounds checks: `count` makes room for every glyph of the table.
"""

from array import array

from ocrtriage.detect.fonts.font import Font
from ocrtriage.detect.fonts.glyph_table import FIRST_GLYPH, GlyphTable
from ocrtriage.detect.tuning import (
    FONT_BAD_TO_GOOD_VOTES,
    MIN_GOOD_TO_BAD_VOTES,
    VOTES_TO_DOUBT_A_PLACE,
    VOTES_TO_DOUBT_AN_IDEOGRAPH,
    VOTING_WORD_MIN_LETTERS,
)
from ocrtriage.language.kinds import Kind, kind_of
from ocrtriage.language.lexicon import Lexicon

_FIRST_GLYPH = FIRST_GLYPH
_BLANK, _SIGN, _JOINER, _ACCENT, _LOST, _DIGIT, _UNSPACED, _LETTER = Kind


class GlyphVotes:
    """Counts listed and unlisted words for each glyph. `text` and `glyphs` are a transcript's strings."""

    def __init__(self, table: GlyphTable) -> None:
        self.table = table
        self._store = array("i")
        """Four counts for each glyph: against and for it, and at a block's first the same for the block."""
        self._size = 0

    def count(self, text: str, glyphs: str, lexicon: Lexicon) -> int:
        """Add the votes of a page's words, for or against their glyphs. Returns 0."""
        if self._size < self.table.size:
            self._store = self._store + array("i", [0]) * (8 * self.table.size - len(self._store))
            self._votes, self._size = self._store, 2 * self.table.size
        at, size = 0, len(text)
        while at < size:
            kind, end = kind_of(text[at]), at + 1
            while end < size and kind >= _UNSPACED and kind_of(text[end]) == kind:
                end += 1
            before = kind_of(text[at - 1]) if at else _BLANK
            after = kind_of(text[end]) if end < size else _BLANK
            if kind == _UNSPACED:
                self._count_unspaced(text, glyphs, at, end, lexicon)
            elif kind == _LETTER and end - at >= VOTING_WORD_MIN_LETTERS:
                listed = lexicon.has(text[at:end])
                if listed or not is_hyphenated(text, at, end):
                    if before <= _JOINER and at:
                        self._vote(glyphs[at - 1], listed)
                    while at < end:
                        self._vote(glyphs[at], listed)
                        at += 1
                    if after <= _JOINER and end < size:
                        self._vote(glyphs[end], listed)
            elif kind == _SIGN and before != _BLANK and after != _BLANK and text[at] != text[end]:
                inside = before == _LETTER and after == _LETTER
                if inside or before == _SIGN or after == _SIGN:
                    self._vote(glyphs[at], False)
            at = end
        return 0

    def _count_unspaced(self, text: str, glyphs: str, start: int, end: int, lexicon: Lexicon) -> int:
        """Vote on each glyph of a run without spaces, by whether a listed word covers it. Returns 0."""
        reach = start
        for at in range(start, end if end - start > 1 else start):
            length = lexicon.longest_at(text, at)
            if length > 1:
                reach = max(reach, at + length)
            self._vote(glyphs[at], at < reach)
        return 0

    def _vote(self, glyph: str, good: bool) -> None:
        index = ord(glyph) - _FIRST_GLYPH
        if 0 <= index < self._size:
            self._votes[4 * index + good] += 1
            self._votes[4 * (index & ~255) + 2 + good] += 1

    def unproven(self, text: str, glyphs: str) -> dict[str, bool]:
        """Return a page's glyphs that the votes do not confirm. Call `count` on the page first.

        Each maps to whether even a listed word with it is in doubt.
        """
        found: dict[str, bool] = {}
        seen, blocks = bytearray(self._size), self.table.blocks
        letters: dict[tuple[Font, str], str] = {}
        for at in range(len(text)):
            index = ord(glyphs[at]) - _FIRST_GLYPH
            if not 0 <= index < self._size or seen[index]:
                continue
            seen[index] = 1
            font, code = blocks[index >> 8]
            sign, code = text[at], code | index & 255
            if not self._is_proven(index, sign, font, code):
                found.setdefault(glyphs[at], kind_of(sign) != _LETTER or not self._is_trusted(index))
            # Lists hold words without their accents too. But then two glyphs give the same letter.
            if (
                (ord(sign) < 0x530 or kind_of(sign) < _LOST)
                and kind_of(sign) != _BLANK
                and not font.points.is_long(code)
            ):
                other = letters.setdefault((font, sign), glyphs[at])
                if other != glyphs[at]:
                    found[other] = found[glyphs[at]] = True
        return found

    def _is_trusted(self, index: int) -> bool:
        """Whether enough words in the glyph's font are listed."""
        block = index & ~255
        return self._votes[4 * block + 3] * FONT_BAD_TO_GOOD_VOTES >= self._votes[4 * block + 2]

    def _is_proven(self, index: int, sign: str, font: Font, code: int) -> bool:
        """Whether the font or the votes confirm that glyph `index` shows `sign`, which it extracts as."""
        kind, block = kind_of(sign), index & ~255
        bad, good = self._votes[4 * index], self._votes[4 * index + 1]
        font_bad, font_good = self._votes[4 * block + 2], self._votes[4 * block + 3]
        if kind == _LOST or font.certain:
            return kind != _LOST
        if kind == _BLANK:
            return good >= MIN_GOOD_TO_BAD_VOTES * bad or font.is_in_place(code)
        if kind == _UNSPACED:  # many are words by themselves, so only a frequent one needs a vote
            return good * FONT_BAD_TO_GOOD_VOTES >= bad or (
                font_good >= font_bad and bad < VOTES_TO_DOUBT_AN_IDEOGRAPH
            )
        if font_good and self._is_trusted(index) and font.is_in_place(code):
            return (
                kind < _DIGIT
                or font_good > font_bad
                or bad < VOTES_TO_DOUBT_A_PLACE
                or good * FONT_BAD_TO_GOOD_VOTES >= bad
            )
        if kind == _LETTER:
            return good >= MIN_GOOD_TO_BAD_VOTES * bad and (good > 0 or font_good > font_bad)
        return kind != _DIGIT and good >= bad and (font_good > 0 or sign > "\xff")


def is_hyphenated(text: str, start: int, end: int) -> bool:
    return (text[end + 1 : end + 2] == "\n" and text[end] == "-") or text[max(start - 2, 0) : start] == "-\n"
