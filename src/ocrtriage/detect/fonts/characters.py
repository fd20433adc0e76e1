"""What kind of character a code point is, and how surprising it is in running text."""

import math
import unicodedata
from enum import IntEnum

from ocrtriage.detect import tuning


class CharClass(IntEnum):
    BLANK = 1
    LOST = 2
    """What extraction gives when it has no character: controls, private use, U+FFFD."""
    DIGIT = 3
    NEUTRAL = 4
    """Punctuation and symbols that say nothing about a text's health."""
    ODD = 5
    """Symbols that are rare in text and common in wrongly decoded text."""
    VOWEL = 6
    CONSONANT = 7
    OTHER_LETTER = 8


SURPRISE_UNIT = 0.05
"""Nats in one step of surprise."""

# Rough percentages, blended over the languages of each alphabet, so that none of them looks odd.
_FREQUENCIES = {
    letter: percent
    for letters, percent in {
        "eо": 11.0, "aеаα": 9.0, "iиοιε": 7.5, "notнтτ": 7.0, "rsсрνσ": 6.0, "lвлηυρ": 4.5,
        "duкπκμ": 3.8, "cmhмдпуіλς": 3.0, "pgkяыьзωγδ": 2.0, "bfvwyzбгчйъχθ": 1.4,
        "jхжшюцφβ": 0.8, "xqщэфξζψ": 0.3,
    }.items()
    for letter in letters
}  # fmt: skip
_VOWELS = frozenset("aeiouyæøœıəаеиоуыэюяіїєъαεηιουω")
_ODD_ASCII = frozenset('!"#$&*;<=>?@[\\]^`{|}~')
_EVERYDAY_SIGNS = frozenset("£¥§«°±·»×−©®™☐☑☒")
# The encodings list their frequent characters first; each range is that first level.
_COMMON_IDEOGRAPHS = (
    ("gb2312", b"\xb0", b"\xd8"),
    ("big5", b"\xa4", b"\xc7"),
    ("euc_jp", b"\xb0", b"\xd0"),
    ("euc_kr", b"\xb0", b"\xc9"),
)


def traits_of(point: int) -> int:
    """Pack a character's `CharClass` in the high byte, and its surprise in the low one."""
    kind, surprise = _classify(chr(point))
    return kind << 8 | round(surprise / SURPRISE_UNIT)


def _classify(char: str) -> tuple[CharClass, float]:
    """Return a character's class and its surprise: minus the log of its frequency in text, in nats."""
    category = unicodedata.category(char)
    if category[0] == "Z" or category == "Cf" or char in "\t\n\r":
        return CharClass.BLANK, 0
    if category[0] == "C" or char == "\ufffd":
        return CharClass.LOST, 0
    if category == "Nd":
        return CharClass.DIGIT, 0
    if category[0] == "L":
        return _classify_letter(char)
    rare_sign = "\xa1" <= char <= "\xbf" or (category in ("Sm", "So", "Sk") and not char.isascii())
    if char in _ODD_ASCII or (rare_sign and char not in _EVERYDAY_SIGNS and not "─" <= char <= "◿"):
        return CharClass.ODD, tuning.UNUSUAL_SURPRISE
    return CharClass.NEUTRAL, 0


def _classify_letter(char: str) -> tuple[CharClass, float]:
    spelt = unicodedata.normalize("NFKD", char.lower())
    base = spelt[0]
    kind = CharClass.VOWEL if base in _VOWELS else CharClass.CONSONANT
    if base in _FREQUENCIES:
        accented = base.isascii() and not spelt.isascii()
        return kind, tuning.ACCENTED_SURPRISE if accented else -math.log(_FREQUENCIES[base] / 100)
    if char < "\u0180" or "\u0400" <= char < "\u0500":
        return kind, tuning.ACCENTED_SURPRISE
    if char < "\u0400":
        return kind, tuning.UNUSUAL_SURPRISE
    if "\u3400" <= char < "\ua000" or "\uac00" <= char < "\ud7b0":
        common = any(
            low <= char.encode(codec, "ignore")[:1] < high for codec, low, high in _COMMON_IDEOGRAPHS
        )
        return CharClass.OTHER_LETTER, tuning.COMMON_SURPRISE if common else tuning.UNUSUAL_SURPRISE
    return CharClass.OTHER_LETTER, tuning.COMMON_SURPRISE
