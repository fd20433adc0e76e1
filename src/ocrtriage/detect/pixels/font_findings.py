"""What some rendered lines, and the text that they extract as, say about a font."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto

from ocrtriage.detect import tuning
from ocrtriage.detect.fonts.char_stats import char_stats
from ocrtriage.detect.fonts.doubts import Doubt, is_lost, is_unlike_language
from ocrtriage.detect.pixels.agreement import count_found, fold, likeness, reads_script, script_of, sure_words
from ocrtriage.detect.pixels.line_ocr import LineWord

_HOLE = re.compile(r"[A-Za-z][\x00-\x08\x0b-\x1f\ue000-\uf8ff\ufffd](?=[a-z])")
"""A letter lost from the middle of a word."""


class FontFinding(Enum):
    SOUND = auto()
    GARBLED = auto()
    """It shows words that it does not extract."""
    ILLEGIBLE = auto()
    """It extracts as nonsense, and line OCR cannot read it: another script, or formulas."""
    UNSETTLED = auto()


def is_mostly_lost(extracted: str) -> bool:
    """So much that no reading could agree with it."""
    stats = char_stats(extracted)
    return is_lost(stats) and stats.lost * 2 > stats.chars


def finding_without_ocr(extracted: str) -> FontFinding:
    stats = char_stats(extracted)
    if is_lost(stats) or not stats.chars:
        return FontFinding.ILLEGIBLE
    return (
        FontFinding.UNSETTLED
        if is_unlike_language(stats) or stats.letters * 2 < stats.chars
        else FontFinding.SOUND
    )


def finding_from_ocr(
    read: list[LineWord], extracted: str, doubt: Doubt, languages: Sequence[str]
) -> tuple[FontFinding, bool]:
    """What the lines so far say, and whether that is so clear that no more need be read."""
    words = sure_words(read)
    found = count_found(words, fold(extracted))
    alike = likeness(read, extracted)
    missing = len(words) - found
    missing_allowed = 0 if doubt is Doubt.LOST else tuning.SOUND_MISSING_SHARE * len(words)
    if (alike >= tuning.SOUND_LIKENESS or found >= tuning.SOUND_MIN_WORDS) and missing <= missing_allowed:
        return FontFinding.SOUND, True
    if not reads_script(languages, script_of(extracted)):
        return _finding_for_foreign(read, extracted, doubt)
    similar = alike >= tuning.SIMILAR_LIKENESS
    holes = len(_HOLE.findall(extracted))
    if doubt is Doubt.LOST and similar and max(missing, holes) >= tuning.GARBLED_MIN_WORDS:
        return FontFinding.GARBLED, True
    enough = tuning.GARBLED_SIMILAR_MIN_WORDS if similar else tuning.GARBLED_MIN_WORDS
    if len(words) >= enough and found < tuning.GARBLED_FOUND_SHARE * len(words):
        return FontFinding.GARBLED, len(words) >= tuning.GARBLED_SURE_WORDS or not found
    unlike = not found and alike < tuning.UNLIKE_LIKENESS
    if doubt is not Doubt.UNPROVEN and unlike and _count_plain(words) >= tuning.UNLIKE_MIN_WORDS:
        return FontFinding.GARBLED, True
    if similar or doubt is Doubt.UNPROVEN or _is_maths(extracted):
        return FontFinding.SOUND, False
    return FontFinding.ILLEGIBLE, False


def _finding_for_foreign(read: list[LineWord], extracted: str, doubt: Doubt) -> tuple[FontFinding, bool]:
    """Line OCR makes nonsense of a script that it lacks, but not whole words with confidence."""
    sure = (word.text for word in read if word.confidence >= tuning.PLAIN_WORD_CONFIDENCE)
    plain = [
        word for word in map(fold, filter(str.isalpha, sure)) if len(word) >= tuning.PLAIN_WORD_MIN_CHARS
    ]
    absent = len(plain) - count_found(plain, fold(extracted))
    if absent >= tuning.GARBLED_MIN_WORDS:
        return FontFinding.GARBLED, True
    stats = char_stats(extracted)
    if doubt is Doubt.LOST and is_lost(stats):
        return FontFinding.ILLEGIBLE, not absent
    if doubt is not Doubt.UNPROVEN and is_unlike_language(stats) and not _is_maths(extracted):
        return FontFinding.UNSETTLED, False
    return FontFinding.SOUND, not absent


def _count_plain(words: list[str]) -> int:
    return sum(len(word) >= tuning.PLAIN_WORD_MIN_CHARS and word.isalpha() for word in words)


def _is_maths(text: str) -> bool:
    """Signs that only a sound map gives, with short names between them."""
    signs = sum(unicodedata.category(char) == "Sm" and char > "\u2000" for char in text)
    stats = char_stats(text)
    has_signs = signs * tuning.MATHS_SIGN_ONE_IN >= stats.chars > 0
    return has_signs and stats.pairs * 2 < stats.letters and not stats.lost
