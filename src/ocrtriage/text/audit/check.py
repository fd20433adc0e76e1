"""Whether OCR read a line's worth of words that a search of a page's native text does not find."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from ocrtriage.language.identify import UNLISTED, is_word, misread_language
from ocrtriage.language.names import ENGLISH
from ocrtriage.language.terms import spellings_of
from ocrtriage.model.evidence import Box, around
from ocrtriage.model.labels import AUDIT_METHOD, Finding, PageCheck
from ocrtriage.model.ocr import Doubt, OcrLine, OcrResult, OcrWord
from ocrtriage.text.audit.lookup import Match, NativeText

SURE = 0.85
LINE_LETTERS = 30
LINE_WORDS = 4
_WORD_LETTERS = 3  # shorter words are read into specks, and are found in any text
_MOST_OF_A_LINE = 0.6
_WORDS_IN_A_ROW = 3
_SHARE_OF_A_BAD_LAYER = 0.25
_SHARE_OF_BAD_FIGURES = 0.1  # no list vouches for a figure, and OCR misreads a few in a long table
_LEAST_SHARE_READ = 0.5
_EXCERPT_WORDS, _BOXES_KEPT = 12, 300
_FIRST_IDEOGRAPH = "\u2e80"
_PIECE_CHARACTERS = 4
_FIGURE_OR_FORMULA = re.compile(r"\d|\w[(\[{=]")


class _Read(NamedTuple):
    word: OcrWord
    line: int
    letters: int
    listed: bool
    """Its language's word list has it."""
    match: Match

    @property
    def is_figure(self) -> bool:
        return not any(map(str.isalpha, self.word.text))


class _Comparison(NamedTuple):
    read: list[_Read]
    sure: list[_Read]
    missing: list[_Read]
    lacking_language: str | None


class LackingLine(NamedTuple):
    words: list[tuple[str, bool]]
    """As they were read, each with whether the text lacks it."""
    box: Box


def check_page(reading: OcrResult, native_text: str, page_size: tuple[float, float]) -> PageCheck:
    """Judge a skipped page by whether its native text has the words that OCR read from its pixels.

    `page_size` is in the units of the reading's words.
    """
    read, sure, missing, lacking = _compared(reading, native_text)
    if _letters(missing) >= LINE_LETTERS and len(missing) >= LINE_WORDS:
        return PageCheck(
            Finding.MISS,
            len(sure),
            len(missing),
            " ".join(item.word.text for item in missing[:_EXCERPT_WORDS]),
            tuple(_box(item.word, reading.lines[item.line], page_size) for item in missing[:_BOXES_KEPT]),
            method=AUDIT_METHOD,
        )
    if lacking:
        error = f"it was read without the language data that it needs, {lacking}"
        return PageCheck(Finding.UNCHECKED, len(sure), error=error, method=AUDIT_METHOD)
    if _mostly_unread(reading, read, native_text):
        return PageCheck(Finding.FAINT, len(sure), error="OCR could not read most of it", method=AUDIT_METHOD)
    return PageCheck(Finding.CLEAR, len(sure), len(missing), method=AUDIT_METHOD)


def lacking_lines(reading: OcrResult, native_text: str, page_size: tuple[float, float]) -> list[LackingLine]:
    """Every recognised line with words that the native text lacks, however few they are."""
    found = []
    for at, items in groupby(_compared(reading, native_text).missing, lambda item: item.line):
        line, places = reading.lines[at], {(item.word.x, item.word.y) for item in items}
        words = [(word.text, (word.x, word.y) in places) for word in line.words]
        found.append(LackingLine(words, around(_box(word, line, page_size) for word in line.words)))
    return found


def _compared(reading: OcrResult, native_text: str) -> _Comparison:
    """Sort the recognised words into all that count, the sure ones, and those that the native text lacks."""
    read = _looked_up(reading.lines, NativeText(native_text))
    sure = [item for item in read if item.word.confidence >= SURE]
    missing = _missing(sure)
    if lacking := lacking_language(reading, native_text):
        # The wrong data is sure of nonsense, and the data for one Chinese spells the other its own way.
        missing = [item for item in missing if item.listed]
    return _Comparison(read, sure, missing, lacking)


def languages_used(reading: OcrResult) -> list[str]:
    return sorted({name for line in reading.lines for name in _languages(line)})


def lacking_language(reading: OcrResult, native_text: str) -> str | None:
    """A language that the page seems to be in, and that it was not read in."""
    used = languages_used(reading)
    if reading.missing_language or not used:
        return reading.missing_language
    return misread_language(reading.text, used) or misread_language(native_text, used)


def _looked_up(lines: Sequence[OcrLine], native: NativeText) -> list[_Read]:
    """Look each recognised word up in the native text, and return them in reading order.

    Of two alike, the word that lies on native text has the first claim to it.
    """
    words = [(at, piece) for at, line in enumerate(lines) for word in line.words for piece in _pieces(word)]
    read = {}
    for place, (at, word) in sorted(enumerate(words), key=lambda pair: not pair[1][1].native_match):
        terms, languages = spellings_of(word.text), [*_languages(lines[at]), ENGLISH]
        letters = _length("".join(terms))
        if letters >= _WORD_LETTERS:
            match = native.take(terms, languages)
            listed = len(terms) == 1 and not any(map(str.isdigit, terms[0])) and is_word(word.text, languages)
            read[place] = _Read(word, at, letters, bool(listed), match)
    return [read[place] for place in sorted(read)]


def _pieces(word: OcrWord) -> list[OcrWord]:
    """Cut up a clause of an unspaced script, which OCR gives as one word, so that an error loses little."""
    text = word.text
    if 2 * len(UNLISTED.findall(text)) <= len(text):
        return [word]
    starts = range(0, len(text), _PIECE_CHARACTERS)
    return [replace(word, text=text[start : start + _PIECE_CHARACTERS]) for start in starts]


def _languages(line: OcrLine) -> list[str]:
    return line.language.split("+") if line.language else []


def _missing(sure: Sequence[_Read]) -> list[_Read]:
    """The words that are not found, without those that may be OCR's own errors."""
    unfound = list(_without_repeats(item for item in sure if item.match is not Match.EXACT))
    if _letters(unfound) >= _SHARE_OF_A_BAD_LAYER * _letters(sure):
        return unfound
    figures = [item for item in unfound if item.is_figure]
    if len(figures) < _SHARE_OF_BAD_FIGURES * sum(item.is_figure for item in sure):
        figures = []
    proven = {*figures, *_clustered(sure)}
    return [item for item in unfound if item.listed or item in proven]


def _without_repeats(items: Iterable[_Read]) -> Iterator[_Read]:
    """Yield each unlisted word only once. OCR misreads a name in the same way in every row of a table."""
    seen = set()
    for item in items:
        if item.listed or item.is_figure or item.word.text not in seen:
            yield item
        seen.add(item.word.text)


def _clustered(sure: Sequence[_Read]) -> Iterator[_Read]:
    """Yield the absent words that stand together. OCR's own errors stand alone."""
    for _, group in groupby(sure, lambda item: item.line):
        line = list(group)
        if len(line) == 1 and _FIGURE_OR_FORMULA.search(line[0].word.text):
            continue
        runs = [list(run) for absent, run in groupby(line, lambda item: item.match is Match.NONE) if absent]
        mostly = sum(map(_letters, runs)) >= _MOST_OF_A_LINE * _letters(line)
        yield from (item for run in runs if mostly or len(run) >= _WORDS_IN_A_ROW for item in run)


def _mostly_unread(reading: OcrResult, read: Sequence[_Read], native_text: str) -> bool:
    """Whether OCR read too little of the page to judge it.

    A doubtful word in the native text counts as read.
    """
    doubtful = _letters(
        item for item in read if item.word.confidence < SURE and item.match is not Match.EXACT
    )
    known = _letters(read) - doubtful
    if doubtful >= LINE_LETTERS and doubtful > known:
        return True
    if reading.doubt is Doubt.UNREAD_WRITING and known < LINE_LETTERS:
        return True
    terms = spellings_of(native_text)
    shown = sum(_length(term) for term in terms if len(term) >= _WORD_LETTERS or term >= _FIRST_IDEOGRAPH)
    return shown - known >= LINE_LETTERS and known < _LEAST_SHARE_READ * shown


def _length(text: str) -> int:
    """Count characters, with an ideograph as two, since it says as much as a syllable."""
    return sum(2 if char >= _FIRST_IDEOGRAPH else 1 for char in text)


def _letters(items: Iterable[_Read]) -> int:
    return sum(item.letters for item in items)


def _box(word: OcrWord, line: OcrLine, page_size: tuple[float, float]) -> Box:
    """A word's upright bounding box, as fractions of the page."""
    dx, dy = map(abs, line.direction)
    across, down = (dx * word.width + dy * word.height) / 2, (dy * word.width + dx * word.height) / 2
    edges = (word.x - across, word.y - down, word.x + across, word.y + down)
    left, top, right, bottom = (
        round(edge / side, 4) for edge, side in zip(edges, page_size * 2, strict=True)
    )
    return left, top, right, bottom
