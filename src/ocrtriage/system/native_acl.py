"""The calls for access lists on Windows and macOS, which Python does not wrap."""

import ctypes
import errno
import os
import struct
import sys
from functools import cache
from pathlib import Path
from typing import Any

_OWNER_AND_GROUP, _LIST, _PROTECTED_LIST = 0x3, 0x4, 0x8000_0000
_LARGEST_DESCRIPTOR = 1 << 17
_NOT_SUPPORTED = (1, 50)  # as on FAT

_EXTENDED = 0x100
_COPY_STAT_AND_ATTRIBUTES = 0x6
_MAGIC = b"\x01\x2c\xc1\x6d"
_HEAD_BYTES, _ENTRY = 44, struct.Struct(">16sII")  # an entry: who, flags, rights
_KIND, _DENY, _INHERITED = 0xF, 2, 0x10
_READ_OR_ENTER = 0x2 | 0x8 | 1 << 21 | 1 << 22 | 1 << 24  # the last three are generic rights


@cache
def _library() -> Any:
    """Load advapi32 on Windows, or else the C library with its ACL functions declared."""
    if sys.platform == "win32":
        return ctypes.WinDLL("advapi32", use_last_error=True)
    library = ctypes.CDLL(None, use_errno=True)
    for name in ("acl_get_file", "acl_get_fd_np", "acl_copy_int", "acl_init"):
        getattr(library, name).restype = ctypes.c_void_p
    library.acl_size.restype = library.acl_copy_ext.restype = ctypes.c_ssize_t
    return library


def _last_error() -> OSError:
    if sys.platform == "win32":
        code = ctypes.get_last_error()
        return OSError(errno.ENOTSUP, "not supported") if code in _NOT_SUPPORTED else ctypes.WinError(code)
    return OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def windows_descriptor(path: Path) -> bytes:
    """Read a file's security descriptor, with its owner, group and access list."""
    data, needed = ctypes.create_string_buffer(_LARGEST_DESCRIPTOR), ctypes.c_ulong()
    if not _library().GetFileSecurityW(
        str(path), _OWNER_AND_GROUP | _LIST, data, len(data), ctypes.byref(needed)
    ):
        raise _last_error()
    return data.raw


def set_windows_list(path: Path, descriptor: bytes) -> None:
    """Set a protected access list. Unlike the newer calls, this leaves a folder's files as they are."""
    if not _library().SetFileSecurityW(str(path), ctypes.c_ulong(_LIST | _PROTECTED_LIST), descriptor):
        raise _last_error()


def macos_list(file: Path | int) -> bytes | None:
    """Read a file's macOS access list, in its portable binary form. None if it has no entries."""
    library = _library()
    get = library.acl_get_fd_np if isinstance(file, int) else library.acl_get_file
    if not (handle := ctypes.c_void_p(get(file if isinstance(file, int) else bytes(file), _EXTENDED))):
        if (error := _last_error()).errno in (errno.ENOENT, errno.ENOTSUP):  # the first means no list
            return None
        raise error
    try:
        data = ctypes.create_string_buffer(library.acl_size(handle))
        if library.acl_copy_ext(data, handle, ctypes.c_ssize_t(len(data))) < 0:
            raise _last_error()
        return data.raw if len(data) > _HEAD_BYTES else None
    finally:
        library.acl_free(handle)


def set_macos_list(file: Path | int, value: bytes | None) -> None:
    """Set a file's macOS access list, or empty it for None."""
    library = _library()
    if not (handle := ctypes.c_void_p(library.acl_copy_int(value) if value else library.acl_init(0))):
        raise _last_error()
    try:
        put = library.acl_set_fd_np if isinstance(file, int) else library.acl_set_file
        # The two calls take their arguments in different orders.
        if put(*((file, handle, _EXTENDED) if isinstance(file, int) else (bytes(file), _EXTENDED, handle))):
            raise _last_error()
    finally:
        library.acl_free(handle)


def copy_macos_metadata(source: int, target: int) -> None:
    """Copy status and extended attributes between descriptors.

    The access list is left out, since this call would merge it with the one that `target` inherited.
    """
    if _library().fcopyfile(source, target, None, _COPY_STAT_AND_ATTRIBUTES):
        raise OSError(_last_error().errno, "its extended attributes cannot be kept")


def macos_list_for_readers(value: bytes) -> bytes | None:
    """Return a list without inherited flags, or denials that do not bear on reading. None if empty.

    One such is the "everyone deny delete" of each home folder.
    """
    entries = [
        _ENTRY.pack(who, flags & ~_INHERITED, rights)
        for who, flags, rights in _ENTRY.iter_unpack(value[_HEAD_BYTES:])
        if flags & _KIND != _DENY or rights & _READ_OR_ENTER
    ]
    return _MAGIC + bytes(32) + struct.pack(">II", len(entries), 0) + b"".join(entries) if entries else None
