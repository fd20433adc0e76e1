"""Read one tier's pages, and store each batch as it comes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from ocrtriage.archive.ocr.plan import OcrReport, Work
from ocrtriage.archive.protection import outward_pages
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.ocr_results import record_upload, store_ocr_result
from ocrtriage.jobs.recognise import KIND, ContentWork, Readings, RecogniseJob, readings_of
from ocrtriage.jobs.running import open_runner
from ocrtriage.jobs.schedule import read_contents
from ocrtriage.model.locations import Remark
from ocrtriage.model.ocr import OcrConfig, Tier
from ocrtriage.model.progress import Reporter
from ocrtriage.settings import Settings
from ocrtriage.workers.base import Outcome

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
    """It may be stored, and so may pass through a broker."""
    _uploads_allowed: int = 0

    def read(self, work: Sequence[Work], settings: Settings, reporter: Reporter) -> None:
        if not work:
            return
        total = sum(len(item.pages) for item in work)
        reporter.start(f"OCR with {self.config.engine}", total, "pages")
        if self.tier is Tier.CLOUD:
            # Credentials, the bill and the record of uploads all stay with the coordinator.
            settings, self._uploads_allowed = replace(settings, broker=None), total
        outward = None if self.protected_text else partial(outward_pages, self.catalog)
        contents = [ContentWork(sha256, pages, self.config) for sha256, pages in work]
        places, size = partial(places_of, self.catalog), _BATCH_PAGES[self.tier]
        with open_runner(KIND, settings, outward, answer=self._allow_upload, reporter=reporter) as runner:
            for outcomes in read_contents(runner, contents, places, size, lambda: self.report.stopped):
                with self.catalog.transaction():
                    reporter.advance(sum(map(self._store, outcomes)))

    def _allow_upload(self, job: RecogniseJob, page: int) -> bool:
        if self.destination is None or self.report.stopped or self.report.uploads >= self._uploads_allowed:
            return False
        record_upload(self.catalog, job.sha256, page, job.locations[0], self.destination)
        self.report.uploads += 1
        return True

    def _store(self, outcome: Outcome[RecogniseJob, Readings]) -> int:
        job, readings = outcome.job, readings_of(outcome)
        self.report.stopped = self.report.stopped or readings.stopped
        for reading in readings.pages:
            ocr_result = reading.result
            store_ocr_result(self.catalog, job.sha256, ocr_result, self.config, self.tier, reading.seconds)
            self.report.outcomes[self.tier][ocr_result.outcome] += 1
            if ocr_result.error is not None:
                self.report.failures.append(Remark(job.locations[0], ocr_result.error, (ocr_result.page,)))
        return len(readings.pages)
