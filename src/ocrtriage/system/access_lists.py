"""Reading and setting access lists. A list that cannot be read is an error, and never "no list".

POSIX and macOS lists add to a file's mode, and are plain bytes here. The others are a `RichAcl`.
"""

import errno
import os
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ocrtriage.system import rich_acl
from ocrtriage.system.mounts import SMB_TYPES, Mount, share_at
from ocrtriage.system.rich_acl import AclKind, RichAcl

POSIX_LIST = "system.posix_acl_access"
NFS4_LIST = "system.nfs4_acl"
# Neither is ever listed. Setting the first leaves the owner as it is.
_SMB_LIST, _SMB_LIST_AND_OWNER = "system.cifs_acl", "system.cifs_ntsd"
_POSIX_VERSION, _NAMED_USER, _NAMED_GROUP = b"\x02\0\0\0", 2, 8


class AccessListError(OSError):
    """A list cannot be read, or does not take effect."""

    def __str__(self) -> str:
        return str(self.strerror)


def access_list(path: Path) -> bytes | None:
    """Read a file's POSIX or macOS access list. None if it has none."""
    with _reading(path):
        if sys.platform == "darwin":
            from ocrtriage.system import native_acl

            return (found := native_acl.macos_list(path)) and native_acl.macos_list_for_readers(found)
        if sys.platform == "linux":
            with _unless(errno.ENODATA, errno.ENOTSUP):
                return os.getxattr(path, POSIX_LIST)
    return None


def set_access_list(path: Path, value: bytes | None) -> bool:
    """Set a file's POSIX or macOS access list, or remove it for None. Returns whether that worked."""
    with suppress(OSError):
        if sys.platform == "darwin":
            from ocrtriage.system import native_acl

            native_acl.set_macos_list(path, value)
            return True
        if sys.platform == "linux":
            os.removexattr(path, POSIX_LIST) if value is None else os.setxattr(path, POSIX_LIST, value)
            return True
    return False


def outranks_the_mode(acl: bytes | None) -> bool:
    """Whether the list applies even under a mode of 600, as one of macOS does and a POSIX one does not."""
    return acl is not None and not acl.startswith(_POSIX_VERSION)


def read_rich_acl(path: Path, descriptor: int | None = None) -> RichAcl | None:
    """Read a file's Windows or NFSv4 access list, or a stand-in where a share does not show it.

    None where the mode and `access_list` say it all. A `descriptor` is read in place of the path.
    """
    share, file = share_at(path), path if descriptor is None else descriptor
    with _reading(path):
        with _unless(errno.ENOTSUP):
            if sys.platform == "win32":
                from ocrtriage.system import native_acl

                return rich_acl.parse_descriptor(native_acl.windows_descriptor(path))
            if share is None:
                return None
            if sys.platform == "linux":
                return _list_on_share(file, share)
        return rich_acl.UNSEEN if share and share.has_modes else rich_acl.UNSEEN_AND_OPEN


def _list_on_share(file: Path | int, share: Mount) -> RichAcl | None:
    """`read_rich_acl` for a share that is mounted on Linux."""
    assert sys.platform == "linux"
    if share.type in SMB_TYPES:
        return rich_acl.parse_descriptor(os.getxattr(file, _SMB_LIST_AND_OWNER))
    if share.type == "nfs4":
        status = os.stat(file)  # noqa: PTH116
        return rich_acl.parse_nfs4(os.getxattr(file, NFS4_LIST), status.st_uid, status.st_gid)
    if not share.has_modes:
        return rich_acl.UNSEEN_AND_OPEN
    with _unless(errno.ENODATA):  # the share has POSIX lists, though this file has none
        os.getxattr(file, POSIX_LIST)
    return None


def write_rich_acl(file: Path | int, acl: RichAcl, *, with_owner: bool = False) -> None:
    """Try to set a Windows or NFSv4 access list, and ignore any error.

    A server may refuse, ignore or alter it, so only reading it back tells what the file has.
    """
    with suppress(OSError):
        if sys.platform == "win32":
            from ocrtriage.system import native_acl

            assert isinstance(file, Path)
            native_acl.set_windows_list(file, rich_acl.as_descriptor(acl))
        elif sys.platform == "linux" and acl.kind is AclKind.WINDOWS:
            os.setxattr(file, _SMB_LIST_AND_OWNER if with_owner else _SMB_LIST, rich_acl.as_descriptor(acl))
        elif sys.platform == "linux" and acl.kind is AclKind.NFS4:
            os.setxattr(file, NFS4_LIST, rich_acl.as_nfs4(acl))


def clear_access_list(path: Path) -> None:
    """Leave nobody but the owner in any list that a private mode would not silence, or raise."""
    if found := read_rich_acl(path):
        private = rich_acl.carried(None, found, is_folder=path.is_dir())
        if not (rich_acl.is_private(found) and rich_acl.serves_as(found, private)):
            write_rich_acl(path, private)
            found = read_rich_acl(path)
        if found and not rich_acl.is_private(found):
            raise AccessListError(errno.EPERM, f"nothing can be made private in {path.parent}")
    elif outranks_the_mode(access_list(path)) and not (set_access_list(path, None) and not access_list(path)):
        raise AccessListError(errno.EPERM, f"the access list of {path} cannot be removed")


def make_private_folder(path: Path) -> None:
    """Create a folder for its owner alone, or raise. A mode would not do on a share, Windows or macOS."""
    path.mkdir(0o700)
    try:
        clear_access_list(path)
    except OSError:
        with suppress(OSError):
            path.rmdir()
        raise


def local_mode(path: Path, status: os.stat_result) -> int:
    """Return the mode bits that hold for this machine's users, before any server is asked.

    All users of an SMB mount act as the account that mounted it, unless each logs in to the server himself.
    """
    options = share.options if (share := share_at(path)) and share.type in SMB_TYPES else ()
    if sys.platform == "win32" or "multiuser" in options:
        return 0o700
    return 0o777 if "noperm" in options else status.st_mode & 0o777


def keeps_others_out(folder: Path) -> bool:
    """Whether no other user of this machine can enter the folder."""
    status = folder.stat()
    if (mode := local_mode(folder, status)) & stat.S_IXOTH:
        return False
    rich, acl = read_rich_acl(folder), access_list(folder)
    if outranks_the_mode(acl) or (rich and rich.kind is AclKind.NFS4 and not rich_acl.is_private(rich)):
        return False
    if sys.platform == "win32" or not mode & stat.S_IXGRP:
        return True
    # A desktop mounts removable disks in a folder of root's, with a list that names one user.
    entries = struct.iter_unpack("<HHI", acl[len(_POSIX_VERSION) :] if acl else b"")
    named = {(tag, who) for tag, _, who in entries if tag in (_NAMED_USER, _NAMED_GROUP)}
    return status.st_gid == 0 and named == {(_NAMED_USER, os.geteuid())}


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Turn errors in the block into AccessListError, apart from those for a missing file."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise AccessListError(errno.EIO, f"the access list of {path} cannot be read ({cause})") from error


@contextmanager
def _unless(*codes: int) -> Iterator[None]:
    """Leave the block quietly on these errors."""
    try:
        yield
    except OSError as error:
        if error.errno not in codes:
            raise
