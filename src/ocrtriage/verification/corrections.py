"""Choose between a line's local words and those that a transcript claims in their place."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from ocrtriage.language.terms import spellings_of
from ocrtriage.recognition.decoding import Token, text_of
from ocrtriage.recognition.frames import Frames
from ocrtriage.verification.chances import Evidence
from ocrtriage.verification.consensus import ChosenWord

_AGREEMENT = 10  # by how much a second reader who agrees raises a word's odds
CHECKED, UNCHECKED = 0.9, 0.5
"""The chances of claimed words."""
_SURE, _SURE_FIGURE = 0.9, 0.75
_NEAR, _REFUTED, _LOSS_A_CHARACTER = 3.0, 6.0, 0.5
_FEW, _LEGIBLE = 2, 0.3
_DIGITS = re.compile(r"\d+")


def is_weak(pairs: Iterable[tuple[Sequence[ChosenWord], Sequence[Token]]]) -> bool:
    """Whether a transcript gets so many sure local words wrong that it reads worse than the networks.

    The share is of all its words, since the few that seem sure in handwriting often are not.
    """
    wrong = [
        min((word.chance for word in local), default=0) >= _SURE
        and spellings_of(text_of(word.token for word in local)) != spellings_of(text_of(claimed))
        for local, claimed in pairs
    ]
    return sum(wrong) > max(_FEW, (1 - _SURE) * len(wrong))


def corrected(
    local: Sequence[ChosenWord],
    claimed: Sequence[Token],
    frames: Callable[[], Sequence[Frames]],
    weak: bool,
) -> list[ChosenWord]:
    """Return the `claimed` words in place of local OCR's, unless they agree or the frames refute them.

    Agreement raises the local words' chances. `frames` gives each network's frames at that place. Both
    readings run from left to right. A `weak` transcript replaces only illegible words, and is the runner-up
    of other unsure ones.
    """
    own, claim = text_of(word.token for word in local), text_of(claimed)
    if spellings_of(own) == spellings_of(claim):
        return [word._replace(chance=_agreed(word.chance)) for word in local]
    if not spellings_of(claim):
        return list(local)
    sureness = max((word.chance for word in local if spellings_of(word.token.text)), default=0)
    if weak and _LEGIBLE <= sureness < _SURE:
        return [local[0]._replace(runner_up=claim), *local[1:]]
    if weak and sureness >= _SURE:
        return list(local)
    margin, loss = _fit(claim, own, frames())
    changes_figure = _DIGITS.findall(own) != _DIGITS.findall(claim)
    if (sureness >= _SURE and margin > _REFUTED) or (
        changes_figure and sureness >= _SURE_FIGURE and margin > _NEAR
    ):
        return list(local)
    is_checked = not changes_figure and margin <= _NEAR and loss <= _NEAR + _LOSS_A_CHARACTER * len(claim)
    return [
        ChosenWord(
            token,
            CHECKED if is_checked else UNCHECKED,
            own * (token is claimed[0]),
            Evidence(token.text, (loss,), None, 0),
            not is_checked,
        )
        for token in claimed
    ]


def _agreed(chance: float) -> float:
    """Raise a word's chance of being right, because a second reader agrees."""
    return max(UNCHECKED, _AGREEMENT * chance / (1 + (_AGREEMENT - 1) * chance))


def _fit(claim: str, own: str, frames: Sequence[Frames]) -> tuple[float, float]:
    """How much worse the claim fits than the local reading, and its least loss.

    A network counts for as much as it can read the place: one that fits neither text says little.
    """
    losses = [(part.loss(claim), part.loss(own)) for part in frames if part.alphabet.spells(claim)]
    if not losses:
        return math.inf, math.inf
    weights = [1 / (1 + min(pair)) for pair in losses]
    return fmean([claimed - local for claimed, local in losses], weights), min(losses)[0]
