"""Which tier a page goes to, and how much of the work a run may do."""

import math
from dataclasses import dataclass
from decimal import Decimal

from ocrtriage.model.ocr import Doubt, OcrStatus, PageState, Tier
from ocrtriage.model.results import Reason

USUAL_MAX_COST = 10
"""Dollars. A run that would spend more in the cloud needs the user's word."""
_UNTRIED = (None, OcrStatus.FAILED)


def goes_to(tier: Tier, page: PageState, *, again: bool = False) -> bool:
    """Whether the tier has work on this page. `again` has verified pages read by a new local reader too."""
    if tier is Tier.CLOUD:
        return is_complex(page) and page.in_the_cloud in _UNTRIED
    return page.with_this_config in _UNTRIED and (again or page.best is not OcrStatus.VERIFIED)


def is_complex(page: PageState) -> bool:
    """Whether a reviewer marked the page complex, or local OCR did badly. Only such pages may be uploaded."""
    if page.marked_complex:
        return True
    if page.doubt and page.doubt.is_for_want_of_data:
        return False  # it has not had its local try
    unread = page.reason is Reason.SCANNED or page.doubt is Doubt.UNREAD_WRITING  # handwriting, often
    return page.best is OcrStatus.LOW_CONFIDENCE or (page.best is OcrStatus.EMPTY and unread)


def needs_consent(cloud_pages: int, max_cost: float | None, price_per_1000_pages: float) -> bool:
    """Whether the run would cost more than the default cap, and the user has named no `max_cost`."""
    usual = Budget.of(None, USUAL_MAX_COST, price_per_1000_pages)
    return max_cost is None and cloud_pages > usual.cloud_pages


@dataclass
class Budget:
    """Pages that a run may still read: in all, and in the cloud."""

    pages: float = math.inf
    cloud_pages: float = math.inf

    @classmethod
    def of(cls, limit: int | None, max_cost: float | None, price_per_1000_pages: float) -> "Budget":
        budget = cls(math.inf if limit is None else limit)
        if max_cost is not None and price_per_1000_pages:
            # In binary, 0.0045 buys 2.999 pages at 1.50.
            budget.cloud_pages = int(Decimal(str(max_cost)) * 1000 / Decimal(str(price_per_1000_pages)))
        return budget

    def take(self, tier: Tier, wanted: int) -> int:
        """Grant as many of the wanted pages as the budget allows, and deduct them."""
        granted = int(min(wanted, self.pages, self.cloud_pages if tier is Tier.CLOUD else math.inf))
        self.pages -= granted
        if tier is Tier.CLOUD:
            self.cloud_pages -= granted
        return granted
