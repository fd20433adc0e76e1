"""One `ocr` run: local pages, then complex ones in the cloud if it was named, then copies."""

from ocrtriage.archive.copies.folder import CopyFolder
from ocrtriage.archive.copies.following import follow_originals
from ocrtriage.archive.copies.outputs import add_output_folder, gone_folders
from ocrtriage.archive.copies.writing import CopyRun
from ocrtriage.archive.ocr.plan import OcrOptions, OcrReport, plan
from ocrtriage.archive.ocr.reading import TierRun
from ocrtriage.archive.ocr.reassessing import reassess_stored
from ocrtriage.catalog import copies, withholding
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_work import backlog
from ocrtriage.errors import OcrtriageError
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.model.ocr import Tier
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.ocr.engines import open_engine
from ocrtriage.settings import Settings, load_passwords


def run_ocr(
    catalog: Catalog,
    settings: Settings,
    options: OcrOptions,
    reporter: Reporter = SILENT,
) -> OcrReport:
    destination = _check_tools(settings, options)
    report, budget = OcrReport(), options.budget(settings)
    with catalog.exclusive("ocr"):
        output = options.output and add_output_folder(catalog, options.output)
        follow_originals(catalog, report.copies, prune=options.prune)
        if options.store_protected_text and load_passwords(settings):
            withholding.release_all(catalog)
        reassess_stored(catalog, reporter=reporter)
        for tier in Tier if options.cloud else [Tier.LOCAL]:
            config = options.config(tier, settings)
            run = TierRun(catalog, tier, config, report, destination, options.store_protected_text)
            run.read(plan(catalog, tier, settings, options, budget), settings, reporter)
        config, gone = options.config(Tier.LOCAL, settings), gone_folders(catalog)
        for path, known in copies.output_folders(catalog).items():
            if path == output or path not in gone:
                folder = CopyFolder(catalog, path, known)
                CopyRun(
                    folder, settings, config, budget, report, adds=path == output, pdfa=options.pdfa
                ).write(reporter)
    report.backlog = backlog(catalog)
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
