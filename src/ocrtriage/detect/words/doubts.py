"""Find the words of a page that may extract as other than they show. Only pixels settle a doubt.

Compiled without bounds checks: `places` is read only where it has four numbers for each character.
"""

import re
from typing import Any, NamedTuple

from ocrtriage.detect.fonts.glyph_table import HIDDEN
from ocrtriage.detect.tuning import (
    GLUED_GAP,
    GLUED_MIN_LETTERS,
    HONEST_GAP,
    HONEST_WIDTH,
    IDEOGRAPH_LETTERS,
    JOINED_WORD_MIN_LETTERS,
    KOREAN_RUN_SYLLABLES,
    LEVEL_REACH,
    PIECES_MAX,
    REVERSED_MIN_LETTERS,
    RUNNING_CHARS,
    SHORT_WORD_MAX_LETTERS,
    SPACED_MIN_LETTERS,
    UNBROKEN_MIN_LETTERS,
)
from ocrtriage.detect.words.votes import is_hyphenated
from ocrtriage.language.kinds import Kind, kind_of, words_in
from ocrtriage.language.lexicon import Lexicon
from ocrtriage.language.spelling import is_right_to_left

_BLANK, _SIGN, _JOINER, _ACCENT, _LOST, _DIGIT, _UNSPACED, _LETTER = Kind

GLUED, UNBROKEN, PARTED, SPACED, REVERSED, ACCENT_APART = FAULTS = "gupsra"
"""The causes of a doubt that lie in no glyph. UNBROKEN is plainly GLUED, and SPACED plainly PARTED."""
LISTED, UNACCENTED, UNLISTED, REPEATED, FIGURE, ODD_LINE = "LPURFJ"
"""The kinds of word in an OCR layer, where any can be wrong.

UNACCENTED is LISTED, in a line that lacks its language's accents. REPEATED is UNLISTED, more than once.
An ODD_LINE is mostly no words, or is given by the file in place of its glyphs' own text.
"""
IDEOGRAPH, BESIDE_WRONG = "IB"
"""Further kinds: a rare glyph in a script that has thousands, and the rest of a line with wrong words."""

_KOREAN_MISSPACED = f"[가-힣]{{{KOREAN_RUN_SYLLABLES},}}|(?:[가-힣] ){{{KOREAN_RUN_SYLLABLES // 2},}}"
"""Slow to compile, so it is compiled on first use."""


class DoubtfulWord(NamedTuple):
    start: int
    end: int
    """In the page's text."""
    letters: int
    """That a search would lose with it."""
    causes: str
    """Its unproven glyphs, or one of the `FAULTS`, or its kind in a layer."""


def is_glyph(cause: str) -> bool:
    """Whether one of a `DoubtfulWord`'s causes is a glyph, and not the letter of a fault or a kind."""
    return cause > "\uffff"


def words_with(unproven: dict[str, bool], text: str, glyphs: str, lexicon: Lexicon) -> list[DoubtfulWord]:
    """Return the words and figures that hold an unproven glyph.

    `unproven` maps each glyph to whether even a listed word with it is in doubt. A glyph that stands alone is
    an ornament or a variable, unless such glyphs fill the line.
    """
    found: list[DoubtfulWord] = []
    alone: list[DoubtfulWord] = []
    at, size = 0, len(text) if unproven else 0
    likely = bytearray(256)  # by a glyph's last byte, which spares most of them a look-up
    for glyph in unproven:
        likely[ord(glyph) & 255] = 1
    while at < size:
        start, causes, always = at, "", False
        kind = kind_of(text[at])
        if kind == _UNSPACED:
            at += 1
            if glyphs[start] in unproven:
                found.append(DoubtfulWord(start, at, 2 * IDEOGRAPH_LETTERS, glyphs[start]))
            continue
        while at < size and (kind := kind_of(text[at])) != _UNSPACED:
            if likely[ord(glyphs[at]) & 255] and glyphs[at] in unproven:
                causes += "" if glyphs[at] in causes else glyphs[at]
                always = always or unproven[glyphs[at]]
            elif kind < _ACCENT:
                break
            at += 1
        if causes and start > 0 and at < size and kind_of(text[start - 1]) == kind == _UNSPACED:
            found.append(DoubtfulWord(start, at, 2 * IDEOGRAPH_LETTERS * (at - start), causes))
        elif causes and (_is_figure(text, start, at) or glyphs[start:at].strip(glyphs[start])):
            if always or not lexicon.has(text[start:at]):
                found.append(DoubtfulWord(start, at, at - start, causes))
        elif causes:
            alone.append(DoubtfulWord(start, at, at - start, causes))
        at = max(at, start + 1)
    in_words = set("".join([word.causes for word in found if len(word.causes) > 1]))
    running = _running(alone, text) if len(alone) >= RUNNING_CHARS else set()
    return found + [
        word
        for word in alone
        if word in running or (word.causes in in_words and kind_of(text[word.start]) == _LOST)
    ]


def _running(alone: list[DoubtfulWord], text: str) -> set[DoubtfulWord]:
    """Return the lone glyphs that are varied and fill most of their line, as running text would."""
    running: set[DoubtfulWord] = set()
    first = 0
    while first < len(alone):
        start, end = (
            text.rfind("\n", 0, alone[first].start) + 1,
            text.find("\n", alone[first].start) % (len(text) + 1),
        )
        last = first
        while last < len(alone) and alone[last].start < end:
            last += 1
        line, size = alone[first:last], end - start - text.count(" ", start, end)
        if 2 * len(line) > size and len({word.causes for word in line}) >= RUNNING_CHARS * 2 // 3:
            running.update(line)
        first = max(last, first + 1)
    return running


def _is_figure(text: str, start: int, end: int) -> bool:
    """Whether the word starts with a digit, or is a lost character that `.` or `,` joins to another."""
    if kind_of(text[start]) != _LOST:
        return kind_of(text[start]) == _DIGIT
    before, after = text[max(start - 2, 0) : start][::-1], text[end : end + 2]
    return _is_point_and_lost(before) or _is_point_and_lost(after)


def _is_point_and_lost(pair: str) -> bool:
    return len(pair) == 2 and pair[0] in ".," and kind_of(pair[1]) == _LOST


def misshapen_words(text: str, glyphs: str, places: Any, lexicon: Lexicon) -> list[DoubtfulWord]:
    """Return the words whose letters may all be right, but are joined, split or in the wrong order.

    `places` has the x and y at which each glyph starts and ends. They settle most doubts, but may be empty.
    """
    placed = 0 < 4 * len(text) <= len(places)
    found = _misplaced_words(text, glyphs, places) if placed else []
    runs, size = _runs_of_letters(text, glyphs), len(text)
    vocabulary = {run[2] for run in runs}
    last, last_start, last_end, singles = "", 0, -2, 0
    pieces = 0  # short runs that lead up to this one, a space apart
    for index, (start, end, word) in enumerate(runs):
        follows = start == last_end + 1 and text[last_end] == " "
        pieces = min(pieces + 1, PIECES_MAX) if follows and len(last) <= SHORT_WORD_MAX_LETTERS + 1 else 0
        singles = singles + 1 if end - start == 1 and (follows or not singles) else int(end - start == 1)
        if singles >= SPACED_MIN_LETTERS:
            if singles > SPACED_MIN_LETTERS:
                found.pop()
            found.append(DoubtfulWord(start - 2 * (singles - 1), end, singles, SPACED))
        elif (start and kind_of(text[start - 1]) == _ACCENT) or (
            end < size and kind_of(text[end]) == _ACCENT
        ):
            if end - start > 1 or (start - last_end == 1 and not follows):
                found.append(DoubtfulWord(start, end, end - start + 1, ACCENT_APART))
        elif not placed and (fault := _fault_by_lists(text, start, end, vocabulary, lexicon)):
            found.append(DoubtfulWord(start, end, (end - start) * (1 + (fault == REVERSED)), fault))
        elif follows and not (placed and _is_honest_space(places, last_start, last_end, end)):
            if _is_parted(last, word, vocabulary, lexicon):
                found.append(DoubtfulWord(last_start, end, 2 * (end - last_start - 1), PARTED))
            elif pieces > 1 and (first := _start_of_pieces(runs, index, pieces, lexicon)) >= 0:
                found.append(DoubtfulWord(first, end, end - first, PARTED))
        last, last_start, last_end = word, start, end
    for run in () if text.isascii() else re.finditer(_KOREAN_MISSPACED, text):
        if glyphs[run.start()] != HIDDEN:
            found.append(
                DoubtfulWord(
                    *run.span(), IDEOGRAPH_LETTERS * len(run[0]), SPACED if " " in run[0] else UNBROKEN
                )
            )
    for start, end in () if placed or text.isascii() else words_in(text):
        if (
            end - start >= REVERSED_MIN_LETTERS
            and kind_of(text[start]) == _UNSPACED
            and glyphs[start] != HIDDEN
        ):
            forwards = _listed_chars(text[start:end], lexicon)
            if 2 * forwards < end - start and _listed_chars(text[start:end][::-1], lexicon) > forwards + 2:
                found.append(DoubtfulWord(start, end, IDEOGRAPH_LETTERS * (end - start), REVERSED))
    return found


def _misplaced_words(text: str, glyphs: str, places: Any) -> list[DoubtfulWord]:
    """Return the words that are drawn backwards, or in which one gap is wider than another by a space."""
    found: list[DoubtfulWord] = []
    at, size = 0, len(text)
    while at < size:
        start, widest, narrowest, length = at, -1e9, 1e9, 0.0
        while at < size and kind_of(text[at]) >= _DIGIT:
            if at > start and (step := _step(places, at - 1, at)) != 0:  # a ligature's letters share a place
                gap = step - _width(places, at - 1)
                widest, narrowest, length = max(widest, gap), min(narrowest, gap), length + step
            at += 1
        if at - start > 2 and glyphs[start] != HIDDEN:
            if length < 0 and not is_right_to_left(text[start]):  # PDFium puts those in order
                found.append(DoubtfulWord(start, at, 2 * (at - start), REVERSED))
            elif (widest - narrowest) * (at - start - 1) > GLUED_GAP * length and text[start] < "\u0e00":
                found.append(DoubtfulWord(start, at, at - start, GLUED))
        at += 1
    return found


def _is_honest_space(places: Any, start: int, space: int, end: int) -> bool:
    """Whether the words stand apart, and not only because a glyph claims to be narrower than it is."""
    usual = _step(places, start, end - 1) / (end - start - 1)
    width = _width(places, space - 1)
    return (
        width >= HONEST_WIDTH * usual
        and _step(places, space - 1, space + 1) - width >= HONEST_GAP * usual > 0
    )


def is_level(text: str, places: Any, start: int, end: int) -> bool:
    """Whether a word's glyphs stand on one baseline. Indices, note marks and logos are read badly."""
    if not 0 <= start < end <= len(text) or 4 * end > len(places):
        return True
    last = -1
    for at in range(start, end):
        if kind_of(text[at]) > _ACCENT and (width := _width(places, at)) > 0:
            across, down = places[4 * at + 2] - places[4 * at], places[4 * at + 3] - places[4 * at + 1]
            if last >= 0:  # from one to the next, since a whole line may slope
                rise = (places[4 * at + 1] - places[4 * last + 1]) * across - (
                    places[4 * at] - places[4 * last]
                ) * down
                if abs(rise) > LEVEL_REACH * width * max(width, _width(places, last)):
                    return False
            last = at
    return True


def _width(places: Any, at: int) -> float:
    across, down = places[4 * at + 2] - places[4 * at], places[4 * at + 3] - places[4 * at + 1]
    return float((across * across + down * down) ** 0.5 if down else abs(across))  # the power is slow


def _step(places: Any, first: int, second: int) -> float:
    """The distance from one glyph's start to another's, in the first one's writing direction."""
    width = _width(places, first)
    if not width > 0:
        return 0
    across, down = places[4 * second] - places[4 * first], places[4 * second + 1] - places[4 * first + 1]
    along = across * (places[4 * first + 2] - places[4 * first]) + down * (
        places[4 * first + 3] - places[4 * first + 1]
    )
    return float(along / width)


def _listed_chars(run: str, lexicon: Lexicon) -> int:
    """Count the characters of a run without spaces that are in listed words."""
    count = at = 0
    while at < len(run):
        length = lexicon.longest_at(run, at)
        count += length if length > 1 else 0
        at += max(length, 1)
    return count


def _fault_by_lists(text: str, start: int, end: int, vocabulary: set[str], lexicon: Lexicon) -> str:
    """What may be wrong with a word whose glyphs' places are not known. Empty if nothing."""
    word = text[start:end]
    if end - start < REVERSED_MIN_LETTERS or lexicon.has(word):
        return ""
    back = word[::-1]
    if back.istitle() or (back != word and back.lower() in vocabulary) or lexicon.has(back):
        return REVERSED
    if end - start >= UNBROKEN_MIN_LETTERS and word.strip(word[0]):
        return UNBROKEN
    return (
        GLUED if not is_hyphenated(text, start, end) and _is_glued(word.lower(), vocabulary, lexicon) else ""
    )


def _is_parted(first: str, second: str, vocabulary: set[str], lexicon: Lexicon) -> bool:
    """Whether two neighbours may be one split word. `vocabulary` holds the page's own words."""
    joined = first + second
    if len(joined) < JOINED_WORD_MIN_LETTERS:
        return False
    are_words = (len(first) < 3 or lexicon.has(first)) and (len(second) < 3 or lexicon.has(second))
    return joined in vocabulary or (not are_words and lexicon.has(joined))


def _runs_of_letters(text: str, glyphs: str) -> list[tuple[int, int, str]]:
    """Return the start, end and lower-case text of each visible run of letters."""
    runs = []
    at, size = 0, len(text)
    while at < size:
        start = at
        while at < size and kind_of(text[at]) == _LETTER:
            at += 1
        if at > start and glyphs[start] != HIDDEN:
            runs.append((start, at, text[start:at].lower()))
        at += 1
    return runs


def _start_of_pieces(runs: list[tuple[int, int, str]], last: int, before: int, lexicon: Lexicon) -> int:
    """Return where a listed word starts that is split into three or more runs, or -1.

    It ends with `runs[last]`, and takes in at most `before` earlier runs.
    """
    word = runs[last][2]
    for index in range(last - 1, last - before - 1, -1):
        start, _, piece = runs[index]
        word = piece + word
        if index < last - 1 and len(word) > JOINED_WORD_MIN_LETTERS and lexicon.has(word):
            return start
    return -1


def _is_glued(word: str, vocabulary: set[str], lexicon: Lexicon) -> bool:
    """Whether a word may lack a space: long and no compound, or a word of the page joined to another."""
    if (
        len(word) >= GLUED_MIN_LETTERS
        and word.strip(word[0])
        and lexicon.longest_at(word, 0) <= SHORT_WORD_MAX_LETTERS
    ):
        return True
    for cut in range(2, len(word) - 1):
        leads = 2 * cut <= len(word)
        head = word[:cut] if leads else word[cut:]
        if head not in vocabulary or len(word) - len(head) < SHORT_WORD_MAX_LETTERS:
            continue
        tail = word[cut:] if leads else word[:cut]
        if tail in vocabulary or (len(head) <= SHORT_WORD_MAX_LETTERS and lexicon.has(tail)):
            return True
    return False
