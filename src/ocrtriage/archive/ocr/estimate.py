"""What a run should cost."""

from typing import NamedTuple

from ocrtriage.archive.copies.folder import CopyFolder
from ocrtriage.archive.copies.mirror import bytes_needed
from ocrtriage.archive.copies.outputs import current_base
from ocrtriage.archive.ocr.cost import rate_of
from ocrtriage.archive.ocr.plan import OcrOptions, plan, within
from ocrtriage.archive.ocr.trial import time_by_trial
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_work import backlog, count_pages
from ocrtriage.model.ocr import Tier
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.settings import Settings


class TierEstimate(NamedTuple):
    engine: str
    pages: int
    beyond_bounds: int
    seconds: float
    price: float


class Estimate(NamedTuple):
    skipped_pages: int
    tiers: dict[Tier, TierEstimate]
    protected_pages: int
    """Waiting, and in no tier, since their text may not be stored."""
    mirror_bytes: int | None = None
    """What a mirror will grow by, unless files can be cloned."""


def estimate(
    catalog: Catalog, settings: Settings, options: OcrOptions, reporter: Reporter = SILENT
) -> Estimate:
    """The cloud's share is what is known to be complex now. Local results may add to it."""
    budget, tiers = options.budget(settings), {}
    for tier in Tier:
        config = options.config(tier, settings)
        waiting = plan(catalog, tier, settings, options)
        wanted = sum(len(item.pages) for item in waiting)
        work, rate = within(budget, tier, waiting), rate_of(catalog, settings, config.engine)
        cost, timed = rate.cost(sum(len(item.pages) for item in work)), None
        if work and tier is Tier.LOCAL:
            timed = time_by_trial(catalog, work, config, settings, rate.workers, reporter)
        price = cost.price if tier is Tier.CLOUD else 0
        tiers[tier] = TierEstimate(
            config.engine, cost.pages, wanted - cost.pages, timed or cost.seconds, price
        )
    flagged = backlog(catalog)
    protected = 0 if options.store_protected_text else flagged.waiting_protected
    mirror = None
    if options.mirror and options.output:
        path = bytes(options.output.expanduser().resolve())
        mirror = bytes_needed(CopyFolder(catalog, path, current_base(catalog, path)))
    return Estimate(count_pages(catalog) - flagged.pages, tiers, protected, mirror)
