"""Searchable copies that are known by their own seals, and not by the catalog."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ocrtriage.archive.copies.paths import as_path
from ocrtriage.hashing import sha256_of
from ocrtriage.pdf.seal import Seal, has_any_seal, read_seal

_MARK, _HEAD_BYTES = b"/OCRTriageOriginalSHA256", 1 << 16  # a file that is written anew has it near its start


class Revision(NamedTuple):
    """The start of a file, up to the end of an update that ocrtriage wrote."""

    sha256: str
    seal: Seal


def sealed_revisions(path: Path) -> list[Revision]:
    """The latest first. A copy may have a copy, so the last one's seal names the first original."""
    revisions: list[Revision] = []
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        while size and (seal := read_seal(file, size)):
            revisions.append(
                Revision(revisions[-1].seal.original_sha256 if revisions else sha256_of(file, 0, size), seal)
            )
            size = seal.original_size
    return revisions


def looks_like_a_copy(path: Path) -> bool:
    """For a file that has no sealed revision."""
    with path.open("rb") as file:
        return (head := file.read(_HEAD_BYTES)).startswith(b"%PDF-") and (_MARK in head or has_any_seal(file))


def files_within(place: bytes, on_error: Callable[[OSError], None]) -> Iterator[bytes]:
    """Regular files. No link is followed, but for `place` itself."""
    if as_path(place).is_file():
        yield place
    for folder, folders, names in os.walk(place, onerror=on_error) if as_path(place).is_dir() else ():
        folders.sort()
        paths = (as_path(folder) / os.fsdecode(name) for name in sorted(names))
        yield from (bytes(path) for path in paths if path.is_file() and not path.is_symlink())
