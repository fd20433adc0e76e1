"""One `ocr` run: local pages, then complex ones in the cloud if it was named, then copies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from ocrtriage.archive.copies import sync
from ocrtriage.archive.copies.outputs import add_output_folder
from ocrtriage.archive.copies.writing import CopyWriter
from ocrtriage.archive.ocr.cost import ConfirmCost, rate_of, refuse_cost
from ocrtriage.archive.ocr.plan import OcrOptions, OcrReport, PagesToRead, plan, within_budget
from ocrtriage.archive.protection import pages_job_for_broker
from ocrtriage.archive.summary import finish_writing
from ocrtriage.catalog import withholding
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.ocr_results import record_upload, store_ocr_result
from ocrtriage.errors import OcrtriageError
from ocrtriage.jobs.recognise import KIND, ContentWork, Readings, RecogniseJob, readings_of
from ocrtriage.jobs.running import open_runner
from ocrtriage.jobs.schedule import read_contents
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.model.locations import Remark
from ocrtriage.model.ocr import OcrConfig, Tier
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.routes import needs_consent
from ocrtriage.settings import Settings, load_passwords
from ocrtriage.workers.base import Outcome

# A kill loses the batches in hand: some seconds of local work, but never more than one paid page a worker.
_BATCH_PAGES = {Tier.LOCAL: 4, Tier.CLOUD: 1}


def run_ocr(
    catalog: Catalog,
    settings: Settings,
    options: OcrOptions,
    reporter: Reporter = SILENT,
    confirm_cost: ConfirmCost = refuse_cost,
) -> OcrReport:
    """Update the existing copies, read the pages that need OCR, and write the copies that are lacking."""
    destination = _check_tools(settings, options)
    report, budget = OcrReport(), options.budget(settings)
    with catalog.exclusive("ocr"):
        output = None
        if options.output:
            output = add_output_folder(catalog, options.output, mirror=options.mirror, pdfa=options.pdfa)
        sync.update_existing(catalog, report.copies, prune=options.prune)
        folders = sync.writable_folders(catalog, output, report.copies)
        if options.store_protected_text and load_passwords(settings):
            withholding.release_withheld_text(catalog)
        for tier in Tier if options.cloud else [Tier.LOCAL]:
            config = options.config(tier, settings)
            work = within_budget(budget, tier, plan(catalog, tier, settings, options))
            pages = sum(len(item.pages) for item in work)
            if tier is Tier.CLOUD and needs_consent(pages, options.max_cost, settings.price_per_1000_pages):
                confirm_cost(rate_of(catalog, settings, config.engine).cost(pages))
            run = TierRun(catalog, tier, config, report, destination, options.store_protected_text)
            run.read(work, settings, reporter)
        writer = CopyWriter(
            settings, options.config(Tier.LOCAL, settings), budget, report.outcomes[Tier.LOCAL]
        )
        for folder in folders:
            is_named = bytes(folder.path) == output
            sync.add_missing(folder, writer, is_named=is_named, pdfa=options.pdfa, reporter=reporter)
    report.backlog = finish_writing(catalog).ocr
    return report


def _check_tools(settings: Settings, options: OcrOptions) -> str | None:
    """Name whatever is missing before any work starts. Returns where cloud pages would go."""
    load_passwords(settings)
    if options.output or not settings.broker:
        open_engine(options.engine, settings.language, None, settings.ocr_models)
    if options.output and not installed_languages():
        raise OcrtriageError(
            "Copies are checked with Tesseract's data, whichever engine reads the pages, and there is none."
            " Install it: brew install tesseract, or apt install tesseract-ocr"
        )
    if options.cloud is None:
        return None
    from ocrtriage.ocr.engines.google import endpoint_of

    open_engine(options.cloud, "", settings.google_processor)
    return f"{endpoint_of(settings.google_processor)}/v1/{settings.google_processor}"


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
        contents = [ContentWork(sha256, pages, self.config) for sha256, pages in work]
        places, size = partial(places_of, self.catalog), _BATCH_PAGES[self.tier]
        with open_runner(KIND, settings, outward, answer=self._allow_upload, reporter=reporter) as runner:
            for outcomes in read_contents(runner, contents, places, size, lambda: self.report.stopped):
                with self.catalog.transaction():
                    reporter.advance(sum(map(self._store, outcomes)))

    def _allow_upload(self, job: RecogniseJob, page: int) -> bool:
        """Answer a worker that asks to send a page to the cloud, and record the upload if it may."""
        if self.destination is None or self.report.stopped or self.report.uploads >= self._uploads_allowed:
            return False
        record_upload(self.catalog, job.sha256, page, job.locations[0], self.destination)
        self.report.uploads += 1
        return True

    def _store(self, outcome: Outcome[RecogniseJob, Readings]) -> int:
        """Store a job's readings, and return how many there were."""
        job, readings = outcome.job, readings_of(outcome)
        self.report.stopped = self.report.stopped or readings.stopped
        for reading in readings.pages:
            ocr_result = reading.result
            store_ocr_result(self.catalog, job.sha256, ocr_result, self.config, self.tier, reading.seconds)
            self.report.outcomes[self.tier][ocr_result.outcome] += 1
            if ocr_result.error is not None:
                self.report.failures.append(Remark(job.locations[0], ocr_result.error, (ocr_result.page,)))
        return len(readings.pages)
