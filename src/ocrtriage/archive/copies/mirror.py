"""A mirror: an output folder that also holds a clone of each file that has no searchable copy.

A clone shares its original's blocks where Linux and the disk allow, as on Btrfs and XFS, and else is copied.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ocrtriage import system
from ocrtriage.archive.copies.fates import Fate, is_copy
from ocrtriage.archive.copies.folder import CopyFolder, Occupant
from ocrtriage.archive.copies.parts import new_part, parts_folder
from ocrtriage.archive.copies.paths import as_path
from ocrtriage.catalog import copies, replacements
from ocrtriage.catalog.copies import CopyRecord, images_with_name_taken
from ocrtriage.catalog.faults import open_faults
from ocrtriage.catalog.files import Outermost, count_outermost, outermost_files
from ocrtriage.errors import OcrtriageError
from ocrtriage.model.locations import S3_SCHEME, Location, NoticeKind, Remark, S3Access
from ocrtriage.model.progress import Reporter
from ocrtriage.sources.reading import save_content
from ocrtriage.system import is_disk_full, share_blocks
from ocrtriage.wording import byte_size

_GROWTH, _BYTES_A_PAGE = 1.1, 20_000  # what a searchable copy may take
_BLOCK = 4096


def check_room(folder: CopyFolder) -> None:
    """Raise if the mirror's disk has no room for what the mirror lacks."""
    needed, free = bytes_needed(folder), shutil.disk_usage(folder.path).free
    if needed > free and (device := _cloning_device(folder)) is not None:
        needed = bytes_needed(folder, device)
    if needed > free:
        raise OcrtriageError(
            f"The mirror in {folder.path} needs {byte_size(needed)} more, and its disk has"
            f" {byte_size(free)} free. Nothing was added to it."
        )


def bytes_needed(folder: CopyFolder, cloning_device: int | None = None) -> int:
    """Estimate the size of what the mirror lacks. A clone of a file on `cloning_device` takes no room."""
    needed = 0
    for file, _ in _lacking(folder):
        size = -(-(file.size or 0) // _BLOCK) * _BLOCK
        if file.flagged_bytes:
            needed += round(file.flagged_bytes * _GROWTH) + file.flagged_pages * _BYTES_A_PAGE
        if not file.becomes_its_copy and (cloning_device is None or _device(file.uri) != cloning_device):
            needed += size
    return needed


def free_names(folder: CopyFolder) -> set[Location]:
    """Withdraw the copy of each image whose name a file of the archive needs, and return those images."""
    images = images_with_name_taken(folder.catalog)
    for image in images:
        record = copies.copy_at(folder.catalog, folder.path_for(image, is_image=True))
        if record and record.source == image and not record.is_clone and folder.fate(record) is Fate.KEEP:
            with suppress(OSError):  # the file that needs the name is then reported
                folder.report.withdrawn += folder.remove(record) is Occupant.OUR_COPY
    return images


def fill(folder: CopyFolder, s3: S3Access) -> None:
    """Clone into the mirror every file that it lacks. Call it once the searchable copies are in it."""
    report, reporter = folder.report, folder.reporter
    for fault in open_faults(folder.catalog):
        if fault.kind is not NoticeKind.GONE:
            report.failed.append(
                Remark(Location(fault.uri), "it could not be listed, so the mirror may lack its files")
            )
    reporter.start("Mirroring", count_outermost(folder.catalog))
    orphans = defaultdict(list)
    for record in copies.orphaned_clones(folder.catalog, bytes(folder.path)):
        orphans[record.digest].append(record)
    with parts_folder(folder.catalog, folder.path) as parts:
        for file, path in _lacking(folder, reporter):
            part = new_part(parts)
            try:
                digest = _clone(folder, file, path, part, s3)
                has_moved = _drop_earlier_name(folder, orphans.get(digest, []))
                report.moved, report.cloned = report.moved + has_moved, report.cloned + (not has_moved)
            except (OSError, OcrtriageError) as error:
                report.add_failure(Location(file.uri), error)
                part.unlink(missing_ok=True)
                if is_disk_full(error):
                    break


def _lacking(folder: CopyFolder, reporter: Reporter | None = None) -> Iterator[tuple[Outermost, bytes]]:
    """Yield the files that the mirror has neither a copy nor a clone of, each with its path there."""
    for file in outermost_files(folder.catalog):
        path = folder.path_for(Location(file.uri), is_image=False)
        if not (_is_there(folder, file, path) or is_copy(folder.catalog, Location(file.uri))):
            yield file, path
        if reporter:
            reporter.advance()


def _is_there(folder: CopyFolder, file: Outermost, path: bytes) -> bool:
    """Whether the mirror has an intact copy or clone of this file at `path`."""
    record = copies.copy_at(folder.catalog, path)
    if record is None or record.orphaned:
        return False
    if record.source == Location(file.uri):
        is_its_own = file.sha256 in (None, record.sha256)
    else:  # the copy of an image has the name of the PDF that `replace` put beside it
        beside = replacements.at_path(folder.catalog, file.uri)
        is_its_own = any((put.source, put.digest) == (record.source.uri, file.sha256) for put in beside)
    with suppress(OSError):
        return is_its_own and folder.occupant(path, record) is Occupant.OUR_COPY
    return False


def _clone(folder: CopyFolder, file: Outermost, path: bytes, part: Path, s3: S3Access) -> str:
    """Put the file into the mirror as it is, and return its hash."""
    if system.is_dir(as_path(path)):
        folder.clear_folder(path)
    folder.check_available(path)
    digest, marker = save_content(file.uri, part, s3)
    if file.sha256 not in (None, digest):
        raise OcrtriageError("the file has changed since it was scanned")
    source = Location(file.uri)
    folder.put(part, CopyRecord(path, bytes(folder.path), source, digest, "", digest, source_marker=marker))
    return digest


def _drop_earlier_name(folder: CopyFolder, orphans: list[CopyRecord]) -> bool:
    """Remove one of these orphaned clones, which have a new clone's bytes, and say whether one went.

    A scan cannot tell that a file which it does not hash has moved.
    """
    while orphans:
        record = orphans.pop()
        if (
            copies.copy_at(folder.catalog, record.path) == record
            and folder.remove(record) is Occupant.OUR_COPY
        ):
            folder.report.kept.pop(record.path, None)
            return True
    return False


def _cloning_device(folder: CopyFolder) -> int | None:
    """The device whose files can share their blocks with the mirror, by a trial with the first file."""
    for file, _ in _lacking(folder):
        if file.size and _device(file.uri) is not None and os.path.isfile(file.uri):  # noqa: PTH113
            with (
                suppress(OSError),
                parts_folder(folder.catalog, folder.path) as parts,
                as_path(file.uri).open("rb") as source,
                new_part(parts).open("xb") as target,
            ):
                return _device(file.uri) if share_blocks(source, target) else None
    return None


def _device(uri: bytes) -> int | None:
    with suppress(OSError):
        return None if uri.startswith(S3_SCHEME) else as_path(uri).stat().st_dev
    return None
