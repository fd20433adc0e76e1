"""What a run will do."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ocrtriage.archive.copies.folder import CopyReport
from ocrtriage.catalog.backlog import Backlog
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.file_faults import WorkStep, failed_contents
from ocrtriage.catalog.ocr_results import outcomes_by
from ocrtriage.catalog.ocr_work import contents_within, flagged_contents
from ocrtriage.catalog.priorities import priorities
from ocrtriage.errors import UsageError
from ocrtriage.model.locations import Remark
from ocrtriage.model.ocr import OcrConfig, OcrStatus, Tier
from ocrtriage.model.results import Reason
from ocrtriage.ocr.engines import CLOUD_ENGINES, LOCAL_ENGINES
from ocrtriage.ocr.remote import vlm_config
from ocrtriage.ocr.routes import Budget, goes_to
from ocrtriage.settings import Settings, ocr_config_of
from ocrtriage.sources.source import Source


@dataclass(frozen=True)
class OcrOptions:
    """What is chosen anew on each run. No remote engine is a setting, so no file or variable turns one on."""

    engine: str = "tesseract"
    cloud: str | None = None
    vlm: str | None = None
    vlm_model: str | None = None
    output: Path | None = None
    limit: int | None = None
    max_cost: float | None = None
    again: bool = False
    store_protected_text: bool = False
    prune: bool = False
    pdfa: bool = False
    mirror: bool = False

    def __post_init__(self) -> None:
        if self.engine not in LOCAL_ENGINES or self.cloud not in (None, *CLOUD_ENGINES):
            raise UsageError(
                f"The engine is one of {', '.join(LOCAL_ENGINES)}, and the cloud {CLOUD_ENGINES[0]}."
            )
        if not 0 <= (self.max_cost or 0) < math.inf:
            raise UsageError("--max-cost must be an amount of dollars.")
        if self.vlm is not None and self.cloud:
            raise UsageError("Give --cloud or --vlm, not both.")
        if self.vlm is not None and self.max_cost is not None:
            raise UsageError("--max-cost cannot cap a vision model, whose price is not known. Use --limit.")
        if (self.pdfa or self.mirror) and not self.output:
            raise UsageError(f"--{'pdfa' if self.pdfa else 'mirror'} needs --output.")
        if (self.limit or 0) < 0:
            raise UsageError("--limit must be 0 or more.")

    @property
    def remote(self) -> str | None:
        """What complex pages are sent to, if anything."""
        return self.cloud or self.vlm_model

    def config(self, tier: Tier, settings: Settings) -> OcrConfig:
        """The engine and its settings for this tier. The remote tier's is a vision model, if one is named."""
        if tier is Tier.LOCAL:
            return ocr_config_of(settings, self.engine)
        if config := vlm_config(self.vlm, self.vlm_model, settings):
            return config
        config = ocr_config_of(settings, self.cloud or CLOUD_ENGINES[0])
        return replace(config, language="", processor=settings.google_processor)

    def budget(self, settings: Settings) -> Budget:
        return Budget.of(self.limit, self.max_cost, settings.price_per_1000_pages)


@dataclass
class OcrReport:
    outcomes: dict[Tier, Counter[OcrStatus]] = field(default_factory=lambda: {t: Counter() for t in Tier})
    failures: list[Remark] = field(default_factory=list)
    new_failures: list[Remark] = field(default_factory=list)
    """Those that no earlier run has named, and those of files that have changed since they were scanned."""
    uploads: int = 0
    stopped: str | None = None
    """Why an engine gave up."""
    copies: CopyReport = field(default_factory=CopyReport)
    backlog: Backlog = field(default_factory=Backlog)
    """The whole catalog's flagged pages, after this run."""

    @property
    def pages_read(self) -> int:
        return sum(outcomes.total() for outcomes in self.outcomes.values())

    @property
    def finished(self) -> bool:
        return not (self.new_failures or self.stopped or self.copies.failed)


class PagesToRead(NamedTuple):
    sha256: str
    pages: dict[int, Reason]


def plan(
    catalog: Catalog,
    tier: Tier,
    settings: Settings,
    options: OcrOptions,
    only: Collection[str] | None = None,
    *,
    retries: bool = True,
    damaged_too: bool = False,
) -> list[PagesToRead]:
    """List the pages that this tier should read: what was put first, and then the latest arrivals.

    Those that failed before come last, so that they cannot use up every bounded run. A content with a fault
    on record and no untried page is tried again only with `retries`. If all its failed pages are damaged,
    that also takes `damaged_too` or `options.again`.
    """
    fresh, retried = [], []
    on_record, engine = failed_contents(catalog, WorkStep.OCR), options.config(tier, settings).engine
    for content in flagged_contents(catalog, options.config(Tier.LOCAL, settings), only):
        if content.protected and not options.store_protected_text:
            continue
        pages = content.pages
        if tier is Tier.CLOUD and any(page.in_the_cloud for page in pages):  # each engine gets its own try
            own = outcomes_by(catalog, content.sha256, engine)
            pages = [replace(page, in_the_cloud=own.get(page.number)) for page in pages]
        pages = [page for page in pages if goes_to(tier, page, again=options.again)]
        failed = {
            p.number: p.reason
            for p in pages
            if (p.in_the_cloud if tier is Tier.CLOUD else p.with_this_config)
        }
        if untried := {page.number: page.reason for page in pages if page.number not in failed}:
            fresh.append(PagesToRead(content.sha256, untried))
        may_mend = options.again or damaged_too or set(failed.values()) != {Reason.UNREADABLE}
        if failed and (untried or content.sha256 not in on_record or (retries and may_mend)):
            retried.append(PagesToRead(content.sha256, failed))
    return urgent_first(catalog, fresh) + retried


def urgent_first(catalog: Catalog, work: Iterable[PagesToRead]) -> list[PagesToRead]:
    """Move the contents in the places that were put first to the front. The others keep their order."""
    places = [contents_within(catalog, [Source(uri).bounds]) for uri in priorities(catalog).values()]
    return sorted(work, key=lambda item: [item.sha256 not in place for place in places])


def within_budget(budget: Budget, tier: Tier, wanted: Iterable[PagesToRead]) -> list[PagesToRead]:
    """Cut the planned work down to what the budget allows, and charge the budget for it."""
    granted = (
        PagesToRead(sha256, dict(islice(pages.items(), budget.take(tier, len(pages)))))
        for sha256, pages in wanted
    )
    return [work for work in granted if work.pages]
