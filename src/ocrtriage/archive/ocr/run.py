"""OCR over a catalog: local pages, then complex ones in the cloud if it was named, then copies."""

from collections import Counter
from collections.abc import Collection, Container

from ocrtriage.archive.copies import sync
from ocrtriage.archive.copies.folder import CopyFolder
from ocrtriage.archive.copies.outputs import add_output_folder
from ocrtriage.archive.copies.writing import CopyWriter
from ocrtriage.archive.file_faults import keep_faults
from ocrtriage.archive.ocr.cost import ConfirmCost, rate_of, refuse_cost
from ocrtriage.archive.ocr.plan import OcrOptions, OcrReport, PagesToRead, plan, within_budget
from ocrtriage.archive.ocr.reassessing import reassess_stored
from ocrtriage.archive.ocr.tier import TierRun
from ocrtriage.archive.summary import finish_writing
from ocrtriage.catalog import copies, withholding
from ocrtriage.catalog.command_runs import recorded
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.file_faults import FileFault, WorkStep, mark_told, tried, untold_faults
from ocrtriage.catalog.ocr_work import flagged_contents
from ocrtriage.errors import OcrtriageError
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.model.locations import Remark
from ocrtriage.model.ocr import Tier
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.remote import destination_of
from ocrtriage.ocr.routes import needs_consent
from ocrtriage.settings import Settings, load_passwords


def run_ocr(
    catalog: Catalog,
    settings: Settings,
    options: OcrOptions,
    only: Collection[str] | None = None,
    reporter: Reporter = SILENT,
    confirm_cost: ConfirmCost = refuse_cost,
) -> OcrReport:
    """Update the existing copies, read the pages that need OCR, and write the copies that are lacking.

    With `only`, just those contents are read, and their damaged pages are tried again too.
    """
    with recorded(catalog, "ocr") as ending:
        run = OcrRun(catalog, settings, options, reporter, confirm_cost)
        report = run.report
        run.check_engine()
        run.prepare()
        stale = run.read(only, damaged_too=only is not None)
        run.write_copies(only)
        keep_faults(catalog, WorkStep.COPY, tried(only), report.copies.failed, report.copies.refused)
        report.backlog = finish_writing(catalog).ocr
        new = [*stale, *untold_faults(catalog, WorkStep.OCR)]
        report.new_failures = [Remark(fault.location, fault.message, fault.pages) for fault in new]
        mark_told(catalog, WorkStep.OCR, WorkStep.COPY)
        ending.is_complete, ending.error = report.finished, report.stopped
        ending.counts = {
            "pages_read": report.pages_read,
            "copies_written": report.copies.written,
            "faults": len(new) + len(report.copies.failed),
        }
    return report


class OcrRun:
    """The steps of OCR, within one budget. The caller holds the lock "ocr", and may renew `report`."""

    def __init__(
        self,
        catalog: Catalog,
        settings: Settings,
        options: OcrOptions,
        reporter: Reporter,
        confirm_cost: ConfirmCost = refuse_cost,
    ) -> None:
        self.options, self.report = options, OcrReport()
        self._catalog, self._settings, self._reporter = catalog, settings, reporter
        self._confirm_cost, self._budget = confirm_cost, options.budget(settings)
        self._output: bytes | None = None
        self._folders: list[bytes] = []
        self._tiers = list(Tier)
        load_passwords(settings)
        self._destination = _check_cloud(settings, options)

    def check_engine(self) -> None:
        """Raise if the local engine, or the data that copies are checked with, is missing."""
        options, settings = self.options, self._settings
        if options.output or not settings.broker:
            open_engine(options.engine, settings.language, None, settings.ocr_models)
        if options.output and not installed_languages():
            raise OcrtriageError(
                "Copies are checked with Tesseract's data, whichever engine reads the pages, and there is"
                " none. Install it: brew install tesseract, or apt install tesseract-ocr"
            )

    def prepare(self) -> None:
        """Reassess old readings, set up the output folders, and have copies follow their originals."""
        catalog, options, report = self._catalog, self.options, self.report.copies
        self._tiers, self._folders = list(Tier) if options.remote else [Tier.LOCAL], []
        if options.store_protected_text and load_passwords(self._settings):
            withholding.release_withheld_text(catalog)
        reassess_stored(catalog, reporter=self._reporter)
        if options.output:
            self._output = add_output_folder(
                catalog, options.output, mirror=options.mirror, pdfa=options.pdfa
            )
        sync.update_existing(catalog, report, self._reporter, prune=options.prune)
        self._folders = sync.writable_folders(catalog, self._output, report)

    def pages_due(self, only: Collection[str] | None, *, retries: bool) -> list[tuple[str, int]]:
        """The contents that `read` would work on, in its order, each with a count of its pages."""
        due = Counter[str]()
        for tier in self._tiers:
            for sha256, pages in plan(
                self._catalog, tier, self._settings, self.options, only, retries=retries
            ):
                due[sha256] += len(pages)
        return list(due.items())

    def read(self, only: Collection[str] | None, *, damaged_too: bool = False) -> list[FileFault]:
        """OCR these contents, or all, and store the results and faults.

        Returns the faults of files that changed meanwhile, which are not stored.
        """
        catalog, settings, options, report = self._catalog, self._settings, self.options, self.report
        work_done: list[PagesToRead] = []
        for tier in list(self._tiers):
            config = options.config(tier, settings)
            wanted = plan(catalog, tier, settings, options, only, damaged_too=damaged_too)
            work_done += (work := within_budget(self._budget, tier, wanted))
            pages = sum(len(item.pages) for item in work)
            is_billed = tier is Tier.CLOUD and options.cloud
            if is_billed and needs_consent(pages, options.max_cost, settings.price_per_1000_pages):
                self._confirm_cost(rate_of(catalog, settings, config.engine).cost(pages))
            run = TierRun(catalog, tier, config, report, self._destination, options.store_protected_text)
            run.read(work, settings, self._reporter)
            if report.stopped:  # until the next `prepare`
                self._tiers = self._tiers[: self._tiers.index(tier)]
                break
        return keep_faults(catalog, WorkStep.OCR, tried({item.sha256 for item in work_done}), report.failures)

    def write_copies(self, only: Collection[str] | None, skipped: Container[str] = ()) -> None:
        """Write the lacking copies of these contents, or of all, in each output folder."""
        if not self._folders:
            return
        catalog, config = self._catalog, self.options.config(Tier.LOCAL, self._settings)
        for path in self._folders:
            contents = [
                item for item in flagged_contents(catalog, config, only) if item.sha256 not in skipped
            ]
            writer = CopyWriter(
                self._settings, config, self._budget, self.report.outcomes[Tier.LOCAL], contents
            )
            folder = CopyFolder(
                catalog, path, copies.output_folders(catalog)[path], self.report.copies, self._reporter
            )
            sync.add_missing(
                folder, writer, is_named=path == self._output, pdfa=self.options.pdfa, whole=only is None
            )


def _check_cloud(settings: Settings, options: OcrOptions) -> str | None:
    """Raise if the remote engine is not set up. Returns where its pages would go, or None without one."""
    config = options.config(Tier.CLOUD, settings)
    if options.cloud:
        open_engine(options.cloud, "", settings.google_processor)
    return destination_of(config) if options.remote else None
