"""What the lines that were read say about each glyph of a file's fonts."""

from collections import Counter
from collections.abc import Container, Iterable

from ocrtriage.verification.results import TextStatus, Verification

_MIN_WRONG_WORDS = 2  # different ones, since a network repeats its slips
_MAX_TRIES = 2  # lines that tell nothing about a glyph, before it is left unknown


class GlyphEvidence:
    """A glyph extracts the same wherever it stands, so what is found on one page holds for all.

    Each glyph is one character here, and any will do.
    """

    def __init__(self) -> None:
        self.statuses: dict[str, TextStatus] = {}
        """Of the glyphs that need no further reading."""
        self._right: Counter[str] = Counter()
        self._tries: Counter[str] = Counter()
        self._wrong_in: dict[str, set[str]] = {}

    def note(self, glyphs: str, verification: Verification | None, suspects: Container[str]) -> None:
        """Update the glyphs' statuses from one verified line. None is a line that could not be read.

        `glyphs` has one for each character of the claim. Only `suspects` are blamed for a wrong word, since
        alignment can be off by a character.
        """
        if verification:
            for glyph, status in zip(glyphs, verification.characters, strict=True):
                self._right[glyph] += status is TextStatus.RIGHT
            for word in verification.words_that_are(TextStatus.WRONG):
                for at in word.places:
                    if at >= 0 and verification.characters[at] is TextStatus.WRONG and glyphs[at] in suspects:
                        self._wrong_in.setdefault(glyphs[at], set()).add(word.reading)
        for glyph in set(glyphs):
            self._tries[glyph] += 1
            if (settled := self._status(glyph)) is None:
                self.statuses.pop(glyph, None)
            else:
                self.statuses[glyph] = settled

    @property
    def wrong(self) -> set[str]:
        return {glyph for glyph in self._wrong_in if self.statuses.get(glyph) is TextStatus.WRONG}

    def accept(self, glyphs: Iterable[str]) -> None:
        """Mark glyphs as right without reading them, unless OCR has found them in a wrong word."""
        for glyph in glyphs:
            if glyph not in self._wrong_in and not self._right[glyph]:
                self._right[glyph], self.statuses[glyph] = 1, TextStatus.RIGHT

    def _status(self, glyph: str) -> TextStatus | None:
        """Return a glyph's status by the lines read so far. None if it needs more reading."""
        right, wrong = self._right[glyph], len(self._wrong_in.get(glyph, ()))
        if right > wrong:
            return TextStatus.RIGHT
        if wrong >= max(_MIN_WRONG_WORDS, 2 * right):
            return TextStatus.WRONG
        return TextStatus.UNKNOWN if self._tries[glyph] >= _MAX_TRIES * (1 + wrong) else None
