"""The first half of a scan: every entry of a source goes into the catalog."""

import os
from collections.abc import Callable, Container, Sequence
from itertools import islice

from msgspec.structs import replace

from ocrtriage.archive.scan.planning import ReusePolicy, Step, plan
from ocrtriage.catalog import exclusions, faults, locations, replacements, runs
from ocrtriage.catalog.analyses import stamp_of
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import files_by_id
from ocrtriage.catalog.locations import FileState, FileToRead
from ocrtriage.catalog.runs import add_notices
from ocrtriage.model.locations import Entry, Listed, MountPoint, Notice, NoticeKind, S3Access
from ocrtriage.model.progress import Reporter
from ocrtriage.model.results import Verdict
from ocrtriage.sources.folders import OwnFiles
from ocrtriage.sources.selection import Selection
from ocrtriage.sources.source import Source
from ocrtriage.wording import fault_line

ENTRIES_AT_ONCE = 2000


class Lister:
    """Enters each source's files into the catalog, and queues those that must be read."""

    def __init__(
        self,
        catalog: Catalog,
        reuse: ReusePolicy,
        reporter: Reporter,
        accept_missing: bool,
        selection: Selection,
        s3: S3Access,
        admits: Callable[[Listed], bool],
    ) -> None:
        """`admits` sees all that is listed. A file that it refuses is entered, but waits for a later scan."""
        self.listed = 0
        self.to_read = 0
        self.held_back = 0
        self._admits = admits
        self._catalog, self._reuse, self._reporter = catalog, reuse, reporter
        self._accept_missing, self._selection, self._s3 = accept_missing, selection, s3
        locations.start_todo(catalog)

    def take(self, source: Source) -> bool:
        """List a source. Returns whether the files within it that were not seen are surely gone."""
        complete = self._list(source)
        with self._catalog.transaction():
            faults.end_listing(self._catalog, source.uri, source.prefix, self._reuse.run)
        return complete

    def _list(self, source: Source) -> bool:
        """Enter a source's files in batches, and say whether all of it was listed and mounted."""
        if self._accept_missing and source.is_missing:
            return True
        complete, empty = True, True
        mounts: set[bytes] = set()
        suspects: dict[bytes, str] = {}
        own = OwnFiles(bytes(self._catalog.folder), self._catalog.owns)
        items = source.list(own, self._s3, self._selection.within(source.prefix))
        while chunk := list(islice(items, ENTRIES_AT_ONCE)):
            refused = {item.uri for item in chunk if not self._admits(item)}
            entries = [item for item in chunk if isinstance(item, Entry)]
            notices = [item for item in chunk if isinstance(item, Notice) and self._counts(item)]
            notices = [self._unless_excluded(notice, source) for notice in notices]
            mounts.update(item.uri for item in chunk if isinstance(item, MountPoint))
            for notice in notices:
                if notice.kind is NoticeKind.BROKEN_LINK and self._held(Source(notice.uri).prefix):
                    suspects[notice.uri] = "it is a link that now leads nowhere"
            self._note(notices)
            self._enter(self._selected(entries, source), refused)
            complete &= not any(notice.kind.is_fault for notice in notices)
            empty &= not entries
        if source.is_manifest or source.is_s3 or not complete:
            return complete and not source.is_manifest
        unmounted = locations.mount_points_within(self._catalog, source.uri, source.prefix) - mounts
        suspects |= dict.fromkeys(unmounted, "it is no longer a mount point")
        if empty and not suspects:
            suspects[source.uri] = "it is empty"
        complete = self._accept_missing or not self._report_missing(suspects)
        with self._catalog.transaction():
            locations.update_mount_points(self._catalog, mounts, unmounted if complete else ())
        return complete

    def _selected(self, entries: list[Entry], source: Source) -> list[Entry]:
        """Return the entries that no glob leaves out, and mark the others as excluded."""
        if not self._selection:
            return entries
        folder = Source(os.path.dirname(source.uri)).prefix if source.is_manifest else source.prefix  # noqa: PTH120
        left_out = {entry.uri for entry in entries if self._selection.leaves_out(entry.uri, folder)}
        exclusions.exclude(self._catalog, sorted(left_out), unless_seen_in=self._reuse.run)
        self._note([Notice(entry.uri, NoticeKind.EXCLUDED) for entry in entries if entry.uri in left_out])
        return [entry for entry in entries if entry.uri not in left_out]

    def _unless_excluded(self, notice: Notice, source: Source) -> Notice:
        """Turn a failure to list a folder into a mere notice, if the user has left that folder out."""
        is_shut = notice.kind in (NoticeKind.UNLISTED, NoticeKind.BROKEN_LINK) and notice.uri != source.uri
        if not (is_shut and self._selection.leaves_out_all_of(notice.uri, source.prefix)):
            return notice
        exclusions.exclude_unlisted(self._catalog, notice.uri, Source(notice.uri).prefix, self._reuse.run)
        return Notice(notice.uri, NoticeKind.EXCLUDED)

    def _counts(self, notice: Notice) -> bool:
        """Whether a notice is worth recording. Some matter only where the catalog has files."""
        if not notice.only_if_known:
            return True
        if notice.uri.endswith(b"/"):
            return bool(self._held(notice.uri))
        return any(not known.deleted for known in locations.look_up(self._catalog, [notice.uri]).values())

    def _held(self, prefix: bytes) -> int:
        """Count the catalog's files below this prefix."""
        return locations.count_within(self._catalog, prefix, prefix)

    def _report_missing(self, suspects: dict[bytes, str]) -> bool:
        """Record as unlisted each suspect place that had files, and say whether there was any.

        A share that is not mounted looks like a folder whose files were all deleted.
        """
        notices = [
            Notice(
                uri,
                NoticeKind.UNLISTED,
                f"{sign}, and the catalog has files there ({held:,}). If it is a share, mount it;"
                " if they are gone for good, scan with --accept-missing",
            )
            for uri, sign in suspects.items()
            if (held := self._held(Source(uri).prefix))
        ]
        self._note(notices)
        return bool(notices)

    def _note(self, notices: Sequence[Notice]) -> None:
        """Store notices, and tell the user of those that mean that files may be missed."""
        unlisted = [notice for notice in notices if notice.kind.is_fault]
        if notices:
            with self._catalog.transaction():
                add_notices(self._catalog, self._reuse.run, notices)
                faults.add_faults(self._catalog, self._reuse.run, unlisted)
        for notice in unlisted:
            self._reporter.say_fault(fault_line(notice))

    def _as_replaced(self, entry: Entry) -> Entry:
        """Correct a manifest's entry that still describes an original whose copy has taken its place."""
        if entry.stated_sha256 is None and entry.stated_size is None:
            return entry
        for made in replacements.at_path(self._catalog, entry.uri):
            original = stamp_of(self._catalog, made.sha256)
            fits = entry.stated_sha256 in (None, made.sha256)
            if made.replaced_at and original and fits and entry.stated_size in (None, original.size):
                entry = replace(entry, stated_sha256=made.digest, stated_size=None)
        return entry

    def _enter(self, entries: Sequence[Entry], refused: Container[bytes]) -> None:
        """Record a batch of entries as seen, and queue those whose earlier results cannot be used."""
        catalog, reuse = self._catalog, self._reuse
        met: set[bytes] = set()
        seen: list[int] = []
        settled: list[int] = []
        todos: list[FileToRead] = []
        repeated: list[Notice] = []
        uris = [entry.uri for entry in entries]
        if not uris:
            return
        with catalog.transaction():
            exclusions.include_again(catalog, uris)
            earlier = locations.look_up(catalog, uris)
            for entry in map(self._as_replaced, entries):
                known = earlier.get(entry.uri)
                if entry.uri in met or (known and known.seen_run == reuse.run):
                    repeated.append(Notice(entry.uri, NoticeKind.REPEATED))
                    continue
                met.add(entry.uri)
                if known is None or known.deleted:
                    known, location = None, locations.add(catalog, entry.uri, reuse.run)
                else:
                    seen.append(location := known.id)
                stated = stamp_of(catalog, entry.stated_sha256) if entry.stated_sha256 else None
                step = plan(entry, known, stated, reuse)
                if step is Step.KEEP:
                    settled.append(location)
                elif step is Step.ADOPT and stated:
                    reading = FileState(location, None, entry.stated_sha256, stated.size)
                    locations.record(catalog, reading, stated.id, reuse.fingerprint, reuse.run)
                    settled.append(location)
                elif entry.uri in refused:
                    self.held_back += 1
                    if known and step is Step.READ and known.verdict != Verdict.FAILED:
                        locations.withdraw_with_members(catalog, entry.uri)
                else:
                    if known and step is Step.READ:
                        locations.withdraw_with_members(catalog, entry.uri)
                    last = known.sha256 if known else None
                    todos.append(
                        FileToRead(
                            location, entry.uri, entry.size, entry.stated_sha256, entry.stated_size, last
                        )
                    )
            locations.mark_seen(catalog, seen, reuse.run)
            locations.add_todo(catalog, todos)
            add_notices(catalog, reuse.run, repeated)
        self.listed += len(met)
        self.to_read += len(todos)
        self._reporter.advance(len(met))
        self._reporter.saved(files_by_id(catalog, settled, containers=False))


def mark_gone_places(catalog: Catalog, run: int) -> None:
    """Mark as missing the files of each place that is no longer there.

    Nothing is deleted, since a folder that was moved looks just like a share that is not mounted.
    """
    suspects = {
        *runs.scanned_sources(catalog),
        *(fault.uri for fault in faults.open_faults(catalog)),
        *locations.unseen_duplicates(catalog, run),
    }
    gone: list[Source] = []
    for source in sorted(map(Source, suspects), key=lambda source: source.prefix):
        is_known = gone and source.prefix.startswith(gone[-1].prefix)
        if not is_known and source.is_gone and locations.any_within(catalog, source.uri, source.prefix):
            gone.append(_outermost_missing(source))
    with catalog.transaction():
        locations.mark_missing(catalog, ((place.uri, place.prefix) for place in gone))
        runs.pair_missing(catalog, run)
        notices = (Notice(place.uri, NoticeKind.GONE, "it is missing or empty") for place in gone)
        faults.replace_gone(catalog, run, notices)


def _outermost_missing(source: Source) -> Source:
    """The highest folder above a source that is missing too, or else the source."""
    parent = Source(os.path.dirname(source.uri))  # noqa: PTH120
    return _outermost_missing(parent) if parent != source and parent.is_missing else source
