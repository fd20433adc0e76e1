"""Copies follow their originals: they move, go and change their permissions with them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from ocrtriage.archive.copies.folder import CopyFolder, Occupant, as_path, remove_parts
from ocrtriage.archive.copies.paths import base_for
from ocrtriage.catalog import copies, runs
from ocrtriage.catalog.copies import CopyRecord, Original
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import files_with
from ocrtriage.catalog.members import is_locked_away
from ocrtriage.errors import OcrtriageError, UsageError
from ocrtriage.model.locations import S3_SCHEME, Location, Remark
from ocrtriage.sources.source import Source


class Fate(IntEnum):
    """In the order in which they are carried out, so that a path is free before a copy moves to it."""

    WITHDRAW = 1
    MOVE = 2
    ORPHAN = 3
    """Its original was deleted, so it may be the last one left."""
    KEEP = 4


@dataclass
class CopyReport:
    written: int = 0
    current: int = 0
    moved: int = 0
    withdrawn: int = 0
    pruned: int = 0
    orphans: list[Remark] = field(default_factory=list)
    refused: list[Remark] = field(default_factory=list)
    failed: list[Remark] = field(default_factory=list)
    flagged: list[Remark] = field(default_factory=list)


def fate_of(made_from: str | None, original: Original) -> Fate:
    if original.locked:
        return Fate.WITHDRAW
    if original.listed and made_from and original.sha256 == made_from:
        return Fate.KEEP
    if original.elsewhere:
        return Fate.MOVE
    if original.listed:
        return Fate.WITHDRAW
    return Fate.KEEP if original.unread else Fate.ORPHAN


def fates(catalog: Catalog) -> Iterator[tuple[Fate, CopyRecord]]:
    """Of the copies that do not simply stay. Nothing is changed."""
    for folder in copies.output_folders(catalog):
        for record, original in copies.copies_with_originals(catalog, folder):
            if (fate := fate_of(record.sha256, original)) is not Fate.KEEP and os.path.lexists(record.path):
                yield fate, record


def add_output_folder(catalog: Catalog, output: Path) -> bytes:
    folder = output.expanduser().resolve()
    base = _base(catalog, copies.output_folders(catalog).get(bytes(folder)))
    if base and not base.startswith(S3_SCHEME) and as_path(base).resolve() == folder:
        raise UsageError(f"{output} holds the originals, which are never replaced. Name another folder.")
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with CopyFolder(catalog, bytes(folder), base).parts_folder():
            pass
    except OSError as error:
        raise UsageError(f"Copies cannot be written to {output}: {error.strerror}.") from None
    copies.store_base(catalog, bytes(folder), base)
    return bytes(folder)


def follow_originals(catalog: Catalog, report: CopyReport, *, prune: bool) -> None:
    """In every folder that has had copies, unless it looks unmounted."""
    remove_parts(catalog)
    for path, base in copies.output_folders(catalog).items():
        if Source(path).is_gone:
            continue
        folder = CopyFolder(catalog, path, _base(catalog, base))
        copies.store_base(catalog, path, folder.base)
        due = [
            (fate_of(r.sha256, original), r) for r, original in copies.copies_with_originals(catalog, path)
        ]
        for fate, record in sorted(due, key=lambda pair: pair[0]):
            try:
                _carry_out(folder, fate, record, report, prune)
            except (OSError, OcrtriageError) as error:
                report.failed.append(Remark(Location(record.path), cause_of(error)))


def is_copy(catalog: Catalog, source: Location) -> bool:
    """The output folder may have been scanned too."""
    record = copies.copy_at(catalog, os.path.realpath(source.uri))
    return record is not None and not record.refusal


def cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def _base(catalog: Catalog, earlier: bytes | None) -> bytes:
    """The source folder to mirror. It stays while it has originals, so that copies do not move about."""
    if earlier is not None and copies.has_originals_below(catalog, earlier):
        return earlier
    shared_start = copies.shared_start_of_originals(catalog)
    return (earlier or b"") if shared_start is None else base_for(shared_start, runs.scanned_sources(catalog))


def _carry_out(folder: CopyFolder, fate: Fate, record: CopyRecord, report: CopyReport, prune: bool) -> None:
    if fate is not Fate.KEEP and os.path.realpath(record.source.uri) == record.path:
        copies.drop_copy(folder.catalog, record.path)  # a link has made it the original
        return
    found = folder.occupant(record.path, record)
    is_ours = found is Occupant.OUR_COPY
    record = copies.copy_at(folder.catalog, record.path) or record
    if fate is Fate.KEEP:
        if is_ours:
            folder.follow_access(record)
    elif fate is Fate.ORPHAN and is_ours and not prune:
        report.orphans.append(Remark(Location(record.path), ""))
    elif fate is Fate.MOVE and is_ours and _move(folder, record):
        report.moved += 1
    elif found is Occupant.OTHER_FILE and fate is not Fate.ORPHAN and not record.refusal:
        message = "it was edited, so it stays, though its original has changed or moved"
        report.failed.append(Remark(Location(record.path), message))
    else:
        folder.remove(record)
        report.pruned += is_ours and fate is Fate.ORPHAN
        report.withdrawn += is_ours and fate is not Fate.ORPHAN


def _move(folder: CopyFolder, record: CopyRecord) -> bool:
    """To a place of its content that lacks a copy, if there is one."""
    catalog, sha256 = folder.catalog, str(record.sha256)
    for file in files_with(catalog, sha256):
        if is_copy(catalog, file.location) or is_locked_away(catalog, file.location, sha256):
            continue
        path = folder.path_for(file.location, is_image=str(file.media_type).startswith("image/"))
        moved = record._replace(path=path, source=file.location)
        if path == record.path:
            copies.store_copy(catalog, moved)
            folder.follow_access(moved)
            return True
        if not os.path.lexists(path):
            folder.put(as_path(record.path), moved)
            folder.remove(record)
            return True
    return False
