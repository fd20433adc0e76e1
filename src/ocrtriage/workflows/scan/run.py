"""A whole scan."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ocrtriage.catalog import analyses, locations, runs
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.totals import Totals, count_totals
from ocrtriage.detect import identity
from ocrtriage.errors import UsageError
from ocrtriage.locations import path_text
from ocrtriage.results import Verdict
from ocrtriage.settings import Settings, detection_part, load_passwords
from ocrtriage.sources.source import Source, uri_of
from ocrtriage.version import __version__
from ocrtriage.workflows.jobs.judge_file import KIND, FileJob
from ocrtriage.workflows.running import open_runner
from ocrtriage.workflows.scan.listing import Lister
from ocrtriage.workflows.scan.observer import Observer
from ocrtriage.workflows.scan.planning import Cache
from ocrtriage.workflows.scan.recording import Recorder

DAY_SECONDS = 86_400
SAME_SIZE_HINTS = 8


@dataclass(frozen=True)
class ScanReport:
    run: runs.Run
    totals: Totals
    """Of the files that this scan listed."""

    @property
    def finished(self) -> bool:
        """Whether everything was listed, and nothing FAILED."""
        return not self.totals.verdicts[Verdict.FAILED].files and not any(
            kind.is_fault for kind in self.run.counts.notices
        )


def scan(
    names: Sequence[str | os.PathLike[str]],
    settings: Settings,
    observer: Observer | None = None,
    *,
    accept_missing: bool = False,
) -> ScanReport:
    """Bring the catalog up to date with files, folders, S3 prefixes and manifests."""
    observer = observer or Observer()
    sources = [Source(uri_of(name)) for name in names]
    # A remote worker may have passwords that the coordinator knows nothing of.
    retry_encrypted = bool(load_passwords(settings) or settings.broker)
    if not settings.broker:
        identity.check_tools(settings)
    _check_sources(sources, settings)
    detection = detection_part(settings)
    fingerprint = identity.fingerprint(detection)
    with Catalog(settings.catalog, create=True) as catalog, catalog.exclusive("scan"):
        run = runs.start_run(catalog, [source.uri for source in sources], __version__, fingerprint, detection)
        cache = Cache(run, fingerprint, time.time() - settings.cache_days * DAY_SECONDS, retry_encrypted)
        recorder = Recorder(catalog, cache, observer)
        with open_runner(KIND, settings, answer=recorder.claim, say=observer.remark) as runner:
            observer.listing()
            lister = Lister(catalog, cache, observer, accept_missing)
            fully_listed = [source for source in sources if lister.take(source)]
            observer.judging(lister.to_read)
            try:
                for outcome in runner.run(_jobs(catalog, cache, settings), recorder.save_if_due):
                    recorder.add(outcome)
            finally:
                recorder.save()
            recorder.finish()
        with catalog.transaction():
            for source in fully_listed:
                locations.delete_unseen(catalog, source.uri, source.prefix, run)
            runs.finish_run(
                catalog, run, runs.Counts(listed=lister.listed, read=lister.to_read, judged=recorder.judged)
            )
            analyses.forget_unused(catalog, cache.judged_since)
        return ScanReport(runs.latest_runs(catalog)[0], count_totals(catalog, run))


def _check_sources(sources: Sequence[Source], settings: Settings) -> None:
    """A path that is not there is a slip of the hand, unless the catalog has files from it."""
    folder = Path(settings.catalog).expanduser()
    for source in sources:
        if source.is_missing and not _was_scanned(source, folder):
            raise UsageError(f"{path_text(source.uri)} does not exist.")
        if os.path.realpath(source.uri) == os.path.realpath(bytes(folder)):
            raise UsageError(
                f"{path_text(source.uri)} is also the catalog. Give --catalog a folder of its own."
            )


def _was_scanned(source: Source, folder: Path) -> bool:
    if not Catalog.exists(folder):
        return False
    with Catalog(folder) as catalog:
        held = locations.count_within(catalog, source.uri, source.prefix)
        return bool(held) or runs.was_source(catalog, source.uri)


def _jobs(catalog: Catalog, cache: Cache, settings: Settings) -> Iterator[FileJob]:
    detection = detection_part(settings)
    for todo, is_new in locations.iter_todo(catalog):
        judged = _judged_candidates(catalog, cache, todo) if settings.broker and not is_new else ()
        yield FileJob(
            todo.location,
            todo.uri,
            detection,
            todo.stated_sha256,
            todo.stated_size,
            judged,
            todo.size if is_new else None,
        )


def _judged_candidates(catalog: Catalog, cache: Cache, todo: locations.Todo) -> tuple[str, ...]:
    """The contents that a file most likely has, if it was only touched, moved or copied."""
    stamps = analyses.stamps_of_size(catalog, todo.size, SAME_SIZE_HINTS) if todo.size else {}
    for sha256 in (todo.last_sha256, todo.stated_sha256):
        if sha256 and (stamp := analyses.stamp_of(catalog, sha256)):
            stamps[sha256] = stamp
    return tuple(sha256 for sha256, stamp in stamps.items() if cache.serves(stamp))
