"""Tar archives."""

import tarfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import IO, cast

from ocrtriage.formats.inside import Access, Inside
from ocrtriage.formats.parts import Part


def look_inside(file: IO[bytes], access: Access) -> Inside:
    return Inside(tar_parts(file, access))


def tar_parts(file: IO[bytes], access: Access) -> Iterator[Part]:
    """Folders, symbolic links and devices hold nothing, and are left out."""
    file.seek(0)
    archive = tarfile.TarFile(fileobj=file, encoding="utf-8")
    files: dict[str, Part] = {}
    with suppress(tarfile.ReadError):  # what follows tells
        for entry in archive:
            access.heartbeat()
            name = entry.name.removeprefix("./")
            if entry.islnk() and entry.linkname in files:
                yield files[entry.linkname]._replace(name=name)
            elif not (entry.isdir() or entry.issym() or entry.islnk() or entry.isdev()):
                files[entry.name] = Part(name, partial(_open, archive, entry), entry.size)
                yield files[entry.name]
    if not _ends_at(file, archive.offset, access):
        yield Part.lost("the archive is damaged or cut short, so the rest of it is missing")


def _open(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> IO[bytes]:
    return cast(IO[bytes], archive.extractfile(entry))


def _ends_at(file: IO[bytes], offset: int, access: Access) -> bool:
    """tarfile takes a damaged header for the end, without a word. The true end is zeros, and nothing else."""
    file.seek(offset)
    while (block := file.read(1 << 20)) and not block.strip(b"\0"):
        access.heartbeat()
    return not block and file.tell() > offset
