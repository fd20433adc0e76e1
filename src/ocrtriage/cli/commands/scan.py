import sys
import time
from collections.abc import Iterator

import click

from ocrtriage.archive.exports.json_lines import write_lines
from ocrtriage.archive.exports.rows import file_row
from ocrtriage.archive.scan.observer import Observer
from ocrtriage.archive.scan.run import ScanReport, scan
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_work import backlog
from ocrtriage.cli import options, summary
from ocrtriage.cli.progress import Progress
from ocrtriage.cli.remarks import remark_on_build, remark_on_probe
from ocrtriage.cli.status_parts import places
from ocrtriage.cli.terminal import counted, duration, next_steps, printable, say, show, shown_path
from ocrtriage.model.locations import Notice, NoticeKind
from ocrtriage.model.records import FileRecord
from ocrtriage.model.results import Problem
from ocrtriage.settings import Settings, load_settings

FAILURES_SHOWN = 10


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
    again to resume, or to pick up changes. Images, mail, ZIPs, attachments and documents are judged too.

    \b
    Examples:
      ocrtriage scan /srv/archive
      ocrtriage scan s3://records/2024 --jsonl
      ocrtriage scan /srv/archive --include '*.pdf' --exclude drafts
    """
    settings, started = load_settings(flags), time.monotonic()
    remark_on_build()
    with Progress() as progress:
        report = scan(
            sources,
            settings,
            _Display(progress, jsonl),
            accept_missing=accept_missing,
            include=include,
            exclude=exclude,
        )
    show(_summary(report, settings, time.monotonic() - started), err=jsonl)
    remark_on_probe(report.totals.pages_awaiting_probe, settings)
    if not report.finished:
        sys.exit(1)


class _Display(Observer):
    def __init__(self, progress: Progress, jsonl: bool) -> None:
        self._progress, self._jsonl = progress, jsonl
        self._failures = 0

    def listing(self) -> None:
        self._progress.start("Listing")

    def judging(self, total: int) -> None:
        self._progress.start("Judging", total)

    def unpacking(self, total: int) -> None:
        self._progress.start("Judging members", total)

    def advance(self, files: int) -> None:
        self._progress.advance(files)

    def fault(self, notice: Notice) -> None:
        say(summary.fault_line(notice))

    def remark(self, message: str) -> None:
        say(message)

    def settled(self, files: Iterator[FileRecord]) -> None:
        if self._jsonl:
            with self._progress.hidden():
                write_lines(sys.stdout.buffer, map(file_row, files))
                sys.stdout.buffer.flush()

    def failed(self, uri: bytes, problem: Problem) -> None:
        self._failures += 1
        if self._failures <= FAILURES_SHOWN:
            say(f"{shown_path(uri)} FAILED: {printable(problem.message)}")


def _summary(report: ScanReport, settings: Settings, seconds: float) -> Iterator[str]:
    counts, totals = report.run.counts, report.totals
    yield f"Scanned {counted(totals.files, 'file')} in {duration(seconds)}."
    yield ""
    if totals.files:
        yield from summary.verdict_table(totals)
        yield ""
    yield from summary.fact_table(
        summary.run_facts(counts) + (summary.total_facts(totals, settings) if totals.files else [])
    )
    if NoticeKind.UNLISTED in counts.notices:
        yield ""
        yield "The scan is incomplete. No file was marked deleted in a source that could not be listed whole."
    with Catalog(settings.catalog) as catalog:
        gone = [place for place in places.gather(catalog, settings) if place.kind is NoticeKind.GONE]
    if gone:
        yield from ("", *places.lines(gone, settings))
    if totals.files:
        yield from next_steps(summary.steps_after_scan(totals, _awaits_ocr(settings)), settings)


def _awaits_ocr(settings: Settings) -> bool:
    with Catalog(settings.catalog) as catalog:
        left = backlog(catalog)
    return left.waiting > left.waiting_protected or left.failed > 0
