"""Splitting text into search terms: the one tokeniser of the search index and of the checks of a copy."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from ocrtriage.language.spelling import folded

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul don't part their words from each other or from their
# endings. Each character is a term, and a word is found as a phrase.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u2fdf\u3005-\u3007\u3041-\u3096\u30a1-\u30fa\u30fc"
    "\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
)
# Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel marks, and what only guides typesetting.
_IGNORED = "\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670\u200c\u200d\u2060"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are no letters to `\w`
# The ASCII class adds no letter, but is several times quicker.
_TERM = re.compile(f"[{_UNSPACED}]|(?:[a-zA-Z0-9]++|[^\\W_{_UNSPACED}]++|[{_INDIC}{_IGNORED}])++")
_ASCII_TERMS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256)).lower()
_IGNORED_RUN = re.compile(f"[{_IGNORED}]+")
_UNTYPED_RUN = re.compile(f"(?:(?![\u0300-\u036f])[{_IGNORED}])+")
_UNACCENTED = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
)
# A code has no word list to tell these apart, so they count as look-alikes there, beside the usual ones.
_AS_DIGITS = str.maketrans("olzsb", "01258")


def terms_of(text: str) -> list[str]:
    """The words of the text, in lower case and without accents."""
    if text.isascii():  # the same, ten times as fast
        return text.encode().translate(_ASCII_TERMS).decode().split()
    return list(filter(None, map(_folded, _TERM.findall(unicodedata.normalize("NFKC", text)))))


def spellings_of(text: str) -> list[str]:
    """The terms with their accents, which this index ignores and other searches don't."""
    terms = _TERM.findall(unicodedata.normalize("NFKC", text))
    return [_UNTYPED_RUN.sub("", term.lower().replace("ς", "σ")) for term in terms if _folded(term)]


def terms_with_offsets(text: str) -> Iterator[tuple[str, int]]:
    """Each term of a text that is already in NFKC, with the index at which it starts."""
    return ((term, match.start()) for match in _TERM.finditer(text) if (term := _folded(match[0])))


def look_alike_key(term: str) -> str:
    """Return a key that is equal for terms that differ only in look-alikes, such as `bcl` and `8c1`."""
    return folded(term.upper()).translate(_AS_DIGITS)


@lru_cache(maxsize=1 << 16)
def _folded(word: str) -> str:
    bare = _IGNORED_RUN.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_UNACCENTED)
