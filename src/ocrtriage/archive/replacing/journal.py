"""Keeping the catalog true to the archive, wherever a run is cut short.

A replacement's row is committed before its file is touched. What happened is then read from the file's hash.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ocrtriage import system
from ocrtriage.archive.copies.fates import is_copy
from ocrtriage.archive.copies.parts import remove_parts
from ocrtriage.archive.copies.paths import as_path
from ocrtriage.catalog import copies, locations, members, replacements
from ocrtriage.catalog.analyses import stamp_of
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import locations_of
from ocrtriage.catalog.handover import hand_back
from ocrtriage.catalog.locations import FileState
from ocrtriage.catalog.replacements import Replacement
from ocrtriage.catalog.runs import NO_RUN
from ocrtriage.errors import UsageError
from ocrtriage.formats.content import ReadError
from ocrtriage.sources.reading import Hashed, hash_file
from ocrtriage.system import KEEPS_ATTRIBUTES, StrandedError, aside_name, part_name, refill, remove_file


@contextmanager
def sole_access(catalog: Catalog) -> Iterator[None]:
    """Keep other commands off the catalog for the block, after settling what an earlier run left."""
    if not KEEPS_ATTRIBUTES:
        raise UsageError(
            "On this system a file's owner and access list cannot be kept, so no file is exchanged."
            " Use `ocr --output DIR --mirror`."
        )
    with catalog.exclusive_of_all():
        remove_parts(catalog)
        settle_interrupted(catalog)
        yield


def settle_interrupted(catalog: Catalog) -> None:
    """Bring the catalog in line with each file whose exchange was cut short."""
    for replacement in replacements.under_way(catalog):
        with suppress(OSError, ReadError):  # out of reach for now
            settle(catalog, replacement)


@contextmanager
def change(catalog: Catalog, replacement: Replacement) -> Iterator[Path]:
    """Record an exchange before the block and its result afterwards. Yields a name for its temporary file."""
    part = part_name(as_path(replacement.path).parent)
    pending = replacements.store(catalog, replacement._replace(part=bytes(part)))
    try:
        yield part
    except StrandedError:
        raise  # The row stays under way, and the file where the message says, until the next run.
    except BaseException:
        with suppress(OSError, ReadError):  # the first error says more
            _conclude(catalog, pending)
        raise
    _conclude(catalog, pending)


def _conclude(catalog: Catalog, pending: Replacement) -> None:
    """Settle an exchange. If it never happened its row goes, unless that leads to a lost file's backup."""
    never_happened = not settle(catalog, pending) and pending.replaced_at is None
    if never_happened and (pending.is_beside or os.path.lexists(pending.path)):
        replacements.drop(catalog, pending)


def settle(catalog: Catalog, replacement: Replacement) -> bool:
    """Hash the file at a replacement's path and record what is there. Returns whether it is the copy."""
    path = replacement.path
    if not system.is_dir(as_path(path).parent):
        raise ReadError("not_found", "its folder is not there")
    if replacement.part:
        _tidy_up(replacement, as_path(replacement.part))
    found = content_at(path)
    is_gone_again = replacement.is_beside and found is None and os.path.lexists(replacement.source)
    with catalog.transaction():
        if found and found.sha256 == replacement.digest:
            replacements.mark_in_place(catalog, replacement)
            _note_content(catalog, replacement, found)
            return True
        if is_gone_again or (found and found.sha256 == replacement.sha256):
            _undo(catalog, replacement, found)
        else:
            replacements.store(catalog, replacement._replace(part=None))
    return False


def _tidy_up(replacement: Replacement, part: Path) -> None:
    """Remove an exchange's temporary files, after putting a whole file back at its path.

    Raises if it cannot.
    """
    path = as_path(replacement.path)
    aside = aside_name(part, path)

    def is_known(file: Path) -> bool:
        found = content_at(bytes(file))
        return found is not None and found.sha256 in (replacement.sha256, replacement.digest)

    refill(path, aside)
    if not replacement.is_beside and is_known(part):
        refill(path, part)
    # A file that was removed while it is open on a share keeps its name for a while, but cannot be read.
    with suppress(ReadError):
        if is_known(aside) and is_known(path):
            remove_file(aside)
    remove_file(part)


def content_at(path: bytes) -> Hashed | None:
    """Hash the file at this path. None if there is none. Raises if that cannot be told."""
    try:
        return None if stat.S_ISDIR(as_path(path).stat().st_mode) else hash_file(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _undo(catalog: Catalog, replacement: Replacement, found: Hashed | None) -> None:
    """Record that the original is back, or that the PDF beside an image is gone."""
    replacements.drop(catalog, replacement)
    if replacement.replaced_at is not None and stamp_of(catalog, replacement.sha256):
        hand_back(catalog, replacement)
    if found:
        _note_content(catalog, replacement, found)
    else:
        locations.mark_removed(catalog, replacement.path)


def _note_content(catalog: Catalog, replacement: Replacement, found: Hashed) -> None:
    """Record the path's new content as a scan would, so that the next one has nothing to read.

    A content that was never classified waits for that scan. A forgotten file stays forgotten.
    """
    path, stamp = replacement.path, stamp_of(catalog, found.sha256)
    known = locations.look_up(catalog, [path, replacement.source])
    listed = {uri: location.id for uri, location in known.items() if not location.deleted}
    copies.follow_replacement(catalog, path, replacement.digest, found.sha256)
    if stamp and listed:
        location = listed.get(path) or locations.add(catalog, path, NO_RUN)
        state = FileState(location, found.marker, found.sha256, stamp.size)
        locations.record(catalog, state, stamp.id, stamp.fingerprint, NO_RUN)
        members.roll_up(catalog, path)
    elif path in listed:
        locations.withdraw_result(catalog, listed[path])


def follow_moves(catalog: Catalog) -> None:
    """Update the replacements whose copy or image a scan has found at another path."""
    with catalog.transaction():
        places = _FreePlaces(catalog)
        # Gathered first, since two files may have swapped their names.
        moved = [
            (replacements.steps_to_original(replacements.at_path(catalog, last.path), last.digest), path)
            for last in replacements.with_copy_elsewhere(catalog)
            if (path := places.take(last.digest))
        ]
        for steps, path in moved:
            for step in steps:
                source = step.source if step.is_beside else path
                replacements.store(catalog, step._replace(path=path, source=source))
        for made in replacements.with_image_elsewhere(catalog):
            if image := places.take(made.sha256):
                replacements.store(catalog, made._replace(source=image))


class _FreePlaces:
    """The files that have a content, and no replacement that names them for it. Each is given out once."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._left: dict[str, Iterator[bytes]] = {}

    def take(self, sha256: str) -> bytes | None:
        return next(self._left.setdefault(sha256, self._free(sha256)), None)

    def _free(self, sha256: str) -> Iterator[bytes]:
        catalog = self._catalog
        for place in locations_of(catalog, sha256):
            if place.members or system.is_symlink(as_path(place.uri)) or is_copy(catalog, place):
                continue
            as_copy = (made.digest for made in replacements.at_path(catalog, place.uri))
            as_image = (made.sha256 for made in replacements.of_source(catalog, place.uri) if made.is_beside)
            if sha256 not in (*as_copy, *as_image):
                yield place.uri
