"""Walking through ASN.1's Basic Encoding Rules, in a file of any size.

asn1crypto takes quadratic time to join a streamed file's chunks, and gives nothing of one that is cut short.
"""

from collections.abc import Iterator
from typing import IO, NamedTuple

OCTET_STRING = 0x04
_CONSTRUCTED, _LONG_FORM = 0x20, 0x80


class BrokenEncodingError(Exception):
    """The file is damaged or cut short."""


class Element(NamedTuple):
    tag: int
    length: int | None
    """None if two zeros mark its end instead."""


def enter(file: IO[bytes], tag: int | None = None) -> Element:
    """Read an element's header, which leaves the file at its contents.

    Raises BrokenEncodingError if the header is damaged, or `tag` is given and differs.
    """
    found, first = _exactly(file, 2)
    if tag not in (None, found) or (first == _LONG_FORM and not found & _CONSTRUCTED):
        raise BrokenEncodingError
    if first <= _LONG_FORM:
        return Element(found, None if first == _LONG_FORM else first)
    return Element(found, int.from_bytes(_exactly(file, first - _LONG_FORM)))


def leaves(file: IO[bytes], size: int) -> Iterator[tuple[int, int, int]]:
    """Yield the tag, start and length of each primitive value in the next element, and end after it.

    The caller may move in the file meanwhile. A value that is cut short is given before the error is raised.
    """
    ends: list[int | None] = []
    while True:
        tag, length = enter(file)
        at = file.tell()
        if tag & _CONSTRUCTED:
            ends.append(None if length is None else at + length)
        elif (tag, length) == (0, 0):
            if not ends or ends.pop() is not None:
                raise BrokenEncodingError
        else:
            assert length is not None
            yield tag, at, min(length, size - at)
            if (at := at + length) > size:
                raise BrokenEncodingError
            file.seek(at)
        while ends and ends[-1] == at:
            ends.pop()
        if not ends:
            return


def skip(file: IO[bytes], size: int) -> None:
    """Move past the next element. Raises if it is damaged."""
    for _ in leaves(file, size):
        pass


def _exactly(file: IO[bytes], count: int) -> bytes:
    if len(data := file.read(count)) < count:
        raise BrokenEncodingError
    return data
