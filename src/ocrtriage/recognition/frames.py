"""What a line network gives: the probability of each of its labels, column by column."""

import unicodedata
from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocrtriage.language.spelling import plainer_forms, without_accents
from ocrtriage.recognition import ctc

_UNKNOWN = -1
_LACKING_COST = 1.5
_KEPT_TEXTS = 1024


class Alphabet:
    """Maps a network's labels to text and back. Text runs from left to right, whichever way it is read."""

    def __init__(self, characters: Mapping[tuple[int, ...], str], blank: int) -> None:
        self.characters, self.blank = characters, blank
        self.prefixes = {labels[:end] for labels in characters for end in range(1, len(labels))}
        self._labels = {text: labels for labels, text in reversed(list(characters.items())) if text}
        self._longest = max(map(len, self._labels))
        [self.space] = self._labels[" "]
        # A word and its rivals are weighed against several sets of frames.
        self.encode, self.spells = lru_cache(_KEPT_TEXTS)(self._encode), lru_cache(_KEPT_TEXTS)(self._spells)

    def continues(self, labels: tuple[int, ...], label: int) -> bool:
        """Whether `label` after `labels` spells one character, or the start of one."""
        return labels in self.prefixes and (
            (longer := (*labels, label)) in self.characters or longer in self.prefixes
        )

    def has(self, char: str) -> bool:
        return char in self._labels

    def _spells(self, text: str) -> bool:
        """Whether the text is in a script that the network knows. Some accents and signs may be lacking."""
        letters = [char for char in text if char.isalpha()]
        return 2 * sum(self.has(char) or self.has(without_accents(char)) for char in letters) >= len(letters)

    def _encode(self, text: str) -> tuple[Sequence[int], int]:
        """Return a text's labels, and how many characters the network lacks.

        Look-alikes stand in for those.
        """
        labels, lacking, at = array("i"), 0, 0
        while at < len(text):
            piece = text[at : at + self._longest]
            while piece and piece not in self._labels:
                piece = piece[:-1]
            labels.extend(self._labels[piece] if piece else self._stand_in(text[at]))
            lacking, at = lacking + (not piece), at + len(piece or " ")
        return labels, lacking

    def _stand_in(self, char: str) -> Iterable[int]:
        for form in plainer_forms(char):
            if all(part in self._labels for part in form):
                return [label for part in form for label in self._labels[part]]
        return () if unicodedata.category(char) in ("Mn", "Cf") else (_UNKNOWN,)


class Frames(NamedTuple):
    probabilities: NDArray[np.float32]
    """A row for each frame."""
    alphabet: Alphabet
    left: float
    step: float
    """Where the first frame starts, and how wide each is, in pixels along the line."""

    def between(self, start: float, end: float) -> "Frames":
        """Return the frames from `start` to `end`, in pixels along the line."""
        count = len(self.probabilities)
        first = round(min(max(0, (start - self.left) / self.step), count))
        last = round(min(max(0, (end - self.left) / self.step), count))
        return Frames(self.probabilities[first:last], self.alphabet, self.place(first), self.step)

    def place(self, frame: float) -> float:
        """Convert a frame's index to pixels along the line."""
        return self.left + frame * self.step

    def loss(self, text: str) -> float:
        """Minus the logarithm of the probability that these frames spell it."""
        labels, lacking = self.alphabet.encode(text)
        fit = ctc.loss(self.probabilities, labels, self.alphabet.blank, self.alphabet.space)
        return fit + _LACKING_COST * lacking
