"""What a run should cost."""

import time
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from ocrtriage.archive.copies.folder import CopyFolder
from ocrtriage.archive.copies.mirror import bytes_needed
from ocrtriage.archive.copies.outputs import current_base
from ocrtriage.archive.ocr.cost import rate_of
from ocrtriage.archive.ocr.plan import OcrOptions, PagesToRead, plan, within_budget
from ocrtriage.catalog.backlog import backlog
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.ocr_work import count_pages
from ocrtriage.jobs.recognise import KIND, ContentWork, readings_of
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.jobs.schedule import read_contents
from ocrtriage.model.ocr import OcrConfig, OcrStatus, Tier
from ocrtriage.model.progress import Reporter
from ocrtriage.settings import Settings

_SAMPLE, _SAMPLE_A_WORKER = 24, 3  # pages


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
    catalog: Catalog,
    settings: Settings,
    options: OcrOptions,
    only: Collection[str] | None,
    reporter: Reporter,
) -> Estimate:
    """Estimate a run's pages, time and price.

    The cloud's share is what is known to be complex now: local results may add to it.
    """
    budget, tiers = options.budget(settings), {}
    for tier in Tier:
        config = options.config(tier, settings)
        waiting = plan(catalog, tier, settings, options, only, damaged_too=only is not None)
        wanted = sum(len(item.pages) for item in waiting)
        work, rate = within_budget(budget, tier, waiting), rate_of(catalog, settings, config.engine)
        cost, timed = rate.cost(sum(len(item.pages) for item in work)), None
        if work and tier is Tier.LOCAL:
            timed = time_by_trial(catalog, work, config, settings, rate.workers, reporter)
        price = cost.price if tier is Tier.CLOUD and not options.vlm else 0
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


def spread_sample(counts: Sequence[int], size: int) -> list[list[int]]:
    """Spread a sample of `size` evenly over groups of so many items, and return the indexes in each group."""
    total, start, places = sum(counts), 0, []
    drawn = {(2 * index + 1) * total // (2 * size) for index in range(size)}
    for count in counts:
        places.append(sorted(place - start for place in drawn if start <= place < start + count))
        start += count
    return places


def time_by_trial(
    catalog: Catalog,
    work: Sequence[PagesToRead],
    config: OcrConfig,
    settings: Settings,
    workers: int,
    reporter: Reporter,
) -> float | None:
    """Estimate the seconds that this work takes, by reading a sample of it and keeping nothing.

    None if no page could be read here, as without the engine.
    """
    counts = [len(item.pages) for item in work]
    samples = spread_sample(counts, max(_SAMPLE, _SAMPLE_A_WORKER * workers))
    drawn: dict[str, set[int]] = {}
    contents = []
    for (sha256, pages), places in zip(work, samples, strict=True):
        if places:
            numbers = set(map(list(pages).__getitem__, places))
            drawn.setdefault(sha256, set()).update(numbers)
            contents.append(ContentWork(sha256, pages, config, only=numbers))
    size = sum(map(len, samples))
    reporter.start("Timing a sample", size, "pages")
    started, busy, of_sample, any_read = time.monotonic(), 0.0, 0.0, False
    with open_local_runner(KIND, settings) as runner:
        for outcomes in read_contents(runner, contents, partial(places_of, catalog), 1):
            for outcome in outcomes:
                job, readings = outcome.job, readings_of(outcome)
                if readings.stopped:
                    return None
                seconds = readings.repair_seconds or sum(page.seconds for page in readings.pages)
                busy += seconds
                # A font is learned once, and all its pages share the cost.
                of_sample += seconds * len(drawn[job.sha256].intersection(job.pages)) / len(job.pages)
                any_read |= any(page.result.outcome is not OcrStatus.FAILED for page in readings.pages)
                reporter.advance(sum(page.result.page in drawn[job.sha256] for page in readings.pages))
    rest = of_sample * sum(counts) / size - busy
    return time.monotonic() - started + max(0, rest) / workers if any_read else None
