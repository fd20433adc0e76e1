"""Tar archives."""

import re
import tarfile
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, cast

from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.margins import margin_parts
from ocrtriage.formats.parts import Part
from ocrtriage.formats.searching import find_all, read_between, size_of

_BLOCK, _RECORD = tarfile.BLOCKSIZE, tarfile.RECORDSIZE
_END_MARKER = bytes(2 * _BLOCK)
_NOT_ZERO = re.compile(rb"[^\0]")


def look_inside(file: IO[bytes], context: UnpackContext) -> Inside:
    return Inside(tar_parts(file, context))


def tar_parts(file: IO[bytes], context: UnpackContext) -> Iterator[Part]:
    """Yield a tar archive's members, any data appended to it, and a lost part if it is damaged.

    tarfile silently takes a damaged header for the end, so the bytes after that end are checked.
    """
    size, start, is_whole = size_of(file), 0, True
    while True:
        end = yield from _entries(file, start, context)
        rest = next(find_all(file, _NOT_ZERO, end, size, context.heartbeat), None)
        if rest is None:
            is_whole &= size > end
            break
        rest -= rest % _BLOCK
        if rest - end < len(_END_MARKER):
            is_whole = False
        elif _is_record_padding(file, rest, size):
            pass
        elif _is_header(read_between(file, rest, rest + _BLOCK)):
            # Archives were joined, unless the zeros are no archive's end and so have overwritten members.
            is_whole &= rest - end == len(_END_MARKER) or (rest - start) % _RECORD == 0
            start = rest
            continue
        elif _ends_in_marker(file, size):  # the true end: the zeros before it have overwritten a header
            is_whole = False
        else:
            yield from margin_parts("after-archive", file, rest, size)
        break
    if not is_whole:
        yield Part.lost("the archive is damaged or cut short, so some of it is missing")


def _entries(file: IO[bytes], start: int, context: UnpackContext) -> Generator[Part, None, int]:
    """Yield the files of the archive at `start`, and return where it ends.

    Folders, symbolic links and devices hold nothing, and are left out.
    """
    file.seek(start)
    archive = tarfile.TarFile(fileobj=file, encoding="utf-8")
    files: dict[str, Part] = {}
    with suppress(tarfile.ReadError):  # what follows tells
        for entry in archive:
            context.heartbeat()
            name = entry.name.removeprefix("./")
            if entry.islnk() and entry.linkname in files:
                yield files[entry.linkname]._replace(name=name)
            elif not (entry.isdir() or entry.issym() or entry.islnk() or entry.isdev()):
                files[entry.name] = Part(name, partial(_open, archive, entry), entry.size)
                yield files[entry.name]
    return archive.offset


def _open(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> IO[bytes]:
    return cast(IO[bytes], archive.extractfile(entry))


def _is_record_padding(file: IO[bytes], start: int, size: int) -> bool:
    """Whether the file's last bytes only fill its last record, which POSIX lets a writer do with anything."""
    if size % _RECORD or size - start >= _RECORD:
        return False
    padding = read_between(file, start, size)
    if size > _RECORD and padding == read_between(file, start - _RECORD, size - _RECORD):
        return True
    return not (_is_header(padding[:_BLOCK]) or _ends_in_marker(file, size))


def _ends_in_marker(file: IO[bytes], size: int) -> bool:
    return read_between(file, size - len(_END_MARKER), size) == _END_MARKER


def _is_header(block: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
    except tarfile.HeaderError:
        return False
    return True
