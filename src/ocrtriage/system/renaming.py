"""Giving a finished file its name, so that no failure loses the file that had it."""

import errno
import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import BufferedRandom
from pathlib import Path
from typing import Protocol

from ocrtriage.system.access_lists import clear_access_list
from ocrtriage.system.mounts import NFS_TYPES, SMB_TYPES, share_at

_STEM_BYTES, _ENDING_BYTES = 200, 20  # so that a name with a tag stays within 255


class StrandedError(OSError):
    """A rename failed halfway. Its `strerror` says where the whole file is, which must not be removed."""


def remove_file(path: Path) -> None:
    """Delete a file if it exists, even a read-only one, which Windows refuses to remove."""
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        if sys.platform != "win32":
            raise
        path.chmod(stat.S_IREAD | stat.S_IWRITE)
        path.unlink()


def rename_if_free(source: Path, target: Path) -> None:
    """Rename a file, but raise FileExistsError rather than replace one."""
    if _link(source, target):
        with suppress(OSError):  # the file has its new name, whatever becomes of the old one
            remove_file(source)
    elif _exists(target):
        raise FileExistsError(errno.EEXIST, "another file is in its place")
    else:
        source.rename(target)


def _link(source: Path, target: Path) -> bool:
    """Hard-link `source` as `target`, and return whether that worked.

    Unlike a rename, a link cannot replace a file. Not every disk has links.
    """
    share = share_at(source)
    if share and share.type in SMB_TYPES and not source.lstat().st_mode & 0o222:
        return False  # to remove the old name, the client would make the file writable and hidden
    try:
        os.link(source, target)
    except OSError:
        # A server that is asked twice, because its answer was lost, refuses what it has just done.
        status = source.lstat()
        return status.st_nlink > 1 and _exists(target) and os.path.samestat(status, target.lstat())
    return True


def part_name(folder: Path) -> Path:
    """Return a random hidden path in the folder, for a file that is still being written."""
    return folder / f".ocrtriage-{secrets.token_hex(8)}.part"


def aside_name(part: Path, target: Path) -> Path:
    """Where `target` waits while `part` takes its place: in plain sight, as `a~1f0c93d2.pdf` for `a.pdf`."""
    stem = os.fsencode(target.stem)[:_STEM_BYTES].decode("utf-8", "ignore")
    ending = os.fsencode(target.suffix)[:_ENDING_BYTES].decode("utf-8", "ignore")
    return target.with_name(f"{stem}~{part.stem[-8:]}{ending}")


def replace_file(part: Path, target: Path) -> None:
    """Move `part` into the place of `target`. After any OSError but StrandedError, `target` is as it was.

    When a server refuses to rename over a file, as it does if the file is open, Linux's SMB client deletes
    that file and tries again. That can fail too, and the file then vanishes when its last reader closes it.
    So only on a local disk and on NFS is a file renamed over. Elsewhere the old one steps aside first,
    and is removed last. If a program still reads it, the server shows its other name until it is closed.
    """
    if not _exists(target):
        rename_if_free(part, target)
        return
    aside, new, share = aside_name(part, target), part.lstat(), share_at(target.parent)
    try:
        if share and share.type not in NFS_TYPES:
            _step_aside(target, aside)
            rename_if_free(part, target)
        else:
            part.replace(target)
    except BaseException as error:
        try:
            is_done = refill(target, aside, part) == part or os.path.samestat(new, target.lstat())
            if not is_done and _exists(aside):
                raise FileExistsError(errno.EEXIST, "another file took its place")
        except OSError as second:
            raise _stranded(second, aside, part) from error
        if not (is_done and isinstance(error, OSError)):
            raise
    with suppress(OSError):  # at worst the old file stays beside the new one
        remove_file(aside)


def _step_aside(target: Path, aside: Path) -> None:
    """Rename `target` to `aside`. Raises if that name is taken, or if the file changed meanwhile."""
    before = target.lstat()
    if _exists(aside):
        raise OSError(errno.EEXIST, f"{aside.name} is in the way")
    target.rename(aside)
    after = aside.lstat()
    if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise OSError(errno.EBUSY, "it was changed just now, by another program")


def refill(target: Path, *whole_files: Path) -> Path | None:
    """If nothing is at `target`, move the first of `whole_files` that exists there, and return which."""
    found = None if _exists(target) else next(filter(_exists, whole_files), None)
    if found:
        rename_if_free(found, target)
    return found


def _stranded(error: OSError, aside: Path, part: Path) -> StrandedError:
    if found := next(filter(os.path.lexists, (aside, part)), None):
        where = f"The whole file is at {found}"
    else:
        where = f"If it is not under its own name, the whole file is at {aside}, or else at {part}"
    return StrandedError(error.errno, f"a rename failed halfway ({error.strerror}). {where}")


def _exists(path: Path) -> bool:
    """Whether anything has this name. Raises if that cannot be told, as when a server is out of reach."""
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


class PutAt(Protocol):
    def __call__(self, target: Path, *, overwrite: bool = True) -> None: ...


@contextmanager
def unnamed_file(part: Path, *, inherit_list: bool = False) -> Iterator[tuple[BufferedRandom, PutAt]]:
    """Yield a private temporary file, and a function that moves it to a path in the folder of `part`.

    On Linux's local disks it is named `part` only for a moment, so a kill before then leaves nothing.
    With `inherit_list` only its mode is private, and the caller sets its access list.
    """
    descriptor, is_stranded = None, False
    if sys.platform == "linux" and Path("/proc/self/fd").exists() and not share_at(part.parent):
        with suppress(OSError):
            descriptor = os.open(part.parent, os.O_TMPFILE | os.O_RDWR, 0o600)

    def put_at(target: Path, *, overwrite: bool = True) -> None:
        file.flush()
        if descriptor is not None:
            # Given a folder's descriptor, which an absolute path then overrides, Python follows the link.
            os.link(f"/proc/self/fd/{descriptor}", part, src_dir_fd=descriptor)
        file.close()
        replace_file(part, target) if overwrite else rename_if_free(part, target)

    try:
        with open(
            part if descriptor is None else descriptor, "x+b", opener=partial(os.open, mode=0o600)
        ) as file:
            if descriptor is None and not inherit_list:
                clear_access_list(part)
            yield file, put_at
    except StrandedError:
        is_stranded = True
        raise
    finally:
        if not is_stranded:
            with suppress(OSError):  # it must not hide what happened to the target
                remove_file(part)
