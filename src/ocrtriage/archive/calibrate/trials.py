"""Thresholds, tried on answered pages. A set of pages is an integer with a bit for each."""

from collections.abc import Callable, Iterable, Sequence
from math import comb
from typing import NamedTuple

from msgspec import Struct

from ocrtriage.model.evidence import Evidence
from ocrtriage.model.thresholds import Thresholds

Pages = int
Rule = Callable[[Evidence, Thresholds], bool]
"""Whether a page is flagged."""
_LUCK = 0.1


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
    return sum(1 << index for index, true in enumerate(truths) if true)


class Trials:
    def __init__(self, examples: Sequence[LabelledPage], rule: Rule) -> None:
        self.examples, self._rule = examples, rule
        self.everything = (1 << len(examples)) - 1
        self.needing = pages_where(example.needs_ocr for example in examples)
        self.tried: dict[Thresholds, Pages] = {}
        """The pages that each gets wrong."""

    def wrong(self, thresholds: Thresholds) -> Pages:
        if thresholds not in self.tried:
            flagged = pages_where(self._rule(example.evidence, thresholds) for example in self.examples)
            self.tried[thresholds] = flagged ^ self.needing
        return self.tried[thresholds]

    def gets_any_right(self, thresholds: Thresholds, examples: Iterable[LabelledPage]) -> bool:
        return any(self._rule(example.evidence, thresholds) == example.needs_ocr for example in examples)

    def errors(self, wrong: Pages) -> Errors:
        return Errors((wrong & self.needing).bit_count(), (wrong & ~self.needing).bit_count())

    def is_real_gain(self, before: Pages, after: Pages, miss_weight: float) -> bool:
        """Whether a coin, tossed for each page that changed, would do as well less than one time in ten."""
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
