"""Which language a text is in, and whether it is made of that language's words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from ocrtriage.language.classifiers import language_codes
from ocrtriage.language.names import LATIN, NAMES, SCRIPTS, languages_in, languages_with_code
from ocrtriage.language.patterns import lazy_pattern
from ocrtriage.language.wordlist import word_list

# Chinese, Japanese, Korean, Thai and their like: spaces do not part the words that a list holds.
UNLISTED = lazy_pattern("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
LOOSE_ACCENTS = "´¨¸¯˜ˆˇ˘˙˚˛˝"
"""Old typesetting draws them as characters of their own."""
_LOOSE_ACCENT = re.compile(f"[{LOOSE_ACCENTS}]")
_SHORTEST_WORD = 3  # any list has nearly every shorter string
_ENOUGH_CHARACTERS = 4000
_PASSAGE_LETTERS = 120
_FEWEST_WORDS = 8
# Lists share many words. Prose has over this share of its own language's, and under it of another's.
_OWN_SHARE = 0.75
_FOREIGN_PART = 0.1
_UNICODE_SCRIPTS = {
    "Cjk": "Han",
    "Hiragana": "Japanese",
    "Katakana": "Japanese",
    "Katakana-Hiragana": "Japanese",
}


def language_of(text: str) -> str | None:
    """Tesseract's name for the main language, installed or not. None if the text does not show one."""
    return next(iter(_identify(text, guess=False)), None)


def languages_of(text: str) -> list[str]:
    """Return up to three languages of a text, the main one first. Even a short text gets a guess."""
    return [name for name in _identify(text, guess=True) if name]


def _identify(text: str, guess: bool) -> list[str | None]:
    """Return Tesseract's name for each language detected, or None for one that it has no name for."""
    words = " ".join(_runs_of_letters(_LOOSE_ACCENT.sub("", text[:_ENOUGH_CHARACTERS])))
    latin = (len(words.encode("ascii", "ignore")) - words.count(" ")) * 3 > len(words)
    choices = map(languages_with_code, language_codes(words, guess))
    return [min(names, key=lambda name: (SCRIPTS[name] == LATIN) != latin, default=None) for names in choices]


def script_of(text: str) -> str:
    """Return the script of most of the text's first letters, by its name in `SCRIPTS` if it is there."""
    letters = filter(str.isalpha, unicodedata.normalize("NFKC", text[:_PASSAGE_LETTERS]))
    names = Counter(unicodedata.name(letter, "?").split()[0].title() for letter in letters)
    name = names.most_common(1)[0][0] if names else LATIN
    return _UNICODE_SCRIPTS.get(name, name)


def installed_for(language: str, installed: Collection[str]) -> str | None:
    """Return the language if it is installed, or else an installed one of its script, or None."""
    return next((name for name in (language, *languages_in(SCRIPTS[language])) if name in installed), None)


def name_of(language: str) -> str:
    """Return a language's English name, such as "German" for `deu`."""
    return NAMES.get(language) or SCRIPTS.get(language, language)


def is_word(token: str, languages: Iterable[str]) -> bool | None:
    """Whether the languages' word lists have the token. None for figures, short words, or with no list."""
    parts = [part for part in _runs_of_letters(token) if len(part) >= _SHORTEST_WORD]
    lists = [words for words in map(word_list, languages) if words]
    if not parts or not lists or UNLISTED.search(token):
        return None
    return all(any(part in words for words in lists) for part in parts)


def word_share(text: str, languages: Sequence[str]) -> float | None:
    """The share of the text's words that the languages have. None if that cannot be told of any."""
    answers = [is_word(token, languages) for token in text[:_ENOUGH_CHARACTERS].split()]
    told = [answer for answer in answers if answer is not None]
    return sum(told) / len(told) if told else None


def other_language(text: str, read_with: Sequence[str]) -> str | None:
    """Return a passage's language if it is plainly none of `read_with`, which OCR used. Otherwise None."""
    found = language_of(text)
    if found is None or found in read_with:
        return None
    if UNLISTED.search(text) and SCRIPTS[found] not in map(SCRIPTS.get, read_with):
        return found
    share = word_share(text, read_with)
    if share is None or len(text.split()) < _FEWEST_WORDS:
        return None
    its_share = word_share(text, [found])
    return found if share < (_OWN_SHARE if its_share is None else its_share) else None


def misread_language(text: str, read_with: Sequence[str]) -> str | None:
    """The language that a page, or a tenth of it or more, should have been read in. None if it was."""
    lines = text.splitlines()
    sizes: dict[str, int] = {}
    for passage in passages(lines):
        part = " ".join(lines[passage])
        if (found := other_language(part, read_with)) and not _has_its_letters(found, read_with):
            sizes[found] = sizes.get(found, 0) + len(part)
    found = max(sizes, key=sizes.__getitem__, default=None)
    if found and sizes[found] >= max(_FOREIGN_PART * len(text), min(len(text) / 4, 2 * _PASSAGE_LETTERS)):
        return found
    whole = other_language(text, read_with)
    return None if whole is None or _has_its_letters(whole, read_with) else whole


def passages(lines: Sequence[str]) -> Iterator[slice]:
    """Runs of lines that are just long enough to show their language."""
    start = letters = 0
    for index, line in enumerate(lines, 1):
        letters += sum(map(str.isalpha, line))
        if letters >= _PASSAGE_LETTERS or index == len(lines):
            yield slice(start, index)
            start, letters = index, 0


def _has_its_letters(found: str, read_with: Sequence[str]) -> bool:
    """Whether `found` needs no second reading: any Latin-script data spells English and Latin."""
    return found in ("eng", "lat") and LATIN in map(SCRIPTS.get, read_with)


class _LettersOnly(dict[int, int]):
    """A table for `str.translate`. It keeps marks, which `\\w` leaves out."""

    def __missing__(self, code: int) -> int:
        self[code] = code if unicodedata.category(chr(code))[0] in "LM" else ord(" ")
        return self[code]


_LETTERS_ONLY = _LettersOnly()


def _runs_of_letters(text: str) -> list[str]:
    return text.translate(_LETTERS_ONLY).split()
