"""Members of an archive that can only be read from its start are unpacked once, into one temporary file."""

from functools import partial
from io import BufferedReader, RawIOBase
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from ocrtriage.formats.content import IN_MEMORY_BYTES, no_space
from ocrtriage.formats.inside import UnpackContext
from ocrtriage.formats.parts import Part


class Staging:
    def __init__(self, context: UnpackContext) -> None:
        self.file = context.stack.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))  # noqa: SIM115
        self._context = context
        self._start = self._end = 0

    def write(self, data: bytes) -> int:
        """Append data to the member being unpacked.

        Raises RefusalError past the byte budget, and ReadError.
        """
        self._end += len(data)
        self._context.check_size(self._end)
        self._context.heartbeat()
        try:
            self.file.seek(self._end - len(data))
            self.file.write(data)
            self.file.flush()
        except OSError as error:
            raise no_space(error) from None
        return len(data)

    def finish(self, name: str, *, locked: bool = False) -> Part:
        """End the member being unpacked, and return it as a part."""
        start, self._start = self._start, self._end
        return Part(name, partial(open_slice, self.file, start, self._end - start), self._end - start, locked)

    def discard(self) -> None:
        """Drop what was written of the member being unpacked."""
        self._end = self._start


def open_slice(file: IO[bytes], start: int, size: int) -> IO[bytes]:
    """Open `size` bytes of a file, from `start`, as a stream. Reading it moves the file's position."""
    return BufferedReader(_Slice(file, start, start + size))


class _Slice(RawIOBase):
    def __init__(self, file: IO[bytes], start: int, end: int) -> None:
        self._file, self._at, self._end = file, start, end

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._at)
        data = self._file.read(min(len(buffer), self._end - self._at))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
