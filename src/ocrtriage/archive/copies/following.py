"""Copies follow their originals: they move, go and change their permissions with them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from ocrtriage.archive.copies.access import PRIVATE, follow
from ocrtriage.archive.copies.fates import Fate, has_become_original, track_originals
from ocrtriage.archive.copies.folder import CopyFolder, Occupant, as_path, remove_parts
from ocrtriage.archive.copies.outputs import current_base
from ocrtriage.archive.copies.paths import aside_path
from ocrtriage.catalog import copies
from ocrtriage.catalog.copies import CopyRecord
from ocrtriage.catalog.database import Catalog
from ocrtriage.errors import OcrtriageError
from ocrtriage.formats.content import ReadError
from ocrtriage.model.locations import S3_SCHEME, USUAL_ACCESS, Location, Remark
from ocrtriage.sources.reading import open_seekable
from ocrtriage.sources.source import Source

NOT_OURS = "a file that ocrtriage did not write is in its place, or it was edited"
NAME_TAKEN = "another file's copy has the same name"
_WITHOUT_ORIGINAL = (Fate.ORPHAN, Fate.FORGOTTEN, Fate.MISSING)
_GIVING_WAY = (Fate.SET_ASIDE, Fate.MOVE, *_WITHOUT_ORIGINAL)


@dataclass
class CopyReport:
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


def fates(catalog: Catalog) -> Iterator[tuple[Fate, CopyRecord]]:
    """Every recorded copy, with what the next `ocr` run will do with it. Nothing is changed."""
    for path in copies.output_folders(catalog):
        yield from CopyFolder(catalog, path, current_base(catalog, path)).fates()


def follow_originals(catalog: Catalog, report: CopyReport, *, prune: bool) -> None:
    """In every folder that has had copies, unless it looks unmounted."""
    remove_parts(catalog)
    track_originals(catalog)
    for path in copies.output_folders(catalog):
        folder = CopyFolder(catalog, path, current_base(catalog, path))
        copies.store_base(catalog, path, folder.base)
        if Source(path).is_gone:
            continue
        for fate, record in sorted(folder.fates(), key=lambda pair: pair[0]):
            try:
                _carry_out(folder, fate, folder.put_aside.pop(record.path, record), report, prune)
            except (OSError, OcrtriageError) as error:
                report.failed.append(Remark(Location(record.path), cause_of(error)))


def gives_way(folder: CopyFolder, record: CopyRecord) -> bool:
    """Whether a copy must be kept, but has no claim to its path."""
    return folder.fate(record) in _GIVING_WAY and not has_become_original(record)


def make_room(folder: CopyFolder, path: bytes, report: CopyReport) -> None:
    """A leftover may also have the name of a folder above the path."""
    for name in (path, *map(bytes, folder.folders_above(as_path(path)))):
        if (record := copies.copy_at(folder.catalog, name)) and _may_be_moved(folder, record):
            _note_aside(name, folder.move_aside(copies.copy_at(folder.catalog, name) or record), report)


def clear_folder(folder: CopyFolder, path: bytes, report: CopyReport) -> None:
    """A file has taken the name of a folder. If that has only leftovers, they go to another."""
    records = copies.copies_below(folder.catalog, path)
    if all(_may_be_moved(folder, record) for record in records):
        aside = aside_path(path)
        for record in copies.copies_below(folder.catalog, path):
            _note_aside(record.path, folder.move(record, aside + record.path.removeprefix(path)), report)


def _may_be_moved(folder: CopyFolder, record: CopyRecord) -> bool:
    return gives_way(folder, record) and folder.occupant(record.path, record) is Occupant.OUR_COPY


def _note_aside(path: bytes, aside: CopyRecord, report: CopyReport) -> None:
    if path in report.kept:
        report.kept[aside.path] = report.kept.pop(path)


def cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def _carry_out(folder: CopyFolder, fate: Fate, record: CopyRecord, report: CopyReport, prune: bool) -> None:
    if fate is not Fate.KEEP and has_become_original(record):
        copies.drop_copy(folder.catalog, record.path)
        return
    found = folder.occupant(record.path, record)
    is_ours = found is Occupant.OUR_COPY
    record = copies.copy_at(folder.catalog, record.path) or record
    if fate is Fate.KEEP:
        if is_ours:
            folder.follow_access(record)
    elif fate is Fate.MISSING:
        if is_ours:
            report.kept[record.path] = fate
    elif fate in _WITHOUT_ORIGINAL and is_ours and not prune:
        report.kept[record.path] = fate
        folder.follow_access(record, widen=False)
    elif fate is Fate.MOVE and is_ours:
        _move(folder, record, report)
    elif fate is Fate.SET_ASIDE and is_ours and not _is_still_in_original(folder.catalog, record):
        _set_aside(folder, record, report)
    elif found is Occupant.OTHER_FILE and fate not in _WITHOUT_ORIGINAL:
        message = "it was edited, so it stays, though its original has changed or moved"
        report.failed.append(Remark(Location(record.path), message))
    else:
        folder.remove(record)
        report.pruned += is_ours and fate in _WITHOUT_ORIGINAL
        report.withdrawn += is_ours and fate not in _WITHOUT_ORIGINAL


def _is_still_in_original(catalog: Catalog, record: CopyRecord) -> bool:
    """Whether a clone's original was only touched or added to, so that it has every byte of the clone."""
    if not record.is_clone or record.source.uri.startswith(S3_SCHEME):
        return False
    if not (found := copies.copy_with_original(catalog, record.path)) or found[1].unread:
        return False  # what the last scan did not read is not read here either
    with (
        suppress(OSError, ReadError),
        as_path(record.path).open("rb") as clone,
        open_seekable(record.source.uri, lambda: None, USUAL_ACCESS) as original,
    ):
        return all(original.read(len(piece)) == piece for piece in iter(lambda: clone.read(1 << 20), b""))
    return False


def _set_aside(folder: CopyFolder, record: CopyRecord, report: CopyReport) -> None:
    """It is kept since the change may be damage, and closed to others since it may be a redaction.

    A run that prunes spares it too, since nobody has been told of it yet.
    """
    granted = follow(as_path(record.path), PRIVATE, record.granted, widen=False)
    copies.store_copy(folder.catalog, record := record._replace(granted=granted))
    aside = folder.move_aside(record._replace(orphaned=True))
    report.kept[aside.path] = Fate.SET_ASIDE


def _move(folder: CopyFolder, record: CopyRecord, report: CopyReport) -> None:
    path = folder.proper_path(record)
    make_room(folder, path, report)
    record = folder.follow_access(record)
    if not os.path.lexists(path):
        folder.move(record, path)
        report.moved += 1
        return
    other = copies.copy_at(folder.catalog, path)
    is_duplicate = other and (other.source, other.sha256) == (record.source, record.sha256)
    if not (is_duplicate and folder.occupant(path, other) is Occupant.OUR_COPY):
        raise OcrtriageError("its original has moved, but another file is in its new place")
    folder.remove(record)
    report.withdrawn += 1
