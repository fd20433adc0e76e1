"""The word lists that a page's text is looked up in."""

from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

from ocrtriage.language.accents import ACCENTED_LETTERS
from ocrtriage.language.identify import installed_for, languages_of, script_of
from ocrtriage.language.names import AUTO, ENGLISH, LATIN, languages_in
from ocrtriage.language.wordlist import WordList, word_list

MAX_CACHED_WORDS, MAX_CACHED_WORD_CHARS = 20_000, 24


class Lexicon:
    def __init__(self, languages: Sequence[str]) -> None:
        self.languages = tuple(languages)
        self._lists: list[WordList] = [words for words in map(word_list, languages) if words is not None]
        self._answers: dict[str, bool] = {}
        self.accents = "".join([ACCENTED_LETTERS.get(language, "") for language in languages])
        """The accented letters of its languages, whether their data is installed or not."""

    def has(self, word: str) -> bool:
        answer = self._answers.get(word)
        if answer is None:
            answer = self._is_listed(normalize("NFKC", word))
            if len(self._answers) >= MAX_CACHED_WORDS:
                self._answers.clear()
            if len(word) <= MAX_CACHED_WORD_CHARS:
                self._answers[word] = answer
        return answer

    def _is_listed(self, word: str) -> bool:
        for words in self._lists:  # noqa: SIM110  (a loop compiles to C)
            if words.has(word):
                return True
        return False

    def longest_at(self, text: str, start: int) -> int:
        """The length of the longest listed word at `text[start]`, for scripts that have no spaces."""
        longest = 0
        for words in self._lists:
            longest = max(longest, words.longest_at(text, start))
        return longest


lexicon_of = lru_cache(maxsize=64)(Lexicon)


class LexiconChooser:
    """Chooses word lists by each page's languages. A page that shows none gets those of the page before."""

    def __init__(self, setting: str, installed: Sequence[str]) -> None:
        self._named = (
            () if setting == AUTO else tuple(name for name in setting.split("+") if name in installed)
        )
        self._installed = installed
        self._last: tuple[str, ...] = ()

    def choose(self, text: str) -> Lexicon:
        """Return a page's lexicon, with English if that is installed, since it turns up in every text.

        The first of its languages is the page's main one, installed or not.
        """
        shown = (*languages_of(text), *_of_scripts(text))
        stand_ins = (installed_for(name, self._installed) for name in shown)
        self._last = (*shown, *filter(None, stand_ins)) or self._last
        english = [ENGLISH] if ENGLISH in self._installed else []
        return lexicon_of(tuple(dict.fromkeys([*self._last, *self._named, *english])))


def _of_scripts(text: str) -> list[str]:
    """Return a language for each non-Latin script in the text, however little there is of it."""
    blocks = (
        {}
        if text.isascii()
        else {ord(char) >> 7: char for char in sorted(set(text)) if char >= "\u0370" and char.isalpha()}
    )
    scripts = dict.fromkeys(map(_script_of_letter, blocks.values()))
    return [language for script in scripts if script != LATIN for language in languages_in(script)[:1]]


_script_of_letter = lru_cache(maxsize=4096)(script_of)
