"""RAR archives, through RARLAB's unRAR library.

The binding's own classes start afresh for each member, take only ASCII passwords, and end a damaged
archive's list without a word. So the library is called directly, in its mode that writes no file.
"""

import os
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from unrar.cffi._unrarlib import lib
from unrar.cffi.unrarlib import RAROpenArchiveDataEx, ffi

from ocrtriage import system
from ocrtriage.formats.archives.staging import Staging
from ocrtriage.formats.content import no_space
from ocrtriage.formats.file_types import RefusalError
from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.parts import NO_PASSWORD, Part
from ocrtriage.model.results import Verdict

_SPLIT, _CONTINUES, _ENCRYPTED, _DIRECTORY = 0x03, 0x02, 0x04, 0x20  # a member's flags
_NAMES_ENCRYPTED = 0x80  # an archive's
_END_OF_ARCHIVE = 10
_SYMBOLIC_LINKS, _LONGEST_NAME = (1, 2, 3), 2048
_RAR_5, _LAST_BLOCK = b"Rar!\x1a\x07\x01\0", re.compile(rb"\x03\x05[\0\x04][\0\x01]")
_END_WITHIN_BYTES = 1 << 16
_GO_ON, _STOP = 1, -1


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    return Inside(_parts(file, context))


def _parts(file: BinaryIO, context: UnpackContext) -> Iterator[Part]:
    """Unpack the archive with each password in turn, and yield its members and then any damage."""
    archive = _Rar(context)
    try:
        with system.named_copy(file) as path:
            for password in context.passwords or [""]:
                archive.unpack(path(), password)
                if not archive.needs_password:
                    break
    except OSError as error:
        raise no_space(error) from None
    if archive.needs_password and not archive.parts:
        raise RefusalError(*NO_PASSWORD)
    yield from (part for _, part in sorted(archive.parts.items()))
    if archive.is_damaged or (not archive.names_locked and _lacks_its_end(file)):
        yield Part.lost("the archive is damaged or cut short, so the rest of it is missing")


def _lacks_its_end(file: BinaryIO) -> bool:
    """Whether a RAR 5 file lacks its last block.

    unRAR does not miss it, so a cut between members would pass.
    """
    file.seek(0)
    if file.read(len(_RAR_5)) != _RAR_5:
        return False
    file.seek(max(0, file.seek(0, os.SEEK_END) - _END_WITHIN_BYTES))
    return not _LAST_BLOCK.search(file.read())


def _name(characters: Any) -> str:
    """Decode a member's name. Old archives from Windows give UTF-16's pairs as two characters."""
    name = ffi.string(characters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return str(name).replace("\\", "/")


class _Rar:
    """Unpacks one RAR archive into `parts`, in a pass for each password that is tried."""

    def __init__(self, context: UnpackContext) -> None:
        self.parts: dict[int, Part] = {}
        """By their place in the archive."""
        self.needs_password = self.is_damaged = self.names_locked = False
        self._context, self._staging = context, Staging(context)
        self._done: set[int] = set()
        self._by_name: dict[str, Part] = {}
        self._password, self._was_asked, self._is_wanted = "", False, False
        self._failure: BaseException | None = None

    def unpack(self, path: str, password: str) -> None:
        """Make one pass over the archive, unpacking the members that no earlier password opened."""
        self._password, self._was_asked, self.needs_password = password, False, False
        opening, callback = RAROpenArchiveDataEx(path, lib.C_RAR_OM_EXTRACT), ffi.new_handle(self._answer)
        opening.value.Callback = ffi.cast("UNRARCALLBACK", lib.PyUNRARCALLBACKStub)
        opening.value.UserData = int(ffi.cast("size_t", callback))
        handle = lib.RAROpenArchiveEx(opening.value)
        if opening.value.OpenResult:
            if not self._was_asked:
                raise ValueError("its header cannot be read")
            self.needs_password = True
            return
        try:
            self._read(handle, opening.value.Flags)
        finally:
            lib.RARCloseArchive(handle)

    def _read(self, handle: Any, flags: int) -> None:
        """Unpack each member of the open archive into a part, damaged or locked if need be."""
        self.names_locked = bool(flags & _NAMES_ENCRYPTED)
        target, index = ffi.new("wchar_t[]", _LONGEST_NAME), 0
        header = ffi.new("struct RARHeaderDataEx *", {"RedirName": target, "RedirNameSize": _LONGEST_NAME})
        while not (status := lib.RARReadHeaderEx(handle, header)):
            index += 1
            self._context.heartbeat()
            name = _name(header.FileNameW)
            if header.Flags & _DIRECTORY or header.RedirType in _SYMBOLIC_LINKS or index in self._done:
                self._process(handle, lib.C_RAR_SKIP)
                continue
            self._context.check_count(len(self.parts) + (index not in self.parts))
            self._context.check_size(header.UnpSizeHigh << 32 | header.UnpSize)
            is_locked = bool(header.Flags & _ENCRYPTED or self.names_locked)
            if header.RedirType:  # a hard link, or a copy of an earlier member
                self._process(handle, lib.C_RAR_SKIP)
                original = self._by_name.get(_name(target))
                self.parts[index] = (
                    original._replace(name=name) if original else Part.damaged(name, "it is lost")
                )
                continue
            failed = self._process(handle, lib.C_RAR_TEST)
            if header.Flags & _SPLIT:
                message = "it is split over several archives. Unpack them, and scan what they hold"
                part = Part.refused(name, Verdict.UNSUPPORTED, "compression", message)
            elif failed and header.Flags & _ENCRYPTED and not self.names_locked:
                part, self.needs_password = Part.needs_password(name), True
            elif failed:
                part = Part.damaged(name, f"the member is damaged: unRAR gives error {failed}")
            else:
                part = self._staging.finish(name, locked=is_locked)
                self._done.add(index)
            self._staging.discard()
            self.parts[index] = self._by_name[name] = part
            if header.Flags & _CONTINUES:
                return
        if status != _END_OF_ARCHIVE:
            unopened = self._was_asked and not index
            self.needs_password, self.is_damaged = self.needs_password or unopened, not unopened
        else:
            self.is_damaged = self.names_locked and not index  # a locked header that is cut reads as the end

    def _process(self, handle: Any, operation: int) -> int:
        """Skip the current member, or unpack it to staging. Returns unRAR's status, which is 0 on success."""
        self._is_wanted = operation == lib.C_RAR_TEST
        status = lib.RARProcessFileW(handle, operation, ffi.NULL, ffi.NULL)
        if self._failure:
            raise self._failure
        return int(status)

    def _answer(self, question: int, pointer: int, size: int) -> int:
        """unRAR's callback, for data and for the password. C cannot pass an exception on, so it is stored."""
        try:
            if question == lib.UCM_PROCESSDATA:
                if self._is_wanted:
                    self._staging.write(ffi.buffer(ffi.cast("char *", pointer), size)[:])
                return _GO_ON
            if question == lib.UCM_NEEDPASSWORDW:
                self._was_asked = True
                password = ffi.new("wchar_t[]", self._password[: size // 2 - 1])
                ffi.memmove(ffi.cast("char *", pointer), password, ffi.sizeof(password))
                return _GO_ON if self._password else _STOP
        except BaseException as error:
            self._failure = error
        return _STOP
