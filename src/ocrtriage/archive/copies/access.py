"""Who may read a copy: nobody who could not read its original, by its own or its folders' permissions."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from ocrtriage.system import access_list, set_access_list


class Access(NamedTuple):
    mode: int
    uid: int = -1
    gid: int = -1
    """Either is -1 where it is left as it is."""
    acl: bytes | None = None

    def encoded(self) -> str:
        return msgspec.json.encode(self).decode()


PRIVATE = Access(0o600)


def narrowed(own: Access, folders: Sequence[Access]) -> Access:
    """The access that is left of `own` for one who must first pass through these folders."""
    closed = [folder for folder in folders if folder.acl or folder.mode & 0o011 != 0o011]
    if not closed:
        return own
    groups = {folder.gid if folder.mode & stat.S_IXGRP and not folder.acl else None for folder in closed}
    reached_by_owner = groups == {own.gid} or all(folder.uid == own.uid for folder in closed)
    uid = own.uid if reached_by_owner else -1
    if len(groups) > 1 or (group := groups.pop()) is None or own.acl:
        return Access(own.mode & 0o700, uid)
    if group == own.gid:
        return Access(own.mode & 0o770, uid, group)
    # Its members may or may not be in the file's own group, so they get what both get.
    return Access((own.mode & 0o700) | (own.mode & own.mode << 3 & 0o070), uid, group)


def for_folder(access: Access) -> Access:
    """Of a folder that stands for a file or another folder. Its owner must be able to fill it."""
    readers = 0 if access.acl else access.mode & 0o044
    return Access(0o700 | readers | readers >> 2, access.uid, access.gid)


class Originals:
    """The access that copies in one folder are due. Folders are looked at once."""

    def __init__(self, output: Path) -> None:
        self._shared = {output, *output.parents}  # these guard the copy as well as the original
        self._folder_access = lru_cache(1000)(access_of)

    def access(self, original: Path) -> Access | None:
        """None if it is not there."""
        try:
            real = original.resolve()
            folders = [self._folder_access(folder) for folder in real.parents if folder not in self._shared]
            return narrowed(access_of(real), folders)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, RuntimeError):
            return PRIVATE

    def behind_folders(self, own: Access, original: Path) -> Access:
        """For the copy of a deleted original, by the folders around that which are left."""
        folders = []
        try:
            for folder in original.resolve().parents:
                with suppress(FileNotFoundError, NotADirectoryError):
                    folders += [] if folder in self._shared else [self._folder_access(folder)]
        except (OSError, RuntimeError):
            return PRIVATE
        return narrowed(own, folders)


def access_of(path: Path) -> Access:
    status = path.stat()
    return Access(status.st_mode & 0o777, status.st_uid, status.st_gid, access_list(path))


def follow(path: Path, wanted: Access, granted: str | None, *, widen: bool = True) -> str | None:
    """Like `grant`, but permissions other than those last `granted` are the user's, and are only narrowed."""
    now = access_of(path)
    is_ours = now.encoded() == granted or (granted is None and now == wanted)
    if is_ours and widen:
        return grant(path, wanted)
    same_readers = wanted.gid in (-1, now.gid) and wanted.acl == now.acl
    mode = now.mode & (wanted.mode if same_readers else _for_any_group(wanted))
    keeps_owner = not widen or (granted and msgspec.json.decode(granted, type=Access).uid != now.uid)
    result = grant(path, now._replace(mode=mode, uid=now.uid if keeps_owner else wanted.uid))
    return result if is_ours else granted


def grant(path: Path, wanted: Access) -> str:
    """Returns what the path has then. Its owner can always read it, since its hash must be checked."""
    now, wanted = access_of(path), wanted._replace(mode=wanted.mode | stat.S_IRUSR)
    if wanted.uid not in (-1, now.uid) or wanted.gid not in (-1, now.gid):
        if hasattr(os, "chown"):
            path.chmod(now.mode & 0o700)
            for owner in (wanted.uid, -1):  # only root may give a file away
                with suppress(OSError):
                    os.chown(path, owner, wanted.gid)
                    break
        now = access_of(path)
    if wanted.gid not in (-1, now.gid):
        wanted = Access(_for_any_group(wanted))
    if now.acl != wanted.acl and not set_access_list(path, wanted.acl):
        wanted = Access(wanted.mode & 0o700)
    if (now.mode, now.acl) != (wanted.mode, wanted.acl):
        path.chmod(wanted.mode)
    return access_of(path).encoded()


def _for_any_group(access: Access) -> int:
    """The mode that gives nobody more, whatever the file's group and access list."""
    everyone = 0 if access.acl else access.mode >> 3 & access.mode & 0o007
    return access.mode & 0o700 | everyone * 0o011
