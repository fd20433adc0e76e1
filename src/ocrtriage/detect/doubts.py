"""Whether a font's text looks like language. Statistics only raise a doubt; they never settle one."""

from collections.abc import Hashable
from enum import IntEnum
from typing import NamedTuple

from ocrtriage.detect import tuning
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

_COMMON_LETTERS = sum(1 << (ord(letter) & 31) for letter in "aeinorst")


def suspects_in(text: TextTracker) -> list[Suspect]:
    """A page's doubtful fonts."""
    suspects = [
        Suspect(font.key, doubt, tally.chars, tally.lost * 4 // tally.chars)
        for font, tally in text.fonts.items()
        if (doubt := doubt_about(font, tally))
    ]
    rest = text.scattered
    # Where the fonts change too often to be tested one by one, they are tested together.
    if rest.chars > tuning.SCATTERED_SHARE * text.total.chars:
        if is_lost(rest) and rest.lost * tuning.SCATTERED_LOST_ONE_IN > rest.chars:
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
    if tally.foreign * 2 > max(tally.letters, tuning.FOREIGN_MIN_LETTERS):
        return Doubt.UNPROVEN
    if (
        not font.corroborated
        and tally.digits >= tuning.FIGURES_MIN_DIGITS
        and tally.letters < tuning.FIGURES_MAX_LETTERS
    ):
        return Doubt.UNPROVEN
    return Doubt.NONE


def is_lost(tally: Tally) -> bool:
    """Rows of boxes or ornaments are lost too, but use too few codes to be writing."""
    varied = tally.codes_seen.bit_count() >= tuning.ALPHABET_MIN_CODES
    return tally.lost >= max(tuning.LOST_MIN_CHARS, tuning.LOST_SHARE * tally.chars) and varied


def is_unlike_language(tally: Tally) -> bool:
    # A few signs among figures are no sample of anything.
    if tally.scored < max(tuning.SAMPLE_MIN_CHARS, tally.chars // tuning.SAMPLE_ONE_IN):
        return False
    # Short samples stray further by chance.
    surprise = tally.surprise * SURPRISE_UNIT / tally.scored
    if surprise > tuning.LANGUAGE_SURPRISE + tuning.SURPRISE_SLACK / tally.scored**0.5:
        return True
    if tally.pairs >= tuning.SAMPLE_MIN_PAIRS:
        least = tuning.LANGUAGE_ALTERNATION - tuning.ALTERNATION_SLACK / tally.pairs**0.5
        if tally.alternations / tally.pairs < least:
            return True
    return tally.letters - tally.foreign >= tuning.LETTERS_TO_MISS_NONE and _lacks_a_common_letter(tally)


def _lacks_a_common_letter(tally: Tally) -> bool:
    lower = tally.latin_seen >> 32
    seen = lower if lower.bit_count() >= tuning.LOWER_CASE_MIN_LETTERS else lower | tally.latin_seen
    return seen & _COMMON_LETTERS != _COMMON_LETTERS
