"""Exchanging a file on a share: its path ends with a whole file, with the owner and the list that it had."""

import errno
import hashlib
import os
import shutil
from itertools import count

import pytest
from support.containers import scanned_pdf
from support.disks import (
    ALLOW,
    DENY,
    FULL,
    HIDDEN,
    PASSED_ON,
    READ,
    REAL,
    Killed,
    MacOs,
    failure,
    mount_table,
)

from ocrtriage import system
from ocrtriage.archive.replacing import journal
from ocrtriage.archive.replacing.swapping import obstacle, put_in_place
from ocrtriage.catalog import replacements
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.replacements import Replacement
from ocrtriage.sources.reading import file_marker

pytestmark = pytest.mark.usefixtures("recorded_readings")

OLD, NEW = b"the original", b"the original, and its text"


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def catalog(archive):
    with Catalog(archive.catalog, create=True) as catalog:
        yield catalog


def put(archive, path, content=NEW, part=None):
    (source := archive.root / "content").write_bytes(content)
    marker, part = file_marker(path.lstat()), part or system.part_name(path.parent)
    put_in_place(source, sha256(content), like=path, marker=marker, target=path, part=part)


def exchange(archive, catalog, path, *, back=False):
    row = Replacement(None, bytes(path), bytes(path), sha256(OLD), sha256(NEW), b"/backup", (1,), 0)
    with journal.change(catalog, row._replace(replaced_at=1.0) if back else row) as part:
        put(archive, path, OLD if back else NEW, part)


def refuse_the_name(smb, path, which=lambda source: True):
    def before_change(source, *target):
        if target == (path,) and which(source):
            raise failure(errno.EACCES)

    smb.before_change = before_change


def test_the_stand_in_loses_an_open_file_that_is_renamed_over_as_the_kernel_does(archive, smb):
    path = archive.add("a.pdf", OLD)
    smb.held_open.add(path.stat().st_ino)
    with pytest.raises(PermissionError):
        archive.add("part", NEW).replace(path)
    assert path.exists()
    smb.close_all()
    assert not path.exists()


def test_a_file_that_a_reader_holds_open_is_exchanged(archive, smb, catalog):
    path = archive.add("a.pdf", OLD)
    smb.held_open.add(path.stat().st_ino)
    exchange(archive, catalog, path)
    smb.close_all()
    assert contents(archive.folder) == {"a.pdf": NEW}


def test_an_export_is_private_and_not_lost_to_a_reader_who_holds_it_open(archive, smb):
    archive.add("a.txt", b"words")
    archive.scan().run("export", out := smb.root / "files.jsonl")
    smb.held_open.add(out.stat().st_ino)
    archive.run("export", out)
    smb.close_all()
    assert b"a.txt" in out.read_bytes() and smb.readers(out) == set()


def test_if_the_new_file_is_refused_its_name_the_old_one_is_back(archive, smb, catalog):
    path = archive.add("a.pdf", OLD)
    refuse_the_name(smb, path, lambda source: source.suffix == ".part")
    with pytest.raises(PermissionError):
        exchange(archive, catalog, path)
    assert contents(archive.folder) == {"a.pdf": OLD} and replacements.every(catalog) == []


@pytest.mark.parametrize("back", [False, True], ids=["replace", "restore"])
def test_if_no_file_gets_the_name_the_error_says_where_it_is_and_the_next_run_mends_it(
    archive, smb, catalog, back
):
    path = archive.add("a.pdf", before := NEW if back else OLD)
    refuse_the_name(smb, path)
    with pytest.raises(system.StrandedError) as raised:
        exchange(archive, catalog, path, back=back)
    [aside] = archive.folder.glob("a~*.pdf")
    assert raised.value.strerror.endswith(f"The whole file is at {aside}")
    journal.settle_interrupted(catalog)
    assert aside.read_bytes() == before and len(replacements.under_way(catalog)) == 1
    smb.before_change = lambda *_: None
    journal.settle_interrupted(catalog)
    assert contents(archive.folder) == {"a.pdf": before} and len(replacements.every(catalog)) == back


@pytest.mark.parametrize("back", [False, True], ids=["replace", "restore"])
@pytest.mark.parametrize("end", [Killed(), failure(errno.EHOSTDOWN)], ids=["kill", "server gone"])
@pytest.mark.parametrize("step", range(4))
def test_an_end_at_any_step_is_mended_by_the_next_run(archive, smb, catalog, step, end, back):
    path, steps = archive.add("a.pdf", NEW if back else OLD), count()

    def before_change(*_):
        if next(steps) == step:
            smb.is_dead = end
            raise end

    smb.before_change = before_change
    with pytest.raises((Killed, OSError)):
        exchange(archive, catalog, path, back=back)
    smb.is_dead = False
    assert {OLD, NEW} & {file.read_bytes() for file in archive.folder.glob("a*.pdf")}
    journal.settle_interrupted(catalog)
    is_replaced = (step >= 2) != back
    assert contents(archive.folder) == {"a.pdf": NEW if is_replaced else OLD}
    assert [row.part for row in replacements.every(catalog)] == [None] * is_replaced


def test_a_file_that_takes_the_name_meanwhile_stays_and_so_does_the_original(archive, smb, catalog):
    path = archive.add("a.pdf", OLD)
    smb.before_change = lambda _, *target: target == (path,) and path.write_bytes(b"theirs")
    with pytest.raises(system.StrandedError, match="another file took its place"):
        exchange(archive, catalog, path)
    journal.settle_interrupted(catalog)
    assert sorted(contents(archive.folder).values()) == [OLD, b"theirs"]


def test_a_write_in_the_last_moment_is_kept(archive, smb):
    path = archive.add("a.pdf", OLD)
    smb.before_change = lambda source, *_: source == path and path.write_bytes(b"edited")
    with pytest.raises(OSError, match="changed just now"):
        put(archive, path)
    assert contents(archive.folder) == {"a.pdf": b"edited"}


@pytest.mark.parametrize("refusals", [1, 99])
def test_a_share_that_is_not_known_as_one_loses_nothing_either(archive, smb, catalog, monkeypatch, refusals):
    """As behind a container's or a virtual machine's folder. The target is deleted, and the rename fails."""
    mount_table(monkeypatch, archive.root)
    monkeypatch.setattr(os, "O_TMPFILE", os.O_DIRECTORY)  # it has no unnamed files
    path, tries = archive.add("a.pdf", OLD), count()
    refuse_the_name(smb, path, lambda _: next(tries) <= refusals)
    if refusals == 1:
        exchange(archive, catalog, path)
    else:
        with pytest.raises(system.StrandedError, match=r"The whole file is at .*\.part"):
            exchange(archive, catalog, path)
        smb.before_change = lambda *_: None
        journal.settle_interrupted(catalog)
    assert contents(archive.folder) == {"a.pdf": NEW} and replacements.every(catalog)[0].replaced_at


def test_the_row_of_a_file_that_vanished_stays_and_half_a_file_never_takes_its_name(archive, catalog):
    path = archive.add("a.pdf", OLD)
    row = Replacement(None, bytes(path), bytes(path), sha256(OLD), sha256(NEW), b"/backup", (1,), 0)
    with pytest.raises(PermissionError), journal.change(catalog, row) as part:
        part.write_bytes(NEW[:5])
        path.unlink()
        raise failure(errno.EACCES)
    assert contents(archive.folder) == {} and replacements.every(catalog)[0].backup == b"/backup"


@pytest.mark.parametrize("call", ["link", "replace"])
def test_nfs_may_report_as_failed_what_it_has_done(archive, nfs, monkeypatch, call):
    def do_and_fail(source, target):
        getattr(REAL, call)(source, target)
        raise failure(errno.EEXIST if call == "link" else errno.ENOENT)

    monkeypatch.setattr(os, call, do_and_fail)
    if call == "link":
        system.rename_if_free(archive.add("part", NEW), archive.folder / "a.pdf")
    else:
        put(archive, archive.add("a.pdf", OLD))
    assert contents(archive.folder) == {"a.pdf": NEW}


def test_the_owner_and_the_list_are_in_place_before_any_content(archive, smb, monkeypatch):
    path, seen, copy = archive.add("a.pdf", OLD), [], shutil.copyfileobj
    smb.set_list(path, (DENY, 0, READ, smb.BOB), (ALLOW, 0, FULL, smb.STAFF), owner=smb.ALICE)
    before, smb.may_give_away = smb.stored(path), True

    def watched(source, target):
        seen.extend(map(smb.readers, archive.folder.glob(".*.part")))
        copy(source, target)

    monkeypatch.setattr(shutil, "copyfileobj", watched)
    put(archive, path)
    assert (path.read_bytes(), smb.stored(path), seen) == (NEW, before, [{"alice"}])


@pytest.mark.parametrize("fault", ["owner", "ignored", "unreadable"])
def test_a_file_whose_owner_or_list_cannot_be_kept_stays(archive, smb, fault):
    path = archive.add("a.pdf", OLD)
    smb.set_list(path, (ALLOW, 0, FULL, smb.STAFF), owner=smb.ALICE if fault == "owner" else smb.ME)
    smb.ignores_lists, smb.read_error = fault == "ignored", fault == "unreadable" and (path, errno.EACCES)
    why = {"owner": "keep its owner", "ignored": "list cannot be kept", "unreadable": "cannot be read"}
    with pytest.raises(OSError, match=why[fault]):
        put(archive, path)
    assert contents(archive.folder) == {"a.pdf": OLD}


def test_a_hidden_file_stays_hidden(archive, smb):
    path = archive.add("a.pdf", OLD)
    smb.marks[path.stat().st_ino] = HIDDEN
    put(archive, path)
    assert smb.marks[path.stat().st_ino] & HIDDEN


def test_an_inherited_list_needs_no_right_to_set_one(archive, smb):
    smb.ignores_lists = True
    put(archive, archive.add("a.pdf", OLD))
    assert contents(archive.folder) == {"a.pdf": NEW}


def test_an_nfs_list_is_kept_and_read_back(archive, nfs):
    path = archive.add("a.pdf", OLD)
    nfs.store(path, [(ALLOW, 0, READ, "alice@example.org")])
    nfs.store(archive.folder, [(ALLOW, PASSED_ON, READ, "bob@example.org")])
    put(archive, path)
    assert nfs.named(path) == {"alice@example.org"}
    nfs.ignores_lists = True
    with pytest.raises(OSError, match="list cannot be kept"):
        put(archive, path, OLD)


def test_a_file_whose_list_is_not_shown_is_left_alone(archive, nfs):
    path = archive.add("a.pdf", OLD)
    assert obstacle(path) is None
    nfs.has_lists = False
    assert "does not show access lists" in obstacle(path)


def test_a_macos_list_is_kept_and_read_back(archive, monkeypatch):
    mac, path = MacOs(archive.folder, monkeypatch), archive.add("a.pdf", OLD)
    monkeypatch.setattr(system.renaming, "sys", system.attributes.sys)
    mac.store(path, [("alice", mac.PERMIT, mac.READ)])
    mac.store(archive.folder, [("bob", mac.PERMIT | mac.PASSED_ON, mac.READ)])
    put(archive, path)
    assert mac.named(path) == {"alice"}
    mac.ignores_lists = True
    with pytest.raises(OSError, match="list cannot be kept"):
        put(archive, path, OLD)


def test_the_commands_on_a_share(archive, smb):
    paths = [archive.add(name, original := scanned_pdf()) for name in ("a.pdf", "sub/b.pdf")]
    smb.set_list(paths[0], (ALLOW, 0, FULL, smb.ME), (ALLOW, 0, READ, smb.ALICE))
    out, backup = smb.root / "out", smb.root / "backup"
    archive.scan().run("ocr", "--output", out)
    assert smb.readers(out / "a.pdf") == {"alice"}

    refuse_the_name(smb, paths[0])
    told = archive.run("replace", "--backup", backup, "--yes", code=1).stdout
    [aside] = archive.folder.glob("a~*.pdf")
    assert f"The whole file is at {aside}" in told and "as they were" not in told
    smb.before_change = lambda *_: None
    assert "Replaced 1 PDF" in archive.run("replace", "--backup", backup, "--yes").stdout
    assert all(path.read_bytes() != original for path in paths)
    assert not any(map(smb.readers, (backup, *backup.rglob("*"))))
    assert not (backup / "a.pdf").stat().st_mode & 0o222 and HIDDEN not in smb.marks.values()

    archive.run("restore", "--yes")
    assert [path.read_bytes() for path in sorted(archive.folder.rglob("*.p*"))] == [original] * 2
    assert smb.readers(paths[0]) == {"alice"}
