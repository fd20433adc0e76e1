"""How text is spelt: which characters look alike, which go without spaces, and which way they run."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from ocrtriage.language.patterns import lazy_pattern

IDEOGRAPHS = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U000323af"
"""Chinese and Japanese characters and their punctuation, for a class of a regular expression."""
IDEOGRAPH = lazy_pattern(f"[{IDEOGRAPHS}]")
UNSPACED_CHARACTER = lazy_pattern(f"[{IDEOGRAPHS}\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]")
"""One of those, or of Thai, Lao, Tibetan, Myanmar or Khmer."""

# OCR may read any of a group as any other. The first stands for all.
_LOOK_ALIKES = (
    *("lI1|ıiІіΙι", "oO0ОоΟο", "aAАаΑα", "bBВвΒβ", "cCСс", "eEЕеΕε", "hHНнΗη", "kKКкΚκ", "mMМмΜμµ", "nNΝν"),
    *("pPРрΡρ", "tTТтΤτ", "xXХхΧχ", "yYУуΥυ", "zZΖζ", "3Зз", "'‘’`´′", '"“”„″', "-–—−‐‑\xad", ",‚", "*∗"),
)
_GROUPS = {char: group for group in _LOOK_ALIKES for char in group}
_FOLDED = str.maketrans({char: group[0] for char, group in _GROUPS.items()})
_LEFT_TO_RIGHT_RUN = re.compile(r"[\dA-Za-z]+(?:[.,:/-][\dA-Za-z]+)*")


def bare_letters(text: str) -> str:
    """Letters and digits alone, without accents or ligatures."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))


def without_accents(text: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", text) if not "\u0300" <= char <= "\u036f")


@lru_cache(4096)
def folded(text: str) -> str:
    """Return a key that is equal for texts that differ only in case or in look-alikes."""
    return text.translate(_FOLDED).lower()


def plainer_forms(char: str) -> Iterator[str]:
    """What a network that lacks a character may read in its place, the likeliest first."""
    yield from filter(None, (unicodedata.normalize("NFKC", char), without_accents(char)))
    if not char.isalnum():
        yield from _GROUPS.get(char, "")


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(char) in ("R", "AL") for char in text)


def reordered(word: str) -> str:
    """Convert an Arabic or Hebrew word between typed and left-to-right order. Others stay as they are."""
    return _LEFT_TO_RIGHT_RUN.sub(lambda run: run[0][::-1], word)[::-1] if is_right_to_left(word) else word


def as_typed(word: str) -> str:
    """Drop direction marks from an OCR word, and replace look-alikes that a search would not find."""
    if word.isascii():
        return word
    word = re.sub("[\u200e\u200f\ufffd]", "", word).replace("\u0e4d\u0e32", "\u0e33")
    word = re.sub("[\uff10-\uff19\uff21-\uff3a\uff41-\uff5a]", lambda wide: chr(ord(wide[0]) - 0xFEE0), word)
    is_greek = re.search("[\u0386-\u03ce]", word)
    return word.replace("\u00b5", "μ").replace("\u2206", "Δ").replace("\u2126", "Ω") if is_greek else word
