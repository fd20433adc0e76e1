"""Exchanging one file of the archive, so that no failure leaves less than a whole file."""

import os
import shutil
import stat
from pathlib import Path

from ocrtriage import system
from ocrtriage.errors import OcrtriageError
from ocrtriage.hashing import sha256_of
from ocrtriage.sources.reading import file_marker


def obstacle(path: Path, *, beside: bool = False) -> str | None:
    """Say why this file cannot be replaced safely. With `beside`, why no PDF can be put beside it."""
    status = path.lstat()
    if not stat.S_ISREG(status.st_mode):
        return "it is a link" if stat.S_ISLNK(status.st_mode) else "it is not a regular file"
    if not beside:
        if status.st_nlink > 1:
            return "it has hard links, which would keep the earlier content"
        if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
            return "it is read-only"
        if system.is_open_for_writing(path):
            return "another program has it open for writing"
    if not os.access(path.parent, os.W_OK):
        return "its folder is read-only"
    return system.why_not_take_after(path)


def put_in_place(
    content: Path, sha256: str, *, like: Path, marker: str, target: Path, part: Path, size: int | None = None
) -> None:
    """Write `content`, or its first `size` bytes, to `target`, with the rights and date of `like`.

    `like` must still have this `marker`. It is the only file that may be overwritten.
    If a failure leaves `target` empty, a StrandedError says where the whole file is.
    """
    with system.unnamed_file(part, inherit_list=True) as (file, put_at):
        # First while it is empty, because on a share it starts with the readers of its folder.
        system.take_attributes(file.fileno(), like)
        with content.open("rb") as source:  # it may be the target, and a share renames no open file
            shutil.copyfileobj(source, file)
        file.truncate(size)
        file.flush()
        system.take_attributes(file.fileno(), like)
        system.flush_to_disk(file.fileno())
        if sha256_of(file) != sha256:
            raise OcrtriageError(f"what was read from {content} does not have the recorded hash")
        require_unchanged(like, marker)
        put_at(target, overwrite=target == like)
    try:
        system.flush_folder(target.parent)
    except OSError as error:
        message = f"the new file is in place, but may not outlast a power cut ({error.strerror})"
        raise OSError(error.errno, message) from error


def require_unchanged(path: Path, marker: str) -> None:
    if file_marker(path.lstat()) != marker:
        raise OcrtriageError("it was changed just now, by another program")
