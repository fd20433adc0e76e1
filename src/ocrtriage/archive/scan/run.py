"""A whole scan."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ocrtriage.archive.copies.fates import track_originals
from ocrtriage.archive.exclusion import apply_scans_globs, open_catalog
from ocrtriage.archive.ocr.cost import Rate, rate_of
from ocrtriage.archive.protection import classify_job_for_broker
from ocrtriage.archive.replacing.journal import follow_moves, settle_interrupted
from ocrtriage.archive.scan.listing import Lister, mark_gone_places
from ocrtriage.archive.scan.members import MemberLister
from ocrtriage.archive.scan.planning import ReusePolicy
from ocrtriage.archive.scan.recording import Recorder
from ocrtriage.archive.status import Place, unlisted_places
from ocrtriage.archive.summary import finish_writing
from ocrtriage.catalog import (
    analyses,
    erasure,
    exclusions,
    faults,
    locations,
    members,
    runs,
    withholding,
)
from ocrtriage.catalog.analyses import awaited_languages, expire_awaiting
from ocrtriage.catalog.backlog import Backlog
from ocrtriage.catalog.command_runs import recorded
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.locations import count_archived
from ocrtriage.catalog.totals import Totals, count_totals
from ocrtriage.detect import identity
from ocrtriage.errors import UsageError
from ocrtriage.formats.extras import Extra
from ocrtriage.jobs.classify import KIND, Classified, ClassifyJob, run_jobs
from ocrtriage.jobs.running import open_runner
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.model.locations import Listed, Location, path_text
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings, detection_part, load_passwords, s3_access_of, unpack_limits_of
from ocrtriage.sources.selection import Selection
from ocrtriage.sources.source import Source, uri_of
from ocrtriage.version import __version__
from ocrtriage.workers.base import Outcome, Runner

DAY_SECONDS = 86_400
SAME_SIZE_HINTS = 8


@dataclass(frozen=True)
class ScanReport:
    run: runs.Run
    totals: Totals
    """Of the files that this scan listed."""
    archived: int
    """Those of them that are FAILED only until they are restored."""
    ocr: Backlog
    places: list[Place]
    missing_languages: list[str]
    """These three are of the whole catalog."""
    ocr_rate: Rate

    @property
    def finished(self) -> bool:
        """Whether everything was listed, and nothing FAILED but archived objects."""
        return self.totals.verdicts[Verdict.FAILED].files == self.archived and not any(
            kind.is_fault for kind in self.run.counts.notices
        )


@dataclass(frozen=True)
class ScanRequest:
    sources: Sequence[Source]
    settings: Settings
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    accept_missing: bool = False

    @cached_property
    def selection(self) -> Selection:
        return Selection(self.include, self.exclude, self.settings.exclude)


class Scanned(NamedTuple):
    run: int
    listed: int
    held_back: int
    """Files that need reading, and were not admitted."""


def scan(
    names: Sequence[str | os.PathLike[str]],
    settings: Settings,
    reporter: Reporter = SILENT,
    *,
    accept_missing: bool = False,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> ScanReport:
    """Bring the catalog up to date with files, folders, S3 prefixes and manifests."""
    request = ScanRequest(
        [Source(uri_of(name)) for name in names], settings, include, exclude, accept_missing
    )
    check_scan(request)
    with open_catalog(settings, create=True) as catalog, recorded(catalog, "scan") as ending:
        run = scan_into(catalog, request, reporter).run
        report = ScanReport(
            runs.latest_runs(catalog)[0],
            count_totals(catalog, run),
            count_archived(catalog, run),
            finish_writing(catalog).ocr,
            unlisted_places(catalog),
            awaited_languages(catalog),
            rate_of(catalog, settings),
        )
        ending.is_complete, ending.counts = report.finished, {"files_listed": report.run.counts.listed}
    return report


def scan_into(
    catalog: Catalog,
    request: ScanRequest,
    reporter: Reporter,
    admits: Callable[[Listed], bool] = lambda item: True,
    *,
    with_text: bool = False,
) -> Scanned:
    """List the sources, and classify the new and changed files that `admits`. Hold the lock "scan".

    `with_text` also stores the native text that is cheap to take on the way, for a caller that wants it next.
    """
    settings = request.settings
    reuse = _begin(catalog, request)
    recorder, run = Recorder(catalog, reuse, reporter), reuse.run
    outward = partial(classify_job_for_broker, catalog)
    with open_runner(KIND, settings, outward, answer=recorder.claim, reporter=reporter) as runner:
        reporter.start("Listing")
        with catalog.transaction():
            faults.begin_listing(catalog, (source.uri for source in request.sources), run)
        s3 = s3_access_of(settings)
        lister = Lister(catalog, reuse, reporter, request.accept_missing, request.selection, s3, admits)
        fully_listed = [source for source in request.sources if lister.take(source)]
        reporter.start("Classifying", lister.to_read)
        _classify(runner, _jobs(catalog, reuse, settings, with_text), recorder)
        inner = MemberLister(catalog, reuse, reporter, unpack_limits_of(settings), recorder.tell_failure)
        recorder.in_members = True
        for depth in count():
            if (to_read := inner.take(depth)) is None:
                break
            if to_read:
                reporter.start("Classifying members", to_read)
                _classify(runner, _member_jobs(catalog, recorder, settings), recorder)
    inner.finish()
    counts = runs.Counts(
        listed=lister.listed + inner.listed, read=lister.to_read + inner.to_read, judged=recorder.judged
    )
    with catalog.transaction():
        for source in fully_listed:
            locations.delete_unseen(catalog, source.uri, source.prefix, run)
        runs.finish_run(catalog, run, counts)
    mark_gone_places(catalog, run)
    with catalog.transaction():
        members.settle_inherited_encryption(catalog)
        withholding.withhold_locked_text(catalog)
        track_originals(catalog)
        follow_moves(catalog)
        erasure.erase_expired(catalog, settings.cache_days * DAY_SECONDS)
    erasure.purge(catalog)
    return Scanned(run, counts.listed, lister.held_back)


def _begin(catalog: Catalog, request: ScanRequest) -> ReusePolicy:
    """Settle what an earlier command left, record the scan's start, and say which results it may reuse."""
    settings = request.settings
    settle_interrupted(catalog)
    track_originals(catalog)  # in case the last scan was cut short
    # A remote worker may have data, passwords and extras that the coordinator knows nothing of.
    expire_awaiting(catalog, awaited_languages(catalog) if settings.broker else installed_languages())
    extras = frozenset(extra for extra in Extra if settings.broker or extra.is_installed())
    retry_encrypted = bool(load_passwords(settings) or settings.broker)
    detection = detection_part(settings)
    fingerprint = identity.fingerprint(detection)
    uris = [source.uri for source in request.sources]
    options = runs.ScanOptions.of(detection, request.include, request.exclude)
    with catalog.transaction():
        applied = exclusions.applied_globs(catalog, exclusions.latest_run(catalog))
        run = runs.start_run(catalog, uris, options, __version__, fingerprint, detection)
        # This scan takes in nothing that its own setting leaves out, so those globs stay applied.
        exclusions.note_applied(catalog, applied.intersection(settings.exclude), run)
    apply_scans_globs(catalog)
    classified_since = time.time() - settings.cache_days * DAY_SECONDS
    return ReusePolicy(run, fingerprint, classified_since, retry_encrypted, extras)


def _classify(
    runner: Runner[ClassifyJob, Classified], jobs: Iterator[ClassifyJob], recorder: Recorder
) -> None:
    """Run the jobs and record their outcomes, committing what is done even after an error."""
    try:
        for outcome in run_jobs(runner, jobs, recorder.save_if_due):
            recorder.add(outcome)
    finally:
        recorder.save()
    recorder.finish()


def check_scan(request: ScanRequest) -> None:
    """Raise for a wrong glob, password file or source, or a missing tool, before any catalog is made."""
    settings, _ = request.settings, request.selection
    load_passwords(settings)
    if not settings.broker:
        identity.check_tools(settings)
    folder = Path(settings.catalog).expanduser()
    for source in request.sources:
        if source.is_missing and not _was_scanned(source, folder):
            raise UsageError(f"{path_text(source.uri)} does not exist.")
        if os.path.realpath(source.uri) == os.path.realpath(bytes(folder)) and not Catalog.exists(folder):
            raise UsageError(
                f"{path_text(source.uri)} is also the catalog. Give --catalog a folder of its own."
            )


def _was_scanned(source: Source, folder: Path) -> bool:
    """Whether the catalog in `folder`, if there is one, knows this source or any file in it."""
    if not Catalog.exists(folder):
        return False
    with Catalog(folder) as catalog:
        held = locations.any_within(catalog, source.uri, source.prefix)
        at_fault = any(fault.uri == source.uri for fault in faults.open_faults(catalog))
        return held or at_fault or source.uri in runs.scanned_sources(catalog)


def _jobs(catalog: Catalog, reuse: ReusePolicy, settings: Settings, with_text: bool) -> Iterator[ClassifyJob]:
    """Yield a job for each listed file that must be read."""
    detection, unpack_limits = detection_part(settings), unpack_limits_of(settings)
    for todo, is_new in locations.iter_todo(catalog):
        known = _known_candidates(catalog, reuse, todo) if settings.broker and not is_new else ()
        # A file that was read before may have its text stored. Native text never enters a broker.
        text_too = with_text and not todo.last_sha256 and not settings.broker
        yield ClassifyJob(
            todo.location,
            todo.uri,
            detection,
            todo.stated_sha256,
            todo.stated_size,
            known,
            todo.size if is_new else None,
            unpack_limits=unpack_limits,
            with_text=text_too,
            with_properties=text_too,
        )


def _member_jobs(catalog: Catalog, recorder: Recorder, settings: Settings) -> Iterator[ClassifyJob]:
    """Yield a job for each distinct member to read. Its hash is known, so duplicates are not unpacked."""
    detection, unpack_limits = detection_part(settings), unpack_limits_of(settings)
    for todo, _ in locations.iter_todo(catalog):
        names, sha256 = Location.stored(todo.uri, todo.member).members, todo.stated_sha256
        job = ClassifyJob(
            todo.location,
            todo.uri,
            detection,
            sha256,
            members=names,
            byte_budget=todo.byte_budget,
            unpack_limits=unpack_limits,
        )
        if recorder.claim(job, str(sha256)):
            yield job
        else:
            recorder.add(Outcome(job, Classified(None, sha256, todo.size)))
            recorder.save_if_due()


def _known_candidates(catalog: Catalog, reuse: ReusePolicy, todo: locations.FileToRead) -> tuple[str, ...]:
    """The hashes that a file most likely has, if it was only touched, moved or copied."""
    stamps = analyses.stamps_of_size(catalog, todo.size, SAME_SIZE_HINTS) if todo.size else {}
    for sha256 in (todo.last_sha256, todo.stated_sha256):
        if sha256 and (stamp := analyses.stamp_of(catalog, sha256)):
            stamps[sha256] = stamp
    return tuple(sha256 for sha256, stamp in stamps.items() if reuse.serves(stamp))
