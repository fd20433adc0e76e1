"""The search for better thresholds, and the test of whether they are better on pages that it never saw."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from msgspec import inspect
from msgspec.structs import asdict, replace

from ocrtriage.archive.calibrate.trials import Errors, Pages, Trials, pages_where
from ocrtriage.model.thresholds import Thresholds

DEFAULTS = Thresholds()
FOLDS = 5
_FACTORS = (1 / 8, 1 / 4, 0.35, 1 / 2, 0.65, 0.8, 1.25, 1.5, 2, 2.8, 4, 8)
_SHARE_STEPS = 20
_WEIGHTS_TO_PLOT = (0.25, 1, 1000)


class Fit(NamedTuple):
    thresholds: Thresholds
    held_out: Pages
    """The pages that come out wrong when their own file's answers have no say in the thresholds."""


def fit(trials: Trials, current: Thresholds, miss_weight: float) -> Fit:
    """Go from the current thresholds to the defaults, then to tuned ones: each step only for a real gain.

    The defaults rest on more pages than most people will answer, so tuning has to beat them too.
    """
    better = trials.is_real_gain(trials.wrong(current), trials.wrong(DEFAULTS), miss_weight)
    first = DEFAULTS if better else current
    untuned = tuned = 0
    for fold in _folds(trials):
        rest = trials.everything & ~fold
        costs = {
            each: trials.errors(trials.wrong(each) & rest).cost(miss_weight) for each in (current, first)
        }
        start = min(costs, key=costs.__getitem__)
        untuned |= trials.wrong(start) & fold
        tuned |= trials.wrong(descend(trials, start, rest, miss_weight)) & fold
    if trials.is_real_gain(trials.wrong(first), tuned, miss_weight):
        return Fit(descend(trials, first, trials.everything, miss_weight), tuned)
    return Fit(first, untuned)


def descend(trials: Trials, thresholds: Thresholds, pages: Pages, miss_weight: float) -> Thresholds:
    """Make the best change until none helps. Of changes that help alike, the nearest to the defaults."""

    def cost(candidate: Thresholds) -> float:
        return trials.errors(trials.wrong(candidate) & pages).cost(miss_weight)

    while cost(thresholds):
        singles = [
            replace(thresholds, **{name: value}) for name, values in _grid().items() for value in values
        ]
        better = [candidate for candidate in singles if cost(candidate) < cost(thresholds)]
        if not better:
            stubborn = trials.wrong(thresholds) & pages
            for candidate in singles:
                stubborn &= trials.wrong(candidate)
            better = [pair for pair in _pairs(trials, thresholds, stubborn) if cost(pair) < cost(thresholds)]
        if not better:
            break
        thresholds = min(better, key=lambda candidate: (cost(candidate), _distance(candidate)))
    return thresholds


def trade_off(trials: Trials, thresholds: Thresholds) -> list[Errors]:
    """For each number of misses, the fewest needless pages that any thresholds tried have had."""
    for weight in _WEIGHTS_TO_PLOT:
        descend(trials, thresholds, trials.everything, weight)
    front: list[Errors] = []
    for errors in sorted(set(map(trials.errors, trials.tried.values()))):
        if not front or errors.needless < front[-1].needless:
            front.append(errors)
    return front


def _folds(trials: Trials) -> list[Pages]:
    """A file's pages are alike, so they stay together."""
    contents = sorted({example.content for example in trials.examples})
    fold_of = {content: index % FOLDS for index, content in enumerate(contents)}
    return [pages_where(fold_of[e.content] == fold for e in trials.examples) for fold in range(FOLDS)]


def _pairs(trials: Trials, thresholds: Thresholds, stubborn: Pages) -> Iterator[Thresholds]:
    """Two changes at once, for pages that two thresholds each hold on the wrong side."""
    examples = [example for index, example in enumerate(trials.examples) if stubborn >> index & 1]
    for first, second in combinations(_grid(), 2) if examples else ():
        for one, other in product(_grid()[first][::2], _grid()[second][::2]):
            candidate = replace(thresholds, **{first: one, second: other})
            if trials.gets_any_right(candidate, examples):
                yield candidate


@cache
def _grid() -> dict[str, list[float]]:
    """The values to try for each threshold: even steps for a share, and else multiples of the default."""
    described = inspect.type_info(Thresholds)
    assert isinstance(described, inspect.StructType)
    grid = {}
    for field in described.fields:
        kind, default = field.type, field.default
        if isinstance(kind, inspect.FloatType) and kind.le == 1:
            values = {step / _SHARE_STEPS for step in range(1, _SHARE_STEPS)}
        elif isinstance(kind, inspect.FloatType):
            values = {round(default * factor, 4) for factor in _FACTORS}
        else:
            values = {max(1, round(default * factor)) for factor in _FACTORS}
        grid[field.name] = sorted(values | {default})
    return grid


def _distance(thresholds: Thresholds) -> float:
    pairs = zip(asdict(thresholds).values(), asdict(DEFAULTS).values(), strict=True)
    return sum(abs(value - default) / (value + default or 1) for value, default in pairs)
