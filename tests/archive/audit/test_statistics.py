from collections import Counter
from fractions import Fraction
from math import comb

import pytest

from ocrtriage.archive.audit.bound import most_misses, percent_above
from ocrtriage.archive.audit.run import draw


@pytest.mark.parametrize(("population", "sample"), [(1, 1), (12, 12), (37, 5), (83, 40), (201, 30)])
def test_the_bound_is_what_exact_arithmetic_gives(population, sample):
    def chance(found, misses):
        ways = sum(comb(misses, k) * comb(population - misses, sample - k) for k in range(found + 1))
        return Fraction(ways, comb(population, sample))

    for found in range(sample + 1):
        expected = max(misses for misses in range(population + 1) if chance(found, misses) >= Fraction(1, 20))
        assert most_misses(found, sample, population) == expected


@pytest.mark.parametrize(
    ("found", "sample", "bound"), [(0, 3000, 0.000998), (0, 300, 0.009936), (5, 100, 0.10225)]
)
def test_in_a_large_archive_it_is_clopper_and_pearsons(found, sample, bound):
    assert most_misses(found, sample, 10**7) / 10**7 == pytest.approx(bound, rel=1e-3)


def test_a_bound_is_rounded_up():
    shown = [percent_above(part, 10**6) for part in (0, 998, 1000, 1001, 123_456, 10**6)]
    assert shown == ["0%", "0.1%", "0.1%", "0.11%", "13%", "100%"]


def test_every_page_is_as_likely_whatever_its_file():
    sizes = [1, 0, 16, 0, 3]
    drawn = Counter(place for seed in range(2000) for place in draw(sizes, 5, seed))
    assert sorted(drawn) == [(group, place) for group, size in enumerate(sizes) for place in range(size)]
    assert 430 < min(drawn.values()) <= max(drawn.values()) < 570
    assert list(draw(sizes, 99, 1)) == sorted(drawn)
