"""OLE compound files: what kind one is, and the pictures and files that DOC, XLS and PPT embed."""

import re
import struct
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from olefile import OleFileIO

from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.parts import Part, locked_document
from ocrtriage.model.results import Verdict

_TYPE_BY_STREAM = {
    "__properties_version1.0": "application/vnd.ms-outlook",
    "WordDocument": "application/msword",
    "Workbook": "application/vnd.ms-excel",
    "Book": "application/vnd.ms-excel",
    "PowerPoint Document": "application/vnd.ms-powerpoint",
}
WRAPPED_FILE = "\x01ole10native"
_FILE_STREAMS = ("contents", "package", WRAPPED_FILE)
# An Office Drawing picture record: its instance and type, its length, one or two digests, a tag, the file.
_BITMAP = re.compile(
    rb"(?:[\xa0\xb0]\x46\x1d|[\x20\x30]\x6e\x1d|[\x00\x10]\x6e\x1e|[\x40\x50]\x6e\x29)\xf0(.{4})"
    rb"(?:.{16}){1,2}?.(?=(\xff\xd8\xff|\x89PNG|II\*\0|MM\0\*))",
    re.DOTALL,
)
# The same for a metafile, which is deflated, and for a bitmap without a file header.
_OTHER_PICTURE = re.compile(
    rb"(?:[\x40\x50]\x3d\x1a|[\x60\x70]\x21\x1b|[\x20\x30]\x54\x1c)\xf0.{4}(?:.{16}){1,2}?.{32}[\0\xfe]\xfe"
    rb"|[\x80\x90]\x7a\x1f\xf0.{4}(?:.{16}){1,2}?\xff\x28\0\0\0",
    re.DOTALL,
)
_EXTENSIONS = {b"\xff": "jpg", b"\x89": "png"}
_DRAWING_RECORDS, _CONTINUE_RECORD = (0xEB, 0xEC), 0x3C


def media_type_of(file: BinaryIO) -> str | None:
    """Tell a compound file's kind from its streams. None if it is of no known kind, and wraps no file."""
    storage = OleFileIO(file)
    if storage.exists("EncryptedPackage"):
        raise locked_document()
    for stream, found in _TYPE_BY_STREAM.items():
        if storage.exists(stream):
            return found
    if any(map(storage.exists, _FILE_STREAMS)):
        return "application/x-ole-storage"
    if storage.parsing_issues:
        raise ValueError(storage.parsing_issues[0][1])
    return None


def read_stream(storage: Any, path: list[str]) -> bytes:
    """Read a whole stream, or raise ValueError. olefile silently gives what is left of a truncated one."""
    data = bytes(storage.openstream(path).read())
    if len(data) < storage.get_size(path):
        raise ValueError("it is cut short")
    return data


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    return Inside(compound_parts(file))


def compound_parts(file: BinaryIO) -> Iterator[Part]:
    """Yield the embedded files and the pictures in each stream of an OLE compound file."""
    storage, pictures = OleFileIO(file), 0
    for path in storage.listdir():
        data = read_stream(storage, path)
        if part := embedded_file(path, data):
            yield part
            continue
        for picture in _pictures(_drawings(data) if path[-1] == "Workbook" else data):
            pictures += 1
            yield picture._replace(name=f"picture-{pictures}{picture.name}")


def embedded_file(path: Sequence[str], data: bytes) -> Part | None:
    """The file that an embedded object keeps in this stream, if it is such a stream."""
    if path[-1].lower() != WRAPPED_FILE:
        return Part.of("/".join(path), data) if path[-1].lower() in _FILE_STREAMS else None
    # A length, a label, the path that it came from, a temporary path, and the file with its length.
    if header := re.match(rb".{4}\x02\0([^\0]*)\0[^\0]*\0.{8}[^\0]*\0(.{4})", data, re.DOTALL):
        size = int.from_bytes(header[2], "little")
        return Part.of(header[1].decode("cp1252", "replace"), data[header.end() : header.end() + size])
    return Part.of("object", data[4:])


def _pictures(data: bytes) -> Iterator[Part]:
    """Yield the pictures in Office Drawing data, each named by its extension alone."""
    end = 0
    while match := _BITMAP.search(data, end):
        end = max(match.end(1) + int.from_bytes(match[1], "little"), match.end())
        yield Part.of("." + _EXTENSIONS.get(match[2][:1], "tif"), data[match.end() : end])
    for _ in _OTHER_PICTURE.finditer(data):
        yield Part.refused("", Verdict.UNSUPPORTED, "not_pdf", "a metafile or raw bitmap is not classified")


def _drawings(workbook: bytes) -> bytes:
    """Join a workbook's drawing records, since it cuts its pictures into records of 8 KB."""
    pieces, at, within = [], 0, False
    while at + 4 <= len(workbook):
        record, size = struct.unpack_from("<HH", workbook, at)
        within = record in _DRAWING_RECORDS or (within and record == _CONTINUE_RECORD)
        if within:
            pieces.append(workbook[at + 4 : at + 4 + size])
        at += 4 + size
    return b"".join(pieces)
