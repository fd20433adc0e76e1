"""Who may read a copy: nobody who could not read its original, by its own or its folders' permissions."""

import errno
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from ocrtriage import system
from ocrtriage.system import AccessListError, rich_acl
from ocrtriage.system.rich_acl import AclKind, RichAcl


class Permissions(NamedTuple):
    """A file's permissions: its mode, owner, group and access list."""

    mode: int
    uid: int = -1
    gid: int = -1
    """Either is -1 where it is left as it is."""
    acl: bytes | None = None
    """A POSIX or macOS list, which adds to the mode."""
    rich: RichAcl | None = None
    """A list that decides in the mode's place. Beside one of Windows, the mode is this machine's own gate."""

    def encoded(self) -> str:
        return msgspec.json.encode([*self[:4], *(rich_acl.meaning(self.rich) if self.rich else ())]).decode()

    def has(self, kind: AclKind) -> bool:
        return self.rich is not None and self.rich.kind is kind


PRIVATE = Permissions(0o600)


def narrowed(own: Permissions, folders: Sequence[Permissions]) -> Permissions:
    """Reduce a file's permissions to what is left for somebody who must first pass through these folders."""
    if (rich := own.rich) is None:
        return _narrowed_mode(own, [_by_mode_alone(folder) for folder in folders])
    for folder in folders:
        if folder.rich:
            rich = rich_acl.behind(rich, folder.rich)
        elif _is_closed(folder):
            rich = rich_acl.for_nobody(rich)
    left = _narrowed_mode(own, folders if own.has(AclKind.WINDOWS) else [*map(_by_mode_alone, folders)])
    # An NFSv4 list speaks of the file's own group.
    return left._replace(rich=rich, gid=own.gid if own.has(AclKind.NFS4) else left.gid)


def _by_mode_alone(folder: Permissions) -> Permissions:
    """Replace a folder's rich access list by a mode that lets no more people through."""
    if folder.rich is None:
        return folder
    return folder._replace(mode=0o711 if rich_acl.is_open_to_all(folder.rich) else 0o700, rich=None)


def _is_closed(folder: Permissions) -> bool:
    """Whether the folder may keep anybody from passing through it."""
    return bool(folder.acl) or folder.mode & 0o011 != 0o011


def _narrowed_mode(own: Permissions, folders: Sequence[Permissions]) -> Permissions:
    """Do the work of `narrowed` for modes and POSIX lists."""
    if not (closed := list(filter(_is_closed, folders))):
        return own
    groups = {folder.gid if folder.mode & stat.S_IXGRP and not folder.acl else None for folder in closed}
    reached_by_owner = groups == {own.gid} or all(folder.uid == own.uid for folder in closed)
    uid = own.uid if reached_by_owner else -1
    if len(groups) > 1 or (group := groups.pop()) is None or own.acl:
        return Permissions(own.mode & 0o700, uid)
    if group == own.gid:
        return Permissions(own.mode & 0o770, uid, group)
    # Its members may or may not be in the file's own group, so they get what both get.
    return Permissions((own.mode & 0o700) | (own.mode & own.mode << 3 & 0o070), uid, group)


def for_folder(access: Permissions) -> Permissions:
    """The permissions for a folder that stands for a file or folder with `access`. Its owner can fill it."""
    readers = 0 if access.acl else access.mode & 0o044
    rich = access.rich and rich_acl.for_listing(access.rich)
    return Permissions(0o700 | readers | readers >> 2, access.uid, access.gid, rich=rich)


def _without_its_list(access: Permissions) -> Permissions:
    """Drop the access list and narrow the mode, for a disk where the list's names may mean other people."""
    if access.has(AclKind.WINDOWS):
        return Permissions(access.mode & 0o666, gid=access.gid, rich=rich_acl.UNSEEN)
    return Permissions(access.mode & 0o600, rich=rich_acl.UNSEEN)


class OriginalPermissions:
    """Works out the permissions that the copies in one output folder should have."""

    def __init__(self, output: Path) -> None:
        self._output = output
        self._shared = {output, *output.parents}  # these guard the copy as well as the original
        self._folder_access = lru_cache(1000)(access_of)

    def access(self, original: Path) -> Permissions | None:
        """The permissions for this original's copy, or None if it is not there. Raises AccessListError."""
        try:
            real = original.resolve()
            folders = [self._folder_access(folder) for folder in real.parents if folder not in self._shared]
            due = narrowed(access_of(real), folders)
            return (
                _without_its_list(due) if due.rich and not system.same_accounts(real, self._output) else due
            )
        except (FileNotFoundError, NotADirectoryError):
            return None
        except AccessListError:
            raise
        except (OSError, RuntimeError):
            return PRIVATE

    def behind_folders(self, own: Permissions, original: Path) -> Permissions:
        """Narrow the permissions of a deleted original's copy by the folders left above that original."""
        folders = []
        try:
            for folder in original.resolve().parents:
                with suppress(FileNotFoundError, NotADirectoryError):
                    folders += [] if folder in self._shared else [self._folder_access(folder)]
        except AccessListError:
            raise
        except (OSError, RuntimeError):
            return PRIVATE
        return narrowed(own, folders)


def access_of(path: Path) -> Permissions:
    status, rich = path.stat(), system.read_rich_acl(path)
    mode = system.local_mode(path, status)
    if rich and not rich_acl.only_restates(rich, mode):
        return Permissions(mode, status.st_uid, status.st_gid, rich=rich)
    return Permissions(mode, status.st_uid, status.st_gid, system.access_list(path))


def exposure(
    path: Path, found: Permissions, allowed: Permissions, *, up_to: Path | None = None
) -> str | None:
    """Say how somebody whom `allowed` keeps out could read a path that has `found`. None if nobody could.

    Some disks give every file one mode, so a closed folder above it may do in the mode's place.
    Folders above `up_to` do not count.
    """
    has_other_list = system.outranks_the_mode(found.acl) and found.acl != allowed.acl
    if (found.rich and not rich_acl.is_within(found.rich, allowed.rich)) or (
        has_other_list and not _widest_mode(found, allowed) & stat.S_IROTH
    ):
        return "its access list lets others read it"
    too_wide = found.mode & 0o044 & ~_widest_mode(found, allowed) and not found.has(AclKind.NFS4)
    guards = (folder for folder in path.parents if up_to is None or folder.is_relative_to(up_to))
    if too_wide and not any(map(system.keeps_others_out, guards)):
        hint = " (mount the share with dir_mode=0700)" if found.has(AclKind.WINDOWS) else ""
        return f"other users of this machine can read it{hint}"
    return None


def follow_permissions(
    path: Path, wanted: Permissions, granted: str | None, *, widen: bool = True
) -> str | None:
    """Bring a path's permissions in line with `wanted`, and return what to record as granted.

    Permissions other than those last `granted` are the user's own, and are only narrowed.
    """
    now = access_of(path)
    is_ours = now.encoded() == granted or (granted is None and now == wanted)
    if is_ours and widen:
        return grant(path, wanted)
    keeps_owner = not widen or (granted and msgspec.json.decode(granted)[1] != now.uid)
    result = grant(path, _common(now, wanted)._replace(uid=now.uid if keeps_owner else wanted.uid))
    return result if is_ours else granted


def _common(now: Permissions, wanted: Permissions) -> Permissions:
    """The permissions that both allow."""
    if system.outranks_the_mode(now.acl) and now.acl != wanted.acl:
        return now._replace(mode=now.mode & 0o700, acl=None)
    rich = now.rich and rich_acl.common(now.rich, wanted.rich)
    return now._replace(mode=now.mode & _widest_mode(now, wanted), rich=rich)


def grant(path: Path, wanted: Permissions) -> str:
    """Give a path the wanted permissions, and return what it then has, encoded.

    That is less where the disk cannot do as asked, and never more.

    Its owner can always read it, since its hash must be checked. Raises if it cannot even be private.
    """
    now, wanted = access_of(path), wanted._replace(mode=wanted.mode | stat.S_IRUSR)
    if not now.has(AclKind.WINDOWS):
        now = _change_owner(path, now, wanted)
    if now.has(AclKind.WINDOWS) or (wanted.has(AclKind.NFS4) and wanted.gid == now.gid):
        _grant_list(path, wanted.rich)
    else:
        _grant_mode(path, now, wanted)
    if exposure(path, now := access_of(path), wanted):
        system.clear_access_list(path)
        if not now.has(AclKind.WINDOWS):
            path.chmod(wanted.mode & 0o700)
        if how := exposure(path, now := access_of(path), wanted):
            raise AccessListError(errno.EPERM, f"its copy cannot be kept private there: {how}")
    return now.encoded()


def _change_owner(path: Path, now: Permissions, wanted: Permissions) -> Permissions:
    """Change the path's owner and group as far as this account may, and return its new permissions."""
    if not hasattr(os, "chown") or (wanted.uid in (-1, now.uid) and wanted.gid in (-1, now.gid)):
        return now
    path.chmod(now.mode & 0o700)
    for owner in (wanted.uid, -1):  # only root may give a file away
        with suppress(OSError):
            os.chown(path, owner, wanted.gid)
            break
    return access_of(path)


def _grant_list(path: Path, wanted: RichAcl | None) -> None:
    """Write a rich access list.

    The mode is left alone: it would rewrite an NFSv4 list, and on Windows make the file read-only.
    """
    if found := system.read_rich_acl(path):
        due = rich_acl.carried(wanted, found, is_folder=system.is_dir(path))
        if not rich_acl.serves_as(found, due):
            system.write_rich_acl(path, due)


def _grant_mode(path: Path, now: Permissions, wanted: Permissions) -> None:
    """Set the mode and the POSIX list, or a narrower mode where the group or the list cannot be had."""
    if now.has(AclKind.NFS4):
        system.clear_access_list(path)
        now = access_of(path)
    if wanted.rich or now.rich:  # a wider mode might wake the entries of a list that is not shown
        wanted = Permissions(wanted.mode & 0o700)
    elif wanted.gid not in (-1, now.gid):
        wanted = Permissions(_for_any_group(wanted))
    if now.acl != wanted.acl and not system.set_access_list(path, wanted.acl):
        wanted = Permissions(wanted.mode & 0o700)
    if (now.mode, now.acl) != (wanted.mode, wanted.acl):
        path.chmod(wanted.mode)


def _widest_mode(found: Permissions, allowed: Permissions) -> int:
    """The widest mode that stays within `allowed`, for a file with the group and the list of `found`."""
    if allowed.rich and not found.has(AclKind.WINDOWS):
        return rich_acl.mode_within(allowed.rich, found.gid)
    same_readers = allowed.gid in (-1, found.gid) and allowed.acl == found.acl
    return allowed.mode if same_readers else _for_any_group(allowed)


def _for_any_group(access: Permissions) -> int:
    """The mode that gives nobody more, whatever the file's group and access list."""
    everyone = 0 if access.acl else access.mode >> 3 & access.mode & 0o007
    return access.mode & 0o700 | everyone * 0o011
