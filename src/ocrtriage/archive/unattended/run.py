"""A whole run: its rounds, and when it ends."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta

from ocrtriage.archive.exclusion import open_catalog
from ocrtriage.archive.ocr.plan import OcrOptions
from ocrtriage.archive.ocr.run import OcrRun
from ocrtriage.archive.scan.run import ScanRequest, check_scan
from ocrtriage.archive.summary import finish_writing
from ocrtriage.archive.unattended.report import Announcer, RunReport
from ocrtriage.archive.unattended.rounds import Round
from ocrtriage.archive.unattended.sources import (
    dropped_exclusions,
    refuse_watched_log,
    scan_requests,
    urgent_uris,
)
from ocrtriage.archive.unattended.watching import Watcher
from ocrtriage.catalog.command_runs import recorded, recorded_afterwards
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.priorities import latest_priority, put_first
from ocrtriage.errors import BusyError, OcrtriageError, StoppedError, UsageError
from ocrtriage.model.progress import Reporter
from ocrtriage.settings import Settings
from ocrtriage.sources.source import Source, uri_of
from ocrtriage.wording import printable

_CHECK_SECONDS = 0.25
_LOOKS_BETWEEN_RETRIES = 360
_STILL_EXCLUDED = (
    "{} stays excluded, though the setting `exclude` lacks it here. Run where your ocrtriage.toml is,"
    " or scan once to take its files in"
)


class _Overtaken(StoppedError):
    """There is newer or more urgent work than this round knows of."""


def next_time_of_day(clock_time: str, now: datetime) -> datetime:
    """The first moment after `now` at which the clock shows this time, such as "06:00"."""
    hour, minute = map(int, clock_time.split(":"))
    today = now.replace(hour=hour, minute=minute, second=0, microsecond=0)
    return today if today > now else today + timedelta(days=1)


def run_unattended(
    names: Sequence[str | os.PathLike[str]],
    settings: Settings,
    options: OcrOptions,
    reporter: Reporter,
    should_stop: Callable[[], object],
) -> RunReport:
    """Scan, read, index and write until all is done or, for a watcher, until it is stopped."""
    named = [Source(uri_of(name)) for name in names]
    with _failure_recorded(settings):
        _check_options(settings, options)
        check_scan(ScanRequest(named, settings))
    if not (named or Catalog.exists(settings.catalog)):
        raise UsageError(f"There is no catalog in {settings.catalog} yet. Name a folder, or give --catalog.")
    with open_catalog(settings, create=True) as catalog, ExitStack() as locks:
        with _failure_recorded(settings):
            requests = scan_requests(catalog, named, settings)
        if settings.watch and settings.log:
            refuse_watched_log(settings.log, requests)
        put_first(catalog, urgent := urgent_uris(catalog, settings.first, requests))
        is_watched = catalog.is_running("watch")
        if urgent and (is_watched or (catalog.is_running("ocr") and not settings.watch)):
            return RunReport(handed_over=True)
        if is_watched:
            raise BusyError(f"Another run is at work on the catalog in {catalog.folder}. Stop that first.")
        if settings.watch:
            locks.enter_context(catalog.exclusive("watch"))
        run = _UnattendedRun(catalog, named, settings, options, reporter, should_stop)
        try:
            run.watch() if settings.watch else run.once()
        except StoppedError:
            run.report.stopped = True
        return run.report


@contextmanager
def _failure_recorded(settings: Settings) -> Iterator[None]:
    """Record a run that cannot start, or `status` would go on showing the last one that could."""
    try:
        yield
    except OcrtriageError:
        if Catalog.exists(settings.catalog):
            with Catalog(settings.catalog) as catalog:
                if not catalog.is_running("run"):
                    with recorded_afterwards(catalog, "run"):
                        raise
        raise


def _check_options(settings: Settings, options: OcrOptions) -> None:
    if settings.replace and not settings.backup:
        raise UsageError("--replace needs --backup, a folder for the originals.")
    if options.cloud and options.max_cost is None:
        raise UsageError("Nobody can be asked about the bill during a run. Give --cloud with --max-cost.")


class _UnattendedRun:
    def __init__(
        self,
        catalog: Catalog,
        named: Sequence[Source],
        settings: Settings,
        options: OcrOptions,
        reporter: Reporter,
        should_stop: Callable[[], object],
    ) -> None:
        self.report = RunReport()
        self._catalog, self._named, self._settings, self._should_stop = catalog, named, settings, should_stop
        self._announcer = Announcer(catalog, self.report, reporter.say)
        self._reporter = reporter.unattended(self._check)
        self._ocr = OcrRun(catalog, settings, options, self._reporter)
        self._watcher = Watcher(catalog, settings.watch_seconds) if settings.watch else None
        self._deadline = (
            next_time_of_day(settings.until, datetime.now()).timestamp() if settings.until else None
        )
        self._priority, self._checked_at, self._is_first = latest_priority(catalog), 0.0, True

    def once(self) -> None:
        """Do one round, and a second if files changed under the first."""
        if self._whole_round(retries=True).stale:
            self._announcer.name(self._whole_round(retries=False).stale)

    def _whole_round(self, *, retries: bool) -> Round:
        """Do a round, starting it again whenever something is put first."""
        while True:
            with suppress(_Overtaken):
                return self._round(retries=retries)

    def watch(self) -> None:
        """Do a round whenever the sources have changed, and now and then one that tries everything again."""
        watcher, retry_at, is_behind = self._watcher, 0, False
        assert watcher
        while True:
            try:
                while watcher.looks < 2 or not (is_behind or watcher.has_news or watcher.looks >= retry_at):
                    self._look_when_due()
                retries, is_behind = watcher.looks >= retry_at, False
                # Before the round, since arrivals may overtake every one while there is a backlog.
                retry_at = watcher.looks + _LOOKS_BETWEEN_RETRIES if retries else retry_at
                self._round(retries=retries)
            except _Overtaken:
                is_behind, self._is_first = True, False
            except (OcrtriageError, OSError) as error:
                if not isinstance(error, BusyError):  # a command that was started by hand is no fault
                    if self._is_first:
                        raise
                    self._announcer.name_problem(printable(str(error)))
                    self._announcer.end_round(finished=False)
                is_behind = True
                self._sleep(self._settings.watch_seconds)
                self._priority = latest_priority(self._catalog)

    def _sleep(self, seconds: float) -> None:
        """Wait, but end early if something is put first."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0 and latest_priority(self._catalog) == self._priority:
            time.sleep(min(left, _CHECK_SECONDS))
            self._stop_if_due()

    def _look_when_due(self) -> None:
        """Wait until the watcher's next listing is due, and have it list the sources."""
        assert self._watcher
        self._sleep(self._watcher.due_at - time.monotonic())
        self._check_priorities()
        self._watcher.look(self._requests(), self._check)

    def _give_way_to_arrivals(self) -> None:
        """List the sources if that is due, and raise `_Overtaken` if they have changed."""
        if self._watcher and time.monotonic() >= self._watcher.due_at:
            self._look_when_due()
            if self._watcher.has_news:
                raise _Overtaken

    def _requests(self) -> list[ScanRequest]:
        """Work out the scans anew, since a scan by hand may have changed a source's globs."""
        return scan_requests(self._catalog, self._named, self._settings)

    def _round(self, *, retries: bool) -> Round:
        """Do one round under the locks of `run`, `scan` and `ocr`, and record how it ended."""
        catalog, report, announcer = self._catalog, self.report, self._announcer
        before, finished = report.counts(), False
        with recorded(catalog, "run", also=("scan", "ocr")) as ending:
            # Under the locks, or a scan by hand could set globs that this round then lifts.
            this = Round(
                *(catalog, self._settings, self._requests(), self._ocr, self._reporter, report, announcer),
                watcher=self._watcher,
                between_batches=self._give_way_to_arrivals,
                is_first=self._is_first,
                retries=retries,
            )
            try:
                for glob in dropped_exclusions(catalog, self._settings):
                    announcer.name_problem(_STILL_EXCLUDED.format(printable(glob)))
                this.run()
                finish_writing(catalog)
                finished, self._is_first = True, False
            finally:
                ending.counts = {"files_listed": report.files_listed, **(report.counts() - before)}
                ending.is_complete = not (announcer.problems or "faults" in ending.counts)
                ending.error = next(iter(announcer.problems), None)
                announcer.end_round(finished=finished)
        return this

    def _check(self) -> None:
        """Raise if the run is to end, or something was put first. Work calls this whenever it moves."""
        if (now := time.monotonic()) - self._checked_at >= _CHECK_SECONDS:
            self._checked_at = now
            self._stop_if_due()
            self._check_priorities()

    def _stop_if_due(self) -> None:
        if self._should_stop() or (self._deadline and time.time() >= self._deadline):
            raise StoppedError

    def _check_priorities(self) -> None:
        if (latest := latest_priority(self._catalog)) != self._priority:
            self._priority = latest
            raise _Overtaken
