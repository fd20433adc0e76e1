"""Every change to a folder of copies. A file is touched only if its hash proves that ocrtriage wrote it."""

import os
import re
import secrets
import stat
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from functools import cache
from pathlib import Path

from ocrtriage.archive.copies.access import PRIVATE, Access, Originals, access_of, follow, for_folder, grant
from ocrtriage.archive.copies.fates import Fate, fate_of, is_copy
from ocrtriage.archive.copies.paths import aside_path, relative_path
from ocrtriage.catalog import copies, locations
from ocrtriage.catalog.copies import CopyRecord, Original
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import locations_of
from ocrtriage.errors import OcrtriageError
from ocrtriage.hashing import sha256_of
from ocrtriage.model.locations import S3_SCHEME, Location
from ocrtriage.sources.reading import file_marker
from ocrtriage.system import AccessListError, make_private_folder, remove_file, rename_if_free

_PART_NAME = re.compile(r"[0-9a-f]{32}\.part")


class Occupant(Enum):
    """What lies at a copy's path."""

    NOTHING = auto()
    OUR_COPY = auto()
    OTHER_FILE = auto()


class CopyFolder:
    def __init__(self, catalog: Catalog, path: bytes, base: bytes) -> None:
        self.catalog, self.path, self.base = catalog, as_path(path), base
        self._originals = Originals(self.path)
        self._followed: set[Path] = set()
        self._scanned = ScannedCopies(catalog)
        self._is_elsewhere = cache(self._has_an_original)
        self.put_aside: dict[bytes, CopyRecord] = {}
        """By the path that each had."""

    def path_for(self, source: Location, *, is_image: bool) -> bytes:
        return bytes(self.path / relative_path(source, self.base, is_image=is_image))

    def proper_path(self, record: CopyRecord) -> bytes:
        found = copies.copy_with_original(self.catalog, record.path)
        return self.path_for(
            record.source, is_image=bool(found and found[1].is_image and not record.is_clone)
        )

    def fates(self) -> Iterator[tuple[Fate, CopyRecord]]:
        """Finish with it before writing."""
        for record, original in copies.copies_with_originals(self.catalog, bytes(self.path)):
            yield self._fate(record, original), record

    def fate(self, record: CopyRecord) -> Fate | None:
        """None if it is no longer recorded, or belongs to a folder within or around this one."""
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

    def is_unchanged(self, record: CopyRecord) -> bool:
        """Whether the very file that was recorded is at its path, rather than a duplicate of it."""
        return record.marker == file_marker(os.lstat(record.path))

    def occupant(self, path: bytes, record: CopyRecord | None) -> Occupant:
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

    def put(self, file: Path, record: CopyRecord) -> None:
        """Move a new copy to its record's path. An earlier one of the same original is replaced."""
        original = _original_path(record.source)
        wanted = (original and self._originals.access(original)) or PRIVATE
        earlier = copies.copy_at(self.catalog, record.path)
        if earlier and self.occupant(record.path, earlier) is Occupant.OUR_COPY:
            grant(file, access_of(as_path(record.path)))  # the user may have narrowed it
            granted = follow(file, wanted, earlier.granted)
        else:
            granted = grant(file, wanted)
        if original:
            with suppress(OSError):
                status = original.stat()
                os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
        if earlier:
            self.remove(earlier)
        self._land(file, record._replace(granted=granted))

    def move(self, record: CopyRecord, path: bytes) -> CopyRecord:
        """The copy must be ours, and the path free."""
        moved = self._land(as_path(record.path), record._replace(path=path))
        self.remove(record)
        return moved

    def move_aside(self, record: CopyRecord) -> CopyRecord:
        self.put_aside[record.path] = self.move(record, aside_path(record.path))
        return self.put_aside[record.path]

    def _land(self, file: Path, record: CopyRecord) -> CopyRecord:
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
        """Returns what was there. Another's file is left, and so is its record."""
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

    def _follow(self, record: CopyRecord, wanted: Access, *, widen: bool) -> CopyRecord:
        if (granted := follow(as_path(record.path), wanted, record.granted, widen=widen)) != record.granted:
            copies.store_copy(self.catalog, record := record._replace(granted=granted))
        return record

    def folders_above(self, target: Path) -> list[Path]:
        """Innermost first."""
        return [self.path / parent for parent in target.relative_to(self.path).parents[:-1]]

    def _make_folders(self, target: Path) -> None:
        for folder in reversed(self.folders_above(target)):
            if folder.is_symlink():
                raise OcrtriageError(f"{folder} is a link, and copies are not written through one")
            if not folder.exists():
                copies.store_folder(self.catalog, bytes(folder))
                make_private_folder(folder)
                copies.store_folder(self.catalog, bytes(folder), granted=access_of(folder).encoded())
                self._followed.discard(folder)

    def _follow_folders(self, record: CopyRecord) -> None:
        """They show names, so each is for the readers of the folder or container that it stands for."""
        if not (original := _original_path(record.source)):
            return
        inner_names = bytes(record.source).count(b"/", len(record.source.uri))
        counterparts = [original] * inner_names + list(original.parents)
        for folder, counterpart in zip(self.folders_above(as_path(record.path)), counterparts, strict=False):
            if folder not in self._followed and copies.was_made(self.catalog, bytes(folder)):
                if access := self._originals.access(counterpart):
                    before = copies.granted_to_folder(self.catalog, bytes(folder))
                    if (granted := follow(folder, for_folder(access), before)) != before:
                        copies.store_folder(self.catalog, bytes(folder), granted=granted)
                self._followed.add(folder)

    def _remove_empty_folders(self, target: Path) -> None:
        with suppress(OSError):
            for folder in self.folders_above(target):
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
        own = [uri for uri in locations.look_up(self._catalog, [record.path]) if os.path.realpath(uri) == uri]
        return list(dict.fromkeys([*own, *self._by_real_path(record.digest).get(record.path, ())]))

    def _with_content(self, digest: str | None) -> dict[bytes, list[bytes]]:
        paths = defaultdict(list)
        for uri in locations.outermost_with(self._catalog, digest):
            paths[os.path.realpath(uri)].append(uri)
        return paths


@contextmanager
def parts_folder(catalog: Catalog, within: Path) -> Iterator[Path]:
    """A private folder for files that are being written."""
    folder = within / f".ocrtriage-{secrets.token_hex(8)}"
    copies.store_folder(catalog, bytes(folder), temporary=True)
    try:
        make_private_folder(folder)
        yield folder
    finally:
        remove_parts(catalog)


def new_part(parts_folder: Path) -> Path:
    return parts_folder / f"{secrets.token_hex(16)}.part"


def remove_parts(catalog: Catalog) -> None:
    """Also those that a killed run left."""
    for folder in map(as_path, copies.temporary_folders(catalog)):
        with suppress(OSError):
            if folder.is_dir() and not folder.is_symlink():
                for part in folder.iterdir():
                    if _PART_NAME.fullmatch(part.name):
                        remove_file(part)
                folder.rmdir()
            if folder.parent.exists():
                copies.drop_folder(catalog, bytes(folder))


def as_path(path: bytes) -> Path:
    return Path(os.fsdecode(path))


def _original_path(source: Location) -> Path | None:
    return None if source.uri.startswith(S3_SCHEME) else as_path(source.uri)
