import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from ocrtriage.api.archive import Archive
from ocrtriage.archive.unattended.report import RunReport
from ocrtriage.cli import options
from ocrtriage.cli.progress import ProgressBar
from ocrtriage.cli.remarks import remark_on_build
from ocrtriage.cli.terminal import next_steps, say, show
from ocrtriage.errors import StoppedError, UsageError
from ocrtriage.ocr.engines import CLOUD_ENGINES, LOCAL_ENGINES
from ocrtriage.settings import SETTINGS_FILE, Settings, load_settings
from ocrtriage.sources.reading import current_marker
from ocrtriage.wording import counted, duration, printable

_GRACE_SECONDS, _PAUSE_SECONDS = 5, 0.25
_NO_SETTINGS = ("cloud", "vlm", "vlm_model", "max_cost", "store_protected_text")
_STEPS = {"search WORD": "find a page", "status": "see what is left"}


@click.command("run")
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option("--output", type=click.Path(), metavar="DIR", help="Also write searchable copies here.")
@click.option("--mirror/--no-mirror", default=None, help="Other files go into the output as they are.")
@click.option("--pdfa/--no-pdfa", default=None, help="Write the copies as PDF/A-2b where that can be done.")
@click.option("--prune/--no-prune", default=None, help="Remove the copies of originals that were deleted.")
@click.option("--replace/--no-replace", default=None, help="Put the copies in their originals' places.")
@click.option("--backup", type=click.Path(), metavar="DIR", help="Keep the replaced originals here.")
@click.option("--watch/--no-watch", default=None, help="Stay up, and take files as they arrive.")
@click.option("--until", metavar="HH:MM", help="Stop at this time. The next run goes on.")
@click.option("--first", multiple=True, metavar="PATH", help="Do this first, also in a run under way.")
@click.option("--log", type=click.Path(), metavar="FILE", help="Add a line here for each file changed.")
@click.option("--engine", type=click.Choice(LOCAL_ENGINES), help="The local engine.  [default: tesseract]")
@click.option("--cloud", type=click.Choice(CLOUD_ENGINES), help="Send complex pages, and only those, here.")
@click.option("--max-cost", type=float, metavar="DOLLARS", help="Spend at most this in the cloud.")
@options.vlm
@options.vlm_model
@options.language
@options.password_file
@options.store_protected_text
@options.jobs
@options.broker
@options.catalog
def command(sources: tuple[str, ...], **flags: Any) -> None:
    """Make a folder searchable, and keep it so.

    It scans, reads the pages that need OCR and indexes them. With no SOURCE it takes the catalog's.
    Only --replace changes your files. A fault is named once, on stderr.

    \b
    Examples:
      ocrtriage run /srv/archive
      ocrtriage run --output searchable --until 06:00
      ocrtriage run --watch --replace --backup /srv/originals
      ocrtriage run --first /srv/archive/client-17
    """
    given = {name: flags.pop(name) for name in _NO_SETTINGS}
    flags["first"] = flags["first"] or None
    remark_on_build()
    started = time.monotonic()
    with _ending_on_sigterm() as is_terminated:
        report, settings = _run_following_settings(sources, flags, given, is_terminated)
    show(_summary(report, settings, time.monotonic() - started))
    if not (report.finished or settings.watch):
        sys.exit(1)


def _run_following_settings(
    sources: tuple[str, ...], flags: dict[str, Any], given: dict[str, Any], is_terminated: Callable[[], bool]
) -> tuple[RunReport, Settings]:
    """Start anew when the settings file changes: a run may last for months, and must heed an exclusion."""
    total, is_watching = RunReport(), False

    def should_stop() -> bool:
        return is_terminated() or current_marker(bytes(SETTINGS_FILE)) != marker

    while True:
        marker = current_marker(bytes(SETTINGS_FILE))
        try:
            settings = load_settings(flags)
            with ProgressBar() as progress:
                report = Archive(settings=settings, progress=progress).run(
                    *sources, stop=should_stop, **given
                )
        except UsageError as error:
            if not is_watching:
                raise
            say(f"Error: {printable(str(error))} Nothing is done until {SETTINGS_FILE} changes.")
            while not should_stop():
                time.sleep(_PAUSE_SECONDS)
            if is_terminated():
                raise StoppedError from None
            continue
        report.add_earlier(total)
        if is_terminated() or not (report.stopped and should_stop()):
            return report, settings
        total, is_watching, flags["first"] = report, settings.watch, None  # the catalog keeps the priorities
        if given["max_cost"]:
            spent = report.pages_uploaded * settings.price_per_1000_pages / 1000
            given["max_cost"] = max(0, round(given["max_cost"] - spent, 9))


@contextmanager
def _ending_on_sigterm() -> Iterator[Callable[[], bool]]:
    """Handle SIGTERM in the block, and yield a function that says whether it has come.

    If the block still runs `_GRACE_SECONDS` later, it is cut short and the program exits with 0.
    """
    timer = threading.Timer(_GRACE_SECONDS, signal.raise_signal, [signal.SIGTERM])
    timer.daemon = True
    asked_at: list[float] = []

    def on_signal(*_: object) -> None:
        asked_at.append(time.monotonic())
        if len(asked_at) == 1:
            timer.start()
        elif asked_at[-1] - asked_at[0] >= _GRACE_SECONDS:
            raise StoppedError

    earlier = signal.signal(signal.SIGTERM, on_signal)
    try:
        yield lambda: bool(asked_at)
    except StoppedError:
        sys.exit(0)
    finally:
        timer.cancel()
        signal.signal(signal.SIGTERM, earlier)


def _summary(report: RunReport, settings: Settings, seconds: float) -> Iterator[str]:
    if report.handed_over:
        yield "Another run is under way. It takes that next, if it lies in its sources."
        return
    files, pages = counted(report.files_listed, "file"), counted(report.pages_read, "page")
    yield f"Checked {files} and read {pages} with OCR in {duration(seconds)}."
    if report.copies_written:
        yield f"Wrote {counted(report.copies_written, 'searchable copy', 'searchable copies')}."
    if report.files_replaced:
        yield f"Made {counted(report.files_replaced, 'file')} searchable in place."
    if report.stopped:
        yield "Stopped as asked. The next run goes on from here."
    yield from next_steps(_STEPS, settings)
