"""Searchable copies that are known by their own seals, and not by the catalog."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ocrtriage.archive.copies.folder import as_path
from ocrtriage.pdf.seal import Seal, has_any_seal, read_seal, sha256_of


class Revision(NamedTuple):
    """The start of a file, up to the end of an update that ocrtriage wrote."""

    sha256: str
    seal: Seal


def sealed_revisions(path: Path) -> list[Revision]:
    """The latest first. A copy may have a copy, so the last one's seal names the first original."""
    revisions = []
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        while size and (seal := read_seal(file, size)):
            revisions.append(
                Revision(revisions[-1].seal.original_sha256 if revisions else sha256_of(file, 0, size), seal)
            )
            size = seal.original_size
    return revisions


def is_edited_copy(path: Path) -> bool:
    """For a file that has no sealed revision."""
    with path.open("rb") as file:
        return file.read(5) == b"%PDF-" and has_any_seal(file)


def files_within(
    place: bytes, is_excluded: Callable[[bytes], bool], on_error: Callable[[OSError], None]
) -> Iterator[bytes]:
    """Regular files. No link is followed, but for `place` itself."""
    if as_path(place).is_file() and not is_excluded(place):
        yield place
    for folder, folders, names in os.walk(place, onerror=on_error) if as_path(place).is_dir() else ():
        folders[:] = sorted(name for name in folders if not is_excluded(os.path.join(folder, name)))  # noqa: PTH118
        for path in (os.path.join(folder, name) for name in sorted(names)):  # noqa: PTH118
            if as_path(path).is_file() and not as_path(path).is_symlink() and not is_excluded(path):
                yield path
