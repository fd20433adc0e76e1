"""What part a character plays in a word."""

import unicodedata
from enum import IntEnum

from ocrtriage.language.identify import LOOSE_ACCENTS, UNLISTED


class Kind(IntEnum):
    BLANK = 1
    SIGN = 2
    JOINER = 3
    """A hyphen or an apostrophe: a sign that may stand inside a word. Or part of a drawn box."""
    ACCENT = 4
    """One that stands by itself."""
    LOST = 5
    DIGIT = 6
    UNSPACED = 7
    """A letter of a script whose words cannot be told by spaces."""
    LETTER = 8
    """Or a mark that belongs to one."""


_JOINERS = "-‐‑–—'’ʼ/_.·\xad\u200c\u200d"
_BLANK, _DIGIT, _UNSPACED, _LETTER = Kind.BLANK, Kind.DIGIT, Kind.UNSPACED, Kind.LETTER
_KINDS = [0] * 65536  # filled as characters turn up


def kind_of(sign: str) -> int:
    """Return a character's `Kind`, as an int."""
    point = min(ord(sign), 0x10000) & 0xFFFF or ord("•")
    if _KINDS[point] == 0:
        _KINDS[point] = _classify(chr(point))
    return _KINDS[point]


def words_in(text: str) -> list[tuple[int, int]]:
    """The start and end of each run of letters and digits, and of each run of a script without spaces."""
    found = []
    start, last = 0, int(_BLANK)
    for at in range(len(text) + 1):
        kind = kind_of(text[at]) if at < len(text) else _BLANK
        kind = _LETTER if kind == _DIGIT else kind
        if kind != last:
            if last >= _UNSPACED:
                found.append((start, at))
            start, last = at, kind
    return found


def letters_in(text: str) -> int:
    """Count the letters and digits. An ideograph or a syllable counts as two."""
    return sum([1 + (char >= "\u3000") for char in text if char.isalnum()])


def _classify(sign: str) -> Kind:
    category = unicodedata.category(sign)
    if sign in " \n":
        return Kind.BLANK
    if sign in _JOINERS or "─" <= sign <= "◿":
        return Kind.JOINER
    if sign in LOOSE_ACCENTS:
        return Kind.ACCENT
    if category in ("Cc", "Co", "Cn", "Cs") or sign == "\ufffd":
        return Kind.LOST
    if category == "Nd":
        return Kind.DIGIT
    if category[0] in "LM":
        return Kind.UNSPACED if not sign.isascii() and UNLISTED.match(sign) else Kind.LETTER
    return Kind.SIGN
