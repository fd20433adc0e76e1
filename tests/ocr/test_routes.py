import pytest

from ocrtriage.model.ocr import OcrStatus, PageState, Tier
from ocrtriage.model.results import Reason
from ocrtriage.ocr.routes import Budget, goes_to

VERIFIED, LOW, EMPTY, FAILED = OcrStatus


@pytest.mark.parametrize(
    ("state", "tiers"),
    [
        ({}, ["local"]),
        ({"best": VERIFIED}, []),
        ({"best": FAILED, "with_this_config": FAILED}, ["local"]),
        ({"best": LOW}, ["local", "cloud"]),
        ({"best": LOW, "with_this_config": LOW}, ["cloud"]),
        ({"best": LOW, "with_this_config": LOW, "in_the_cloud": LOW}, []),
        ({"best": LOW, "with_this_config": LOW, "in_the_cloud": FAILED}, ["cloud"]),
        ({"best": EMPTY, "with_this_config": EMPTY}, ["cloud"]),
        ({"best": EMPTY, "with_this_config": EMPTY, "reason": Reason.UNCERTAIN}, []),
        ({"best": VERIFIED, "marked_complex": True}, ["cloud"]),
    ],
)
def test_routes(state, tiers):
    page = PageState(1, **{"reason": Reason.SCANNED} | state)
    assert [tier for tier in Tier if goes_to(tier, page)] == tiers


def test_again_is_only_for_a_reader_that_has_not_tried():
    assert goes_to(Tier.LOCAL, PageState(1, Reason.SCANNED, best=VERIFIED), again=True)
    assert not goes_to(Tier.LOCAL, PageState(1, Reason.SCANNED, False, VERIFIED, VERIFIED), again=True)


@pytest.mark.parametrize(("dollars", "pages"), [(0, 0), (0.0014, 0), (0.0045, 3), (1.5, 1000)])
def test_a_sum_buys_whole_cloud_pages_and_bounds_no_local_ones(dollars, pages):
    budget = Budget.of(None, dollars, 1.5)
    assert (budget.take(Tier.LOCAL, 5000), budget.take(Tier.CLOUD, 5000)) == (5000, pages)


def test_the_limit_is_shared_by_the_tiers():
    budget = Budget.of(5, None, 1.5)
    assert [budget.take(Tier.LOCAL, 3), budget.take(Tier.CLOUD, 3), budget.take(Tier.CLOUD, 3)] == [3, 2, 0]
