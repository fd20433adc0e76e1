"""Reading a local file or an S3 object."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import FileIO
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar

from ocrtriage import system
from ocrtriage.formats.content import READ_ATTEMPTS, Content, ReadError, spool
from ocrtriage.hashing import sha256_of
from ocrtriage.model.locations import S3_SCHEME, USUAL_ACCESS, S3Access

T = TypeVar("T")


class Hashed(NamedTuple):
    sha256: str
    marker: str


def file_marker(status: os.stat_result) -> str:
    """A string that changes whenever the file does: its size, dates and inode.

    A copy can forge size and date, but not the time of the last change to the inode.
    """
    return f"{status.st_size}:{status.st_mtime_ns}:{system.inode_change_ns(status)}:{status.st_ino}"


def current_marker(uri: bytes) -> str | None:
    """The marker of a local file that is there, or else None."""
    try:
        return file_marker(os.stat(uri))
    except (OSError, ValueError):
        return None


def read_content(
    uri: bytes,
    wanted: Callable[[bytes], bool] = lambda head: True,
    heartbeat: Callable[[], None] = lambda: None,
    s3: S3Access = USUAL_ACCESS,
) -> Content:
    """Spool a local file or an S3 object. The marker is that of what was read. Raises ReadError."""
    with _read_errors():
        if uri.startswith(S3_SCHEME):
            from ocrtriage.sources.s3 import read_object

            return read_object(uri, s3, lambda body: spool(body, wanted, heartbeat))
        content, status = _read_file(uri, lambda file: spool(file, wanted, heartbeat))
        content.marker, content.size = file_marker(status), status.st_size
        return content


def hash_file(path: bytes) -> Hashed:
    """Hash a local file, and give the marker that it had then. Raises ReadError."""
    with _read_errors():
        digest, status = _read_file(path, sha256_of)
    return Hashed(digest, file_marker(status))


def save_content(uri: bytes, target: Path, s3: S3Access = USUAL_ACCESS) -> Hashed:
    """Clone or copy a file or S3 object to a new, private file. Returns its hash and the source's marker."""
    with open(target, "x+b", opener=partial(os.open, mode=0o600)) as copy:

        def write(source: BinaryIO) -> None:
            copy.truncate(copy.seek(0))
            if not system.share_blocks(source, copy):
                shutil.copyfileobj(source, copy)

        if uri.startswith(S3_SCHEME):
            content = read_content(uri, s3=s3)
            with content.file:
                shutil.copyfileobj(content.file, copy)
            marker = str(content.marker)
        else:
            marker = file_marker(_read_file(uri, write)[1])
        copy.flush()
        system.flush_to_disk(copy.fileno())
        return Hashed(sha256_of(copy), marker)


def open_seekable(uri: bytes, heartbeat: Callable[[], None], s3: S3Access) -> BinaryIO:
    """Open a file without hashing it, to read parts. Only an S3 object is copied. Raises ReadError."""
    if uri.startswith(S3_SCHEME):
        return read_content(uri, heartbeat=heartbeat, s3=s3).file
    with _read_errors():
        if not os.path.isfile(uri):
            raise FileNotFoundError
        return open(uri, "rb", opener=_open_without_waiting)


@contextmanager
def _read_errors() -> Iterator[None]:
    """Turn an OSError in the block into a ReadError with its code."""
    try:
        yield
    except FileNotFoundError:
        raise ReadError("not_found", "the file is not there") from None
    except OSError as error:
        code = "permission" if isinstance(error, PermissionError) else "read_error"
        raise ReadError(code, f"the file cannot be read: {error.strerror or error}") from None


def _read_file(path: bytes, consume: Callable[[FileIO], T]) -> tuple[T, os.stat_result]:
    """Pass an open file to `consume`, again if it changes meanwhile. Returns the result and its status."""
    for _ in range(READ_ATTEMPTS):
        with open(path, "rb", buffering=0, opener=_open_without_waiting) as file:
            before = os.fstat(file.fileno())
            if not stat.S_ISREG(before.st_mode):
                raise ReadError("read_error", "it is not a regular file")
            result = consume(file)
            if file_marker(os.fstat(file.fileno())) == file_marker(before):
                return result, before
            if isinstance(result, Content):
                result.file.close()
    raise ReadError("changed", "the file kept changing while it was read")


def _open_without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | system.OPEN_WITHOUT_WAITING)
