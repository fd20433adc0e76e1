"""The search for better thresholds, and the test of whether they are better on pages that it never saw.

It changes one or two thresholds at a time until the weighted errors stop falling. A change is proposed only
if cross-validation shows more gain than luck would give, which takes at least four corrected pages.

A set of answered pages is an integer with a bit for each.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, product
from math import comb
from typing import NamedTuple

from msgspec import Struct, inspect
from msgspec.structs import asdict, replace

from ocrtriage.model.evidence import Evidence
from ocrtriage.model.thresholds import Thresholds

Pages = int
Rule = Callable[[Evidence, Thresholds], bool]
"""Whether a page is flagged."""
_LUCK = 0.1
DEFAULTS = Thresholds()
FOLDS = 5
_FACTORS = (1 / 8, 1 / 4, 0.35, 1 / 2, 0.65, 0.8, 1.25, 1.5, 2, 2.8, 4, 8)
_SHARE_STEPS = 20
_WEIGHTS_TO_PLOT = (0.25, 1, 1000)


class LabelledPage(NamedTuple):
    content: str
    evidence: Evidence
    needs_ocr: bool


class Errors(Struct, frozen=True, order=True):
    missed: int
    needless: int

    def cost(self, miss_weight: float) -> float:
        return miss_weight * self.missed + self.needless


def pages_where(truths: Iterable[bool]) -> Pages:
    """Pack one truth value for each page into a bit set."""
    return sum(1 << index for index, true in enumerate(truths) if true)


class Trials:
    """Replays the detector's rules over stored evidence, and remembers each set of thresholds' result."""

    def __init__(self, examples: Sequence[LabelledPage], rule: Rule) -> None:
        self.examples, self._rule = examples, rule
        self.everything = (1 << len(examples)) - 1
        self.needing = pages_where(example.needs_ocr for example in examples)
        self.tried: dict[Thresholds, Pages] = {}
        """The pages that each gets wrong."""

    def wrong(self, thresholds: Thresholds) -> Pages:
        """The bit set of the pages that these thresholds get wrong."""
        if thresholds not in self.tried:
            flagged = pages_where(self._rule(example.evidence, thresholds) for example in self.examples)
            self.tried[thresholds] = flagged ^ self.needing
        return self.tried[thresholds]

    def gets_any_right(self, thresholds: Thresholds, examples: Iterable[LabelledPage]) -> bool:
        return any(self._rule(example.evidence, thresholds) == example.needs_ocr for example in examples)

    def errors(self, wrong: Pages) -> Errors:
        """Count the misses and the needlessly flagged pages in a bit set of wrong pages."""
        return Errors((wrong & self.needing).bit_count(), (wrong & ~self.needing).bit_count())

    def is_real_gain(self, before: Pages, after: Pages, miss_weight: float) -> bool:
        """Whether `after` has fewer errors than `before` by more than luck.

        That is so if a coin, tossed for each page that changed, would do as well less than one time in ten.
        """
        mended, changed = self.errors(before & ~after), self.errors(before ^ after)
        if self.errors(after).cost(miss_weight) >= self.errors(before).cost(miss_weight):
            return False
        needless_ways = [comb(changed.needless, count) for count in range(changed.needless + 1)]
        as_good = sum(
            comb(changed.missed, missed)
            * sum(
                ways
                for needless, ways in enumerate(needless_ways)
                if miss_weight * missed + needless >= mended.cost(miss_weight)
            )
            for missed in range(changed.missed + 1)
        )
        return as_good / (1 << (changed.missed + changed.needless)) < _LUCK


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
    """Improve thresholds greedily on these pages until no change helps.

    Ties go to the nearest to the defaults.
    """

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
    """For each number of misses, the fewest needlessly flagged pages that any thresholds tried have had."""
    for weight in _WEIGHTS_TO_PLOT:
        descend(trials, thresholds, trials.everything, weight)
    front: list[Errors] = []
    for errors in sorted(set(map(trials.errors, trials.tried.values()))):
        if not front or errors.needless < front[-1].needless:
            front.append(errors)
    return front


def _folds(trials: Trials) -> list[Pages]:
    """Split the answered pages for cross-validation. A file's pages are alike, so they stay together."""
    contents = sorted({example.content for example in trials.examples})
    fold_of = {content: index % FOLDS for index, content in enumerate(contents)}
    return [pages_where(fold_of[e.content] == fold for e in trials.examples) for fold in range(FOLDS)]


def _pairs(trials: Trials, thresholds: Thresholds, stubborn: Pages) -> Iterator[Thresholds]:
    """Yield changes to two thresholds at once that mend a `stubborn` page, which no single change does."""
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
    """How far thresholds are from the defaults, as the sum of their relative differences."""
    pairs = zip(asdict(thresholds).values(), asdict(DEFAULTS).values(), strict=True)
    return sum(abs(value - default) / (value + default or 1) for value, default in pairs)
