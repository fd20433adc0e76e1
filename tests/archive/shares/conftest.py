import pytest
from support.disks import NfsShare, SmbShare, mount_table

from ocrtriage import system


def _archive_on(disk, archive, monkeypatch):
    mount_table(monkeypatch, archive.root, disk.mount)
    archive.folder = disk.root / "archive"
    archive.folder.mkdir()
    return disk


@pytest.fixture
def smb(archive, monkeypatch):
    """The archive lies on this share, where everyone may do anything."""
    return _archive_on(SmbShare(archive.root / "smb", monkeypatch), archive, monkeypatch)


@pytest.fixture
def nfs(archive, monkeypatch):
    return _archive_on(NfsShare(archive.root / "nfs", monkeypatch), archive, monkeypatch)


@pytest.fixture
def unguarded(archive, monkeypatch):
    """As if pytest's own folders were open to all, as /mnt is."""
    keeps_others_out = system.keeps_others_out
    monkeypatch.setattr(
        system, "keeps_others_out", lambda folder: archive.root in folder.parents and keeps_others_out(folder)
    )
