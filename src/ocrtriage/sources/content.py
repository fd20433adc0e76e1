"""Reading a file once, from start to end, for both its hash and its parser."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO, Protocol

from ocrtriage import system
from ocrtriage.errors import OcrtriageError
from ocrtriage.model.locations import S3_SCHEME, USUAL_ACCESS, S3Access
from ocrtriage.model.results import Problem

BLOCK_BYTES = 1 << 20
IN_MEMORY_BYTES = 32 << 20
READ_ATTEMPTS = 3


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class ReadError(OcrtriageError):
    """A file could not be read, or is not what it was."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.problem = Problem(code, message)


@dataclass(slots=True)
class Content:
    file: BinaryIO
    """A seekable copy: in memory if small, otherwise in a temporary file that has no name."""
    head: bytes
    """The first block."""
    sha256: str | None
    """None when only the first block was wanted."""
    size: int | None
    marker: str | None = None


def spool(
    source: Readable,
    wanted: Callable[[bytes], bool] = lambda head: True,
    heartbeat: Callable[[], None] = lambda: None,
) -> Content:
    """Copy and hash a stream. If it has several blocks and the first is not `wanted`, stop there."""
    head = source.read(BLOCK_BYTES)
    while (block := source.read(BLOCK_BYTES)) and len(head) < BLOCK_BYTES:  # pipes give short reads
        head += block
    if block and not wanted(head):
        return Content(BytesIO(head), head, None, None)
    digest = hashlib.sha256(head)

    def rest(block: bytes) -> Iterator[bytes]:
        while block:
            digest.update(block)
            yield block
            heartbeat()
            block = source.read(BLOCK_BYTES)

    copy = copy_blocks(head, rest(block))
    size = copy.seek(0, os.SEEK_END)
    copy.seek(0)
    return Content(copy, head, digest.hexdigest(), size)


def copy_blocks(head: bytes, rest: Iterable[bytes]) -> BinaryIO:
    copy: BinaryIO = BytesIO(head)
    copy.seek(len(head))
    for block in rest:
        try:
            if copy.tell() >= IN_MEMORY_BYTES and isinstance(copy, BytesIO):
                copy = _moved_to_disk(copy)
            copy.write(block)
            copy.flush()
        except OSError as error:
            with suppress(OSError):
                copy.close()
            advice = "Free some space, or set TMPDIR to a larger disk"
            raise ReadError(
                "no_space", f"no temporary copy can be made: {error.strerror}. {advice}"
            ) from None
    copy.seek(0)
    return copy


def _moved_to_disk(memory: BytesIO) -> BinaryIO:
    import tempfile

    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(memory.getvalue())
    return file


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


def open_content(uri: bytes, sha256: str, heartbeat: Callable[[], None], s3: S3Access) -> BinaryIO:
    """A seekable copy of a file as it was classified, for the caller to close. Raises ReadError."""
    content = read_content(uri, heartbeat=heartbeat, s3=s3)
    if content.sha256 != sha256:
        content.file.close()
        raise ReadError("changed", "the file has changed since it was scanned")
    return content.file
