"""Find the places in an OCR layer that its words do not vouch for."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.words.doubts import misshapen_words
from ocrtriage.detect.words.kinds import Kind, kind_of, words_in
from ocrtriage.detect.words.lexicon import Lexicon

_TOKEN = re.compile(r"\S{3,24}")
_NO_ORNAMENT = re.compile(r"[^\s\w.,·…=*()\-–—─-╿]")  # a sign that may stand for a letter
_STRAY_SIGN = re.compile(r"[^\W\d][,;!*^~|{}<>«»]+[^\W\d]|[^\W\d][{}^~|*]")  # it parts a word into pieces


class LayerDoubts(NamedTuple):
    """Places are in the layer's text."""

    stretches: list[range]
    """With no long listed word or figure in them, the longest first."""
    misshapen: list[range]
    words: list[range]
    """Those that are unlisted, or have a stray sign in them."""
    figures: list[range]
    oddity: float


def layer_doubts(text: str, lexicon: Lexicon, confirmed: Collection[str]) -> LayerDoubts:
    """`confirmed` are unlisted words that have been read on the file's scans."""
    stretches, words, figures = [], [], []
    start = letters = listed = 0
    for place, vouches in (*_words(text, lexicon, confirmed), (range(len(text), len(text)), True)):
        if not vouches:
            letters += len(place)
            words += [] if vouches is None else [place]
            continue
        if letters + len(_NO_ORNAMENT.findall(text, start, place.start)) >= tuning.STRETCH_MIN_LETTERS:
            stretches.append(range(start, place.start))
        if text[place.start : place.stop].isdigit():
            figures.append(place)
        start, letters, listed = place.stop, 0, listed + 1
    words += [range(*word.span()) for word in _TOKEN.finditer(text) if _STRAY_SIGN.search(word[0])]
    words.sort(key=lambda word: word.start)
    misshapen = [range(word.start, word.end) for word in misshapen_words(text, text, lexicon)]
    misshapen = [place for place in misshapen if text[place.start : place.stop].lower() not in confirmed]
    oddity = round(len(words) / (len(words) + listed), 3)
    return LayerDoubts(sorted(stretches, key=len, reverse=True), misshapen, words, figures, oddity)


def _words(text: str, lexicon: Lexicon, confirmed: Collection[str]) -> Iterator[tuple[range, bool | None]]:
    """Each with whether it is a word or figure. None where it is too short to tell."""
    for start, end in words_in(text):
        word = text[start:end]
        if kind_of(word[0]) == Kind.UNSPACED:
            while start < end:
                length = max(lexicon.longest_at(text, start), 1)
                yield range(start, start + length), length > 1
                start += length
        elif len(word) < tuning.WORD_MIN_CHARS:
            yield range(start, end), None
        elif word.isdigit() or word.lower() in confirmed or lexicon.has(word):
            yield range(start, end), word.isdigit() or len(word) >= tuning.VOTING_WORD_MIN_LETTERS or None
        else:
            yield range(start, end), False
