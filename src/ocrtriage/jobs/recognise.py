"""OCR some pages of one content, or repair their fonts."""

import os
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from ocrtriage.jobs.batches import PageBatch, in_batches
from ocrtriage.jobs.opening import open_pdf
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import OcrConfig, OcrResult, OcrStatus, Reading, RepairPlan
from ocrtriage.model.results import Reason
from ocrtriage.ocr.engines import EngineError
from ocrtriage.workers.base import Context, JobKind, Outcome

_REPAIR_PAGES = 500  # a font is learned once for them all
_CHECK_PAGES = 32  # trying its map is most of the work, and several workers can share that


class RecogniseJob(PageBatch, frozen=True):
    config: OcrConfig
    reasons: dict[int, Reason]
    plans: dict[int, RepairPlan]
    repairs: bool = False
    """Repair fonts instead of running OCR on pages. Pages that this does not mend need a further job."""


class Readings(Struct):
    pages: list[Reading]
    stopped: str | None = None
    """Why the engine can read no more. The rest of the pages stay waiting."""
    plans: dict[int, RepairPlan] = {}
    unchecked: dict[int, RepairPlan] = {}
    """Repair plans that were learned but not yet tried, by page. `checks_after` makes their jobs."""
    repair_seconds: float = 0
    """What a repair took in all, whether or not it helped."""


KIND = JobKind(__name__, RecogniseJob, Readings)


def run(job: RecogniseJob, context: Context) -> Readings:
    """OCR the job's pages or, for a repair job, mend their fonts."""
    from ocrtriage.document.recognise import recognise_pages
    from ocrtriage.document.repair import repair_pages
    from ocrtriage.ocr.recognise import SeenImages

    readings, pdf = Readings([]), open_pdf(job.sha256, job.locations, context)
    try:
        if job.repairs:
            plans = {page: job.plans[page] for page in job.pages if page in job.plans}
            check = len(job.pages) <= _CHECK_PAGES
            readings.pages, readings.plans, readings.unchecked, readings.repair_seconds = repair_pages(
                pdf, context.passwords, job.pages, job.config, context.heartbeat, plans, check=check
            )
            return readings
        pages = {page: job.reasons[page] for page in job.pages}
        seen: SeenImages = context.kept.get("images read", None, lambda _: OrderedDict())
        folder = os.path.dirname(job.locations[0].uri)  # noqa: PTH120
        languages: list[str | None] = context.kept.get("folder's language", folder, lambda _: [None])
        # The coordinator records an upload before it says yes.
        for page in recognise_pages(
            pdf,
            context.passwords,
            pages,
            job.config,
            context.heartbeat,
            context.ask,
            job.plans,
            seen,
            languages[0],
        ):
            readings.pages.append(page)
            languages[0] = page.result.language if page.result.outcome is OcrStatus.VERIFIED else languages[0]
    except EngineError as error:
        readings.stopped = str(error)
    return readings


def readings_of(outcome: Outcome[RecogniseJob, Readings]) -> Readings:
    """A job's readings. If it failed, each page has a failed one, except that a repair leaves them to OCR."""
    job, cause = outcome.job, outcome.problem.message if outcome.problem else ""
    failed = () if job.repairs else job.pages
    return outcome.result or Readings(
        [Reading(OcrResult.failed(page, job.config.engine, cause)) for page in failed]
    )


def checks_after(outcome: Outcome[RecogniseJob, Readings]) -> Iterator[RecogniseJob]:
    """Yield the repair jobs that try the font maps which this job learned but did not try."""
    plans = readings_of(outcome).unchecked
    for batch in in_batches(list(plans), _CHECK_PAGES):
        yield replace(outcome.job, pages=batch, plans={page: plans[page] for page in batch})


class ContentWork:
    """The pages of one content that are still to be read. Run its repairs, and then its readings."""

    def __init__(
        self, sha256: str, pages: Mapping[int, Reason], config: OcrConfig, only: Collection[int] | None = None
    ) -> None:
        """With `only`, just those pages are read, though their fonts are learned from all."""
        self.sha256, self._config = sha256, config
        self._pages, self._plans = {page: pages[page] for page in only or pages}, dict[int, RepairPlan]()
        repairable = not config.is_remote and Reason.GARBLED_TEXT in self._pages.values()
        self.garbled = [
            page for page, reason in pages.items() if repairable and reason is Reason.GARBLED_TEXT
        ]

    @property
    def waiting(self) -> int:
        return len(self._pages)

    def repairs(self, locations: Sequence[Location]) -> Iterator[RecogniseJob]:
        """Yield the jobs that repair the garbled pages' fonts."""
        for batch in in_batches(self.garbled, _REPAIR_PAGES):
            yield RecogniseJob(self.sha256, tuple(locations), batch, self._config, {}, {}, repairs=True)

    def readings(self, locations: Sequence[Location], size: Callable[[], int]) -> Iterator[RecogniseJob]:
        """Yield the OCR jobs for the pages that are left. `size` is asked anew for each job."""
        pages = iter(list(self._pages))
        while batch := tuple(islice(pages, size())):
            reasons = {page: self._pages[page] for page in batch}
            plans = {page: self._plans[page] for page in batch if page in self._plans}
            yield RecogniseJob(self.sha256, tuple(locations), batch, self._config, reasons, plans)

    def note(self, readings: Readings) -> None:
        """Record a repair's result: drop the pages that it read, and keep its plans for the others."""
        self._plans |= readings.plans
        for reading in readings.pages:
            self._pages.pop(reading.result.page, None)
            self._plans.pop(reading.result.page, None)
