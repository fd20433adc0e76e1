"""`ocr --output DIR --mirror`."""

import os
import shutil
import stat

import pikepdf
import pytest
from support.containers import lines_with, scanned_image, scanned_pdf, zipped
from support.scans import scan
from support.small_pdfs import locked_pdf, text_pdf

import ocrtriage

pytestmark = pytest.mark.usefixtures("recorded_readings")

VIDEO = b"\0\1\2\3" * 700_000  # too long for a scan to hash


@pytest.fixture
def twin(archive):
    return archive.root / "twin"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def mirror(archive, *more, code=0):
    return archive.run("ocr", "--output", archive.root / "twin", "--mirror", *more, code=code).output


def test_every_file_is_there_as_its_copy_or_as_it_is(archive, twin):
    signed = scan(lines_with("boathouse"))
    signed.Root.Perms = pikepdf.Dictionary()
    as_they_are = {
        "text.pdf": text_pdf(),
        "locked.pdf": locked_pdf("unknown"),
        "broken.pdf": b"%PDF-1.4 and no more",
        "empty": b"",
        "deep/film.mov": VIDEO,
        "fax.png": scanned_image(),
        "box.zip": zipped(("inner.pdf", scanned_pdf())),
        os.fsdecode(b"caf\xe9.bin"): b"\0\1",
    }
    for name, content in as_they_are.items():
        archive.add(name, content)
    as_they_are["signed.pdf"] = archive.add("signed.pdf", signed).read_bytes()
    archive.add("scan.pdf", scanned_pdf())
    (archive.folder / "text.pdf").chmod(0o600)
    assert "Put 9 other files" in mirror(archive.scan())
    found = contents(twin)
    for name in ("scan.pdf", "fax.png.pdf", "box.zip!/inner.pdf"):
        assert "lighthouse" in ocrtriage.extract(found.pop(name), ocr=False).text
    assert found == as_they_are
    clone, original = (folder / "text.pdf" for folder in (twin, archive.folder))
    assert (clone.stat().st_nlink, stat.S_IMODE(clone.stat().st_mode)) == (1, 0o600)
    assert clone.stat().st_mtime_ns == original.stat().st_mtime_ns

    written = {path: path.stat().st_ctime_ns for path in twin.rglob("*") if path.is_file()}
    assert "Put 0 other files" in mirror(archive.scan())
    assert written == {path: path.stat().st_ctime_ns for path in written}


def test_it_follows_the_archive_and_drops_what_has_left_only_when_asked(archive, twin):
    paths = {name: archive.add(name, VIDEO + name.encode()) for name in ("edited", "moved", "deleted")}
    ruined, waiting = archive.add("ruined.pdf", text_pdf()), archive.add("scan.pdf", scanned_pdf())
    mirror(archive.scan(), "--limit=0")
    assert contents(twin) == contents(archive.folder)

    paths["edited"].write_bytes(VIDEO + b"edited, and longer")
    paths["moved"].rename(archive.folder / "renamed")
    paths["deleted"].unlink()
    ruined.write_bytes(b"")
    archive.add("new.pdf", text_pdf(1))
    archive.scan().run("ocr")
    now, source = contents(twin), contents(archive.folder)
    assert now.pop(waiting.name) != source.pop(waiting.name)
    assert sorted(now.pop(name) for name in now.keys() - source.keys()) == [VIDEO + b"deleted", text_pdf()]
    assert now == source
    assert "Removed 2 " in mirror(archive, "--prune")
    assert contents(twin).keys() == contents(archive.folder).keys()


def test_a_file_of_the_users_is_never_replaced_or_pruned(archive, twin):
    gone = archive.add("gone.pdf", text_pdf())
    mirror(archive.scan())
    for name in ("gone.pdf", "taken.pdf", "mine.txt"):
        (twin / name).write_bytes(b"mine")
    gone.unlink()
    archive.add("taken.pdf", text_pdf(1))
    assert "taken.pdf: a file that ocrtriage did not write" in mirror(archive.scan(), "--prune", code=1)
    assert set(contents(twin).values()) == {b"mine"} and len(contents(twin)) == 3


def test_a_mirror_inside_the_archive_is_not_mirrored_nor_taken_for_an_original(archive):
    gone, inner = archive.add("gone.pdf", text_pdf()), archive.folder / "twin"
    archive.add("kept.pdf", text_pdf(1))
    for _ in range(2):
        archive.scan().run("ocr", "--output", inner, "--mirror")
    gone.unlink()
    archive.scan().run("ocr")
    assert contents(inner) == {"gone.pdf": text_pdf(), "kept.pdf": text_pdf(1)}


def test_room_is_checked_before_any_work(archive, twin, monkeypatch):
    archive.add("film.mov", VIDEO)
    archive.add("scan.pdf", scanned_pdf())
    assert "about 2.9 MB more" in mirror(archive.scan(), "--dry-run") and not twin.exists()
    usage = shutil.disk_usage(archive.root)._replace(free=2_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    monkeypatch.setattr("ocrtriage.archive.copies.mirror.share_blocks", lambda *_: False)
    assert "needs 2.9 MB more, and its disk has 2.0 MB free" in mirror(archive, code=1)
    assert contents(twin) == {} and archive.sql("SELECT count(*) FROM ocr_results") == [(0,)]
    monkeypatch.setattr("ocrtriage.archive.copies.mirror.share_blocks", lambda *_: True)
    mirror(archive)


def test_replacing_and_restoring_leave_it_as_it_is(archive, twin):
    archive.add("a.pdf", scanned_pdf())
    archive.add("fax.png", scanned_image())
    mirror(archive.scan())
    before = contents(twin)
    archive.run("replace", "--backup", archive.root / "backup", "--yes")
    mirror(archive.scan())
    assert contents(twin) == before == contents(archive.folder)
    archive.run("restore", "--yes")
    mirror(archive.scan())
    assert contents(twin) == before


def test_a_file_comes_before_an_images_copy_of_the_same_name(archive, twin):
    archive.add("fax.png", scanned_image())
    mirror(archive.scan())
    archive.add("fax.png.pdf", text_pdf())
    assert "A mirror lacks 1 file" in archive.scan().run("status").stdout
    assert "fax.png: another file has the name" in mirror(archive)
    assert contents(twin) == contents(archive.folder)
    assert "A mirror lacks" not in archive.run("status").stdout


def test_a_file_may_become_a_folder_and_a_folder_a_file(archive, twin):
    first, second = archive.add("x", text_pdf(1)), archive.add("d/inner", text_pdf(2))
    mirror(archive.scan())
    first.unlink()
    shutil.rmtree(second.parent)
    archive.add("x/inner", text_pdf(3))
    archive.add("d", text_pdf(4))
    mirror(archive.scan())
    assert contents(twin).items() > contents(archive.folder).items()
    assert sorted(contents(twin).values()) == sorted(map(text_pdf, (1, 2, 3, 4)))
