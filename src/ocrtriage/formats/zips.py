"""ZIP archives, and the documents that are ZIPs inside."""

import re
import struct
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import IO, Any, BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from ocrtriage.formats.content import spool
from ocrtriage.formats.file_types import FileKind, FileType, RefusalError
from ocrtriage.formats.parts import Part
from ocrtriage.model.results import Verdict

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_AES_METHOD = 99
_UNICODE_PATH_FIELD = 0x7075
_OFFICE = "application/vnd.openxmlformats-officedocument."
_OFFICE_FOLDERS = {
    "word": _OFFICE + "wordprocessingml.document",
    "ppt": _OFFICE + "presentationml.presentation",
    "xl": _OFFICE + "spreadsheetml.sheet",
}
_SELF_DECLARED = re.compile(rb"application/(vnd\.oasis\.opendocument\.[a-z-]+|epub\+zip)")
_EMBEDDED = re.compile(
    r"(^|/)(media|embeddings|Pictures)/|^Object[^/]*$|\.(png|jpe?g|tiff?|gif|bmp|webp|pdf|mht)$",
    re.IGNORECASE,
)
_PREVIEW = re.compile(r"(docProps|Thumbnails)/|.*\.rels$")


def type_of_zip(file: BinaryIO) -> FileType:
    archive = ZipFile(file)
    names = set(archive.namelist())
    if "[Content_Types].xml" in names:
        for folder in sorted({name.partition("/")[0] for name in names} & _OFFICE_FOLDERS.keys()):
            return FileType(FileKind.PACKAGE, _OFFICE_FOLDERS[folder])
    if "mimetype" in names and not archive.getinfo("mimetype").flag_bits & _ENCRYPTED:
        with archive.open("mimetype") as entry:
            if declared := _SELF_DECLARED.match(entry.read(100)):
                return FileType(FileKind.PACKAGE, declared[0].decode())
    return FileType(FileKind.ZIP, "application/zip")


def package_parts(file: BinaryIO) -> list[Part]:
    """A document's pictures and embedded files."""
    parts = {part.name: part for part in zip_parts(file)}
    if manifest := parts.get("META-INF/manifest.xml"):
        with manifest.open() as entry:
            if b"encryption-data" in entry.read(1 << 20):
                raise locked_document()
    return [part for name, part in parts.items() if _EMBEDDED.search(name) and not _PREVIEW.match(name)]


def unpacked_size(file: BinaryIO) -> int:
    return sum(entry.file_size for entry in ZipFile(file).infolist())


def locked_document() -> RefusalError:
    return RefusalError(
        Verdict.ENCRYPTED, "locked_document", "it is locked, and such documents are not opened"
    )


def zip_parts(
    file: BinaryIO, passwords: Sequence[str] = (), heartbeat: Callable[[], None] = lambda: None
) -> Iterator[Part]:
    return _Zip(file, passwords, heartbeat).parts()


class _Zip:
    def __init__(self, file: BinaryIO, passwords: Sequence[str], heartbeat: Callable[[], None]) -> None:
        self._file, self._archive, self._heartbeat = file, ZipFile(file), heartbeat
        self._passwords = list(dict.fromkeys(key for text in passwords for key in _encodings_of(text)))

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
        """One wrong password in 256 passes the first check, so only a whole reading proves one right."""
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
        raise RefusalError(Verdict.ENCRYPTED, "password_needed", "it needs a password that was not given")

    @cached_property
    def _aes_entries(self) -> dict[int, tuple[Any, Any]]:
        from pyzipper import AESZipFile

        archive = AESZipFile(self._file)
        return {entry.header_offset: (archive, entry) for entry in archive.infolist()}


def _encodings_of(password: str) -> Iterator[bytes]:
    """The format does not say how a password is encoded, and Windows uses its own code pages."""
    for encoding in ("utf-8", "cp437", "cp1252"):
        with suppress(UnicodeError):
            yield password.encode(encoding)


def _name_of(entry: ZipInfo) -> str:
    """Code page 437 is the format's default, and gives every byte a character of its own."""
    name = entry.orig_filename
    if not entry.flag_bits & _UTF8_NAME:
        raw = name.encode("cp437")
        with suppress(UnicodeError):  # many writers use UTF-8 without saying so
            name = (_unicode_path(entry.extra, raw) or raw).decode()
    return name.replace("\\", "/")


def _unicode_path(fields: bytes, raw_name: bytes) -> bytes | None:
    while len(fields) >= 4:
        tag, size = struct.unpack_from("<HH", fields)
        if tag == _UNICODE_PATH_FIELD and fields[5:9] == struct.pack("<I", zlib.crc32(raw_name)):
            return fields[9 : 4 + size]
        fields = fields[4 + size :]
    return None
