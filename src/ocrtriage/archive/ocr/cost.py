"""What reading pages costs: time on this machine, or money in the cloud."""

import math
from collections.abc import Callable
from typing import NoReturn

from msgspec import Struct

from ocrtriage.catalog.backlog import Backlog
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_results import seconds_a_page
from ocrtriage.catalog.totals import Totals
from ocrtriage.errors import UsageError
from ocrtriage.ocr.engines import LOCAL_ENGINES
from ocrtriage.ocr.routes import USUAL_MAX_COST
from ocrtriage.settings import Settings
from ocrtriage.system import usable_cores
from ocrtriage.wording import counted

# Until the catalog has pages of its own to go by.
_USUAL_SECONDS_A_PAGE = 2.0


class Cost(Struct, frozen=True):
    """What some pages take to read locally, in seconds, or else in the cloud, in dollars."""

    pages: int
    seconds: float
    price: float


class Rate(Struct, frozen=True):
    seconds_a_page: float
    """For one worker."""
    measured: bool
    """The pace is this archive's own."""
    workers: int
    price_per_1000_pages: float

    def cost(self, pages: int) -> Cost:
        seconds = pages * self.seconds_a_page / max(1, min(pages, self.workers))
        return Cost(pages, seconds, pages * self.price_per_1000_pages / 1000)


class Costs(Struct, frozen=True):
    left: Cost
    """The distinct pages that wait or failed, in the whole catalog."""
    needed: Cost
    """The distinct pages that need OCR or have had it."""
    everything: Cost
    """Every page of every file, as without triage."""
    saved: Cost
    """The difference between the last two."""
    rate: Rate


ConfirmCost = Callable[[Cost], object]
"""Hears of a cloud bill above the usual cap before any page is sent, and may raise to stop the run."""


def large_bill(cost: Cost) -> str:
    """The sentence that warns of a cloud bill above the usual cap."""
    return (
        f"Sending {counted(cost.pages, 'page')} to the cloud would cost about ${cost.price:,.2f}, which is"
        f" above the usual cap of ${USUAL_MAX_COST}."
    )


def refuse_cost(cost: Cost) -> NoReturn:
    raise UsageError(
        f"{large_bill(cost)} Nothing was sent, and what was read locally is stored. Set your own cap with"
        f" --max-cost, or max_cost in Python: {math.ceil(cost.price)} would cover it all."
    )


def rate_of(catalog: Catalog, settings: Settings, engine: str = LOCAL_ENGINES[0]) -> Rate:
    """The time and price of reading a page, by this catalog's recent pace where it has one."""
    pace = seconds_a_page(catalog, engine)
    workers = settings.jobs or usable_cores()
    return Rate(pace or _USUAL_SECONDS_A_PAGE, bool(pace), workers, settings.price_per_1000_pages)


def costs(rate: Rate, totals: Totals, ocr: Backlog) -> Costs:
    needed, everything = rate.cost(totals.distinct_pages_for_ocr), rate.cost(totals.pages)
    saved = Cost(totals.pages_saved, everything.seconds - needed.seconds, rate.cost(totals.pages_saved).price)
    return Costs(rate.cost(ocr.waiting + ocr.failed), needed, everything, saved, rate)
