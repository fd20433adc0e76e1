"""Reading a local file or an S3 object."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from ocrtriage import system
from ocrtriage.formats.content import READ_ATTEMPTS, Content, Readable, ReadError, spool
from ocrtriage.model.locations import S3_SCHEME, USUAL_ACCESS, S3Access


def file_marker(status: os.stat_result) -> str:
    """A copy can forge size and date, but not the time of the last change to the inode."""
    return f"{status.st_size}:{status.st_mtime_ns}:{system.inode_change_ns(status)}:{status.st_ino}"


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
        return _read_file(uri, lambda file: spool(file, wanted, heartbeat))


def open_seekable(uri: bytes, heartbeat: Callable[[], None], s3: S3Access) -> BinaryIO:
    """For reading parts of a file, which the caller checks. Only an S3 object is copied. Raises ReadError."""
    if uri.startswith(S3_SCHEME):
        return read_content(uri, heartbeat=heartbeat, s3=s3).file
    with _read_errors():
        if not os.path.isfile(uri):
            raise FileNotFoundError
        return open(uri, "rb", opener=_open_without_waiting)


@contextmanager
def _read_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise ReadError("not_found", "the file is not there") from None
    except OSError as error:
        code = "permission" if isinstance(error, PermissionError) else "read_error"
        raise ReadError(code, f"the file cannot be read: {error.strerror or error}") from None


def _read_file(path: bytes, consume: Callable[[Readable], Content]) -> Content:
    for _ in range(READ_ATTEMPTS):
        with open(path, "rb", buffering=0, opener=_open_without_waiting) as file:
            before = os.fstat(file.fileno())
            if not stat.S_ISREG(before.st_mode):
                raise ReadError("read_error", "it is not a regular file")
            content = consume(file)
            content.marker, content.size = file_marker(before), before.st_size
            if file_marker(os.fstat(file.fileno())) == content.marker:
                return content
            content.file.close()
    raise ReadError("changed", "the file kept changing while it was read")


def _open_without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | system.OPEN_WITHOUT_WAITING)
