"""Whether a font's text looks like language. Statistics only raise a doubt; they never settle one."""

from collections.abc import Hashable, Mapping
from enum import IntEnum
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.fonts.char_stats import CharStats
from ocrtriage.detect.fonts.characters import SURPRISE_UNIT
from ocrtriage.detect.fonts.font import Font


class FontDoubt(IntEnum):
    NONE = 0
    UNLIKE_LANGUAGE = 1
    LOST = 2


class SuspectFont(NamedTuple):
    font: Hashable
    doubt: FontDoubt
    chars: int


ANY_FONT = "any"

_COMMON_LETTERS = sum(1 << (ord(letter) & 31) for letter in "aeinorst")


def find_suspects(fonts: Mapping[Font, CharStats], rest: CharStats, chars: int) -> list[SuspectFont]:
    """A page's doubtful fonts, from each one's running text and the `rest` of its `chars` characters."""
    suspects = [
        SuspectFont(font.key, doubt, stats.chars)
        for font, stats in fonts.items()
        if (doubt := doubt_about(font, stats))
    ]
    # Where the fonts change too often to be tested one by one, they are tested together.
    if rest.chars > tuning.SCATTERED_SHARE * chars:
        if is_lost(rest) and rest.lost * tuning.SCATTERED_LOST_ONE_IN > rest.chars:
            suspects.append(SuspectFont(ANY_FONT, FontDoubt.LOST, rest.chars))
        elif is_unlike_language(rest):
            suspects.append(SuspectFont(ANY_FONT, FontDoubt.UNLIKE_LANGUAGE, rest.chars))
    return suspects


def doubt_about(font: Font, stats: CharStats) -> FontDoubt:
    if is_lost(stats):
        return FontDoubt.LOST
    return FontDoubt.UNLIKE_LANGUAGE if not font.certain and is_unlike_language(stats) else FontDoubt.NONE


def is_lost(stats: CharStats) -> bool:
    """Whether enough characters extract as controls, private use or U+FFFD to doubt the font.

    Rows of boxes or ornaments are lost too, but use too few codes to be writing.
    """
    varied = stats.codes_seen.bit_count() >= tuning.ALPHABET_MIN_CODES
    return stats.lost >= max(tuning.LOST_MIN_CHARS, tuning.LOST_SHARE * stats.chars) and varied


def is_unlike_language(stats: CharStats) -> bool:
    """Whether characters are too rare, vowels alternate too seldom, or a common letter is missing."""
    # A few signs among figures are no sample of anything.
    if stats.scored < max(tuning.SAMPLE_MIN_CHARS, stats.chars // tuning.SAMPLE_ONE_IN):
        return False
    # Short samples stray further by chance.
    surprise = stats.surprise * SURPRISE_UNIT / stats.scored
    if surprise > tuning.LANGUAGE_SURPRISE + tuning.SURPRISE_SLACK / stats.scored**0.5:
        return True
    if stats.pairs >= tuning.SAMPLE_MIN_PAIRS:
        least = tuning.LANGUAGE_ALTERNATION - tuning.ALTERNATION_SLACK / stats.pairs**0.5
        if stats.alternations / stats.pairs < least:
            return True
    return stats.letters - stats.foreign >= tuning.LETTERS_TO_MISS_NONE and _lacks_a_common_letter(stats)


def _lacks_a_common_letter(stats: CharStats) -> bool:
    lower = stats.latin_seen >> 32
    seen = lower if lower.bit_count() >= tuning.LOWER_CASE_MIN_LETTERS else lower | stats.latin_seen
    return seen & _COMMON_LETTERS != _COMMON_LETTERS
