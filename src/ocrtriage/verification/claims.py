"""Score a claimed text against a line's frames, word by word."""

from array import array
from bisect import bisect_left
from enum import Enum, auto
from itertools import accumulate, pairwise
from typing import NamedTuple

from ocrtriage.language.spelling import bare_letters, folded
from ocrtriage.recognition import ctc
from ocrtriage.recognition.decoding import decode, text_of
from ocrtriage.recognition.frames import Frames

# Losses: of a claim beyond the network's own reading, and of a reading that is sure.
_TOLERATED, _SURE, _LEGIBLE = 3.0, 0.7, 2.5


class TextStatus(Enum):
    RIGHT = auto()
    WRONG = auto()
    UNKNOWN = auto()
    """The network is unsure there, lacks one of the word's characters, or reads a look-alike."""


class WordAlignment(NamedTuple):
    text: str
    status: TextStatus
    reading: str
    """What the network reads in its place."""
    start: float
    end: float


def verify(text: str, frames: Frames) -> list[WordAlignment]:
    """`text` is in visual order. Any claim can be forced through, so only a sure reading refutes one."""
    words, alphabet = text.split(), frames.alphabet
    spelt = [[*alphabet.encode(word)[0], alphabet.space] for word in words]
    labels = array("i", [label for word in spelt for label in word][:-1])
    path = ctc.best_path(frames.probabilities, labels, alphabet.blank, alphabet.space)
    start, end = frames.left, frames.place(len(frames.probabilities))
    if path is None:
        return [WordAlignment(word, TextStatus.UNKNOWN, "", start, end) for word in words]
    spaces = (bisect_left(path, 2 * count - 1) for count in accumulate(map(len, spelt[:-1])))
    cuts = [start, *map(frames.place, spaces), end]
    return [_judged(word, frames, *span) for word, span in zip(words, pairwise(cuts), strict=False)]


def _judged(word: str, frames: Frames, start: float, end: float) -> WordAlignment:
    part = frames.between(start, end)
    reading = text_of(decode(part))
    own, claimed = part.loss(reading), part.loss(word)
    if part.alphabet.encode(word)[1]:
        status = TextStatus.UNKNOWN
    elif claimed - own < _TOLERATED:
        status = TextStatus.RIGHT if own < _LEGIBLE else TextStatus.UNKNOWN
    else:
        is_look_alike = folded(bare_letters(word)) == folded(bare_letters(reading))
        status = TextStatus.WRONG if own < _SURE and reading and not is_look_alike else TextStatus.UNKNOWN
    return WordAlignment(word, status, reading, start, end)
