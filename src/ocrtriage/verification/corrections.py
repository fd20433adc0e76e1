"""Choose between a line's local words and those that a transcript claims in their place."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from ocrtriage.language.terms import spellings_of
from ocrtriage.recognition.decoding import Token, text_of
from ocrtriage.recognition.frames import Frames
from ocrtriage.verification.chances import WordEvidence
from ocrtriage.verification.consensus import ChosenWord

_AGREEMENT = 10  # by how much a second reader who agrees raises a word's odds
CHECKED, UNCHECKED = 0.9, 0.5
"""The chances of claimed words."""
_SURE, _LIKELY = 0.9, 0.75
_NEAR, _REFUTED, _LOSS_A_CHARACTER = 3.0, 6.0, 0.5
_FEW, _LEGIBLE = 2, 0.3
_FIGURE = re.compile(r"(?:(?<!\w)-)?[$£€¥]?\d+(?:[.,]\d+)*")
_DASH, _LOOSE_SPACE = re.compile("[\u2010-\u2014\u2212]"), re.compile(r"(?<=[-.,$£€¥]) | (?=[.,])")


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
    changes_figure = _figures(own) != _figures(claim)
    if spellings_of(own) == spellings_of(claim) and not changes_figure:
        return [word._replace(chance=_agreed(word.chance)) for word in local]
    if not spellings_of(claim):
        return list(local)
    margin, loss = _fit(claim, own, frames())
    sureness = max((word.chance for word in local if spellings_of(word.token.text)), default=0)
    is_refuted = sureness >= _LIKELY and margin > (_NEAR if changes_figure else _REFUTED)
    if is_refuted or (weak and sureness >= _LEGIBLE):
        first, *rest = local
        if sureness < _SURE and not (is_refuted and changes_figure):  # the model may yet be right
            first = first._replace(runner_up=f"{first.runner_up} {claim}".strip())
        return [first, *rest]
    is_checked = not changes_figure and margin <= _NEAR and loss <= _NEAR + _LOSS_A_CHARACTER * len(claim)
    return [
        ChosenWord(
            token,
            CHECKED if is_checked else UNCHECKED,
            own * (token is claimed[0]),
            WordEvidence(token.text, (loss,), None, 0),
            not is_checked,
        )
        for token in claimed
    ]


def _figures(text: str) -> list[str]:
    """With their signs, currencies and separators, which a search ignores and a reader does not."""
    return _FIGURE.findall(_LOOSE_SPACE.sub("", _DASH.sub("-", unicodedata.normalize("NFKC", text))))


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
