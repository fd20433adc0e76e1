"""7z archives, through py7zr.

Its `extract` stops at the first member that is damaged, locked or awkwardly named. So the blocks that it
calls folders are unpacked here, one by one.
"""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any, BinaryIO

from py7zr import SevenZipFile
from py7zr.compressor import SupportedMethods
from py7zr.exceptions import PasswordRequired, UnsupportedCompressionMethodError

from ocrtriage.formats.archives.staging import Staging
from ocrtriage.formats.file_types import RefusalError
from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.parts import NO_PASSWORD, Part, damage_refused
from ocrtriage.model.results import Verdict


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    return Inside(_parts(file, context))


def _parts(file: BinaryIO, context: UnpackContext) -> Iterator[Part]:
    yield from _SevenZip(file, context).parts()


class _SevenZip:
    def __init__(self, file: BinaryIO, context: UnpackContext) -> None:
        self._file, self._context, self._staging = file, context, Staging(context)
        self._passwords, self._names_locked = list(context.passwords), False
        try:
            self._archive = SevenZipFile(file)
        except PasswordRequired:
            self._archive, self._names_locked = self._unlocked(), True

    def _unlocked(self) -> Any:
        """Open an archive whose names are encrypted, with the first password that fits."""
        for password in self._passwords:
            self._context.heartbeat()
            self._file.seek(0)
            try:
                with damage_refused("the archive"):
                    archive = SevenZipFile(self._file, password=password)
            except RefusalError:  # a wrong password shows only as nonsense
                continue
            if len(archive.files):
                self._passwords.sort(key=password.__ne__)
                return archive
        raise RefusalError(*NO_PASSWORD)

    def parts(self) -> Iterator[Part]:
        """Check the limits, then unpack each solid block and yield its members. Empty files come last."""
        entries = [entry for entry in self._archive.files if not entry.is_directory]
        self._context.check_count(len(entries))
        self._context.check_size(sum(entry.uncompressed for entry in entries))
        if streams := self._archive.header.main_streams:
            folders, start = streams.unpackinfo.folders, self._archive.worker.src_start
            first_streams = accumulate((len(folder.packed_indices) for folder in folders), initial=0)
            positions = [start + streams.packinfo.packpositions[index] for index in first_streams]
            for folder, begin, end in zip(folders, positions, positions[1:], strict=False):
                members = list(folder.files or ())
                found = self._block(folder, members, begin, end)
                yield from (part for entry, part in zip(members, found, strict=True) if not entry.is_symlink)
        for entry in entries:
            if entry.emptystream:
                yield Part.of(entry.filename, b"")._replace(locked=self._names_locked)

    def _block(self, folder: Any, members: list[Any], begin: int, end: int) -> list[Part]:
        """Unpack one solid block, and return a part for each member, damaged or locked if need be."""
        is_locked = SupportedMethods.needs_password(folder.coders)
        for password in list(self._passwords) if is_locked else [""]:
            folder.password, folder.decompressor = password, None
            self._file.seek(begin)
            try:
                parts = list(self._unpacked(folder, members, end, is_locked))
            except UnsupportedCompressionMethodError:
                message = "it is packed by a method that is not read"
                return [
                    Part.refused(e.filename, Verdict.UNSUPPORTED, "compression", message) for e in members
                ]
            if parts or not is_locked:
                self._passwords.sort(key=password.__ne__)
                message = "it is damaged, or follows damage in a solid archive"
                return parts + [Part.damaged(entry.filename, message) for entry in members[len(parts) :]]
        return [Part.needs_password(entry.filename) for entry in members]

    def _unpacked(self, folder: Any, members: list[Any], end: int, is_locked: bool) -> Iterator[Part]:
        """Yield a block's members up to the first that is damaged."""
        if members:
            folder.get_decompressor(members[0].compressed)
        for entry in members:
            try:
                with damage_refused("the member"):
                    checksum = self._archive.worker.decompress(
                        self._file, folder, self._staging, entry.uncompressed, entry.compressed, end
                    )
                    if entry.crc32 not in (None, checksum):
                        raise ValueError("its checksum is wrong")
            except RefusalError as refusal:
                if refusal.result.verdict is not Verdict.CORRUPT:
                    raise
                self._staging.discard()
                return
            yield self._staging.finish(entry.filename, locked=is_locked or self._names_locked)
