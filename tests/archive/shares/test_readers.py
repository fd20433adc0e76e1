"""Who can read a copy, where a mode does not say. Clones take the same way as searchable copies."""

import errno
import stat

import pytest
from support.disks import ALLOW, DENY, FULL, PASSED_ON, READ, REAL, MacOs, SmbShare, Windows, mount_table

from ocrtriage import system

pytestmark = pytest.mark.usefixtures("recorded_readings")

TEXT = b"Nothing here needs OCR."


def mirror(archive, out, code=0):
    return archive.scan().run("ocr", "--output", out, "--mirror", code=code).output


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def windows(archive, monkeypatch):
    return Windows(archive.root, monkeypatch)


@pytest.mark.parametrize("kind", ["smb", "windows"])
def test_a_copy_has_its_originals_readers_and_not_its_folders(archive, request, kind):
    disk = request.getfixturevalue(kind)
    lists = {
        "staff.txt": [(ALLOW, 0, READ, disk.STAFF)],
        "not_staff.txt": [(DENY, 0, READ, disk.STAFF), (ALLOW, 0, READ, disk.EVERYONE)],
        "mine.txt": [],
        "closed/open.txt": [(ALLOW, 0, READ, disk.ALICE), (ALLOW, 0, READ, disk.BOB)],
        "odd.txt": [(10, 0, READ, disk.BOB), (ALLOW, 0, READ, disk.EVERYONE)],  # a denial with a condition
    }
    for name, entries in lists.items():
        disk.set_list(archive.add(name, TEXT), (ALLOW, 0, FULL, disk.ME), *entries)
    disk.set_list(archive.folder / "closed", (ALLOW, 0, FULL, disk.ME), (ALLOW, 0, READ, disk.BOB))
    (out := disk.root / "out").mkdir()
    mirror(archive, out)
    assert {str(path.relative_to(out)): disk.readers(path) for path in out.rglob("*")} == {
        "staff.txt": {"alice"},
        "not_staff.txt": {"bob"},
        "mine.txt": set(),
        "closed": {"bob"},
        "closed/open.txt": {"bob"},
        "odd.txt": set(),
    }


def test_a_copy_follows_its_originals_list_unless_the_user_narrowed_it(archive, smb):
    originals, out = [archive.add(name, name.encode()) for name in ("a.txt", "b.txt")], smb.root / "out"
    mirror(archive, out)
    assert smb.readers(out) == set()
    smb.set_list(out / "b.txt", (ALLOW, 0, FULL, smb.ME), (ALLOW, 0, READ, smb.ALICE))
    for who, expected in (
        (smb.EVERYONE, [{"alice", "bob"}, {"alice"}]),
        (smb.BOB, [{"bob"}, set()]),
        (smb.EVERYONE, [{"alice", "bob"}, set()]),
    ):
        for original in originals:
            smb.set_list(original, (ALLOW, 0, READ, who))
        archive.run("ocr")
        assert [smb.readers(out / original.name) for original in originals] == expected
    changed = (out / "a.txt").stat().st_ctime_ns
    archive.run("ocr")
    assert (out / "a.txt").stat().st_ctime_ns == changed


def test_an_open_copy_that_an_earlier_version_left_is_closed(archive, smb):
    smb.set_list(archive.add("a.txt", TEXT), (ALLOW, 0, READ, smb.ALICE))
    mirror(archive, out := smb.root / "out")
    smb.store(out / "a.txt", smb.inherited(archive.folder / "a.txt"))
    archive.sql("UPDATE copies SET granted = '[493,0,0,null]'")
    assert "bob" in smb.readers(out / "a.txt")
    archive.run("ocr")
    assert "bob" not in smb.readers(out / "a.txt")


def test_a_copy_on_another_disk_is_private(archive, smb, monkeypatch):
    other = SmbShare(archive.root / "other", monkeypatch)
    mount_table(monkeypatch, archive.root, smb.mount, other.mount)
    archive.add("sub/a.txt", TEXT)
    mirror(archive, local := archive.root / "out")
    mirror(archive, other.root / "out")
    assert (mode(local / "sub"), mode(local / "sub/a.txt")) == (0o700, 0o600)
    assert other.readers(other.root / "out/sub/a.txt") == set()


@pytest.mark.parametrize(("options", "mount_mode"), [("rw", 0o700), ("rw,multiuser", 0o755)])
def test_a_private_file_goes_only_to_a_mount_that_this_machines_users_cannot_read(
    archive, monkeypatch, unguarded, options, mount_mode
):
    smb = SmbShare(archive.root / "smb", monkeypatch)
    mount_table(monkeypatch, archive.root, smb.mount)
    archive.add("a.txt", TEXT).chmod(0o600)
    out = smb.root / "out"
    assert "mount the share with dir_mode=0700" in mirror(archive, out, code=1)
    assert list(out.iterdir()) == []
    smb.mode = mount_mode
    mount_table(monkeypatch, archive.root, (*smb.mount[:3], options))
    mirror(archive, out)
    assert smb.readers(out / "a.txt") == set()


def test_nothing_is_written_where_lists_are_ignored(archive, smb):
    archive.add("a.txt", TEXT)
    smb.ignores_lists = True
    assert "nothing can be made private in" in mirror(archive, smb.root / "out", code=2)
    assert not (smb.root / "out").exists()


@pytest.mark.parametrize("whose", ["sub/a.txt", "sub"])
def test_a_list_that_cannot_be_read_is_named_and_its_copy_private(archive, smb, whose):
    archive.add("sub/a.txt", TEXT)
    out, error = smb.root / "out", (archive.folder / whose, errno.EIO)
    smb.read_error = error
    assert f"a.txt: the access list of {error[0]} cannot be read" in mirror(archive, out, code=1)
    assert list(out.iterdir()) == []
    for smb.read_error, code, readers in ((None, 0, 2), (error, 1, 0), (None, 0, 2)):
        assert ("a.txt: it is private for now" in mirror(archive, out, code)) == bool(code)
        assert len(smb.readers(out / "sub/a.txt")) == readers


def test_a_posix_list_that_cannot_be_read_is_not_taken_for_none(archive, monkeypatch):
    def fail(path, name):
        if path == original:
            raise OSError(errno.EIO, "Input/output error")
        return REAL.getxattr(path, name)

    original = archive.add("a.txt", TEXT)
    original.chmod(0o644)
    mirror(archive, archive.root / "out")
    monkeypatch.setattr("os.getxattr", fail)
    assert "a.txt cannot be read (Input/output error)" in archive.run("ocr", code=1).output
    assert mode(archive.root / "out/a.txt") == 0o600


def test_nfs_lists_are_carried_over_and_inherited_ones_go(archive, nfs):
    nfs.store(listed := archive.add("listed.txt", TEXT), [(ALLOW, 0, READ, "alice@example.org")])
    listed.chmod(0o640)
    archive.add("plain.txt", TEXT).chmod(0o644)
    (out := nfs.root / "out").mkdir()
    nfs.store(out, [(ALLOW, PASSED_ON, READ, "bob@example.org")])
    mirror(archive, out)
    assert (nfs.named(out / "listed.txt"), mode(out / "listed.txt") & 0o077) == ({"alice@example.org"}, 0o040)
    assert (nfs.named(out / "plain.txt"), mode(out / "plain.txt")) == (set(), 0o644)
    nfs.store(listed, [])
    archive.run("ocr")
    assert (nfs.named(out / "listed.txt"), mode(out / "listed.txt")) == (set(), 0o640)


@pytest.mark.parametrize("has_lists", [True, False])
def test_an_nfs_mode_that_may_hide_a_denial_is_not_carried_to_a_local_disk(archive, nfs, has_lists):
    nfs.store(path := archive.add("a.txt", TEXT), [(DENY, 0, READ, "bob@example.org")])
    path.chmod(0o644)
    nfs.has_lists = has_lists
    mirror(archive, archive.root / "out")
    assert mode(archive.root / "out/a.txt") == 0o600


def test_macos_lists_are_carried_over_and_inherited_ones_go(archive, monkeypatch):
    mac, out = MacOs(archive.root, monkeypatch), archive.root / "out"
    mac.store(listed := archive.add("listed.txt", TEXT), [("alice", mac.PERMIT, mac.READ)])
    listed.chmod(0o600)
    archive.add("plain.txt", TEXT).chmod(0o644)
    mac.store(archive.folder, [("everyone", mac.REFUSE, mac.DELETE)])
    out.mkdir()
    mac.store(out, [("bob", mac.PERMIT | mac.PASSED_ON, mac.READ)])
    mirror(archive, out)
    assert (mac.named(out / "listed.txt"), mac.named(out / "plain.txt")) == ({"alice"}, set())
    assert mode(out / "plain.txt") == 0o644
    mac.store(listed, [])
    mac.store(out, [])
    mac.ignores_lists = True
    assert "listed.txt cannot be removed" in archive.run("ocr", code=1).output


def test_a_read_only_file_does_not_stop_a_mirror_on_windows(archive, windows):
    frozen, out = archive.add("a.txt", TEXT), archive.root / "out"
    frozen.chmod(0o444)
    archive.add("b.txt", TEXT)
    mirror(archive, out)
    assert sorted(path.name for path in out.iterdir()) == ["a.txt", "b.txt"]
    (out / "a.txt").chmod(0o444)
    system.remove_file(frozen)
    archive.scan().run("ocr", "--prune")
    assert [path.name for path in out.iterdir()] == ["b.txt"]


def test_a_catalog_inherits_no_readers_on_windows(archive, windows):
    archive.scan()
    assert windows.readers(archive.catalog / "catalog.sqlite") == set()
