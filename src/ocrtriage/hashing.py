"""The SHA-256 of an open file, which is how contents, copies and exports are identified."""

import hashlib
import sys
from typing import IO

_BLOCK_BYTES = 1 << 20


def sha256_of(file: IO[bytes], start: int = 0, stop: int = sys.maxsize, suffix: bytes = b"") -> str:
    """The hexadecimal hash of the file's bytes from `start` to `stop` or its end, followed by `suffix`."""
    digest = hashlib.sha256()
    file.seek(start)
    while block := file.read(min(_BLOCK_BYTES, stop - file.tell())):
        digest.update(block)
    digest.update(suffix)
    return digest.hexdigest()
