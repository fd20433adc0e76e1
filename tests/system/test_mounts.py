import ntpath
from pathlib import Path
from types import SimpleNamespace

import pytest

from ocrtriage.system import mounts
from ocrtriage.system.mounts import Mount, parse_mountinfo, vacant_mount_point


def test_a_line_of_mountinfo():
    line = rb"34 25 0:29 / /mnt/a\040-\040b rw,relatime shared:7 - cifs //nas/a\040b rw,vers=3.1.1,noperm"
    assert parse_mountinfo(line) == [
        Mount(Path("/mnt/a - b"), "cifs", "//nas/a b", ("rw", "vers=3.1.1", "noperm"))
    ]


@pytest.mark.parametrize(
    ("path", "mounted", "planned", "vacant"),
    [
        ("/home/me/backup", {}, ["/"], None),
        ("/srv/nas/backup", {}, ["/srv/nas"], "/srv/nas"),
        ("/srv/nas/backup", {"/srv": "ext4"}, ["/srv", "/srv/nas"], "/srv/nas"),
        ("/srv/nas/backup", {"/srv/nas": "autofs"}, ["/srv/nas"], "/srv/nas"),
        ("/srv/nas/backup", {"/srv/nas": "cifs"}, ["/srv/nas"], None),
        ("/srv/nas2", {}, ["/srv/nas"], None),
        ("/mnt/usb", {}, [], "/mnt/usb"),
        ("/mnt/backup", {"/mnt": "ext4"}, [], None),
        ("/media/me/DISK/backup", {"/media": "tmpfs"}, [], "/media/me/DISK/backup"),
        ("/Volumes/Disk/backup", {"/Volumes/Disk": "apfs"}, [], None),
    ],
)
def test_a_disk_that_is_not_mounted(path, mounted, planned, vacant):
    table = [Mount(Path(point), kind) for point, kind in {"/": "ext4", **mounted}.items()]
    assert vacant_mount_point(Path(path), table, map(Path, planned)) == (vacant and Path(vacant))


@pytest.mark.parametrize(
    ("resolved", "is_share"),
    [(r"\\nas\files\a", True), (r"\\?\UNC\nas\files\a", True), (r"C:\a", False), (r"\\?\C:\a", False)],
)
def test_a_share_on_windows(monkeypatch, resolved, is_share):
    paths = SimpleNamespace(splitdrive=ntpath.splitdrive, realpath=lambda _: resolved)
    monkeypatch.setattr(mounts, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(mounts, "os", SimpleNamespace(path=paths))
    assert bool(mounts.share_at(Path("Z:/a"))) == is_share
