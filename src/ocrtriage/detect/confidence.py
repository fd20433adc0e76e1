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
    (Basis.WORD_LISTS, False): (3.06, 0.90),  # 1 wrong of 128
    (Basis.FONTS, False): (-0.60, 1.42),  # 15 wrong of 492
    (Basis.FONTS, True): (4.26, 0.85),  # 1 wrong of 581
    (Basis.LAYER, False): (-1.05, 1.36),  # 16 wrong of 178
    (Basis.LAYER, True): (3.67, 0.86),  # 1 wrong of 174
    (Basis.PICTURES, False): (3.33, 0.74),  # 0 wrong of 50
    (Basis.PICTURES, True): (0.77, 2.33),  # 5 wrong of 196
}


def distance(weight: float) -> float:
    """From the threshold, at which the weight is 1."""
    return min(abs(math.log(weight)), _FURTHEST) if weight > 0 else _FURTHEST


def confidence(basis: Basis, weight: float) -> float:
    intercept, slope = FITS[basis, weight >= 1]
    return round(min(1 / (1 + math.exp(-intercept - slope * distance(weight))), _HIGHEST), 3)
