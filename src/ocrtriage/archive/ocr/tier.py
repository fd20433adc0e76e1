"""Having workers read one tier's pages, and storing what they read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from ocrtriage.archive.ocr.plan import OcrReport, PagesToRead, urgent_first
from ocrtriage.archive.protection import pages_job_for_broker
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.ocr_results import record_upload, store_ocr_result
from ocrtriage.catalog.priorities import latest_priority
from ocrtriage.jobs.recognise import KIND, ContentWork, Readings, RecogniseJob, readings_of
from ocrtriage.jobs.running import open_runner
from ocrtriage.jobs.schedule import read_contents
from ocrtriage.model.locations import Remark
from ocrtriage.model.ocr import OcrConfig, Tier
from ocrtriage.model.progress import Reporter
from ocrtriage.settings import Settings
from ocrtriage.workers.base import Outcome, Runner

# A kill loses the batches in hand: some seconds of local work, but never more than one paid page a worker.
_BATCH_PAGES = {Tier.LOCAL: 4, Tier.CLOUD: 1}


@dataclass
class TierRun:
    catalog: Catalog
    tier: Tier
    config: OcrConfig
    report: OcrReport
    destination: str | None = None
    protected_text: bool = False
    """Whether protected files' text may be stored, and so may pass through a broker."""
    _uploads_allowed: int = 0

    def read(self, work: Sequence[PagesToRead], settings: Settings, reporter: Reporter) -> None:
        """Have workers read these pages, and commit each batch of results as it arrives."""
        if not work:
            return
        total = sum(len(item.pages) for item in work)
        reporter.start(f"OCR with {self.config.engine}", total, "pages")
        if self.tier is Tier.CLOUD:
            # Credentials, the bill and the record of uploads all stay with the coordinator.
            settings, self._uploads_allowed = replace(settings, broker=None), total
        outward = None if self.protected_text else partial(pages_job_for_broker, self.catalog)
        with open_runner(KIND, settings, outward, answer=self._allow_upload, reporter=reporter) as runner:
            while work:
                work = self._read_in_order(runner, urgent_first(self.catalog, work), reporter)

    def _read_in_order(
        self, runner: Runner[RecogniseJob, Readings], work: Sequence[PagesToRead], reporter: Reporter
    ) -> list[PagesToRead]:
        """Read until all is done, or something is put first. Then return what is left."""
        catalog, done = self.catalog, set[tuple[str, int]]()
        priority = latest_priority(catalog)

        def is_cut_short() -> bool:
            return bool(self.report.stopped) or latest_priority(catalog) != priority

        contents = [ContentWork(sha256, pages, self.config) for sha256, pages in work]
        places, size = partial(places_of, catalog), _BATCH_PAGES[self.tier]
        for outcomes in read_contents(runner, contents, places, size, is_cut_short):
            with catalog.transaction():
                stored = [(each.job.sha256, page) for each in outcomes for page in self._store(each)]
            done.update(stored)
            reporter.advance(len(stored))
        if self.report.stopped or not is_cut_short():
            return []
        left = (
            PagesToRead(sha256, {page: why for page, why in pages.items() if (sha256, page) not in done})
            for sha256, pages in work
        )
        return [item for item in left if item.pages]

    def _allow_upload(self, job: RecogniseJob, page: int) -> bool:
        """Answer a worker that asks to send a page to the cloud, and record the upload if it may."""
        if self.destination is None or self.report.stopped or self.report.uploads >= self._uploads_allowed:
            return False
        record_upload(self.catalog, job.sha256, page, job.locations[0], self.destination)
        self.report.uploads += 1
        return True

    def _store(self, outcome: Outcome[RecogniseJob, Readings]) -> list[int]:
        """Store a job's readings, and return their pages."""
        job, readings = outcome.job, readings_of(outcome)
        self.report.stopped = self.report.stopped or readings.stopped
        for reading in readings.pages:
            ocr_result = reading.result
            store_ocr_result(self.catalog, job.sha256, ocr_result, self.config, self.tier, reading.seconds)
            self.report.outcomes[self.tier][ocr_result.outcome] += 1
            if ocr_result.error is not None:
                self.report.failures.append(Remark(job.locations[0], ocr_result.error, (ocr_result.page,)))
        return [reading.result.page for reading in readings.pages]
