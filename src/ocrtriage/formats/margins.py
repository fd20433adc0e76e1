"""Bytes before or after a file's own. Unless they are mere padding they are a member, so read or named."""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from ocrtriage.formats.archives.staging import open_slice
from ocrtriage.formats.parts import Part
from ocrtriage.formats.searching import find_all, read_between

# Disks and transfer protocols fill a block with NUL, Ctrl-Z or 0xFF.
_FILLER = b"\0\t\n\f\r \x1a\xff"
_NOT_FILLER = re.compile(b"[^%s]" % re.escape(_FILLER))
_SHORT_BYTES = 4096
_STRAY_BYTES = 32
_WORD = re.compile(r"[^\W_]{4}")
# What a download or a mail program leaves of its frame.
_TRANSPORT_LINES = re.compile(
    rb"""(?: (?: HTTP/\d.*
               | 0\r\n   # the end of HTTP's chunks
               | --\S+   # a MIME boundary
               | (?i:content|mime|x)-[\w-]+:.* (?:\n[ \t].*)*
             ) (?:\n[\w-]+:.* (?:\n[ \t].*)*)*+ \s*+
         )++""",
    re.VERBOSE,
)


def margin_parts(name: str, file: IO[bytes], start: int, end: int) -> Iterator[Part]:
    """Yield one part for the bytes from `start` to `end`, or none if they are padding."""
    first = next(find_all(file, _NOT_FILLER, start, end), None)
    if first is None:
        return
    is_short = next(find_all(file, _NOT_FILLER, first + _SHORT_BYTES, end), None) is None
    if not (is_short and is_padding(read_between(file, first, min(first + _SHORT_BYTES, end)))):
        yield Part(name, partial(open_slice, file, start, end - start), end - start)


def is_padding(data: bytes) -> bool:
    """Whether this is only filler, a byte order mark, a transfer's headers, or a few stray bytes."""
    data = data.removeprefix(b"\xef\xbb\xbf").strip(_FILLER)
    if frame := _TRANSPORT_LINES.match(data):
        data = data[frame.end() :]
    return len(data) <= _STRAY_BYTES and not _WORD.search(data.decode(errors="replace"))
