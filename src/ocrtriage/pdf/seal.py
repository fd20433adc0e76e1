"""The comment near the end of a searchable copy that says what it was made from, and proves it unedited.

    %OCRTriage <the original's size> <its SHA-256> <the SHA-256 of all later bytes, less this line>

So the original is the start of the file, and can be had back with no password, catalog or backup. A PDF
that was made from an image does not hold it: the size is then 0, and the hash is the image's.
"""

import io
import re
from typing import BinaryIO, NamedTuple

from ocrtriage.hashing import sha256_of

_SEAL = re.compile(rb"%OCRTriage (\d{1,15}) ([0-9a-f]{64}) ([0-9a-f]{64})\n(?=(startxref\n\d+\n%%EOF\n))")
_BLOCK_BYTES = 1 << 20
_SEAL_WITHIN_BYTES = 256


class Seal(NamedTuple):
    original_size: int
    original_sha256: str

    @property
    def is_of_image(self) -> bool:
        return self.original_size == 0

    def line(self, later_bytes_sha256: str) -> bytes:
        return f"%OCRTriage {self.original_size} {self.original_sha256} {later_bytes_sha256}\n".encode()


def read_seal(file: BinaryIO, size: int | None = None) -> Seal | None:
    """Read the seal of the file, or of its first `size` bytes.

    None unless every byte is as it was written.
    """
    size = file.seek(0, io.SEEK_END) if size is None else size
    start = file.seek(max(size - _SEAL_WITHIN_BYTES, 0))
    tail = file.read(size - start)
    if not (found := _SEAL.search(tail)) or found.end(4) != len(tail):
        return None
    seal = Seal(int(found[1]), found[2].decode())
    if seal.original_size >= start + found.start():
        return None
    if sha256_of(file, seal.original_size, start + found.start(), found[4]) != found[3].decode():
        return None
    return (
        seal if seal.is_of_image or sha256_of(file, 0, seal.original_size) == seal.original_sha256 else None
    )


def has_any_seal(file: BinaryIO) -> bool:
    """Whether the file's last megabyte has a seal, even one that is broken or followed by another update."""
    file.seek(max(file.seek(0, io.SEEK_END) - _BLOCK_BYTES, 0))
    return _SEAL.search(file.read()) is not None
