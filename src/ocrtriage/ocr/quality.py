"""How good a reading is. `verified` claims that nine in ten of the page's words are right."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from ocrtriage.language.identify import UNLISTED, is_word, language_of, misread_language
from ocrtriage.language.names import ENGLISH, SCRIPT_DATA
from ocrtriage.language.spelling import IDEOGRAPH
from ocrtriage.language.tessdata import find_data, languages_of_installed_scripts
from ocrtriage.model.ocr import Doubt, NativeMatch, OcrLine, OcrResult, OcrStatus, OcrWord

# For an engine that gives only confidences, the chance that a word is right at each of these: for a word
# of its language, a string that is none, and one that no list can classify. Measured on Tesseract itself.
_CONFIDENCES = (0.15, 0.4, 0.6, 0.75, 0.85, 0.92, 0.96)
_CHANCES = {
    True: (0.34, 0.45, 0.71, 0.88, 0.93, 0.97, 0.99),
    False: (0.05, 0.07, 0.32, 0.52, 0.63, 0.93, 0.93),
    None: (0.30, 0.33, 0.48, 0.71, 0.87, 0.98, 0.99),
}
_VERIFIED_SHARE = 0.935  # the estimate is a few points off either way
LETTERS_A_WORD = 5
_LINE_WORDS, _MOSTLY, _NEARLY_ALL = 4, 0.6, 0.97
_ILLEGIBLE = 0.3
# In letters. A stamp stays under the first, and a few signatures under the second.
_FEW_UNREAD, MANY_UNREAD = 26, 80


def assess(
    page: int,
    engine: str,
    lines: Sequence[OcrLine],
    min_confidence: float,
    unread_letters: int,
    missing_language: str | None = None,
) -> OcrResult:
    """Build a page's result, rating only what OCR added: a crisp stamp must not vouch for a poor scan."""
    added = [
        _with(line, (word for word in line.words if word.native_match is not NativeMatch.VISIBLE))
        for line in lines
    ]
    words = [word for line in added for word in line.words if _characters(word)]
    if not words and not missing_language:
        any_words = any(_characters(word) for line in lines for word in line.words)
        return OcrResult(
            page=page,
            engine=engine,
            outcome=OcrStatus.EMPTY,
            lines=tuple(lines if any_words else ()),
            doubt=Doubt.UNREAD_WRITING if unread_letters >= _FEW_UNREAD else None,
        )
    text = "\n".join(line.text for line in added)
    used = Counter(
        name for line in added if line.language for name in line.language.split("+") for _ in line.words
    )
    other = misread_language(text, list(used)) if used else None
    if other and not find_data([other])[0]:
        missing_language = missing_language or other
    language = language_of("\n".join(line.text for line in lines))
    if used and (language is None or language not in (*used, other)):
        language = used.most_common(1)[0][0]
    confidence = sum(word.confidence * _characters(word) for word in words) / max(
        1, sum(map(_characters, words))
    )
    doubt: Doubt | None
    if missing_language:
        known = missing_language in (SCRIPT_DATA, *languages_of_installed_scripts())
        doubt = Doubt.MISSING_LANGUAGE if known else Doubt.MISSING_SCRIPT
    elif other:
        doubt = Doubt.OTHER_LANGUAGE
    elif any(word.unchecked for word in words):
        doubt = Doubt.UNCHECKED_WORDS
    else:
        doubt = Doubt.UNSURE_WORDS if confidence < min_confidence else _doubt(lines, added, unread_letters)
    return OcrResult(
        page=page,
        engine=engine,
        outcome=OcrStatus.LOW_CONFIDENCE if doubt else OcrStatus.VERIFIED,
        confidence=round(confidence, 3),
        lines=tuple(lines),
        language=None if missing_language == SCRIPT_DATA else missing_language or language,
        missing_language=missing_language,
        doubt=doubt,
    )


def with_chances(lines: Iterable[OcrLine]) -> list[OcrLine]:
    """Convert another engine's word confidences to chances of being right, as ours are."""

    def rated(word: OcrWord, line: OcrLine) -> OcrWord:
        chances = _CHANCES[
            is_word(word.text, [*(line.language or "").split("+"), ENGLISH] if line.language else [])
        ]
        return replace(word, confidence=round(float(np.interp(word.confidence, _CONFIDENCES, chances)), 2))

    return [
        _with(line, (word if word.is_native else rated(word, line) for word in line.words)) for line in lines
    ]


def _share_right(lines: Iterable[OcrLine], unread_letters: int = 0) -> float:
    """The share of the words that can be expected to be right; 0 if there are none."""
    words = [word for line in lines for word in line.words if _characters(word)]
    count = sum(map(_weight, words)) + unread_letters / LETTERS_A_WORD
    return sum(_chance(word) * _weight(word) for word in words) / count if count else 0.0


def _chance(word: OcrWord) -> float:
    """The chance that a search finds the word. With ideographs, about two in a row must be right."""
    return word.confidence ** (2 if IDEOGRAPH.search(word.text) else 1)


def _weight(word: OcrWord) -> int:
    """How many words it counts as."""
    return len(UNLISTED.findall(word.text)) or 1


def _doubt(page: Sequence[OcrLine], added: Sequence[OcrLine], unread_letters: int) -> Doubt | None:
    """Why the words that OCR `added` cannot be verified, or None. `page` has the native words too."""
    share, words = _share_right(added), [word for line in added for word in line.words if _characters(word)]
    wrong = (1 - share) * sum(map(_weight, words))
    # Less than a line's worth, as in a letterhead, does not spoil a page of sound native text.
    slight = wrong < _LINE_WORDS and share >= _MOSTLY and _share_right(page) >= _NEARLY_ALL
    if share < _VERIFIED_SHARE and not slight:
        return Doubt.UNSURE_WORDS
    # On a short page, even a few unread letters are a tenth of the words.
    counted = added if unread_letters >= _FEW_UNREAD else page
    if unread_letters and _share_right(counted, unread_letters) < _VERIFIED_SHARE:
        return Doubt.UNREAD_WRITING
    # Handwriting on a printed form is a small share of its words, and the part that matters.
    scrawl = (word for word in words if word.confidence < _ILLEGIBLE)
    letters = unread_letters + sum(_characters(word) for word in scrawl if _characters(word) > 2)
    return Doubt.UNREAD_WRITING if letters >= MANY_UNREAD else None


def _with(line: OcrLine, words: Iterable[OcrWord]) -> OcrLine:
    return OcrLine(tuple(words), line.angle, line.language)


def _characters(word: OcrWord) -> int:
    """Count a word's letters and digits only: rules, dust and dot leaders read as punctuation."""
    return sum(map(str.isalnum, word.text))
