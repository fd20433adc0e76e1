"""How many misses a sample leaves room for."""

from bisect import bisect_left
from decimal import ROUND_CEILING, Context, Decimal
from math import exp, lgamma

_RISK = 0.05


def most_misses(found: int, sample: int, population: int) -> int:
    """The exact one-sided 95% upper bound on the misses among all pages, those found included.

    It is the greatest number that would give so few in the sample at least one time in twenty. Pages are
    drawn without replacement, so the distribution is hypergeometric.
    """
    possible = range(found, population - (sample - found) + 1)
    too_many = bisect_left(possible, True, key=lambda all_: _chance(found, sample, all_, population) < _RISK)
    return possible[too_many - 1]


def percent_above(part: int, whole: int) -> str:
    """Format a share as a percentage with two figures, rounded up, since a bound must not be understated."""
    share = Context(prec=2, rounding=ROUND_CEILING).divide(Decimal(100 * part), Decimal(whole))
    return f"{share.normalize():f}%"


def _chance(at_most: int, sample: int, misses: int, population: int) -> float:
    """The probability that a sample finds at most so many of the population's misses."""
    sound, ways = population - misses, _log_choose(population, sample)
    return sum(
        exp(_log_choose(misses, drawn) + _log_choose(sound, sample - drawn) - ways)
        for drawn in range(max(0, sample - sound), at_most + 1)
    )


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
