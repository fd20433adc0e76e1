"""Whether a font's text looks like language. Statistics only raise a doubt; they never settle one."""

from collections.abc import Hashable
from enum import IntEnum
from typing import NamedTuple

from ocrtriage.detect.content.characters import SURPRISE_UNIT
from ocrtriage.detect.content.font import Font
from ocrtriage.detect.content.tally import Tally
from ocrtriage.detect.content.text import TextTracker


class Doubt(IntEnum):
    NONE = 0
    UNPROVEN = 1
    """Nothing looks wrong, but nothing would."""
    UNLIKE_LANGUAGE = 2
    LOST = 3


class Suspect(NamedTuple):
    font: Hashable
    doubt: Doubt
    chars: int
    lost_quarters: int
    """A font that is sound but for a sign on one page may be all lost on another."""


ANY_FONT = "any"

_LOST_SHARE = 0.022  # one fairly common letter, but not the ligatures
_CODES_OF_AN_ALPHABET = 7
_LANGUAGE_SURPRISE = 3.3  # nats a letter; English is near 2.9, and shuffled letters near 3.7
_LANGUAGE_ALTERNATION = 0.5  # languages are near 0.67, and shuffled letters near 0.35
_LETTERS_TO_MISS_NONE = 250
_COMMON_LETTERS = sum(1 << (ord(letter) & 31) for letter in "aeinorst")
_LETTERS_OF_LOWER_CASE_TEXT = 12
_FIGURES_TO_CHECK = 200


def suspects_in(text: TextTracker) -> list[Suspect]:
    """A page's doubtful fonts."""
    suspects = [
        Suspect(font.key, doubt, tally.chars, tally.lost * 4 // tally.chars)
        for font, tally in text.fonts.items()
        if (doubt := doubt_about(font, tally))
    ]
    rest = text.scattered
    if rest.chars > 0.85 * text.total.chars:  # the fonts change too often to be judged one by one
        if is_lost(rest) and rest.lost * 5 > rest.chars:
            suspects.append(Suspect(ANY_FONT, Doubt.LOST, rest.chars, rest.lost * 4 // rest.chars))
        elif is_unlike_language(rest):
            suspects.append(Suspect(ANY_FONT, Doubt.UNLIKE_LANGUAGE, rest.chars, 0))
    return suspects


def doubt_about(font: Font, tally: Tally) -> Doubt:
    if is_lost(tally):
        return Doubt.LOST
    if font.certain:
        return Doubt.NONE
    if is_unlike_language(tally):
        return Doubt.UNLIKE_LANGUAGE
    if tally.foreign * 2 > max(tally.letters, 20):
        return Doubt.UNPROVEN
    if not font.corroborated and tally.digits >= _FIGURES_TO_CHECK and tally.letters < 20:
        return Doubt.UNPROVEN
    return Doubt.NONE


def is_lost(tally: Tally) -> bool:
    """Rows of boxes or ornaments are lost too, but use too few codes to be writing."""
    varied = tally.codes_seen.bit_count() >= _CODES_OF_AN_ALPHABET
    return tally.lost >= max(3, _LOST_SHARE * tally.chars) and varied


def is_unlike_language(tally: Tally) -> bool:
    # A few signs among figures are no sample of anything.
    if tally.scored < max(10, tally.chars // 8):
        return False
    # Short samples stray further by chance.
    if tally.surprise * SURPRISE_UNIT / tally.scored > _LANGUAGE_SURPRISE + 1.0 / tally.scored**0.5:
        return True
    if (
        tally.pairs >= 10
        and tally.alternations / tally.pairs < _LANGUAGE_ALTERNATION - 0.5 / tally.pairs**0.5
    ):
        return True
    return tally.letters - tally.foreign >= _LETTERS_TO_MISS_NONE and _lacks_a_common_letter(tally)


def _lacks_a_common_letter(tally: Tally) -> bool:
    lower = tally.latin_seen >> 32
    seen = lower if lower.bit_count() >= _LETTERS_OF_LOWER_CASE_TEXT else lower | tally.latin_seen
    return seen & _COMMON_LETTERS != _COMMON_LETTERS
