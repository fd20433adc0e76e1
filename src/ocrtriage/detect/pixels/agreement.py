"""Compare what line OCR read with what extraction gives."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from textwrap import wrap

from ocrtriage.detect import tuning
from ocrtriage.detect.pixels.line_ocr import LineWord
from ocrtriage.language.identify import UNLISTED

_NOT_A_LETTER = re.compile(r"[\W_]+")
# Letters that a reader of pixels cannot tell apart, or has no accents for.
_LOOK_ALIKES = str.maketrans("łđøıß", "ldois")
_SCRIPTS = {
    "CYRILLIC": "bel bul kaz kir mkd mon rus srp tat tgk ukr",
    "GREEK": "ell grc",
    "ARABIC": "ara fas pus snd uig urd",
    "HEBREW": "heb yid",
    "CJK": "chi jpn",
    "HIRAGANA": "jpn",
    "KATAKANA": "jpn",
    "HANGUL": "kor",
    "DEVANAGARI": "hin mar nep san",
    "THAI": "tha",
}


def fold(text: str) -> str:
    """Letters and digits alone, without case or accents."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", text).lower()).translate(_LOOK_ALIKES)


def sure_words(words: Sequence[LineWord]) -> list[str]:
    """Those that were read with confidence, and are long enough not to match by chance."""
    folded = (fold(word.text) for word in words if word.confidence >= tuning.SURE_CONFIDENCE)
    size = tuning.WORD_MIN_CHARS
    # Where spaces part only phrases, one slip must not cost a whole phrase.
    pieces = (wrap(word, size) if UNLISTED.search(word) else [word] for word in folded)
    return [word for words in pieces for word in words if len(word) >= size]


def count_found(words: Sequence[str], folded_text: str) -> int:
    """Right-to-left text is often stored backwards."""
    return sum(word in folded_text or (not word.isascii() and word[::-1] in folded_text) for word in words)


def likeness(words: Sequence[LineWord], extracted: str) -> float:
    """The share of letters that the two have in common, in order."""
    read, folded = fold("".join(word.text for word in words)), fold(extracted)
    return SequenceMatcher(None, read, folded, autojunk=False).ratio() if read and folded else 0.0


def script_of(text: str) -> str:
    """The script of most letters, by Unicode's name for it."""
    letters = (
        char for char in unicodedata.normalize("NFKC", text[: tuning.SCRIPT_SAMPLE_CHARS]) if char.isalpha()
    )
    names = Counter(unicodedata.name(letter, "?").split()[0] for letter in letters)
    return names.most_common(1)[0][0] if names else "LATIN"


def reads_script(languages: Sequence[str], script: str) -> bool:
    known = {language.split("_")[0] for language in languages}
    if script == "LATIN":
        return bool(known - set(" ".join(_SCRIPTS.values()).split()))
    return not known.isdisjoint(_SCRIPTS.get(script, "").split())
