"""One `ocr` run: local pages, then complex ones in the cloud if it was named, then copies."""

from ocrtriage.archive.copies import sync
from ocrtriage.archive.copies.outputs import add_output_folder
from ocrtriage.archive.copies.writing import CopyWriter
from ocrtriage.archive.ocr.cost import ConfirmCost, rate_of, refuse_cost
from ocrtriage.archive.ocr.plan import OcrOptions, OcrReport, plan, within
from ocrtriage.archive.ocr.reading import TierRun
from ocrtriage.archive.summary import finish_writing
from ocrtriage.catalog import withholding
from ocrtriage.catalog.database import Catalog
from ocrtriage.errors import OcrtriageError
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.model.ocr import Tier
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.routes import needs_consent
from ocrtriage.settings import Settings, load_passwords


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
        sync.update_existing(catalog, report.copies, prune=options.prune)
        folders = sync.writable_folders(catalog, output, report.copies)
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
