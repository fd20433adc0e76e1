"""The output folders: which source folder each mirrors, and what becomes of one that was renamed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ocrtriage import system
from ocrtriage.archive.copies.fates import Fate, has_become_original
from ocrtriage.archive.copies.folder import CopyFolder, Occupant
from ocrtriage.archive.copies.parts import parts_folder
from ocrtriage.archive.copies.paths import as_path, base_for
from ocrtriage.catalog import copies, replacements, runs
from ocrtriage.catalog.copies import Mirror, mirror_folders, store_mirror
from ocrtriage.catalog.database import Catalog
from ocrtriage.errors import UsageError
from ocrtriage.model.locations import S3_SCHEME
from ocrtriage.sources.reading import file_marker
from ocrtriage.sources.source import Source
from ocrtriage.system import make_private_folder


def add_output_folder(catalog: Catalog, output: Path, *, mirror: bool, pdfa: bool) -> bytes:
    """Check, create and record an output folder, and return its path.

    A mirror stays one, and so does a mirror in PDF/A.
    """
    path = bytes(output.expanduser().resolve())
    base = current_base(catalog, path)
    if base and not base.startswith(S3_SCHEME) and as_path(base).resolve() == as_path(path):
        raise UsageError(f"{output} holds the originals, which are never replaced. Name another folder.")
    if (
        mirror
        and base
        and not base.startswith(S3_SCHEME)
        and as_path(path) in as_path(base).resolve().parents
    ):
        raise UsageError(f"The archive lies within {output}. Give the mirror a folder of its own.")
    if replacements.any_within(catalog, path, Source(path).prefix, "backup"):
        raise UsageError(f"{output} holds the backups of replaced files. Name another folder.")
    folder = CopyFolder(catalog, path, base)
    try:
        if not system.is_dir(folder.path):
            folder.path.parent.mkdir(parents=True, exist_ok=True)
            make_private_folder(folder.path)
        with parts_folder(catalog, folder.path):
            pass
    except OSError as error:
        raise UsageError(f"Copies cannot be written to {output}: {error.strerror}.") from None
    copies.store_base(catalog, path, base)
    for earlier in gone_folders(catalog):
        if earlier != path:
            _adopt(folder, earlier)
    if (before := mirror_folders(catalog).get(path)) or mirror:
        store_mirror(catalog, path, Mirror(pdfa or bool(before and before.pdfa)))
    return path


def gone_folders(catalog: Catalog) -> list[bytes]:
    """The output folders that had copies, and are missing or empty."""
    folders = copies.output_folders(catalog)
    return [path for path in folders if Source(path).is_gone and copies.count_copies(catalog, path)]


def current_base(catalog: Catalog, folder: bytes) -> bytes:
    """The source folder that this output folder mirrors.

    It stays the same while it has originals, so that copies do not move about.
    """
    earlier = copies.output_folders(catalog).get(folder)
    if earlier is not None and copies.has_originals_below(catalog, earlier):
        return earlier
    if earlier and copies.has_missing_below(catalog, earlier):
        # It may be only unmounted, which is no reason to move the copies of other sources.
        fates = [fate for fate, _ in CopyFolder(catalog, folder, earlier).fates()]
        if Fate.KEEP in fates:
            return earlier
    shared_start = copies.shared_start_of_originals(catalog)
    return (earlier or b"") if shared_start is None else base_for(shared_start, runs.scanned_sources(catalog))


def _adopt(folder: CopyFolder, earlier: bytes) -> None:
    """Take over the records of a folder that has gone, for the files here that have their path and hash."""
    catalog, path = folder.catalog, bytes(folder.path)
    adopted, was_renamed = 0, False
    for record, _ in list(copies.copies_with_originals(catalog, earlier)):
        here = record._replace(path=path + record.path.removeprefix(earlier), folder=path)
        if copies.copy_at(catalog, here.path) or has_become_original(here):
            continue
        with suppress(OSError):
            if folder.occupant(here.path, here) is Occupant.OUR_COPY:
                adopted += 1
                if here.marker == file_marker(os.lstat(here.path)):  # the very file, not a duplicate
                    was_renamed = True
                    copies.store_copy(catalog, here)
    if not adopted:
        return
    with catalog.transaction():
        copies.store_base(catalog, path, copies.output_folders(catalog)[earlier])
        if mirror := mirror_folders(catalog).get(earlier):
            store_mirror(catalog, path, mirror)
        for made, (temporary, granted) in copies.folders_below(catalog, earlier).items():
            if system.is_dir(as_path(inner := path + made.removeprefix(earlier))):
                copies.store_folder(catalog, inner, temporary=temporary, granted=granted)
        if was_renamed:  # otherwise these are duplicates, and the earlier folder may be only unmounted
            copies.drop_output_folder(catalog, earlier)


def unsettled_copies(catalog: Catalog) -> Iterator[tuple[Fate, bytes]]:
    """The fate and path of each copy that will not simply stay, in every output folder."""
    for path in copies.output_folders(catalog):
        for fate, record in CopyFolder(catalog, path, current_base(catalog, path)).fates():
            if fate is not Fate.KEEP:
                yield fate, record.path
