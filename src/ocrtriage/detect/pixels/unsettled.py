"""Which of the words that no reading could settle still count against a page.

Formulas, ornaments and scripts that nothing reads are never settled either, and must not flag it.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.fonts.char_stats import char_stats
from ocrtriage.detect.fonts.doubts import is_lost, is_unlike_language
from ocrtriage.detect.pixels.page_text import PlacedText
from ocrtriage.detect.words.doubts import DoubtfulWord, is_glyph
from ocrtriage.detect.words.word_test import fills
from ocrtriage.language.identify import language_of, languages_of, script_of
from ocrtriage.language.kinds import Kind, kind_of
from ocrtriage.language.names import LATIN, SCRIPTS


class Unsettled(NamedTuple):
    """Counts of the characters in words that OCR could neither confirm nor refute."""

    garbled: int
    """In lines of running text that are mostly lost, or unlike language."""
    in_lines: int
    """In other such lines."""
    scattered: int


def weigh_unsettled(
    page: PlacedText,
    words: Sequence[DoubtfulWord],
    is_legible: Callable[[Hashable], bool],
    reads: Callable[[str], bool],
) -> Unsettled:
    """Count the characters of unconfirmed words, apart from formulas, ornaments and unreadable scripts.

    `words` are in the order of the text. `is_legible` says whether OCR could read a font, given its key, and
    `reads` whether there is data for a text's script.
    """
    illegible = {
        w for w in words if is_glyph(w.causes[0]) and not is_legible(page.table.font(w.causes[0]).key)
    }
    is_main = 2 * sum(word.end - word.start for word in illegible) > len(page.text) - page.text.count(" ")
    foreign: dict[str, bool] = {}

    def is_foreign(text: str) -> bool:
        if 2 * text.count("\ufffd") > len(text) or not any(map(str.isalpha, text)):
            return False
        if (script := script_of(text)) not in foreign:
            foreign[script] = not reads(text) and _is_some_language(page, script)
        return foreign[script]

    garbled, in_lines, scattered = 0, 0, []
    for line, on_line in page.by_line(words):
        text = page.text[line.start : line.end]
        if _is_maths(text):
            continue
        running = _running_chars(page, text, [word for word in on_line if word in illegible], is_main=is_main)
        if running and not is_foreign(text):
            stats = char_stats(text)
            is_garbled = 2 * stats.lost > stats.chars or is_unlike_language(stats)
            garbled, in_lines = garbled + running * is_garbled, in_lines + running * (not is_garbled)
        else:
            scattered += [w for w in _wordlike(page, on_line) if not is_foreign(page.text[w.start : w.end])]
    glyphs = set("".join(page.glyphs[word.start : word.end] for word in scattered))
    is_varied = len(glyphs) >= tuning.ALPHABET_MIN_CODES
    return Unsettled(garbled, in_lines, sum(word.end - word.start for word in scattered) * is_varied)


def _running_chars(page: PlacedText, line: str, words: Sequence[DoubtfulWord], *, is_main: bool) -> int:
    """Count the words' characters if they fill the line as running text. Otherwise 0.

    A formula changes fonts too often to be running text, unless such words are most of the page (`is_main`).
    """
    if not fills(words, page.text, line):
        return 0
    by_font: Counter[Hashable] = Counter()
    for word in words:
        by_font[page.table.font(word.causes[0]).key] += word.end - word.start
    is_varied = len(set(page.glyphs[words[0].start : words[-1].end])) >= tuning.ALPHABET_MIN_CODES
    is_long = is_main or max(by_font.values()) >= tuning.RUNNING_LINE_MIN_CHARS
    return by_font.total() if is_varied and is_long else 0


def _wordlike(page: PlacedText, words: Sequence[DoubtfulWord]) -> Iterator[DoubtfulWord]:
    """Yield the words in one font that are mostly in doubt, or have something else in place of a letter."""
    for word in words:
        text, glyphs = page.text[word.start : word.end], page.glyphs[word.start : word.end]
        if text.isalpha() and glyphs == word.causes and len(text) == 1 and kind_of(text) == Kind.LETTER:
            yield word  # a lone letter is in doubt only where such letters fill a line
        if (
            len(text) < tuning.VOTING_WORD_MIN_LETTERS
            or len({page.table.font(g) for g in glyphs if is_glyph(g)}) > 1
        ):
            continue
        # No network has the digits of other scripts.
        doubted = {g for g, char in zip(glyphs, text, strict=True) if char.isascii() or not char.isdigit()}
        doubted.intersection_update(word.causes)
        is_unproven = len(doubted) > 2 and 3 * sum(glyph in doubted for glyph in glyphs) > 2 * len(glyphs)
        if is_unproven or (
            2 * sum(map(str.isalpha, text)) > len(text) and any(map(_is_no_letter, text[:-1]))
        ):
            yield word


def _is_no_letter(char: str) -> bool:
    """Whether it is a lost character, or a Latin-1 sign that does not belong in or before a word."""
    is_odd_sign = "\xa1" <= char <= "\xbe" and char not in "¡«»·°®©§£¥\xad"
    return kind_of(char) == Kind.LOST or is_odd_sign


def _is_maths(text: str) -> bool:
    """Whether the text has many maths signs, which only a sound map gives, with short names between."""
    signs = sum(unicodedata.category(char) == "Sm" and char > "\u2000" for char in text)
    stats = char_stats(text)
    return signs * tuning.MATHS_SIGN_ONE_IN >= stats.chars > 0 and stats.pairs * 2 < stats.letters


def _is_some_language(page: PlacedText, script: str) -> bool:
    """Whether the page's lines in this script look like real language."""
    lines = (page.text[line.start : line.end] for line in page.lines)
    text = " ".join(line for line in lines if script_of(line) == script)
    if script == LATIN:  # which any wrong map may give
        return language_of(text) is not None
    stats = char_stats("".join(char for char in text if not "!" <= char <= "~"))
    scripts = {SCRIPTS[language] for language in languages_of(text)}
    return (script in scripts or script not in SCRIPTS.values()) and not (
        is_lost(stats) or is_unlike_language(stats)
    )
