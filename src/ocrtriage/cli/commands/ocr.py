import sys
import time
from dataclasses import fields
from functools import partial
from typing import Any

import click

from ocrtriage.api.archive import Archive, ocr_options
from ocrtriage.archive.ocr.cost import Cost, large_bill, refuse_cost
from ocrtriage.archive.ocr.plan import OcrOptions
from ocrtriage.cli import options
from ocrtriage.cli.ocr_summary import estimate_lines, failure_lines, report_lines
from ocrtriage.cli.progress import ProgressBar
from ocrtriage.cli.status_text import ocr_lines
from ocrtriage.cli.terminal import next_steps, say, show
from ocrtriage.model.ocr import Tier
from ocrtriage.ocr.engines import CLOUD_ENGINES, LOCAL_ENGINES
from ocrtriage.ocr.routes import USUAL_MAX_COST, needs_consent
from ocrtriage.settings import load_settings

_STEPS = {
    "audit": "measure how many pages were skipped wrongly",
    "status --html report.html": "write a report to pass on",
}


@click.command("ocr")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Give pages, time and price for each tier, and do nothing.")
@click.option("--output", type=click.Path(), metavar="DIR", help="Also write searchable copies here.")
@click.option("--mirror", is_flag=True, help="Make the output a whole twin: other files go in as they are.")
@click.option("--pdfa", is_flag=True, help="Write the copies as PDF/A-2b, or say why not.")
@click.option("--prune", is_flag=True, help="Remove the copies of originals that were deleted.")
@click.option(
    "--limit",
    cls=options.Bounded,
    type=click.IntRange(0),
    metavar="PAGES",
    help="Read at most this many pages.",
)
@click.option(
    "--max-cost",
    cls=options.Bounded,
    type=click.FloatRange(0),
    metavar="DOLLARS",
    help=f"Spend at most this in the cloud.  [default: ask above {USUAL_MAX_COST}]",
)
@click.option(
    "--engine",
    type=click.Choice(LOCAL_ENGINES),
    default=LOCAL_ENGINES[0],
    show_default=True,
    help="The local engine.",
)
@click.option("--cloud", type=click.Choice(CLOUD_ENGINES), help="Send complex pages, and only those, here.")
@click.option("--google-processor", metavar="NAME", help="projects/PROJECT/locations/LOCATION/processors/ID")
@options.vlm
@options.vlm_model
@options.language
@click.option(
    "--ocr-dpi", type=int, metavar="N", help="The resolution that pages are read at.  [default: 300]"
)
@click.option(
    "--ocr-min-confidence", type=float, metavar="0-1", help="Below this no page is verified.  [default: 0.6]"
)
@click.option("--ocr-models", type=click.Path(), metavar="DIR", help="Take RapidOCR's model from here.")
@click.option("--again", is_flag=True, help="Have a new engine, language or dpi read verified pages too.")
@options.password_file
@options.store_protected_text
@options.jobs
@options.broker
@options.catalog
def command(paths: tuple[str, ...], dry_run: bool, **flags: Any) -> None:
    """OCR the pages that need it, and check the result.

    Text goes to the catalog, and originals are never changed. Run it again to resume.
    PATH limits it to some files or folders.

    \b
    Examples:
      ocrtriage ocr --dry-run
      ocrtriage ocr --output searchable
      ocrtriage ocr --output twin --mirror --prune
      ocrtriage ocr --cloud google --max-cost 25
      ocrtriage ocr --vlm http://localhost:8000/v1 --vlm-model NAME
    """
    given = {option.name: flags.pop(option.name) for option in fields(OcrOptions)}
    settings, chosen, started = load_settings(flags), ocr_options(**given), time.monotonic()
    if dry_run:
        with ProgressBar() as progress:
            estimate = Archive(settings=settings, progress=progress).estimate(*paths, **given)
        show(estimate_lines(estimate, chosen))
        pages = estimate.tiers[Tier.CLOUD].pages
        if chosen.cloud and needs_consent(pages, chosen.max_cost, settings.price_per_1000_pages):
            show([f"Above ${USUAL_MAX_COST}, a run needs --max-cost, or a yes at a terminal."])
        return
    with ProgressBar() as progress:
        archive = Archive(settings=settings, progress=progress)
        report = archive.ocr(*paths, confirm_cost=partial(_ask_about, progress), **given)
    show(report_lines(report, settings, chosen, time.monotonic() - started))
    show(["", *(list(ocr_lines(report.backlog, settings)) or ["No page in the catalog needs OCR."])])
    show(failure_lines(report), err=True)
    if report.stopped:
        say(f"Error: {report.stopped}")
    if not report.finished:
        raise click.exceptions.Exit(1)
    show(next_steps(_STEPS, settings))


def _ask_about(bar: ProgressBar, cost: Cost) -> None:
    """Ask the user to accept a large cloud bill, or end the program.

    Only at a terminal: a script's input is no consent, and nobody would see the question in a log.
    """
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        refuse_cost(cost)
    bar.close()
    if not click.confirm(f"{large_bill(cost)} Go on?", err=True):
        say("Nothing was sent, and what was read locally is stored.")
        sys.exit(1)
