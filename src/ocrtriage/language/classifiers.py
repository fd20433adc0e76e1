"""The libraries that tell a text's language. CLD2 is the better one, but lacks wheels for some platforms."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any

from ocrtriage.language.names import ENGLISH
from ocrtriage.language.wordlist import word_list

_PASSAGE_WORDS, _SURE, _FAINT = 60, 0.4, 0.15
_FEWEST_WORDS, _ENGLISH_SHARE = 8, 0.9
# Backwards, prose keeps under half of its language's lead, and scrambled letters nearly all.
_BACKWARDS_LEAD = 0.6
_AFTER_LATIN = "\u0370"
# py3langid's codes for dialects and older forms, which Tesseract reads with the main language's data.
_CLD2_CODES = {
    "he": "iw", "hbo": "iw", "wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar", "grc": "el", "nn": "no",
    "pcm": "en",
}  # fmt: skip


def by_cld2(words: str, guess: bool) -> list[str]:
    """Return up to three language codes by CLD2, the main one first. Without `guess`, only if sure."""
    import pycld2

    reliable, _, found = pycld2.detect(words, isPlainText=True, bestEffort=guess)
    return [code for _, code, *_ in found if reliable or guess]


def by_langid(words: str, guess: bool) -> list[str]:
    """Like `by_cld2`, by py3langid. Its model gives one language to a text, so each passage has a vote."""
    split, votes = words.split(), Counter[str]()
    if _is_english(split):  # which spares most processes the half second that the model takes to load
        return ["en"]
    count = max(len(split) // _PASSAGE_WORDS, 1)
    for at in range(count if split else 0):
        passage = " ".join(split[at * len(split) // count : (at + 1) * len(split) // count])
        if code := _code_of(passage, guess):
            votes["zh-Hant" if code == "zh" and _is_traditional(passage) else code] += 1
    return [code for code, _ in votes.most_common(3)]


def _code_of(passage: str, guess: bool) -> str | None:
    """Return a passage's language code, or None if the model is unsure. `guess` lowers the bar."""
    leads, chances = _leads(passage), defaultdict[str, float](float)
    best, spread = max(leads, key=leads.__getitem__), math.sqrt(len(passage.encode()))
    for code, lead in leads.items():
        chances[_CLD2_CODES.get(code, code)] += math.exp((lead - leads[best]) / spread)
    code = max(chances, key=chances.__getitem__)
    if chances[code] < (_FAINT if guess else _SURE) * sum(chances.values()):
        return None
    # The model is sure of Czech or Welsh in what a wrong character map gives, from its letters alone.
    is_latin = 2 * sum(char < _AFTER_LATIN for char in passage) > len(passage)
    if is_latin and not guess and _leads(passage[::-1])[best] > _BACKWARDS_LEAD * leads[best]:
        return None
    return code


def _leads(passage: str) -> dict[str, float]:
    """By how much each language's log-likelihood exceeds the middle one's."""
    from statistics import median

    scores = dict(_langid().rank(passage))
    middle = median(scores.values())
    return {code: score - middle for code, score in scores.items()}


def _is_english(split: list[str]) -> bool:
    """Whether there are enough longer words, and nearly all are in the English word list."""
    listed, long = word_list(ENGLISH), [word for word in split if len(word) > 3 or not word.isascii()]
    if listed is None or len(long) < _FEWEST_WORDS:
        return False
    return sum(word in listed for word in long) >= _ENGLISH_SHARE * len(long)


def _is_traditional(text: str) -> bool:
    return len(text.encode("big5", "ignore")) > len(text.encode("gb2312", "ignore"))


@cache
def _langid() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


language_codes: Callable[[str, bool], list[str]] = by_cld2 if find_spec("pycld2") else by_langid
