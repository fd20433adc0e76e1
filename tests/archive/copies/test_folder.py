import json
import os
import stat
from pathlib import Path

import pytest
from pikepdf import Dictionary
from support.scans import digital, illegible, joined, scan

from ocrtriage.archive.copies.paths import base_for, relative_path
from ocrtriage.model.locations import Location

pytestmark = pytest.mark.usefixtures("recorded_readings")


@pytest.fixture
def out(archive):
    return archive.root / "out"


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


@pytest.mark.parametrize(
    ("uri", "base", "expected"),
    [
        (b"/data/a/b.pdf", b"/data/", "a/b.pdf"),
        (b"/other/b.pdf", b"/data/", "_elsewhere/other/b.pdf"),
        (b"s3://bucket/in/../../b.pdf", b"s3://bucket/in/", "%%2E%2E/%%2E%2E/b.pdf"),
        (b"s3://bucket/in//etc/b.pdf", b"s3://bucket/in/", "%/etc/b.pdf"),
        (b"s3://bucket/b\0.pdf", b"", "s3/bucket/b%00.pdf"),
        (b"/data/b.pdf", b"", "data/b.pdf"),
    ],
)
def test_a_copy_stays_inside_the_folder_whatever_its_name(uri, base, expected):
    assert relative_path(Location(uri), base) == Path(expected)


def test_the_scanned_folder_is_mirrored_even_if_all_files_lie_deeper():
    assert base_for(b"/data/2020/may/a", {b"/data", b"/data/2020"}) == b"/data/"
    assert base_for(b"/data/2020/may/a", {b"/lists/manifest.jsonl"}) == b"/data/2020/may/"


def test_copies_mirror_the_source_and_are_judged_skip(archive, out):
    odd = os.fsdecode(b"deep/caf\xe9 -x.pdf")
    first = archive.add("deep/er/a.pdf", scan())
    twin = archive.add(odd, first.read_bytes())
    archive.add("deep/digital.pdf", digital("Nothing here needs OCR, " * 4))
    first.chmod(0o640)
    first.parent.chmod(0o750)
    twin.chmod(0o400)
    os.utime(first, (1e9, 1e9))

    assert "Wrote 2 searchable copies" in archive.scan().run("ocr", "--output", out).stdout
    assert files_in(out) == [odd, "deep/er/a.pdf"]
    modes = [stat.S_IMODE((out / name).stat().st_mode) for name in ("", "deep/er", "deep/er/a.pdf", odd)]
    assert modes == [0o700, 0o750, 0o640, 0o400]
    assert (out / "deep/er/a.pdf").stat().st_mtime == 1e9

    rows = map(json.loads, archive.run("scan", out, "--jsonl").stdout.splitlines())
    assert [row["verdict"] for row in rows] == ["SKIP", "SKIP"]
    (out / odd).unlink()
    assert "copy to " + f"{out}; 1 already up to date" in archive.run("ocr", "--output", out).stdout
    assert files_in(out) == [odd, "deep/er/a.pdf"]


def test_copies_come_from_stored_words_and_wait_for_every_page(archive, out):
    archive.add("a.pdf", joined(scan(), illegible()))
    archive.scan().run("ocr", "--limit=1", "--output", out)
    assert files_in(out) == []
    archive.run("ocr")
    summary = archive.run("ocr", "--output", out).stdout
    assert "No page was read" in summary
    assert f"still need OCR:\n  {archive.folder}/a.pdf, page 2\n" in summary

    archive.run("scan", out)
    archive.run("ocr", "--output", out)
    assert files_in(out) == ["a.pdf"]  # and no copy of the copy


def test_a_signed_file_gets_text_and_no_copy(archive, out):
    pdf = scan()
    pdf.Root.AcroForm = Dictionary(Fields=[Dictionary(V=Dictionary(ByteRange=[0, 1, 2, 3]))], SigFlags=3)
    archive.add("signed.pdf", pdf)
    archive.scan()
    for _ in range(2):
        assert "signed.pdf: it would lose its digital signature" in archive.run("ocr", "--output", out).stdout
    assert files_in(out) == []
    assert archive.find("lighthouse") == [("signed.pdf", 1)]


def test_nothing_is_overwritten_or_written_through_a_link(archive, out):
    original = archive.add("a.pdf", scan()).read_bytes()
    archive.add("linked/b.pdf", original)
    assert "holds the originals" in archive.scan().run("ocr", "--output", archive.folder, code=2).stderr

    (elsewhere := archive.root / "elsewhere").mkdir()
    out.mkdir()
    (out / "linked").symlink_to(elsewhere)
    (out / "a.pdf").write_bytes(b"mine")
    summary = archive.run("ocr", "--output", out, code=1).stderr
    assert "did not write is in its place" in summary
    assert "not written through one" in summary
    assert ((out / "a.pdf").read_bytes(), files_in(elsewhere)) == (b"mine", [])
    assert (archive.folder / "a.pdf").read_bytes() == original


def test_a_file_that_the_user_puts_in_place_of_a_failed_copy_is_kept(archive, out):
    path = archive.add("a.pdf", scan())
    archive.scan().run("ocr")
    away = path.rename(archive.root / "away")
    assert "a.pdf: the file is not there" in archive.run("ocr", "--output", out, code=1).stderr
    away.rename(path)
    (out / "a.pdf").write_bytes(b"mine")
    archive.run("ocr", "--output", out, code=1)
    assert (out / "a.pdf").read_bytes() == b"mine"
    (out / "a.pdf").unlink()
    assert "Wrote 1 searchable copy" in archive.run("ocr", "--output", out).stdout


def test_a_changed_original_gets_a_new_copy_unless_the_old_one_was_edited(archive, out):
    for name in ("a.pdf", "b.pdf"):
        archive.add(name, scan())
    archive.scan().run("ocr", "--output", out)
    before = (out / "a.pdf").read_bytes()
    (out / "b.pdf").write_bytes(b"annotated")
    for name in ("a.pdf", "b.pdf"):
        archive.add(name, scan(("A second version of the letter", "with other words in it")))
    archive.scan().run("ocr", "--output", out, code=1)
    assert (out / "a.pdf").read_bytes() != before
    assert (out / "b.pdf").read_bytes() == b"annotated"
