"""Bringing output folders to their wanted state, in the two halves of an `ocr` run.

Before OCR, `update_existing` removes, renames or keeps each copy that is there, by its original's fate.
After OCR, `add_missing` writes each wanted copy that the folder lacks.
"""

import os
from contextlib import suppress

from ocrtriage.archive.copies import mirror
from ocrtriage.archive.copies.access import PRIVATE, follow_permissions
from ocrtriage.archive.copies.fates import Fate, has_become_original, track_originals
from ocrtriage.archive.copies.folder import CopyFolder, CopyReport, Occupant
from ocrtriage.archive.copies.outputs import current_base
from ocrtriage.archive.copies.parts import remove_parts
from ocrtriage.archive.copies.paths import as_path, aside_path
from ocrtriage.archive.copies.writing import CopyWriter
from ocrtriage.catalog import copies
from ocrtriage.catalog.copies import CopyRecord, mirror_folders
from ocrtriage.catalog.database import Catalog
from ocrtriage.errors import OcrtriageError
from ocrtriage.formats.content import ReadError
from ocrtriage.model.locations import S3_SCHEME, USUAL_ACCESS, Location, Remark
from ocrtriage.model.progress import Reporter
from ocrtriage.settings import s3_access_of
from ocrtriage.sources.reading import open_seekable
from ocrtriage.sources.source import Source

_WITHOUT_ORIGINAL = (Fate.ORPHAN, Fate.FORGOTTEN)


def update_existing(catalog: Catalog, report: CopyReport, reporter: Reporter, *, prune: bool) -> None:
    """Carry out the fate of every recorded copy, except in a folder that looks unmounted."""
    remove_parts(catalog)
    track_originals(catalog)
    for path in copies.output_folders(catalog):
        folder = CopyFolder(catalog, path, current_base(catalog, path), report, reporter)
        copies.store_base(catalog, path, folder.base)
        if Source(path).is_gone:
            continue
        for fate, record in sorted(folder.fates(), key=lambda pair: pair[0]):
            try:
                _carry_out(folder, fate, record, prune)
            except (OSError, OcrtriageError) as error:
                report.add_failure(Location(record.path), error)


def writable_folders(catalog: Catalog, output: bytes | None, report: CopyReport) -> list[bytes]:
    """The output folders that are there and have room. Raises if `output` is a mirror that has none."""
    folders, mirrors = [], mirror_folders(catalog)
    for path, base in copies.output_folders(catalog).items():
        if path == output or not Source(path).is_gone:
            folder = CopyFolder(catalog, path, base, report)
            try:
                if path in mirrors:
                    mirror.check_room(folder)
                folders.append(path)
            except OcrtriageError as error:
                if path == output:
                    raise
                report.failed.append(Remark(Location(path), str(error)))
    return folders


def add_missing(folder: CopyFolder, writer: CopyWriter, *, is_named: bool, pdfa: bool, whole: bool) -> None:
    """Write what the folder lacks. A mirror, or the folder that the user named, wants every copy.

    Any other wants only new versions of the copies that it has. With `whole`, a mirror gets its other files.
    """
    if kind := mirror_folders(folder.catalog).get(bytes(folder.path)):
        writer.write(folder, adds=True, pdfa=kind.pdfa, nameless=mirror.free_names(folder))
        if whole:
            mirror.fill(folder, s3_access_of(writer.settings))
    else:
        writer.write(folder, adds=is_named, pdfa=pdfa)


def _carry_out(folder: CopyFolder, fate: Fate, planned: CopyRecord, prune: bool) -> None:
    """Do with a copy what its fate says, provided that the file is still the one that ocrtriage wrote."""
    catalog, report = folder.catalog, folder.report
    path = folder.renamed.pop(planned.path, planned.path)
    record = copies.copy_at(catalog, path)
    if record is None or record.identity != planned._replace(path=path).identity:
        return  # its file was gone, and another copy has moved to its path since the fate was decided
    if fate is not Fate.KEEP and has_become_original(record):
        copies.drop_copy(catalog, path)
        return
    found = folder.occupant(path, record)
    record = copies.copy_at(catalog, path) or record  # the check may have refreshed its marker
    if found is not Occupant.OUR_COPY:
        if record.marker and record.digest:  # the hash still tells it, should it come back
            copies.store_copy(catalog, record := record._replace(marker=None))
        if found is Occupant.NOTHING and fate not in (Fate.KEEP, Fate.MISSING):
            folder.remove(record)
        elif found is Occupant.OTHER_FILE and fate.is_outdated:
            raise OcrtriageError("it was edited, so it stays, though its original has changed or moved")
    elif fate is Fate.KEEP:
        folder.follow_access(record)
    elif fate is Fate.MISSING:
        report.kept[path] = fate
    elif fate in _WITHOUT_ORIGINAL and not prune:
        report.kept[path] = fate
        folder.follow_access(record, widen=False)
    elif fate in _WITHOUT_ORIGINAL:
        folder.remove(record)
        report.pruned += 1
    elif fate is Fate.MOVE:
        _move_to_proper_path(folder, record)
    elif fate is Fate.SET_ASIDE and not _is_still_in_original(catalog, record):
        _set_aside(folder, record)
    else:
        folder.remove(record)
        report.withdrawn += 1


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


def _set_aside(folder: CopyFolder, record: CopyRecord) -> None:
    """Rename a copy whose original has changed, and make it private: the change may be damage or a redaction.

    A run that prunes spares it too, since nobody has been told of it yet.
    """
    granted = follow_permissions(as_path(record.path), PRIVATE, record.granted, widen=False)
    copies.store_copy(folder.catalog, record := record._replace(granted=granted))
    aside = folder.move(record._replace(orphaned=True), aside_path(record.path))
    folder.report.kept[aside.path] = Fate.SET_ASIDE


def _move_to_proper_path(folder: CopyFolder, record: CopyRecord) -> None:
    """Move a copy to match its original's new path, or remove it if a duplicate is there already.

    Writing it anew would not do: a locked PDF's needs the password.
    """
    path = folder.proper_path(record)
    folder.make_room(path)
    record = folder.follow_access(record)
    if not os.path.lexists(path):
        folder.move(record, path)
        folder.report.moved += 1
        return
    other = copies.copy_at(folder.catalog, path)
    is_duplicate = other and (other.source, other.sha256) == (record.source, record.sha256)
    if not (is_duplicate and folder.occupant(path, other) is Occupant.OUR_COPY):
        raise OcrtriageError("its original has moved, but another file is in its new place")
    folder.remove(record)
    folder.report.withdrawn += 1
