"""A file's bytes, read once from start to end for both their hash and their parser."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO, Protocol

from msgspec import Struct

from ocrtriage.errors import OcrtriageError
from ocrtriage.model.results import Problem

BLOCK_BYTES = 1 << 20
IN_MEMORY_BYTES = 32 << 20
READ_ATTEMPTS = 3
"""For a file that changes while it is read."""


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class ReadError(OcrtriageError):
    """A file could not be read, or is not what it was."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.problem = Problem(code, message)


class Content(Struct):
    """A copy of a file's bytes, with their hash and size."""

    file: BinaryIO
    """A seekable copy: in memory if small, otherwise in a temporary file that has no name."""
    head: bytes
    """The first block."""
    sha256: str | None
    """None when only the first block was wanted."""
    size: int | None
    marker: str | None = None
    """Changes when the source file does, so that a change shows without reading it."""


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
    """Write blocks to a seekable file: in memory while it is small, and then on disk with no name."""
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
            raise no_space(error) from None
    copy.seek(0)
    return copy


def no_space(error: OSError) -> ReadError:
    advice = "Free some space, or set TMPDIR to a larger disk"
    return ReadError("no_space", f"no temporary copy can be made: {error.strerror}. {advice}")


def _moved_to_disk(memory: BytesIO) -> BinaryIO:
    import tempfile

    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(memory.getvalue())
    return file
