"""One round of a run: a scan, and then OCR in batches, each of which is written and indexed at once."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ocrtriage.archive.file_faults import keep_faults, keep_unsearchable
from ocrtriage.archive.ocr.plan import OcrReport
from ocrtriage.archive.ocr.run import OcrRun
from ocrtriage.archive.scan.run import ScanRequest, scan_into
from ocrtriage.archive.search import update_index
from ocrtriage.archive.texts import extract_new_text
from ocrtriage.archive.unattended.report import Announcer, RunReport
from ocrtriage.archive.unattended.watching import Watcher
from ocrtriage.catalog import file_faults, locations
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.faults import open_faults
from ocrtriage.catalog.file_faults import FileFault, WorkStep
from ocrtriage.catalog.forgetting import Places
from ocrtriage.catalog.ocr_work import contents_within
from ocrtriage.catalog.priorities import drop_priority, priorities
from ocrtriage.errors import OcrtriageError, StoppedError, UsageError
from ocrtriage.model.locations import ARCHIVED, Entry, Listed, Location, NoticeKind, Remark
from ocrtriage.model.progress import Reporter
from ocrtriage.settings import Settings
from ocrtriage.sources.source import Source
from ocrtriage.system import usable_cores
from ocrtriage.wording import fault_line, printable

# Batches start small, so that the first files are soon done, and grow, since each starts its own workers.
_FIRST_PAGES_A_WORKER, _GROWTH, _BATCH_SECONDS = 8, 4, 120
_IF_GONE = "If it is a share, mount it; if it is gone for good, scan it with --accept-missing"


@dataclass
class Round:
    catalog: Catalog
    settings: Settings
    requests: Sequence[ScanRequest]
    ocr: OcrRun
    reporter: Reporter
    report: RunReport
    announcer: Announcer
    watcher: Watcher | None
    between_batches: Callable[[], None]
    """Called between batches of OCR. It may raise to end the round."""
    is_first: bool
    """A wrong option ends the first round. Later it is a problem that may pass."""
    retries: bool
    """Whether what failed before is tried again."""
    stale: list[FileFault] = field(default_factory=list)
    """Failures of files that have changed or gone since this round's scan."""
    _first_scan: int = 0
    _copy_failures: Sequence[Remark] = ()
    """What failed while the existing copies were brought up to date."""
    _unavailable: set[WorkStep] = field(default_factory=set)

    def run(self) -> None:
        """Scan, then read, write and index. The places that were put first go before all others."""
        urgent = {key: Source(uri) for key, uri in priorities(self.catalog).items()}
        held_back = self._scan(Places((at.uri, at.prefix) for at in urgent.values()) if urgent else None)
        self._prepare()
        for key, place in urgent.items():
            self._work(place)
            if not self.ocr.pages_due(contents_within(self.catalog, [place.bounds]), retries=False):
                drop_priority(self.catalog, key)
        if urgent and held_back:
            self._scan(None)
            self._prepare()
        self._work(None)

    def _scan(self, only: Places | None) -> int:
        """Scan the sources, reading just the files in `only` if given. Returns how many were held back."""

        def admits(item: Listed) -> bool:
            if only is not None and isinstance(item, Entry) and item.uri not in only:
                return False
            return not self.watcher or self.watcher.admits(item, again=self.retries)

        scans = []
        try:
            for request in self.requests:
                scans.append(scan_into(self.catalog, request, self.reporter, admits, with_text=True))
        finally:
            if self.watcher:
                self.watcher.note_scan(finished=len(scans) == len(self.requests))
        self._first_scan = scans[0].run
        self.report.files_listed = sum(scan.listed for scan in scans)
        self._name_scans_faults()
        return sum(scan.held_back for scan in scans)

    def _name_scans_faults(self) -> None:
        """Report the places and files that the scans failed on. Files that have changed go in `stale`."""
        sources = [source for request in self.requests for source in request.sources]
        places, has_manifest = Places(s.bounds for s in sources), any(s.is_manifest for s in sources)
        for notice in open_faults(self.catalog):
            if notice.kind is not NoticeKind.GONE:
                if has_manifest or notice.uri in places:
                    self.announcer.name_problem(fault_line(notice))
            elif notice.uri in places or any(s.prefix.startswith(Source(notice.uri).prefix) for s in sources):
                self.announcer.name_problem(f"{fault_line(notice)}. {_IF_GONE}")
        # A folder's file that is not found has gone since the listing. A manifest goes on naming it.
        passing = ("changed",) if has_manifest else ("changed", "not_found")
        met = list(file_faults.met_by_scans(self.catalog, self._first_scan))
        self.stale += (
            FileFault(WorkStep.SCAN, at.location, at.message) for code, at in met if code in passing
        )
        archived = [remark for code, remark in met if code == ARCHIVED]
        failed = [remark for code, remark in met if code not in (ARCHIVED, *passing)]
        self.stale += keep_faults(self.catalog, WorkStep.SCAN, self._was_scanned, failed, archived)
        self.announcer.name_new_faults()

    def _was_scanned(self, at: Location, _sha256: str | None) -> bool:
        """Whether this round's scans have classified the file, so that its earlier fault can be dropped.

        A file that has left keeps its fault until a round with `retries`, since it may be about to turn up.
        """
        known = locations.look_up(self.catalog, [at.uri]).get(at.uri)
        if known is None or known.deleted:
            return self.retries
        return known.verdict is not None and known.seen_run >= self._first_scan

    def _prepare(self) -> None:
        """Check the folders that will be written to, and have earlier copies follow their originals."""
        if self.settings.replace and self.is_first:
            from ocrtriage.archive.replacing.backups import BackupFolder

            BackupFolder(self.catalog, self._backup)
        with self._step(WorkStep.COPY, passing=UsageError if self.is_first else ()) as done:
            self.ocr.prepare()
            self._copy_failures = done.copies.failed

    def _work(self, place: Source | None) -> None:
        """Finish the files in one place, or all of them. What an earlier run left half done comes first."""
        catalog = self.catalog
        only = contents_within(catalog, [place.bounds]) if place else None
        due = self.ocr.pages_due(only, retries=self.retries)
        queue = deque(item for item in due if locations.was_seen(catalog, item[0], self._first_scan))
        self._write(only, later=dict(queue))
        self._index(place)
        size = _FIRST_PAGES_A_WORKER * (self.settings.jobs or usable_cores())
        while queue and WorkStep.OCR not in self._unavailable:
            started, batch = time.monotonic(), take_batch(queue, size)
            self._read(batch)
            self._write(batch)
            self._index(place)
            if self.stale and any(s.is_gone for request in self.requests for s in request.sources):
                return  # the next scan says so, where each file would fail by itself
            size = next_batch_size(size, time.monotonic() - started)
            if queue:
                self.between_batches()

    def _read(self, batch: Collection[str]) -> None:
        """OCR these contents. If the run is stopped meanwhile, index what was read before it ends."""
        try:
            with self._step(WorkStep.OCR):
                self.ocr.check_engine()
                self.stale += self.ocr.read(batch)
        except StoppedError:
            update_index(self.catalog)
            raise

    def _write(self, only: Collection[str] | None, later: Collection[str] = ()) -> None:
        """Write the copies of these contents, or of all, and put them in place if that was asked for.

        The contents in `later` are yet to be read.
        """
        catalog, skipped = self.catalog, self._skipped(WorkStep.COPY, later)
        if WorkStep.COPY not in self._unavailable:
            with self._step(WorkStep.COPY) as done:
                self.ocr.write_copies(only, skipped)
                failed = [*done.copies.failed, *(self._copy_failures if only is None else ())]
                was_tried = file_faults.tried(only, skipped)
                self.stale += keep_faults(catalog, WorkStep.COPY, was_tried, failed, done.copies.refused)
        if self.settings.replace and WorkStep.REPLACE not in self._unavailable:
            with self._step(WorkStep.REPLACE):
                self._replace(only, self._skipped(WorkStep.REPLACE, later))

    def _skipped(self, step: WorkStep, later: Collection[str]) -> set[str]:
        """The contents that a step leaves out: `later` and, without `retries`, those that it failed on."""
        return {*later, *(() if self.retries else file_faults.failed_contents(self.catalog, step))}

    def _replace(self, only: Collection[str] | None, skipped: Collection[str]) -> None:
        """Put the copies of these contents, or of all, in their originals' places. Raises on a full disk."""
        from ocrtriage.archive.replacing.journal import sole_access
        from ocrtriage.archive.replacing.replace import Replacing

        within = locations.SeenSince(self.catalog, self._first_scan)
        replacing = Replacing(self.catalog, self.settings, self.reporter)
        try:
            with sole_access(self.catalog):
                self.stale += replacing.carry_out(replacing.plan(self._backup, within, only, skipped))
        finally:
            self.report.files_replaced += replacing.done
        if replacing.report.stopped:
            raise OcrtriageError(replacing.report.stopped)

    def _index(self, place: Source | None) -> None:
        """Extract the native text of the files in one place, or of all, and update the search index."""
        only = contents_within(self.catalog, [place.bounds]) if place else None
        protected = self.ocr.options.store_protected_text
        extract_new_text(
            self.catalog, self.settings, self.reporter, store_protected_text=protected, only=only
        )
        update_index(self.catalog, self.reporter)
        if place is None:
            keep_unsearchable(self.catalog, protected_too=protected)
            self.announcer.name_new_faults()

    @property
    def _backup(self) -> Path:
        return Path(str(self.settings.backup))

    @contextmanager
    def _step(self, step: WorkStep, passing: type[Exception] | tuple[()] = ()) -> Iterator[OcrReport]:
        """Give the block a fresh OCR report, add its counts to the run's, and report its faults.

        An error is reported and costs this round only the one step, unless its type is `passing`, which
        is raised.
        """
        done = self.ocr.report = OcrReport()
        try:
            yield done
        except passing:
            raise
        except (OcrtriageError, OSError) as error:
            self._unavailable.add(step)
            self.announcer.name_problem(printable(str(error)))
        finally:
            self.report.pages_read += done.pages_read
            self.report.pages_uploaded += done.uploads
            self.report.copies_written += done.copies.written
        for problem in filter(None, (done.stopped, done.copies.stopped)):
            self.announcer.name_problem(printable(problem))
        self.announcer.name_new_faults()


def take_batch(queue: deque[tuple[str, int]], pages: int) -> set[str]:
    """Take whole contents, each given with its page count, until they have this many pages."""
    batch = set()
    while queue and pages > 0:
        sha256, count = queue.popleft()
        batch.add(sha256)
        pages -= count
    return batch


def next_batch_size(pages: int, seconds: float) -> int:
    """The size that would take about `_BATCH_SECONDS`, as far as one batch of this size and time tells."""
    return max(_FIRST_PAGES_A_WORKER, round(pages * min(_GROWTH, _BATCH_SECONDS / max(seconds, 1))))
