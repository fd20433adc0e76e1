"""Finding bytes in a seekable file, one block at a time."""

import os
import re
from collections.abc import Callable, Iterator
from typing import IO

from ocrtriage.formats.content import BLOCK_BYTES

_OVERLAP_BYTES = 16
"""No pattern here matches more than this."""
_NEAR_BYTES = 4096


def size_of(file: IO[bytes]) -> int:
    return file.seek(0, os.SEEK_END)


def read_between(file: IO[bytes], start: int, end: int) -> bytes:
    start = file.seek(max(start, 0))
    return file.read(max(end - start, 0))


def find_all(
    file: IO[bytes],
    pattern: re.Pattern[bytes],
    start: int,
    end: int,
    heartbeat: Callable[[], None] = lambda: None,
) -> Iterator[int]:
    """Yield the offset of each match between `start` and `end`."""
    for at in range(start, end, BLOCK_BYTES):
        block = read_between(file, at, min(at + BLOCK_BYTES + _OVERLAP_BYTES, end))
        yield from (at + match.start() for match in pattern.finditer(block) if match.start() < BLOCK_BYTES)
        heartbeat()


def find_last(file: IO[bytes], word: bytes, start: int, end: int) -> int | None:
    """The offset of the last `word` between `start` and `end`, or None. The search starts at the end."""
    at, step = end, _NEAR_BYTES
    while at > start:
        low = max(at - step, start)
        if (found := read_between(file, low, min(at + len(word) - 1, end)).rfind(word)) >= 0:
            return low + found
        at, step = low, BLOCK_BYTES
    return None
