import sys
import time
from collections.abc import Iterator
from functools import partial

import click

from ocrtriage.api.archive import Archive
from ocrtriage.archive.exports.json_lines import write_lines
from ocrtriage.archive.exports.rows import file_row
from ocrtriage.archive.ocr.cost import costs
from ocrtriage.archive.overview import cost_rows, run_facts
from ocrtriage.archive.scan.run import ScanReport
from ocrtriage.cli import options, summary
from ocrtriage.cli.progress import ProgressBar
from ocrtriage.cli.remarks import remark_on_build, remark_on_probe
from ocrtriage.cli.status_text import places_lines
from ocrtriage.cli.terminal import next_steps, show
from ocrtriage.model.locations import NoticeKind
from ocrtriage.model.progress import Progress
from ocrtriage.settings import Settings, load_settings
from ocrtriage.wording import counted, duration


@click.command("scan")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@options.catalog
@options.jobs
@options.detection
@options.password_file
@options.broker
@click.option("--jsonl", is_flag=True, help="Print one JSON object a file. The summary goes to stderr.")
@click.option("--accept-missing", is_flag=True, help="Take a missing, empty or unmounted folder as deleted.")
@click.option("--include", multiple=True, metavar="GLOB", help="Take only files that match. May be repeated.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out files that match. May be repeated.")
def command(
    sources: tuple[str, ...],
    jsonl: bool,
    accept_missing: bool,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    **flags: object,
) -> None:
    """Sort files into the catalog by whether their pages need OCR.

    A SOURCE is a file, a folder, s3://bucket/prefix or a manifest (.jsonl). Run the same command
    again to resume, or to pick up changes. Images, mail, ZIPs, attachments and documents are classified too.

    \b
    Examples:
      ocrtriage scan /srv/archive
      ocrtriage scan s3://records/2024 --jsonl
      ocrtriage scan /srv/archive --include '*.pdf' --exclude drafts
    """
    settings, started = load_settings(flags), time.monotonic()
    remark_on_build()
    with ProgressBar() as bar:
        archive = Archive(settings=settings, progress=partial(_print_files, bar) if jsonl else bar)
        report = archive.scan(*sources, include=include, exclude=exclude, accept_missing=accept_missing)
    show(_summary(report, settings, time.monotonic() - started), err=jsonl)
    remark_on_probe(report.totals.pages_awaiting_probe, report.missing_languages)
    if not report.finished:
        sys.exit(1)


def _print_files(bar: ProgressBar, progress: Progress) -> None:
    """Update the progress bar, and print a JSON line for each file that was just saved."""
    bar(progress)
    if progress.files:
        with bar.hidden():
            write_lines(sys.stdout.buffer, map(file_row, progress.files))
            sys.stdout.buffer.flush()


def _summary(report: ScanReport, settings: Settings, seconds: float) -> Iterator[str]:
    counts, totals = report.run.counts, report.totals
    yield f"Scanned {counted(totals.files, 'file')} in {duration(seconds)}."
    yield ""
    if totals.files:
        yield from summary.verdict_table(totals)
        yield ""
    yield from summary.fact_table(run_facts(counts) + (summary.total_facts(totals) if totals.files else []))
    if totals.pages:
        # The backlog is the catalog's, and the totals are only this scan's.
        has_others = report.ocr.pages > totals.distinct_pages_for_ocr
        rows = cost_rows(costs(report.ocr_rate, totals, report.ocr), left_is_wider=has_others)
        yield from ("", *summary.cost_table(rows))
    if NoticeKind.UNLISTED in counts.notices:
        yield ""
        yield "The scan is incomplete. No file was marked deleted in a source that could not be listed whole."
    if gone := [place for place in report.places if place.kind is NoticeKind.GONE]:
        yield from ("", *places_lines(gone, settings))
    if totals.files:
        awaits_ocr = report.ocr.waiting > report.ocr.waiting_protected or report.ocr.failed > 0
        yield from next_steps(summary.steps_after_scan(totals, awaits_ocr), settings)
