"""ZIP archives, and telling those that are documents from plain ones."""

import os
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import IO, Any, BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from ocrtriage.formats.content import spool
from ocrtriage.formats.file_types import RefusalError
from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.parts import NO_PASSWORD, Part
from ocrtriage.formats.registry import OOXML
from ocrtriage.model.results import Verdict

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_AES_METHOD = 99
_UNICODE_PATH_FIELD = 0x7075
_OFFICE_FOLDERS = {
    "word": OOXML + "wordprocessingml.document",
    "ppt": OOXML + "presentationml.presentation",
    "xl": OOXML + "spreadsheetml.sheet",
}
_SELF_DECLARED = re.compile(rb"application/(vnd\.oasis\.opendocument\.[a-z-]+|epub\+zip)")
_END_WITHIN_BYTES, _ZIP64_END_BYTES = 66_000, 76


def media_type_of(file: BinaryIO) -> str:
    """A ZIP's media type: that of an Office, OpenDocument or EPUB file, or else `application/zip`."""
    with _with_readable_names(file) as readable:
        archive = ZipFile(readable)
        names = set(archive.namelist())
        if "[Content_Types].xml" in names:
            for folder in sorted({name.partition("/")[0] for name in names} & _OFFICE_FOLDERS.keys()):
                return _OFFICE_FOLDERS[folder]
        if "mimetype" in names and not archive.getinfo("mimetype").flag_bits & _ENCRYPTED:
            with archive.open("mimetype") as entry:
                if declared := _SELF_DECLARED.match(entry.read(100)):
                    return declared[0].decode()
    return "application/zip"


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    return Inside(_Zip(file, context).parts())


@contextmanager
def _with_readable_names(file: BinaryIO) -> Iterator[BinaryIO]:
    """Yield the file, or a copy without false claims that names are UTF-8.

    zipfile refuses a whole archive for one such name.
    """
    false_claims = list(_false_claims(file))
    if not false_claims:
        yield file
        return
    file.seek(0)
    with spool(file).file as copy:
        for _, flags_at in false_claims:
            _withdraw_claim(copy, flags_at)
        entries = ZipFile(copy).infolist()
        for index, _ in false_claims:
            _withdraw_claim(copy, entries[index].header_offset + 6)
        yield copy


def _false_claims(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """Yield the index of each entry that wrongly claims a UTF-8 name, and the offset of its flags."""
    tail_at = file.seek(max(0, file.seek(0, os.SEEK_END) - _END_WITHIN_BYTES))
    tail = file.read()
    if (end := tail.rfind(b"PK\x05\x06")) < 0:
        return
    size = int.from_bytes(tail[end + 12 : end + 16], "little")
    if end >= _ZIP64_END_BYTES and tail.startswith(b"PK\x06\x06", end - _ZIP64_END_BYTES):
        end -= _ZIP64_END_BYTES
        size = int.from_bytes(tail[end + 40 : end + 48], "little")
    start = file.seek(max(0, tail_at + end - size))
    directory, at, index = file.read(tail_at + end - start), 0, 0
    while directory.startswith(b"PK\x01\x02", at):
        flags, *lengths = struct.unpack_from("<8xH18x3H", directory, at)
        name = directory[at + 46 : at + 46 + lengths[0]]
        if flags & _UTF8_NAME and name.decode(errors="replace").encode() != name:
            yield index, start + at + 8
        at, index = at + 46 + sum(lengths), index + 1


def _withdraw_claim(file: BinaryIO, flags_at: int) -> None:
    """Clear the UTF-8 bit of the entry flags at this offset, in place."""
    file.seek(flags_at)
    flags = int.from_bytes(file.read(2), "little") & ~_UTF8_NAME
    file.seek(flags_at)
    file.write(flags.to_bytes(2, "little"))


class _Zip:
    def __init__(self, file: BinaryIO, context: UnpackContext) -> None:
        self._file, self._heartbeat = (
            context.stack.enter_context(_with_readable_names(file)),
            context.heartbeat,
        )
        self._archive = ZipFile(self._file)
        self._passwords = list(
            dict.fromkeys(key for text in context.passwords for key in _encodings_of(text))
        )

    def parts(self) -> Iterator[Part]:
        for entry in self._archive.infolist():
            name = _name_of(entry)
            if entry.file_size or not name.endswith("/"):
                yield Part(
                    name, partial(self._open, entry), entry.file_size, bool(entry.flag_bits & _ENCRYPTED)
                )

    def _open(self, entry: ZipInfo) -> IO[bytes]:
        try:
            return self._unlock(entry) if entry.flag_bits & _ENCRYPTED else self._archive.open(entry)
        except NotImplementedError:
            message = f"it is packed by a method that is not read (number {entry.compress_type})"
            raise RefusalError(Verdict.UNSUPPORTED, "compression", message) from None

    def _unlock(self, entry: ZipInfo) -> IO[bytes]:
        """Decrypt an entry into a temporary copy with the first password that fits, or raise RefusalError.

        One wrong password in 256 passes the header's check, so only reading the whole entry proves one right.
        """
        for password in self._passwords:
            archive, own = self._archive, entry
            if entry.compress_type == _AES_METHOD:
                archive, own = self._aes_entries[entry.header_offset]
            try:
                with archive.open(own, pwd=password) as stream:
                    copy = spool(stream, heartbeat=self._heartbeat).file
            except NotImplementedError:
                raise
            except (RuntimeError, BadZipFile, zlib.error, EOFError):
                continue
            self._passwords.sort(key=password.__ne__)
            return copy
        raise RefusalError(*NO_PASSWORD)

    @cached_property
    def _aes_entries(self) -> dict[int, tuple[Any, Any]]:
        from pyzipper import AESZipFile

        archive = AESZipFile(self._file)
        return {entry.header_offset: (archive, entry) for entry in archive.infolist()}


def _encodings_of(password: str) -> Iterator[bytes]:
    """Yield a password in each likely encoding.

    The format names none, and Windows uses its own code pages.
    """
    for encoding in ("utf-8", "cp437", "cp1252"):
        with suppress(UnicodeError):
            yield password.encode(encoding)


def _name_of(entry: ZipInfo) -> str:
    """Decode an entry's name. Code page 437 is the format's default, and gives every byte a character."""
    name = entry.orig_filename
    if not entry.flag_bits & _UTF8_NAME:
        raw = name.encode("cp437")
        with suppress(UnicodeError):  # many writers use UTF-8 without saying so
            name = (_unicode_path(entry.extra, raw) or raw).decode()
    return name.replace("\\", "/")


def _unicode_path(fields: bytes, raw_name: bytes) -> bytes | None:
    """The UTF-8 name in an entry's Unicode Path extra field, if its checksum is that of `raw_name`."""
    while len(fields) >= 4:
        tag, size = struct.unpack_from("<HH", fields)
        if tag == _UNICODE_PATH_FIELD and fields[5:9] == struct.pack("<I", zlib.crc32(raw_name)):
            return fields[9 : 4 + size]
        fields = fields[4 + size :]
    return None
