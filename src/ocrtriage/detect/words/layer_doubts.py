"""Sort an OCR layer's words into kinds, each of which is wrong about as often as its like."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from ocrtriage.detect import tuning
from ocrtriage.detect.words.doubts import (
    FIGURE,
    LISTED,
    ODD_LINE,
    REPEATED,
    UNACCENTED,
    UNLISTED,
    DoubtfulWord,
)
from ocrtriage.language.accents import ACCENTED_LETTERS
from ocrtriage.language.kinds import Kind, kind_of, words_in
from ocrtriage.language.lexicon import Lexicon

_SIGN_FOR_A_LETTER = re.compile(r"[^\s\w.,·…=*()\-–—─-╿]")
_STRAY_SIGN = re.compile(r"[,;!*^~|{}<>«»]+[^\W\d]|[{}^~|*]")  # it parts a word into pieces


def layer_doubts(
    text: str, lines: Sequence[range], lexicon: Lexicon, confirmed: Collection[str]
) -> list[DoubtfulWord]:
    """Return an OCR layer's words, each labelled with its kind, and its lines that are mostly no words.

    `confirmed` are unlisted words that have been read on the file's scans.
    """
    found: list[DoubtfulWord] = []
    has_accents = any(language in ACCENTED_LETTERS for language in lexicon.languages[:1])
    for line in lines:
        words = list(_words(text, line, lexicon, confirmed))
        spelt = text[line.start : line.stop]
        lacks_accents = has_accents and spelt.isascii()
        found += [w._replace(causes=UNACCENTED) if lacks_accents and w.causes == LISTED else w for w in words]
        vouched = sum(
            word.end - word.start for word in words if word.causes in (LISTED, FIGURE) and word.letters > 3
        )
        rest = sum(map(str.isalpha, spelt)) + len(_SIGN_FOR_A_LETTER.findall(spelt)) - vouched
        if rest >= max(tuning.ODD_LINE_MIN_LETTERS, 2 * vouched):
            found.append(DoubtfulWord(line.start, line.stop, rest, ODD_LINE))
    # OCR seldom makes the same slip twice in a page, and names and code repeat.
    times = Counter(text[word.start : word.end] for word in found if word.causes == UNLISTED)
    return [
        word._replace(causes=REPEATED)
        if word.causes == UNLISTED and times[text[word.start : word.end]] > 1
        else word
        for word in found
    ]


def _words(text: str, line: range, lexicon: Lexicon, confirmed: Collection[str]) -> Iterator[DoubtfulWord]:
    """Yield a line's words as LISTED, UNLISTED or FIGURE. Most of one or two letters are left out."""
    for start, end in words_in(text[line.start : line.stop]):
        start, end = start + line.start, end + line.start
        word = text[start:end]
        if kind_of(word[0]) == Kind.UNSPACED:
            while start < end:
                length = max(min(lexicon.longest_at(text, start), end - start), 1)
                letters = tuning.IDEOGRAPH_LETTERS * length
                yield DoubtfulWord(start, start + length, letters, LISTED if length > 1 else UNLISTED)
                start += length
        elif word.isdigit():
            yield DoubtfulWord(start, end, len(word), FIGURE)
        elif _STRAY_SIGN.match(text, end, line.stop) and word.isalpha():
            yield DoubtfulWord(start, end, len(word), UNLISTED)
        elif len(word) > 2:
            is_known = word in confirmed or lexicon.has(word)
            yield DoubtfulWord(start, end, len(word), LISTED if is_known else UNLISTED)
