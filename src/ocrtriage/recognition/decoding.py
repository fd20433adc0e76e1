"""From frames to text: the likeliest reading, and where that is unsure, its rivals."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ocrtriage.language.spelling import UNSPACED_CHARACTER
from ocrtriage.recognition.frames import Frames

_UNSPELT = "\ufffd"
_BEAM, _READINGS, _WORTH_A_TRY = 10, 5, 0.003


class Token(NamedTuple):
    """A word, or one character of a script that has no spaces."""

    text: str
    start: float
    end: float
    """Where the network gave its first and its last character, in pixels along the line."""
    after_space: bool


def decode(frames: Frames) -> list[Token]:
    """Decode the likeliest label of each frame into words with their positions."""
    tokens: list[Token] = []
    after_space = True
    for text, first, last in characters(frames):
        if text.strip():
            start, end = frames.place(first), frames.place(last)
            is_mark = unicodedata.category(text[0]) == "Mn"
            if after_space or (UNSPACED_CHARACTER.search(tokens[-1].text[-1] + text) and not is_mark):
                tokens.append(Token(text, start, end, after_space))
            else:
                tokens[-1] = tokens[-1]._replace(text=tokens[-1].text + text, end=end)
        after_space = text == " " or (after_space and not text)
    return tokens


def text_of(tokens: Iterable[Token]) -> str:
    return "".join(" " * token.after_space + token.text for token in tokens).strip()


def characters(frames: Frames) -> Iterator[tuple[str, int, int]]:
    """Yield each character of the greedy decoding, with its first frame and the one after its last."""
    alphabet, pending = frames.alphabet, tuple[int, ...]()
    start = end = last = 0
    for label, run in groupby(frames.probabilities.argmax(axis=1).tolist()):
        first, last = last, last + len(list(run))
        if label != alphabet.blank:
            # One character's labels may start another's, so only the next label ends it.
            if pending and not alphabet.continues(pending, label):
                yield alphabet.characters.get(pending, _UNSPELT), start, end
                pending = ()
            start, end, pending = start if pending else first, last, (*pending, label)
    if pending:
        yield alphabet.characters.get(pending, _UNSPELT), start, end


def readings(frames: Frames) -> list[str]:
    """Return the few likeliest texts for the frames, best first, by a beam search."""
    alphabet = frames.alphabet
    options: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)
    rows, columns = np.divmod(
        np.flatnonzero(frames.probabilities > _WORTH_A_TRY), frames.probabilities.shape[1]
    )
    for frame, label, probability in zip(
        rows.tolist(), columns.tolist(), frames.probabilities[rows, columns].tolist(), strict=True
    ):
        options[frame].append((label, probability))
    # The text so far, the labels of an unfinished character, and the last label.
    beam = {("", tuple[int, ...](), alphabet.blank): 1.0}
    for before, labels in pairwise([[(-1, 0.0)], *options.values()]):
        if len(before) == len(labels) == 1 and before[0][0] == labels[0][0]:
            continue  # it changes no reading's rank
        following: defaultdict[tuple[str, tuple[int, ...], int], float] = defaultdict(float)
        for (text, pending, last), chance in beam.items():
            for label, probability in labels:
                if label in (last, alphabet.blank):
                    following[text, pending, label] += chance * probability
                    continue
                if (longer := (*pending, label)) in alphabet.prefixes:
                    following[text, longer, label] += chance * probability
                if longer in alphabet.characters:
                    following[text + alphabet.characters[longer], (), label] += chance * probability
        if len(following) > _BEAM:
            beam = dict(sorted(following.items(), key=itemgetter(1))[-_BEAM:])
        else:
            beam = following or beam
    texts = (
        " ".join(text.split()) for text, pending, _ in sorted(beam, key=beam.__getitem__)[::-1] if not pending
    )
    return list(dict.fromkeys(texts))[:_READINGS]
