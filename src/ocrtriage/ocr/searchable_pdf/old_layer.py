"""The words of an earlier OCR layer that stay in a copy, beside the reading that replaces it."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from unicodedata import normalize

import numpy as np
from msgspec.structs import replace

from ocrtriage.language.identify import UNLISTED, is_word
from ocrtriage.model.ocr import OcrLine, OcrWord
from ocrtriage.ocr.native import NativeWord
from ocrtriage.ocr.weaving import lines_of

_SURE = 0.9
_ALIKE, _UNLIKE = 0.5, 0.3
_SHORTEST = 3  # letters, from which likeness tells anything
_DRIFT, _SAME_PLACE = 3, 0.7  # in word heights. Many layers are placed only line by line.
_OUTER_PUNCTUATION = re.compile(r"^[\W_]+|[\W_]+$")
_RARE_SIGN, _SYLLABLE = re.compile(r"[~^{}<>|\\=%]"), re.compile(r"[^\W_]{3}|\d\d")
_SMALLER = 0.25


def surviving_lines(old: Sequence[NativeWord], reading: Sequence[OcrLine]) -> list[OcrLine]:
    """The old layer's words that the new reading neither has nor disproves.

    Either engine may have slipped.
    """
    read, old = _Reading(reading), [item for item in old if not _is_noise(item.word.text)]
    kept = {item.run for item in old if read.lacks(item.word) and not read.disproves(item.word)}
    # Where nothing was read, as on handwriting, a line stays whole, and so do its phrases.
    lines = {item.line for item in old if item.run in kept}
    kept |= {item.run for item in old if item.line in lines and not any(read.near(item.word))}
    for first, second in pairwise(old):  # a word that is broken at a line's end is found by both halves
        if first.word.text.endswith("-") and not kept.isdisjoint((first.run, second.run)):
            kept |= {first.run, second.run}
    return set_apart(lines_of([item for item in old if item.run in kept]), reading)


def set_apart(lines: Sequence[OcrLine], others: Sequence[OcrLine]) -> list[OcrLine]:
    """Shrink the words that lie on any of `others`. Poppler would join them if they were of a like size."""
    beneath = _Reading(others)

    def as_set(word: OcrWord) -> OcrWord:
        return replace(word, height=word.height * _SMALLER) if any(beneath.near(word)) else word

    return [replace(line, words=tuple(map(as_set, line.words))) for line in lines]


class _Reading:
    """A new reading's words, for looking up an old layer's by text and by place."""

    def __init__(self, lines: Sequence[OcrLine]) -> None:
        self._placed = [(word, line) for line in lines for word in line.words]
        self._words = {_bare(word.text) for word, _ in self._placed}
        self._unspaced = _bare("".join(word.text for word, _ in self._placed))
        rows = [(word.x, word.y, word.width, word.height, *line.direction) for word, line in self._placed]
        self._geometry = np.array(rows).reshape(-1, 6).T

    def lacks(self, old: OcrWord) -> bool:
        """Whether the reading has this word nowhere on the page."""
        text = _bare(old.text)
        if UNLISTED.search(text):
            return text not in self._unspaced
        return text not in self._words and (len(text) > 1 or text.isdigit())

    def near(self, old: OcrWord) -> Iterator[tuple[OcrWord, OcrLine]]:
        """The words on its line that overlap it, or nearly do."""
        x, y, width, height, dx, dy = self._geometry
        along, across = abs((old.x - x) * dx + (old.y - y) * dy), abs((old.y - y) * dx - (old.x - x) * dy)
        found = (along <= (width + old.width) / 2 + _DRIFT * height) & (
            2 * across <= np.maximum(height, old.height)
        )
        return (self._placed[index] for index in np.flatnonzero(found))

    def disproves(self, old: OcrWord) -> bool:
        """Whether a sure word nearby shows the old one to be junk or a misspelling."""
        for word, line in self.near(old):
            if word.confidence < _SURE:
                continue
            languages = line.language.split("+") if line.language else []
            if _is_junk_for(old, word, languages) or _is_misspelling_of(old.text, word.text, languages):
                return True
        return False


def _is_noise(text: str) -> bool:
    """Whether this is a heap of signs, as OCR makes of specks and rules."""
    return len(_RARE_SIGN.findall(text)) > 1 and not _SYLLABLE.search(text)


def _is_misspelling_of(old: str, read: str, languages: Sequence[str]) -> bool:
    """Whether `old` is a garbled form of the common word `read`.

    A name, a code or a real word never is: a sure reading may have `rn` for their `m`.
    """
    text = _OUTER_PUNCTUATION.sub("", old)
    has_name_shape = text[:1].isupper() and not any(map(str.isdigit, text))
    if has_name_shape or not any(map(str.islower, text)) or len(text) < _SHORTEST:
        return False
    is_listed = text.isalpha() and is_word(text, languages) is not False
    is_common = _bare(read).isalpha() and bool(is_word(read, languages))
    return is_common and not is_listed and _likeness(old, read) >= _ALIKE


def _is_junk_for(old: OcrWord, read: OcrWord, languages: Sequence[str]) -> bool:
    """Whether `old` has the very place of the real word `read`, and next to none of its letters.

    A misplaced layer rarely fits so.
    """
    slack = _SAME_PLACE * read.height
    same_place = max(abs(old.x - read.x), abs(old.y - read.y), abs(old.width - read.width)) <= slack
    is_long = min(len(_bare(old.text)), len(_bare(read.text))) >= _SHORTEST
    return (
        same_place
        and is_long
        and bool(is_word(read.text, languages))
        and _likeness(old.text, read.text) < _UNLIKE
    )


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, _bare(first), _bare(second), autojunk=False).ratio()


def _bare(text: str) -> str:
    return _OUTER_PUNCTUATION.sub("", normalize("NFKC", text)).casefold()
