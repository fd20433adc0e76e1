"""What is to become of each copy, by what scans have found of its original."""

import os
from collections.abc import Iterator
from enum import IntEnum

from ocrtriage.catalog import copies
from ocrtriage.catalog.copies import CopyRecord, Original
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import files_with
from ocrtriage.catalog.members import is_locked_away
from ocrtriage.model.locations import Location


class Fate(IntEnum):
    """In the order in which they are carried out, so that a path is free before a copy moves to it."""

    WITHDRAW = 1
    MOVE = 2
    ORPHAN = 3
    """Its original was deleted or ruined, so it may be the last one left."""
    FORGOTTEN = 4
    MISSING = 5
    """Its original lies in a place that has gone, which may be a share that is only unmounted."""
    KEEP = 6


def fate_of(record: CopyRecord, original: Original, *, in_place: bool) -> Fate:
    """`in_place` says that the copy's path is the one that its original's calls for."""
    if original.locked:
        return Fate.WITHDRAW
    if _is_intact(record, original):
        return Fate.KEEP if in_place else Fate.MOVE
    if not original.known:
        return Fate.FORGOTTEN
    if not record.orphaned and original.missing:
        had_changed = record.sha256 and original.sha256 not in (None, record.sha256)
        return Fate.WITHDRAW if had_changed else Fate.MISSING
    if not record.orphaned and original.unread and not original.listed:
        return Fate.KEEP
    return Fate.ORPHAN if record.orphaned and not original.elsewhere else Fate.WITHDRAW


def track_originals(catalog: Catalog) -> None:
    """Note whose original has moved, and whose is lost. After one more scan, that might not show any more."""
    with catalog.transaction():
        new_places = _NewPlaces(catalog)
        for record, original in copies.strays(catalog):
            if source := _may_have_moved(record, original) and new_places.take(record):
                copies.store_copy(catalog, record._replace(source=source, orphaned=False))
            elif _is_orphaned(record, original) != record.orphaned:
                copies.store_copy(catalog, record._replace(orphaned=not record.orphaned))


def is_copy(catalog: Catalog, source: Location) -> bool:
    """The output folder may have been scanned too."""
    return copies.copy_at(catalog, os.path.realpath(source.uri)) is not None


def has_become_original(record: CopyRecord) -> bool:
    """As when a link to it has taken its original's place."""
    return os.path.realpath(record.source.uri) == record.path


def _is_intact(record: CopyRecord, original: Original) -> bool:
    return original.listed and record.sha256 is not None and original.sha256 == record.sha256


def _is_orphaned(record: CopyRecord, original: Original) -> bool:
    if _is_intact(record, original):
        return False
    deleted = original.known and not (original.listed or original.missing or original.unread)
    return record.orphaned or ((deleted or original.ruined) and not original.locked)


def _may_have_moved(record: CopyRecord, original: Original) -> bool:
    if not (original.known and original.elsewhere) or _is_intact(record, original):
        return False
    out_of_reach = (original.missing and not original.moved) or (original.unread and not original.listed)
    return (record.orphaned or not out_of_reach) and not has_become_original(record)


class _NewPlaces:
    """The files that have a copy's content, and no copy in its folder. Each is given out once."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._left: dict[tuple[bytes, str, bool], Iterator[Location]] = {}

    def take(self, record: CopyRecord) -> Location | None:
        key = record.folder, str(record.sha256), record.is_clone
        return next(self._left.setdefault(key, self._without_copy(*key)), None)

    def _without_copy(self, *key: bytes | str | bool) -> Iterator[Location]:
        catalog, (_, sha256, is_clone) = self._catalog, key
        for place in (file.location for file in files_with(catalog, str(sha256))):
            taken = any((c.folder, c.sha256, c.is_clone) == key for c in copies.copies_of(catalog, place))
            unfit = (is_clone and place.members) or is_locked_away(catalog, place, str(sha256))
            if not (taken or unfit or is_copy(catalog, place)):
                yield place
