"""Outlook's MSG: a compound file with one stream for each long property of the message."""

import re
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

from olefile import STGTY_STREAM, OleFileIO

from ocrtriage.formats.compound import embedded_file, read_stream
from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.mail.mapi import ATTACHMENT_DATA, INTEGER, OBJECT, TIME, Values, read_message, tag

_NUMBERS = "__properties_version1.0"
_PROPERTY = re.compile(r"__substg1\.0_([0-9a-f]{8})")
# Numbers lie together in one stream, after a header whose length depends on whose they are.
_OUTERMOST_HEADER, _FORWARDED_HEADER, _OTHER_HEADER = 32, 24, 8


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    storage = OleFileIO(file)
    return read_message(_Folder(storage, storage.root, [], _OUTERMOST_HEADER)).inside()


class _Folder:
    """A storage in the compound file, as a `mapi.Item`. `header` is its property table's header length."""

    def __init__(self, storage: Any, entry: Any, path: list[str], header: int) -> None:
        self._storage, self._path, self._header = storage, path, header
        self._entries = {kid.name.lower(): kid for kid in entry.kids}

    def values(self) -> Values:
        table = self._stream(_NUMBERS)[self._header :] if _NUMBERS in self._entries else b""
        rows = struct.iter_unpack("<I4x8s", table[: len(table) & ~15])
        values = {key: value for key, value in rows if key & 0xFFFF in (INTEGER, TIME)}
        for name in self._streams():
            if match := _PROPERTY.fullmatch(name):
                values[int(match[1], 16)] = self._stream(name)
        return values

    def recipients(self) -> Iterator[Values]:
        return (folder.values() for folder in self._folders("__recip_"))

    def attachments(self) -> Iterator["_Folder"]:
        return self._folders("__attach_")

    def enclosed(self) -> "_Folder | bytes | None":
        for inner in self._folders(f"__substg1.0_{tag(ATTACHMENT_DATA, OBJECT):08x}", _FORWARDED_HEADER):
            if _NUMBERS in inner._entries:
                return inner
            for name in inner._streams():
                if part := embedded_file([name], inner._stream(name)):
                    return part.open().read()
        return None

    def _folders(self, prefix: str, header: int = _OTHER_HEADER) -> Iterator["_Folder"]:
        for name in sorted(name for name in self._entries if name.startswith(prefix)):
            yield _Folder(self._storage, self._entries[name], [*self._path, name], header)

    def _streams(self) -> list[str]:
        return [name for name, entry in self._entries.items() if entry.entry_type == STGTY_STREAM]

    def _stream(self, name: str) -> bytes:
        return read_stream(self._storage, [*self._path, name])
