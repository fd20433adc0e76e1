"""Put a file's pages to the word test, and weigh what stays in doubt.

The test looks words up in Tesseract's lists for the page's languages. A listed word vouches for its glyphs
on every page, and a standard font that is not embedded needs no such evidence. These stay in doubt:

- words with a glyph that no listed word has, unless it has its usual code in a font of mostly listed words;
- words that their glyphs' places show as glued, parted or reversed, or that a loose accent cuts;
- control, private-use and zero-width characters, and text unlike language.

Without any Tesseract data there is no test. Fonts unlike language, and complete OCR layers, are then
`uncertain`.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.fonts.glyph_table import GlyphTable
from ocrtriage.detect.words.doubts import DoubtfulWord, is_level, misshapen_words, words_with
from ocrtriage.detect.words.votes import GlyphVotes
from ocrtriage.language.identify import installed_for, languages_of
from ocrtriage.language.lexicon import Lexicon, LexiconChooser
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.verification.glyphs import GlyphEvidence
from ocrtriage.verification.results import TextStatus


class Weight(NamedTuple):
    in_lines: int
    """Characters in lines that are mostly made of such words."""
    scattered: int


class PageWords(NamedTuple):
    lexicon: Lexicon
    doubts: list[DoubtfulWord]


class WordTest:
    """One file's word test. All pages vote first, so that each is tested on later pages' votes too."""

    def __init__(self, language: str) -> None:
        self.installed = installed_languages()
        self._chooser = LexiconChooser(language, self.installed)
        self._votes = GlyphVotes(GlyphTable())
        self.glyphs = GlyphEvidence()
        self.sound_words: set[tuple[str, str]] = set()
        """Names and compounds that were read as they extract, each with the fault that it seemed to have."""

    def lexicon_for(self, text: str) -> Lexicon:
        return self._chooser.choose(text)

    def lacking_for(self, text: str) -> tuple[str, ...]:
        """The text's main language, if its data is not installed."""
        return tuple(name for name in languages_of(text)[:1] if not installed_for(name, self.installed))

    def vote(self, text: str, glyphs: str, table: GlyphTable) -> Lexicon:
        """Count a page's words for or against their glyphs. Returns the word lists of its languages."""
        if self._votes.table is not table:  # whose numbers stand for other glyphs
            self._votes, self.glyphs = GlyphVotes(table), GlyphEvidence()
        lexicon = self.lexicon_for(text)
        self._votes.count(text, glyphs, lexicon)
        return lexicon

    def doubts(self, text: str, glyphs: str, places: "array[float]", lexicon: Lexicon) -> list[DoubtfulWord]:
        """Return a page's doubtful words, after `vote`. What OCR found of a glyph overrules its votes."""
        read = self.glyphs.statuses
        unproven = self._votes.unproven(text, glyphs)
        unproven = {
            glyph: always for glyph, always in unproven.items() if read.get(glyph) is not TextStatus.RIGHT
        }
        unproven.update(dict.fromkeys(self.glyphs.wrong, True))
        misshapen = misshapen_words(text, glyphs, places, lexicon)
        words = words_with(unproven, text, glyphs, lexicon)
        words += [
            word for word in misshapen if (text[word.start : word.end], word.causes) not in self.sound_words
        ]
        # A formula is short. A line of lost spaces is long, and may hold a note mark.
        return [
            word
            for word in words
            if word.end - word.start > tuning.UNBROKEN_MIN_LETTERS
            or is_level(text, places, word.start, word.end)
        ]


def weigh(words: Iterable[DoubtfulWord], text: str) -> Weight:
    """Count the words' characters: those in lines that they mostly fill, and the scattered rest."""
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
