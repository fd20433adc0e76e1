"""What some rendered lines, and the text that they extract as, say about a font."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto

from ocrtriage.detect.agreement import count_found, fold, likeness, reads_script, script_of, sure_words
from ocrtriage.detect.content.tally import tally_of
from ocrtriage.detect.doubts import Doubt, is_lost, is_unlike_language
from ocrtriage.detect.probe import Word

_HOLE = re.compile(r"[A-Za-z][\x00-\x08\x0b-\x1f\ue000-\uf8ff\ufffd](?=[a-z])")
"""A letter lost from the middle of a word."""


class Finding(Enum):
    SOUND = auto()
    GARBLED = auto()
    """It shows words that it does not extract."""
    ILLEGIBLE = auto()
    """It extracts as nonsense, and the probe cannot read it: another script, or formulas."""
    UNSETTLED = auto()


def is_mostly_lost(extracted: str) -> bool:
    """So much that no reading could agree with it."""
    tally = tally_of(extracted)
    return is_lost(tally) and tally.lost * 2 > tally.chars


def judge_without_probe(extracted: str) -> Finding:
    tally = tally_of(extracted)
    if is_lost(tally) or not tally.chars:
        return Finding.ILLEGIBLE
    return (
        Finding.UNSETTLED if is_unlike_language(tally) or tally.letters * 2 < tally.chars else Finding.SOUND
    )


def judge_reading(
    read: list[Word], extracted: str, doubt: Doubt, languages: Sequence[str]
) -> tuple[Finding, bool]:
    """What the lines so far say, and whether that is so clear that no more need be read."""
    words = sure_words(read)
    found = count_found(words, fold(extracted))
    alike = likeness(read, extracted)
    lacking = len(words) - found
    slips_allowed = 0 if doubt is Doubt.LOST else 0.15 * len(words)
    if (alike >= 0.97 or found >= 3) and lacking <= slips_allowed:
        return Finding.SOUND, True
    if not reads_script(languages, script_of(extracted)):
        return _judge_foreign(read, extracted, doubt)
    if doubt is Doubt.LOST and alike >= 0.55 and (lacking >= 3 or len(_HOLE.findall(extracted)) >= 3):
        return Finding.GARBLED, True
    if len(words) >= 3 and found < 0.65 * len(words) and (alike < 0.55 or len(words) >= 5):
        return Finding.GARBLED, len(words) >= 8 or not found
    if doubt is not Doubt.UNPROVEN and not found and alike < 0.2 and _count_plain(words) >= 2:
        return Finding.GARBLED, True
    if alike >= 0.55 or doubt is Doubt.UNPROVEN or _is_maths(extracted):
        return Finding.SOUND, False
    return Finding.ILLEGIBLE, False


def _judge_foreign(read: list[Word], extracted: str, doubt: Doubt) -> tuple[Finding, bool]:
    """The probe makes nonsense of a script that it lacks, but not whole words with confidence."""
    plain = [fold(word.text) for word in read if word.confidence >= 90 and word.text.isalpha()]
    plain = [word for word in plain if len(word) >= 4]
    absent = len(plain) - count_found(plain, fold(extracted))
    if absent >= 3:
        return Finding.GARBLED, True
    tally = tally_of(extracted)
    if doubt is Doubt.LOST and is_lost(tally):
        return Finding.ILLEGIBLE, not absent
    if doubt is not Doubt.UNPROVEN and is_unlike_language(tally) and not _is_maths(extracted):
        return Finding.UNSETTLED, False
    return Finding.SOUND, not absent


def _count_plain(words: list[str]) -> int:
    return sum(len(word) >= 4 and word.isalpha() for word in words)


def _is_maths(text: str) -> bool:
    """Signs that only a sound map gives, with short names between them."""
    signs = sum(unicodedata.category(char) == "Sm" and char > "\u2000" for char in text)
    tally = tally_of(text)
    return signs * 12 >= tally.chars > 0 and tally.pairs * 2 < tally.letters and not tally.lost
