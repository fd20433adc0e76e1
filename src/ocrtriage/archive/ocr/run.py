"""One `ocr` run: local pages, then complex ones in the cloud if it was named, then copies."""

from ocrtriage.archive.copies.folder import CopyFolder
from ocrtriage.archive.copies.following import follow_originals
from ocrtriage.archive.copies.mirror import check_room, fill, free_names
from ocrtriage.archive.copies.outputs import add_output_folder, gone_folders
from ocrtriage.archive.copies.writing import CopyRun
from ocrtriage.archive.ocr.cost import ConfirmCost, rate_of, refuse_cost
from ocrtriage.archive.ocr.plan import OcrOptions, OcrReport, plan, within
from ocrtriage.archive.ocr.reading import TierRun
from ocrtriage.archive.summary import finish_writing
from ocrtriage.catalog import copies, withholding
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.mirrors import mirror_folders
from ocrtriage.errors import OcrtriageError
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.model.locations import Location, Remark
from ocrtriage.model.ocr import Tier
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.routes import needs_consent
from ocrtriage.settings import Settings, load_passwords, s3_access_of
from ocrtriage.sources.source import Source


def run_ocr(
    catalog: Catalog,
    settings: Settings,
    options: OcrOptions,
    reporter: Reporter = SILENT,
    confirm_cost: ConfirmCost = refuse_cost,
) -> OcrReport:
    destination = _check_tools(settings, options)
    report, budget = OcrReport(), options.budget(settings)
    with catalog.exclusive("ocr"):
        output = None
        if options.output:
            output = add_output_folder(catalog, options.output, mirror=options.mirror, pdfa=options.pdfa)
        follow_originals(catalog, report.copies, prune=options.prune)
        folders = _folders_to_write(catalog, output, report)
        if options.store_protected_text and load_passwords(settings):
            withholding.release_all(catalog)
        for tier in Tier if options.cloud else [Tier.LOCAL]:
            config = options.config(tier, settings)
            work = within(budget, tier, plan(catalog, tier, settings, options))
            pages = sum(len(item.pages) for item in work)
            if tier is Tier.CLOUD and needs_consent(pages, options.max_cost, settings.price_per_1000_pages):
                confirm_cost(rate_of(catalog, settings, config.engine).cost(pages))
            run = TierRun(catalog, tier, config, report, destination, options.store_protected_text)
            run.read(work, settings, reporter)
        config, mirrors = options.config(Tier.LOCAL, settings), mirror_folders(catalog)
        for folder in folders:
            mirror = mirrors.get(path := bytes(folder.path))
            adds, pdfa = bool(mirror) or path == output, mirror.pdfa if mirror else options.pdfa
            without_name = free_names(folder, report.copies) if mirror else ()
            CopyRun(folder, settings, config, budget, report, adds, pdfa, without_name).write(reporter)
            if mirror:
                fill(folder, report.copies, s3_access_of(settings), reporter)
    report.backlog = finish_writing(catalog).ocr
    return report


def _folders_to_write(catalog: Catalog, output: bytes | None, report: OcrReport) -> list[CopyFolder]:
    """A mirror without room stops the run if it was named. Otherwise OCR goes on without it."""
    folders, mirrors = [], mirror_folders(catalog)
    gone = {*gone_folders(catalog), *(path for path in mirrors if Source(path).is_gone)}
    for path, base in copies.output_folders(catalog).items():
        if path == output or path not in gone:
            folder = CopyFolder(catalog, path, base)
            try:
                if path in mirrors:
                    check_room(folder)
                folders.append(folder)
            except OcrtriageError as error:
                if path == output:
                    raise
                report.copies.failed.append(Remark(Location(path), str(error)))
    return folders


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
