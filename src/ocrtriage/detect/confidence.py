"""The probability that a page's answer is right, as measured on pages whose answer is known."""

import math
from enum import Enum, auto

_FURTHEST = 3.0  # from the threshold, as a logarithm. Beyond it, more evidence changes nothing.
_HIGHEST = 0.99


class Basis(Enum):
    """The evidence that an answer rests on."""

    WORD_LISTS = auto()
    FONTS = auto()
    LAYER = auto()
    PICTURES = auto()


# The intercept and slope of a logistic curve, for each basis and for whether the page is flagged.
# `benchmarks/fit_confidence.py` prints this table.
FITS = {
    (Basis.WORD_LISTS, False): (3.08, 0.88),  # 1 wrong of 124
    (Basis.FONTS, False): (-0.94, 1.47),  # 19 wrong of 528
    (Basis.FONTS, True): (4.24, 0.85),  # 1 wrong of 575
    (Basis.LAYER, False): (-0.45, 1.26),  # 10 wrong of 172
    (Basis.LAYER, True): (3.47, 1.23),  # 1 wrong of 180
    (Basis.PICTURES, False): (2.71, 0.59),  # 0 wrong of 22
    (Basis.PICTURES, True): (0.77, 2.33),  # 5 wrong of 196
}


def distance(weight: float) -> float:
    """How far a weight lies from 1, its threshold, on a capped log scale."""
    return min(abs(math.log(weight)), _FURTHEST) if weight > 0 else _FURTHEST


def confidence(basis: Basis, weight: float) -> float:
    intercept, slope = FITS[basis, weight >= 1]
    return round(min(1 / (1 + math.exp(-intercept - slope * distance(weight))), _HIGHEST), 3)
