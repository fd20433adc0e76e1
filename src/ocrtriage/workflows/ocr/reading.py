"""Read one tier's pages, and store each batch as it comes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_results import record_upload, store_recognition
from ocrtriage.locations import Remark
from ocrtriage.recognition import Reader, Recognition, Tier
from ocrtriage.runners.base import Outcome
from ocrtriage.settings import Settings
from ocrtriage.workflows.jobs.recognise_pages import KIND, Readings, RecogniseJob
from ocrtriage.workflows.ocr.plan import OcrReport, Work
from ocrtriage.workflows.page_batches import in_batches, places_of, run_batches
from ocrtriage.workflows.protection import outward_pages
from ocrtriage.workflows.running import open_runner
from ocrtriage.workflows.watching import Watcher

# A kill loses the batches in hand: some seconds of local work, but never more than one paid page a worker.
_BATCH_PAGES = {Tier.LOCAL: 4, Tier.CLOUD: 1}


@dataclass
class TierRun:
    catalog: Catalog
    tier: Tier
    reader: Reader
    report: OcrReport
    destination: str | None = None
    protected_text: bool = False
    """It may be stored, and so may pass through a broker."""
    _uploads_allowed: int = 0

    def read(
        self, work: Sequence[Work], settings: Settings, watcher: Watcher, say: Callable[[str], None]
    ) -> None:
        if not work:
            return
        total = sum(len(pages) for _, pages in work)
        watcher.start(f"OCR with {self.reader.engine}", total, "pages")
        if self.tier is Tier.CLOUD:
            # Credentials, the bill and the record of uploads all stay with the coordinator.
            settings, self._uploads_allowed = replace(settings, broker=None), total
        outward = None if self.protected_text else partial(outward_pages, self.catalog)
        with open_runner(KIND, settings, outward, answer=self._allow_upload, say=say) as runner:
            for outcomes in run_batches(runner, self._jobs(work)):
                with self.catalog.transaction():
                    watcher.advance(sum(map(self._store, outcomes)))

    def _jobs(self, work: Sequence[Work]) -> Iterator[RecogniseJob]:
        for sha256, pages in work:
            places = places_of(self.catalog, sha256)
            for batch in in_batches(pages, _BATCH_PAGES[self.tier]) if places else ():
                if self.report.stopped:
                    return
                yield RecogniseJob(sha256, places, batch, self.reader)

    def _allow_upload(self, job: RecogniseJob, page: int) -> bool:
        if self.destination is None or self.report.stopped or self.report.uploads >= self._uploads_allowed:
            return False
        record_upload(self.catalog, job.sha256, page, job.locations[0], self.destination)
        self.report.uploads += 1
        return True

    def _store(self, outcome: Outcome[RecogniseJob, Readings]) -> int:
        job = outcome.job
        cause = outcome.problem.message if outcome.problem else ""
        readings = outcome.result or Readings(
            [(Recognition.failed(page, self.reader.engine, cause), 0) for page in job.pages]
        )
        self.report.stopped = self.report.stopped or readings.stopped
        for recognition, seconds in readings.pages:
            store_recognition(self.catalog, job.sha256, recognition, self.reader, self.tier, seconds)
            self.report.outcomes[self.tier][recognition.outcome] += 1
            if recognition.error is not None:
                self.report.failures.append(Remark(job.locations[0], recognition.error, (recognition.page,)))
        return len(readings.pages)
