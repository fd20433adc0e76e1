"""Every change to a folder of copies. A file is touched only if its hash proves that ocrtriage wrote it."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from pathlib import Path

from ocrtriage import system
from ocrtriage.archive.copies.access import (
    PRIVATE,
    OriginalPermissions,
    Permissions,
    access_of,
    follow_permissions,
    for_folder,
    grant,
)
from ocrtriage.archive.copies.fates import Fate, fate_of, has_become_original, is_copy
from ocrtriage.archive.copies.paths import as_path, aside_path, relative_path
from ocrtriage.catalog import copies, locations
from ocrtriage.catalog.copies import CopyRecord, Original
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import locations_of
from ocrtriage.errors import DISK_FULL, OcrtriageError, cause_of
from ocrtriage.hashing import sha256_of
from ocrtriage.model.locations import S3_SCHEME, Location, Remark
from ocrtriage.model.progress import SILENT, FileChange, Reporter
from ocrtriage.sources.reading import file_marker
from ocrtriage.system import AccessListError, is_disk_full, make_private_folder, remove_file, rename_if_free

NOT_OURS = "a file that ocrtriage did not write is in its place, or it was edited"
NAME_TAKEN = "another file's copy has the same name"


@dataclass
class CopyReport:
    """What a run did to the output folders."""

    written: int = 0
    current: int = 0
    cloned: int = 0
    """Files that went into a mirror as they are."""
    moved: int = 0
    withdrawn: int = 0
    pruned: int = 0
    kept: dict[bytes, Fate] = field(default_factory=dict)
    """The copies that stay without an original."""
    refused: list[Remark] = field(default_factory=list)
    failed: list[Remark] = field(default_factory=list)
    flagged: list[Remark] = field(default_factory=list)
    not_pdfa: list[Remark] = field(default_factory=list)
    written_anew: list[Remark] = field(default_factory=list)
    """Each with what it lacks of its original."""
    stopped: str | None = None
    """Set if a disk was full."""

    def add_failure(self, location: Location, error: Exception) -> None:
        self.failed.append(Remark(location, cause_of(error)))
        if is_disk_full(error):
            self.stopped = DISK_FULL


class Occupant(Enum):
    """What lies at a copy's path."""

    NOTHING = auto()
    OUR_COPY = auto()
    OTHER_FILE = auto()


class CopyFolder:
    """An output folder that mirrors the source folder `base`. What is done to it goes in `report`."""

    def __init__(
        self,
        catalog: Catalog,
        path: bytes,
        base: bytes,
        report: CopyReport | None = None,
        reporter: Reporter = SILENT,
    ) -> None:
        self.catalog, self.path, self.base, self.reporter = catalog, as_path(path), base, reporter
        self.report = report or CopyReport()
        self.renamed: dict[bytes, bytes] = {}
        """The new path of each copy that had to give way to another, by its old one."""
        self._originals = OriginalPermissions(self.path)
        self._followed: set[Path] = set()
        self._scanned = ScannedCopies(catalog)
        self._is_elsewhere = cache(self._has_an_original)

    def path_for(self, source: Location, *, is_image: bool) -> bytes:
        """The path in this folder for the copy of `source`."""
        return bytes(self.path / relative_path(source, self.base, is_image=is_image))

    def proper_path(self, record: CopyRecord) -> bytes:
        """The path that a recorded copy should have, now that its original may have moved."""
        found = copies.copy_with_original(self.catalog, record.path)
        return self.path_for(
            record.source, is_image=bool(found and found[1].is_image and not record.is_clone)
        )

    def fates(self) -> Iterator[tuple[Fate, CopyRecord]]:
        """Yield each of this folder's copies with its fate. Exhaust it before writing."""
        for record, original in copies.copies_with_originals(self.catalog, bytes(self.path)):
            yield self._fate(record, original), record

    def fate(self, record: CopyRecord) -> Fate | None:
        """The fate of one copy. None if it is no longer recorded, or belongs to another output folder."""
        found = copies.copy_with_original(self.catalog, record.path)
        return self._fate(*found) if found and record.folder == bytes(self.path) else None

    def _fate(self, record: CopyRecord, original: Original) -> Fate:
        if record.orphaned and original.elsewhere:  # a clone that a scan has met is no original
            original = original._replace(elsewhere=self._is_elsewhere(str(record.sha256)))
        is_image = original.is_image and not record.is_clone
        in_place = record.path == self.path_for(record.source, is_image=is_image)
        return fate_of(record, original, in_place=in_place)

    def _has_an_original(self, sha256: str) -> bool:
        return not all(is_copy(self.catalog, place) for place in locations_of(self.catalog, sha256))

    def occupant(self, path: bytes, record: CopyRecord | None) -> Occupant:
        """Tell whether the file at this path is the recorded copy, unchanged.

        It is hashed only if its marker has changed, and the record then gets the new marker.
        """
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return Occupant.NOTHING
        if record is None or not stat.S_ISREG(status.st_mode) or os.path.realpath(path) != path:
            return Occupant.OTHER_FILE
        if record.marker == file_marker(status):
            return Occupant.OUR_COPY
        if record.digest is None and record.marker != f"{status.st_size}:{status.st_mtime_ns}":
            return Occupant.OTHER_FILE
        with as_path(path).open("rb") as file:
            digest = sha256_of(file)
        if record.digest not in (None, digest):
            return Occupant.OTHER_FILE
        copies.store_copy(self.catalog, record._replace(digest=digest, marker=file_marker(status)))
        return Occupant.OUR_COPY

    def holds(self, wanted: CopyRecord) -> CopyRecord | None:
        """The record of the intact copy at the wanted path, if it has the wanted original and recipe."""
        record = copies.copy_at(self.catalog, wanted.path)
        is_same = record and record.identity == wanted.identity
        return record if is_same and self.occupant(wanted.path, record) is Occupant.OUR_COPY else None

    def check_available(self, path: bytes, source: Location | None = None) -> None:
        """Raise unless a new copy may take this path. An earlier copy of `source` there may be replaced."""
        record = copies.copy_at(self.catalog, path)
        found = self.occupant(path, record)
        if found is Occupant.OTHER_FILE:
            raise OcrtriageError(NOT_OURS)
        if record and found is Occupant.OUR_COPY:
            is_replaced = record.source == source and not record.orphaned
            if not (is_replaced or self._gives_way(record)):
                raise OcrtriageError(NAME_TAKEN)

    def put(self, file: Path, record: CopyRecord) -> None:
        """Move a newly written file to its record's path, with its original's permissions and date.

        This is the only place where a copy is overwritten. A clone never overwrites anything.
        """
        self.make_room(record.path)
        self.check_available(record.path, None if record.is_clone else record.source)
        original = _original_path(record.source)
        wanted = (original and self._originals.access(original)) or PRIVATE
        earlier = copies.copy_at(self.catalog, record.path)
        if earlier and self.occupant(record.path, earlier) is Occupant.OUR_COPY:
            grant(file, access_of(as_path(record.path)))  # the user may have narrowed it
            granted = follow_permissions(file, wanted, earlier.granted)
        else:
            granted = grant(file, wanted)
        if original:
            with suppress(OSError):
                status = original.stat()
                os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
        if earlier:
            self._delete(earlier)
        self._land(file, record._replace(granted=granted))
        self.reporter.changed(FileChange.WRITTEN, record.path)

    def make_room(self, path: bytes) -> None:
        """Rename any leftover copy that lies at this path, or that has the name of a folder above it."""
        for name in (path, *map(bytes, self._folders_above(as_path(path)))):
            if self._may_be_renamed(name):
                self._rename_leftover(name, aside_path(name))

    def clear_folder(self, path: bytes) -> None:
        """Rename the folder at this path, whose name a file now needs, if it holds only leftover copies."""
        inside, aside = [record.path for record in copies.copies_below(self.catalog, path)], aside_path(path)
        if all(map(self._may_be_renamed, inside)):
            for name in inside:
                self._rename_leftover(name, aside + name.removeprefix(path))

    def _gives_way(self, record: CopyRecord) -> bool:
        """Whether a copy must be kept, but has no claim to its path."""
        return self.fate(record) not in (None, Fate.KEEP, Fate.WITHDRAW) and not has_become_original(record)

    def _may_be_renamed(self, path: bytes) -> bool:
        record = copies.copy_at(self.catalog, path)
        return bool(record and self._gives_way(record) and self.occupant(path, record) is Occupant.OUR_COPY)

    def _rename_leftover(self, path: bytes, new_path: bytes) -> None:
        record = copies.copy_at(self.catalog, path)
        assert record
        self.renamed[path] = self.move(record, new_path).path
        if path in self.report.kept:
            self.report.kept[new_path] = self.report.kept.pop(path)

    def move(self, record: CopyRecord, path: bytes) -> CopyRecord:
        """Rename a copy and update its record. The copy must be ours, and the path free."""
        moved = self._land(as_path(record.path), record._replace(path=path))
        self._delete(record)
        self.reporter.changed(FileChange.MOVED_HERE, path)
        return moved

    def _land(self, file: Path, record: CopyRecord) -> CopyRecord:
        """Record a copy, and rename `file` to its path. Raises if that path is taken."""
        target = as_path(record.path)
        self._make_folders(target)
        self._follow_folders(record)
        # First, so that a copy which lands just before a kill is known to be ours.
        copies.store_copy(self.catalog, record._replace(marker=None))
        try:
            rename_if_free(file, target)
        except OSError:
            copies.drop_copy(self.catalog, record.path)
            raise
        copies.store_copy(self.catalog, record := record._replace(marker=file_marker(target.lstat())))
        return record

    def remove(self, record: CopyRecord) -> Occupant:
        """Delete a copy and its record, and return what was there.

        Another's file is left, with the record.
        """
        if (found := self._delete(record)) is Occupant.OUR_COPY:
            self.reporter.changed(FileChange.REMOVED, record.path)
        return found

    def _delete(self, record: CopyRecord) -> Occupant:
        """Do the work of `remove` without logging it. Folders that we made go too, once they are empty."""
        found = self.occupant(record.path, record)
        if found is Occupant.OUR_COPY:
            remove_file(as_path(record.path))
        if found is not Occupant.OTHER_FILE:
            with self.catalog.transaction():
                copies.drop_copy(self.catalog, record.path)
                for uri in self._scanned.paths_of(record):
                    locations.mark_removed(self.catalog, uri)
            self._remove_empty_folders(as_path(record.path))
        return found

    def follow_access(self, record: CopyRecord, *, widen: bool = True) -> CopyRecord:
        """Give a copy and its folders the permissions of its original. Without `widen`, only narrow them."""
        if not (original := _original_path(record.source)):
            return record
        try:
            wanted = self._originals.access(original)
            if wanted is None and not widen:
                wanted = self._originals.behind_folders(access_of(as_path(record.path)), original)
        except AccessListError as error:
            self._follow(record, PRIVATE, widen=False)
            raise OcrtriageError(f"it is private for now, because {error.strerror}") from error
        record = self._follow(record, wanted, widen=widen) if wanted else record
        self._follow_folders(record)
        return record

    def _follow(self, record: CopyRecord, wanted: Permissions, *, widen: bool) -> CopyRecord:
        """Bring a copy's permissions in line with `wanted`, and store and return its updated record."""
        if (
            granted := follow_permissions(as_path(record.path), wanted, record.granted, widen=widen)
        ) != record.granted:
            copies.store_copy(self.catalog, record := record._replace(granted=granted))
        return record

    def _folders_above(self, target: Path) -> list[Path]:
        """The folders between a copy and the output folder, innermost first."""
        return [self.path / parent for parent in target.relative_to(self.path).parents[:-1]]

    def _make_folders(self, target: Path) -> None:
        """Create and record the missing folders above a copy, private at first. Raises at a link."""
        for folder in reversed(self._folders_above(target)):
            if system.is_symlink(folder):
                raise OcrtriageError(f"{folder} is a link, and copies are not written through one")
            if not system.exists(folder):
                copies.store_folder(self.catalog, bytes(folder))
                make_private_folder(folder)
                copies.store_folder(self.catalog, bytes(folder), granted=access_of(folder).encoded())
                self._followed.discard(folder)

    def _follow_folders(self, record: CopyRecord) -> None:
        """Give each folder above a copy the readers of the folder or container that it stands for."""
        if not (original := _original_path(record.source)):
            return
        inner_names = bytes(record.source).count(b"/", len(record.source.uri))
        counterparts = [original] * inner_names + list(original.parents)
        for folder, counterpart in zip(self._folders_above(as_path(record.path)), counterparts, strict=False):
            if folder not in self._followed and copies.was_made(self.catalog, bytes(folder)):
                if access := self._originals.access(counterpart):
                    before = copies.granted_to_folder(self.catalog, bytes(folder))
                    if (granted := follow_permissions(folder, for_folder(access), before)) != before:
                        copies.store_folder(self.catalog, bytes(folder), granted=granted)
                self._followed.add(folder)

    def _remove_empty_folders(self, target: Path) -> None:
        with suppress(OSError):
            for folder in self._folders_above(target):
                if not copies.was_made(self.catalog, bytes(folder)) or folder.resolve() != folder:
                    return
                folder.rmdir()
                copies.drop_folder(self.catalog, bytes(folder))


class ScannedCopies:
    """The paths under which scans have met copies. Many files may have a clone's content."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._by_real_path = cache(self._with_content)

    def paths_of(self, record: CopyRecord) -> list[bytes]:
        """The URIs under which the catalog lists this copy as a scanned file."""
        own = [uri for uri in locations.look_up(self._catalog, [record.path]) if os.path.realpath(uri) == uri]
        return list(dict.fromkeys([*own, *self._by_real_path(record.digest).get(record.path, ())]))

    def _with_content(self, digest: str | None) -> dict[bytes, list[bytes]]:
        paths = defaultdict(list)
        for uri in locations.outermost_with(self._catalog, digest):
            paths[os.path.realpath(uri)].append(uri)
        return paths


def _original_path(source: Location) -> Path | None:
    return None if source.uri.startswith(S3_SCHEME) else as_path(source.uri)
