"""Exchanging one file of the archive, so that its path holds a whole file at every moment."""

import hashlib
import os
import shutil
import stat
from pathlib import Path

from ocrtriage import system
from ocrtriage.errors import OcrtriageError
from ocrtriage.sources.reading import file_marker


def obstacle(path: Path, *, beside: bool = False) -> str | None:
    """Why this file is to be left alone. With `beside`, it stays, and a new file takes after it."""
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
    if not system.may_give_to(status, path.parent.stat()):
        return "only root could keep its owner and group"
    return None


def put_in_place(
    content: Path, sha256: str, *, like: Path, marker: str, target: Path, part: Path, size: int | None = None
) -> None:
    """Write `content` to `target`, with the owner, permissions, attributes and date of `like`.

    `like` must still have this `marker`. It is the only file that may be overwritten.
    """
    with content.open("rb") as source, system.unnamed_file(part) as (file, put_at):
        shutil.copyfileobj(source, file)
        file.truncate(size)
        file.flush()
        system.take_attributes(file.fileno(), like)
        system.flush_to_disk(file.fileno())
        file.seek(0)
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            raise OcrtriageError(f"what was read from {content} does not have the recorded hash")
        require_unchanged(like, marker)
        put_at(target, overwrite=target == like)
    system.flush_folder(target.parent)


def require_unchanged(path: Path, marker: str) -> None:
    if file_marker(path.lstat()) != marker:
        raise OcrtriageError("it was changed just now, by another program")
