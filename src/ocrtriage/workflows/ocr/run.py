"""One `ocr` run: local pages, then complex ones in the cloud if it was named, then copies."""

from collections.abc import Callable
from importlib.util import find_spec

from ocrtriage.catalog.database import Catalog
from ocrtriage.errors import MissingExtraError
from ocrtriage.ocr.engines import open_engine
from ocrtriage.recognition import Tier
from ocrtriage.settings import Settings, load_passwords
from ocrtriage.workflows.ocr.copying import CopyRun, prepare_output
from ocrtriage.workflows.ocr.plan import OcrOptions, OcrReport, plan
from ocrtriage.workflows.ocr.reading import TierRun
from ocrtriage.workflows.watching import UNWATCHED, Watcher


def run_ocr(
    catalog: Catalog,
    settings: Settings,
    options: OcrOptions,
    watcher: Watcher = UNWATCHED,
    say: Callable[[str], None] = lambda message: None,
) -> OcrReport:
    destination = _check_tools(settings, options)
    report, budget = OcrReport(), options.budget(settings)
    with catalog.exclusive("ocr"):
        output = options.output and prepare_output(catalog, options.output)
        for tier in Tier if options.cloud else [Tier.LOCAL]:
            run = TierRun(catalog, tier, options.reader(tier, settings), report, destination)
            run.read(plan(catalog, tier, settings, options, budget), settings, watcher, say)
        if output:
            CopyRun(catalog, *output, settings, options.reader(Tier.LOCAL, settings), budget, report).write(
                watcher
            )
    return report


def _check_tools(settings: Settings, options: OcrOptions) -> str | None:
    """Name whatever is missing before any work starts. Returns where cloud pages would go."""
    load_passwords(settings)
    if options.output and not find_spec("ocrmypdf"):
        raise MissingExtraError("--output", "copies")
    if options.output or not settings.broker:
        open_engine(options.engine, settings.language)
    if options.cloud is None:
        return None
    from ocrtriage.ocr.engines.google import endpoint_of

    open_engine(options.cloud, "", settings.google_processor)
    return f"{endpoint_of(settings.google_processor)}/v1/{settings.google_processor}"
