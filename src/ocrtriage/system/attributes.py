"""Extended attributes, and giving a new file all that an old one has besides its content."""

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from ocrtriage.system.access_lists import NFS4_LIST, read_rich_acl, write_rich_acl
from ocrtriage.system.rich_acl import AclKind, RichAcl, meaning

KEEPS_ATTRIBUTES = sys.platform != "win32"
_NOT_COPIED = ("security.ima", "security.evm", NFS4_LIST)  # hashes of the content; a list that is set apart
_DOS_MARKS, _READ_ONLY_HIDDEN_SYSTEM, _NEEDS_BACKUP = "user.cifs.dosattrib", 0x7, 0x20
_UNSEEN_LIST = "its share does not show access lists, so its own could not be kept"


def attribute(file: Path | int, name: str) -> bytes | None:
    """Read an extended attribute. None if it cannot be read, and outside Linux."""
    if sys.platform == "linux":
        with suppress(OSError):
            return os.getxattr(file, name)
    return None


def set_attribute(file: Path | int, name: str, value: bytes | None) -> bool:
    """Set an extended attribute, or remove it for None. Returns whether that worked: only on Linux."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.removexattr(file, name) if value is None else os.setxattr(file, name, value)
            return True
    return False


def why_not_take_after(model: Path) -> str | None:
    """Say why `take_attributes` would fail for a new file beside `model`, or None. Writes nothing."""
    status, acl = model.lstat(), read_rich_acl(model)
    if acl and acl.kind is AclKind.UNSEEN:
        return _UNSEEN_LIST
    # The owner under a Windows list is an account of the server, which alone knows who may set it.
    if sys.platform == "win32" or os.geteuid() == 0 or (acl and acl.kind is AclKind.WINDOWS):
        return None
    groups = (os.getegid(), model.parent.stat().st_gid, *os.getgroups())
    if status.st_uid == os.geteuid() and status.st_gid in groups:
        return None
    return "only root could keep its owner and group"


def take_attributes(descriptor: int, model: Path) -> None:
    """Give an open file the owner, permissions, extended attributes and dates of one beside it, or raise.

    Each is read back, since a share may report success and do nothing.
    """
    assert sys.platform != "win32"
    wanted, acl = model.lstat(), read_rich_acl(model)
    if acl and acl.kind is AclKind.UNSEEN:
        raise OSError(errno.ENOTSUP, _UNSEEN_LIST)
    if acl and acl.kind is AclKind.WINDOWS:  # the numbers and the mode are made up from it, or by the mount
        _take_rich_acl(descriptor, model, acl)
    if _rights(os.fstat(descriptor))[:2] != _rights(wanted)[:2]:
        os.fchown(descriptor, wanted.st_uid, wanted.st_gid)
    if sys.platform == "linux":
        _take_extended_attributes(descriptor, model)
    elif sys.platform == "darwin":
        _take_macos_metadata(descriptor, model)
    if _rights(os.fstat(descriptor)) != _rights(wanted):
        os.fchmod(descriptor, stat.S_IMODE(wanted.st_mode))
    if acl and acl.kind is AclKind.WINDOWS:
        _take_dos_attributes(descriptor, model)
    if acl:  # after the mode, since a change of that may rewrite the list
        _take_rich_acl(descriptor, model, acl)
    os.utime(descriptor, ns=(wanted.st_atime_ns, wanted.st_mtime_ns))
    if _rights(os.fstat(descriptor)) != _rights(wanted):
        raise OSError(errno.EPERM, "its owner and permissions cannot be kept")


def _rights(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_uid, status.st_gid, status.st_mode


def _take_rich_acl(descriptor: int, model: Path, wanted: RichAcl) -> None:
    """Give an open file beside `model` the access list and owner in `wanted`, or raise.

    What is right already is not set, since that needs rights which the account may lack.
    """
    found = read_rich_acl(model, descriptor)
    if found and meaning(found) != meaning(wanted):
        write_rich_acl(
            descriptor, wanted, with_owner=(found.owner, found.group) != (wanted.owner, wanted.group)
        )
        found = read_rich_acl(model, descriptor)
    if found and (found.owner, found.group) != (wanted.owner, wanted.group):
        raise OSError(errno.EPERM, "the server does not let this account keep its owner and group")
    if not found or meaning(found) != meaning(wanted):
        raise OSError(errno.EPERM, "its access list cannot be kept")


def _take_dos_attributes(descriptor: int, model: Path) -> None:
    """Copy any read-only, hidden and system flags to an open file, or raise.

    The archive flag is set with them, since the content is new.
    """

    def marks(file: Path | int) -> int:
        assert sys.platform == "linux"
        return int.from_bytes(os.getxattr(file, _DOS_MARKS), sys.byteorder) & _READ_ONLY_HIDDEN_SYSTEM

    if wanted := marks(model):
        # Samba shows a name with a leading dot as hidden, and stores only what differs from what it shows.
        for value in (wanted, wanted | _NEEDS_BACKUP):
            set_attribute(descriptor, _DOS_MARKS, value.to_bytes(4, sys.byteorder))
        if wanted & ~marks(descriptor):
            raise OSError(errno.EPERM, "its mark as a hidden or system file cannot be kept")


def _take_extended_attributes(descriptor: int, model: Path) -> None:
    """Make an open file's extended attributes equal to the model's, or raise.

    An access list that the new file inherited from its folder goes, unless the model has it too.
    """
    wanted, present = _extended_attributes(model), _extended_attributes(descriptor)
    # The access list comes last, since it may take away the right to set the others.
    names = sorted(wanted.keys() | present.keys(), key=lambda name: name.startswith("system."))
    differing = [name for name in names if wanted.get(name) != present.get(name)]
    for name in differing:
        set_attribute(descriptor, name, wanted.get(name))
    present = _extended_attributes(descriptor) if differing else present
    for name in differing:
        if wanted.get(name) != present.get(name):
            raise OSError(errno.EPERM, f"its extended attribute {name} cannot be kept")


def _extended_attributes(file: Path | int) -> dict[str, bytes]:
    assert sys.platform == "linux"
    try:
        names = os.listxattr(file)
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        names = []
    return {name: os.getxattr(file, name) for name in names if name not in _NOT_COPIED}


def _take_macos_metadata(descriptor: int, model: Path) -> None:
    """Copy the model's metadata and access list to an open file on macOS, or raise."""
    from ocrtriage.system import native_acl

    with model.open("rb") as file:
        native_acl.copy_macos_metadata(file.fileno(), descriptor)
    wanted = native_acl.macos_list(model)
    if native_acl.macos_list(descriptor) != wanted:
        native_acl.set_macos_list(descriptor, wanted)
        if native_acl.macos_list(descriptor) != wanted:
            raise OSError(errno.EPERM, "its access list cannot be kept")
