"""The chance that a recognised word is right. benchmarks/fit_chances.py fits the weights."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ocrtriage.language.spelling import UNSPACED_CHARACTER


class WordEvidence(NamedTuple):
    text: str
    losses: tuple[float, ...]
    """In the frames of each network that could score it."""
    is_listed: bool | None
    line_loss: float
    """The first network's, for a usual word of its line."""


def features(evidence: WordEvidence) -> list[float]:
    """Return the inputs of the logistic model, in the order of `WEIGHTS`."""
    text, losses, is_listed, line_loss = evidence
    return [
        1.0,
        *(math.log(loss + 0.002) for loss in (*losses, line_loss)),
        *(math.log1p(value) for value in (*losses, line_loss, sum(map(str.isalnum, text)))),
        float(is_listed is True),
        float(is_listed is False),
        float(is_listed is False and text[:1].isupper()),
        float(sum(map(str.isalnum, text)) < 2),
        float(any(map(str.isdigit, text))),
        float(bool(UNSPACED_CHARACTER.match(text))),
    ]


# By the number of networks.
WEIGHTS: dict[int, Sequence[float]] = {
    1: (-0.21, -0.44, -0.47, -1.29, 0.14, 0.99, 0.8, -2.32, -0.44, 0.13, 1.27, -0.53),
    2: (-0.33, -0.31, -0.65, -0.19, -0.26, 0.03, 0.48, 1.13, 0.15, -3.26, 0.26, 0.63, 0.36, 0.41),
}


def chance_of(evidence: WordEvidence) -> float:
    weights = WEIGHTS[len(evidence.losses)]
    odds = sum(weight * value for weight, value in zip(weights, features(evidence), strict=True))
    return 1 / (1 + math.exp(-max(odds, -30)))
