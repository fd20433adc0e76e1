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
    """What to do with a copy.

    They are carried out in this order, so that a path is free before a move to it.
    """

    WITHDRAW = 1
    SET_ASIDE = 2
    """Its original has changed, by an edit or by damage. It becomes a private orphan under another name."""
    MOVE = 3
    ORPHAN = 4
    """Its original was deleted or may be damaged, so it may be the last good version."""
    FORGOTTEN = 5
    MISSING = 6
    """Its original lies in a place that has gone, which may be a share that is only unmounted."""
    KEEP = 7

    @property
    def is_outdated(self) -> bool:
        """The copy no longer matches its original's content or path."""
        return self in (Fate.WITHDRAW, Fate.SET_ASIDE, Fate.MOVE)


def fate_of(record: CopyRecord, original: Original, *, in_place: bool) -> Fate:
    """Decide what to do with a copy. `in_place` says that its path is the one that its original's calls for.

    Each withdrawal rests on something that a scan has seen. A state that is not foreseen here keeps the copy.
    """
    if original.locked:
        return Fate.WITHDRAW
    if _is_intact(record, original):
        return Fate.KEEP if in_place else Fate.MOVE
    if not original.known:
        return Fate.FORGOTTEN
    if record.orphaned:
        return Fate.WITHDRAW if original.elsewhere else Fate.ORPHAN
    if original.ruined or _is_deleted(original):
        return Fate.ORPHAN
    if _has_changed(record, original):
        return Fate.WITHDRAW if original.rewritten and not record.change_unproved else Fate.SET_ASIDE
    if original.missing:
        return Fate.MISSING
    if record.sha256 is None and original.listed and original.sha256 and not original.unread:
        return Fate.WITHDRAW  # it may show what it must not, and its original is there to make another from
    return Fate.KEEP


def track_originals(catalog: Catalog) -> None:
    """Record for each copy whether its original has moved, is lost or may be damaged.

    Call it after every scan, since one more scan might hide that.
    """
    with catalog.transaction():
        new_places = _NewPlaces(catalog)
        for record, original in copies.strays(catalog):
            if source := _may_have_moved(record, original) and new_places.take(record):
                noted = record._replace(source=source, orphaned=False, change_unproved=False)
            else:
                noted = record._replace(
                    orphaned=_is_orphaned(record, original),
                    change_unproved=_is_change_unproved(record, original),
                )
            if noted != record:
                copies.store_copy(catalog, noted)


def is_copy(catalog: Catalog, source: Location) -> bool:
    """Whether this file is one of ocrtriage's copies, as happens when an output folder is scanned too."""
    return copies.copy_at(catalog, os.path.realpath(source.uri)) is not None


def has_become_original(record: CopyRecord) -> bool:
    """Whether the original's path now leads to the copy itself, as through a link."""
    return os.path.realpath(record.source.uri) == record.path


def _is_intact(record: CopyRecord, original: Original) -> bool:
    """Whether the original is still at its path with the content that the copy was made from."""
    return original.listed and record.sha256 is not None and original.sha256 == record.sha256


def _is_orphaned(record: CopyRecord, original: Original) -> bool:
    """Whether the original is, or once was, deleted or ruined, and has not come back intact."""
    if _is_intact(record, original):
        return False
    return record.orphaned or ((_is_deleted(original) or original.ruined) and not original.locked)


def _is_deleted(original: Original) -> bool:
    return original.known and not (original.listed or original.missing or original.unread)


def _has_changed(record: CopyRecord, original: Original) -> bool:
    """Whether the original's path was seen to hold something other than what the copy was made from."""
    if record.sha256 is None or not (original.listed or original.missing):
        return False
    if original.sha256 is None:  # a scan hashes no file of an unsupported kind, but sees that it was touched
        return original.listed and not original.unread
    return original.sha256 != record.sha256


def _is_change_unproved(record: CopyRecord, original: Original) -> bool:
    """Whether the original has ever changed in a way that may be damage rather than an edit."""
    if _is_intact(record, original):
        return False
    is_in_doubt = _has_changed(record, original) and not (original.rewritten or original.unread)
    return record.change_unproved or is_in_doubt


def _may_have_moved(record: CopyRecord, original: Original) -> bool:
    """Whether the original has left its path, and another file has its content."""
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
