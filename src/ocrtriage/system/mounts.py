"""Which disk a path lies on: a local one, a network share, or one that is not mounted."""

import os
import re
import sys
import time
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

SMB_TYPES = ("cifs", "smb3")
NFS_TYPES = ("nfs", "nfs4")
# The client makes up the modes of their files, and the server decides by something else.
_WITHOUT_MODES = (
    *SMB_TYPES,
    *("smbfs", "afpfs", "webdav", "davfs", "afs", "remote"),
    *("fuse.gvfsd-fuse", "fuse.smbnetfs", "fuse.rclone", "fuse.s3fs", "fuse.gcsfuse"),
)
_WITH_MODES = (*NFS_TYPES, "ceph", "lustre", "fuse.ceph-fuse", "fuse.glusterfs", "fuse.sshfs")
_FOLDERS_FOR_DISKS = ("/mnt", "/media", "/run/media", "/Volumes")
_MOUNTINFO = Path("/proc/self/mountinfo")
_FSTAB = Path("/etc/fstab")


class Mount(NamedTuple):
    point: Path
    type: str
    source: str = ""
    options: tuple[str, ...] = ()

    @property
    def is_share(self) -> bool:
        return self.type in _WITHOUT_MODES or self.type in _WITH_MODES

    @property
    def has_modes(self) -> bool:
        return self.type not in _WITHOUT_MODES


def share_at(path: Path) -> Mount | None:
    """The network share that holds this path, or would hold it if it were made."""
    if sys.platform == "win32":
        drive = os.path.splitdrive(os.path.realpath(path))[0]  # a mapped drive resolves to its share
        return Mount(Path(drive), "remote", drive.lower()) if re.match(r"\\\\(?![?.]\\\w:)", drive) else None
    mounts = _mounts_for(path)
    if not any(mount.is_share for mount in mounts):
        return None
    found = _innermost(mounts, Path(os.path.realpath(path)))
    return found if found and found.is_share else None


def same_accounts(first: Path, second: Path) -> bool:
    """Whether one access list admits the same people in both places. Each share adds rules of its own."""
    sources = [share and share.source for share in map(share_at, (first, second))]
    return sources[0] == sources[1]


def missing_disk(path: Path) -> Path | None:
    """The folder at or above this path that is meant for a disk, and has none mounted."""
    real = Path(os.path.realpath(path))
    try:
        planned = parse_fstab(_FSTAB.read_bytes())
    except FileNotFoundError:
        planned = []
    return vacant_mount_point(real, _mounts_for(real), planned)


def vacant_mount_point(path: Path, mounts: Iterable[Mount], planned: Iterable[Path]) -> Path | None:
    """A planned mount point above the path with nothing on it, or a diskless path under /mnt or the like."""
    # An automounter's own entry stays when its disk is away.
    holder = _innermost((mount for mount in mounts if mount.type != "autofs"), path)
    if holder is None:  # there is no table of mounts to judge by
        return None
    for point in planned:
        if path.is_relative_to(point) and not holder.point.is_relative_to(point):
            return point
    for folder in map(Path, _FOLDERS_FOR_DISKS):
        # Some systems keep the mount points themselves on a small disk in memory.
        has_disk = holder.point.is_relative_to(folder) and (holder.point, holder.type) != (folder, "tmpfs")
        if path.is_relative_to(folder) and not has_disk:
            return path
    return None


def parse_mountinfo(text: bytes) -> list[Mount]:
    mounts = []
    for line in text.splitlines():
        own, _, of_disk = (half.split(b" ") for half in line.partition(b" - "))
        kind, source, options = map(_unescaped, of_disk[:3])
        mounts.append(Mount(Path(_unescaped(own[4])), kind, source, tuple(options.split(","))))
    return mounts


def parse_fstab(text: bytes) -> list[Path]:
    rows = (line.split() for line in text.splitlines() if not line.lstrip().startswith(b"#"))
    points = (Path(_unescaped(row[1])) for row in rows if len(row) > 1 and row[1].startswith(b"/"))
    # A look at the point itself could wait for good on another share's server.
    return [Path(os.path.realpath(point.parent), point.name) for point in points]


def _unescaped(field: bytes) -> str:
    return os.fsdecode(re.sub(rb"\\([0-3][0-7]{2})", lambda match: bytes([int(match[1], 8)]), field))


def _innermost(mounts: Iterable[Mount], path: Path) -> Mount | None:
    """Return the mount that holds the path. Of two at one point, the later covers the earlier."""
    by_point = {mount.point: mount for mount in mounts}
    return next((by_point[folder] for folder in (path, *path.parents) if folder in by_point), None)


def _mounts_for(path: Path) -> list[Mount]:
    """Return the table of mounts, as it is after a look at the path.

    Looking at the path wakes an automounter. The table is kept for a second, and for that device only.
    """
    for place in (path, *path.parents):
        try:
            device = place.stat().st_dev
        except OSError:
            continue
        return _mounts(device, int(time.monotonic()))
    return _mounts(None, int(time.monotonic()))


@lru_cache(16)
def _mounts(_device: int | None, _second: int) -> list[Mount]:
    """Read the table of mounts. The arguments serve only as the cache's key."""
    if sys.platform == "linux":
        return parse_mountinfo(_MOUNTINFO.read_bytes()) if _MOUNTINFO.exists() else []
    import psutil

    return [Mount(Path(p.mountpoint), p.fstype, p.device) for p in psutil.disk_partitions(all=True)]
