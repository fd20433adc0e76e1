"""Put a file's pages to the word test, and weigh what stays in doubt."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.fonts.glyph_table import GlyphTable
from ocrtriage.detect.words.doubts import DoubtfulWord, misshapen_words, words_with
from ocrtriage.detect.words.lexicon import Lexicon, LexiconChooser
from ocrtriage.detect.words.votes import GlyphVotes
from ocrtriage.language.identify import installed_for, languages_of
from ocrtriage.language.tessdata import installed_languages


class Weight(NamedTuple):
    in_lines: int
    """Characters in lines that are mostly made of such words."""
    scattered: int


class WordTest:
    def __init__(self, language: str) -> None:
        self.installed = installed_languages()
        self._chooser = LexiconChooser(language, self.installed)
        self._votes: GlyphVotes | None = None
        self._misshapen: dict[int, list[DoubtfulWord]] = {}
        """By a page's hash. The pixel stage tests it again, when only the votes have changed."""
        self._misshapen_count = 0

    def lexicon_for(self, text: str) -> Lexicon:
        return self._chooser.choose(text)

    def lacking_for(self, text: str) -> tuple[str, ...]:
        """The text's main language, if its data is not installed."""
        return tuple(name for name in languages_of(text)[:1] if not installed_for(name, self.installed))

    def doubts(
        self, page: int, text: str, glyphs: str, table: GlyphTable, lexicon: Lexicon
    ) -> list[DoubtfulWord]:
        if self._votes is None or self._votes.table is not table:
            self._votes = GlyphVotes(table)
        self._votes.count(page, text, glyphs, lexicon)
        unproven = self._votes.unproven(text, glyphs)
        return words_with(unproven, text, glyphs, lexicon) + self._misshapen_words(text, glyphs, lexicon)

    def _misshapen_words(self, text: str, glyphs: str, lexicon: Lexicon) -> list[DoubtfulWord]:
        key = hash((text, glyphs, lexicon.languages))
        words = self._misshapen.get(key)
        if words is None:
            words = misshapen_words(text, glyphs, lexicon)
            self._misshapen_count += len(words)
            if self._misshapen_count <= tuning.MAX_CACHED_WORDS:
                self._misshapen[key] = words
        return words


def weigh(words: Iterable[DoubtfulWord], text: str) -> Weight:
    by_line: dict[tuple[int, int], dict[int, DoubtfulWord]] = defaultdict(dict)
    start, end = 0, -1
    for word in words:
        if not start <= word.start <= end:
            start, end = text.rfind("\n", 0, word.start) + 1, text.find("\n", word.start) % (len(text) + 1)
        by_line[start, end][word.end] = word
    in_lines = scattered = 0
    for (start, end), found in by_line.items():
        if fills(found.values(), text, text[start:end]):
            in_lines += sum(word.end - word.start for word in found.values())
        else:
            scattered += sum(word.letters for word in found.values())
    return Weight(in_lines, scattered)


def fills(words: Iterable[DoubtfulWord], text: str, line: str) -> bool:
    """Whether the words, figures aside, are most of a line of writing."""
    spelt = (text[word.start : word.end] for word in words)
    chars = sum(len(word) for word in spelt if not word.isdigit())
    return chars >= max(tuning.WHOLE_LINE_MIN_CHARS, tuning.WHOLE_LINE_SHARE * (len(line) - line.count(" ")))
