"""Where a backup and a catalog may lie."""

import hashlib

import pytest
from support.disks import SmbShare, mount_table

from ocrtriage.archive.copies.parts import new_part, parts_folder
from ocrtriage.archive.replacing.backups import BackupFolder
from ocrtriage.catalog import replacements
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.replacements import Replacement
from ocrtriage.errors import OcrtriageError, UsageError

pytestmark = pytest.mark.usefixtures("recorded_readings")


@pytest.fixture
def catalog(archive):
    archive.add("a.txt", b"words")
    with Catalog(archive.scan().catalog) as catalog:
        yield catalog


def keep(catalog, folder, original):
    backups = BackupFolder(catalog, folder)
    backups.make()
    with parts_folder(catalog, folder) as parts:
        return backups.keep(original, hashlib.sha256(original.read_bytes()).hexdigest(), new_part(parts))


def test_a_backup_on_a_disk_of_fstab_needs_it_mounted(archive, catalog, monkeypatch):
    (backup := archive.root / "my disk/backup").mkdir(parents=True)
    fstab = f"# disks\n/dev/sdb {archive.root}/my\\040disk ext4 noauto 0 0\n/swap none swap sw 0 0\n"
    mount_table(monkeypatch, archive.root, (backup.parent, "ext4", "/dev/sdb", "rw"), fstab=fstab)
    backups = BackupFolder(catalog, backup)
    mount_table(monkeypatch, archive.root, fstab=fstab)
    with pytest.raises(UsageError, match=r"No disk is mounted at .*my disk"):
        backups.make()
    assert "No disk is mounted" in archive.run("replace", "--backup", backup, "--yes", code=2).output


@pytest.mark.parametrize("name", ["empty/backup", "missing/backup"])
def test_a_backup_is_not_begun_under_what_looks_like_a_bare_mount_point(archive, catalog, name):
    (archive.root / "empty").mkdir()
    with pytest.raises(UsageError, match="is missing or empty"):
        BackupFolder(catalog, archive.root / name)
    (archive.root / name).mkdir(parents=True)
    assert keep(catalog, archive.root / name, archive.folder / "a.txt").exists()


def test_a_folder_that_has_lost_its_backups_is_refused(archive, catalog):
    (backup := archive.root / "backup").mkdir()
    replacements.store(
        catalog, Replacement(None, b"/a", b"/a", "1", "2", bytes(backup / "a.pdf"), (), 0, 1.0)
    )
    with pytest.raises(UsageError, match="earlier backups are not there"):
        BackupFolder(catalog, backup)


def test_a_backup_on_a_share_is_private_or_is_not_made(archive, catalog, monkeypatch, unguarded):
    smb, original = SmbShare(archive.root / "smb", monkeypatch), archive.folder / "a.txt"
    mount_table(monkeypatch, archive.root, smb.mount)
    (smb.root / "other").write_bytes(b"")
    with pytest.raises(UsageError, match="More people can list"):
        BackupFolder(catalog, smb.root)
    smb.ignores_lists = True
    with pytest.raises(UsageError, match="nothing can be made private"):
        keep(catalog, smb.root / "backup", original)
    smb.ignores_lists = False
    original.chmod(0o600)
    with pytest.raises(OcrtriageError, match="other users of this machine"):
        keep(catalog, smb.root / "backup", original)
    assert list((smb.root / "backup").iterdir()) == []
    smb.mode = 0o700
    assert smb.readers(keep(catalog, smb.root / "backup", original)) == set()


@pytest.mark.parametrize("kind", ["cifs", "nfs4", "fuse.sshfs"])
def test_a_new_catalog_on_a_share_is_refused_and_an_old_one_opens(archive, catalog, monkeypatch, kind):
    (share := archive.root / "share").mkdir()
    (archive.root / "link").symlink_to(share)
    mount_table(monkeypatch, archive.root, *((at, kind, "server", "rw") for at in (share, archive.catalog)))
    for folder in (share / "deep/catalog", archive.root / "link/catalog"):
        assert (
            "is on a network share" in archive.cli("scan", archive.folder, "--catalog", folder, code=2).output
        )
    assert list(share.iterdir()) == []
    archive.scan()
