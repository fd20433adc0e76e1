"""What some rendered lines, and the text that they extract as, say about a font."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto

from ocrtriage.detect import tuning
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
    slips_allowed = 0 if doubt is Doubt.LOST else tuning.SOUND_MISSING_SHARE * len(words)
    if (alike >= tuning.SOUND_LIKENESS or found >= tuning.SOUND_MIN_WORDS) and lacking <= slips_allowed:
        return Finding.SOUND, True
    if not reads_script(languages, script_of(extracted)):
        return _judge_foreign(read, extracted, doubt)
    similar = alike >= tuning.SIMILAR_LIKENESS
    holes = len(_HOLE.findall(extracted))
    if doubt is Doubt.LOST and similar and max(lacking, holes) >= tuning.GARBLED_MIN_WORDS:
        return Finding.GARBLED, True
    enough = tuning.GARBLED_SIMILAR_MIN_WORDS if similar else tuning.GARBLED_MIN_WORDS
    if len(words) >= enough and found < tuning.GARBLED_FOUND_SHARE * len(words):
        return Finding.GARBLED, len(words) >= tuning.GARBLED_SURE_WORDS or not found
    unlike = not found and alike < tuning.UNLIKE_LIKENESS
    if doubt is not Doubt.UNPROVEN and unlike and _count_plain(words) >= tuning.UNLIKE_MIN_WORDS:
        return Finding.GARBLED, True
    if similar or doubt is Doubt.UNPROVEN or _is_maths(extracted):
        return Finding.SOUND, False
    return Finding.ILLEGIBLE, False


def _judge_foreign(read: list[Word], extracted: str, doubt: Doubt) -> tuple[Finding, bool]:
    """The probe makes nonsense of a script that it lacks, but not whole words with confidence."""
    sure = (word.text for word in read if word.confidence >= tuning.PLAIN_WORD_CONFIDENCE)
    plain = [
        word for word in map(fold, filter(str.isalpha, sure)) if len(word) >= tuning.PLAIN_WORD_MIN_CHARS
    ]
    absent = len(plain) - count_found(plain, fold(extracted))
    if absent >= tuning.GARBLED_MIN_WORDS:
        return Finding.GARBLED, True
    tally = tally_of(extracted)
    if doubt is Doubt.LOST and is_lost(tally):
        return Finding.ILLEGIBLE, not absent
    if doubt is not Doubt.UNPROVEN and is_unlike_language(tally) and not _is_maths(extracted):
        return Finding.UNSETTLED, False
    return Finding.SOUND, not absent


def _count_plain(words: list[str]) -> int:
    return sum(len(word) >= tuning.PLAIN_WORD_MIN_CHARS and word.isalpha() for word in words)


def _is_maths(text: str) -> bool:
    """Signs that only a sound map gives, with short names between them."""
    signs = sum(unicodedata.category(char) == "Sm" and char > "\u2000" for char in text)
    tally = tally_of(text)
    has_signs = signs * tuning.MATHS_SIGN_ONE_IN >= tally.chars > 0
    return has_signs and tally.pairs * 2 < tally.letters and not tally.lost
