"""Stored words go when their file is deleted, locked or forgotten, and not when it is only out of reach."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from support.containers import locked_zip, scanned_pdf, zipped
from support.scans import as_file, digital
from support.small_pdfs import put, text_pdf

from ocrtriage.archive.forget import forget
from ocrtriage.catalog.database import Catalog

pytestmark = pytest.mark.usefixtures("recorded_readings")

LEASE = "The harbour lease runs for ten years, and the tenant keeps the boathouse in good repair throughout."


@pytest.fixture
def read(archive):
    archive.add("client/scan.pdf", scanned_pdf("lighthouse"))
    archive.add("client/box.zip", zipped(("lease.pdf", digital_bytes(LEASE))))
    archive.add("other.pdf", digital_bytes(LEASE.replace("boathouse", "warehouse")))
    archive.scan().run("ocr")
    assert archive.find("lighthouse") and archive.find("boathouse")
    return archive


def digital_bytes(text):
    return as_file(digital(text)).getvalue()


def test_text_is_withheld_once_its_file_is_locked_away_and_erased_when_that_expires(read, monkeypatch):
    original = read.folder / "client/scan.pdf"
    read.run("export", "--format=sidecars", "--text", out := read.root / "out")
    read.add("safe.zip", locked_zip("sesame", ("scan.pdf", original.read_bytes())))
    original.unlink()
    passwords = "--password-file", put(read.root / "passwords", b"sesame")
    read.scan(*passwords)
    assert read.find("lighthouse") == []
    assert "lighthouse" not in read.run("export", "--format=bulk", "-").stdout
    read.run("export", "--format=sidecars", "--text", "--verdict=SKIP", out)
    assert not any(b"lighthouse" in path.read_bytes() for path in out.iterdir())

    monkeypatch.setenv("OCRTRIAGE_CACHE_DAYS", "0")
    assert not read.scan(*passwords).catalog_holds("lighthouse")


def test_withheld_text_comes_back_on_request_without_new_ocr(read):
    original = read.folder / "client/scan.pdf"
    read.add("safe.zip", locked_zip("sesame", ("scan.pdf", original.read_bytes())))
    original.unlink()
    passwords = "--password-file", put(read.root / "passwords", b"sesame")
    assert read.scan(*passwords).find("lighthouse", *passwords, "--store-protected-text") == [
        ("safe.zip!/scan.pdf", 1)
    ]


def test_a_deleted_files_text_expires_and_an_unmounted_shares_does_not(read, monkeypatch):
    monkeypatch.setenv("OCRTRIAGE_CACHE_DAYS", "0")
    away = read.folder.rename(read.root / "away")
    read.folder.mkdir()
    read.run("scan", read.folder, code=1)
    away.rename(read.folder)
    assert read.scan().find("lighthouse") == [("client/scan.pdf", 1)]

    (read.folder / "client/scan.pdf").unlink()
    assert not read.scan().catalog_holds("lighthouse")


@pytest.mark.parametrize("locked", [False, True])
def test_text_is_kept_for_cache_days_from_when_its_file_left(read, monkeypatch, locked):
    start, passwords = time.time(), ("--password-file", put(read.root / "passwords", b"sesame"))
    if locked:
        read.add("safe.zip", locked_zip("sesame", ("scan.pdf", scanned_pdf("lighthouse"))))
    (read.folder / "client/scan.pdf").unlink()
    for days, kept in ((89, True), (178, True), (180, False)):
        monkeypatch.setattr(time, "time", lambda days=days: start + days * 86_400)
        assert read.scan(*passwords).catalog_holds("lighthouse") is kept


@pytest.mark.parametrize("whole_folder", [False, True])
def test_forget_reaches_what_a_file_held_under_earlier_names(read, whole_folder):
    read.run("ocr", "--output", out := read.root / "out")
    folder, path = read.folder, read.folder / "client/scan.pdf"
    for name in ("second", "third"):
        if whole_folder:
            folder = folder.rename(read.root / name)
            path = folder / "client/scan.pdf"
        else:
            path = path.rename(path.with_stem(name))
        read.run("scan", folder)
    path.write_bytes(text_pdf())
    read.run("scan", folder)
    read.run("forget", path, "--yes", "--prune")
    assert not any(map(read.catalog_holds, ("lighthouse", "scan.pdf", "second.pdf")))
    assert not any(out.iterdir()) and read.find("warehouse")


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_copy_that_was_scanned_leaves_the_catalog_with_its_original(read, withdrawn):
    read.run("ocr", "--output", out := read.root / "out")
    (link := read.root / "link").symlink_to(out)
    read.run("scan", out, link)
    assert len(read.find("lighthouse")) == 3
    if withdrawn:
        read.add("client/scan.pdf", text_pdf())
        read.scan().run("ocr")
        assert read.find("lighthouse") == []
    read.run("forget", read.folder / "client", "--yes", "--prune")
    assert not any(map(read.catalog_holds, ("lighthouse", "scan.pdf")))


def test_forget_goes_on_past_a_copy_that_it_cannot_remove(read, monkeypatch):
    def refuse(path, unlink=Path.unlink, **options):
        if path.name == "scan.pdf":
            raise PermissionError(13, "Permission denied")
        unlink(path, **options)

    read.add("client/twin.pdf", scanned_pdf("lighthouse"))
    read.scan().run("ocr", "--output", out := read.root / "out")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", refuse)
        answer = read.run("forget", read.folder / "client", "--yes", "--prune", code=1).stdout
    assert f"{out}/client/scan.pdf: Permission denied" in answer and not read.catalog_holds("lighthouse")
    assert os.listdir(out / "client") == ["scan.pdf"]
    for command in ("status", "ocr"):
        assert "Copies of forgotten files" in read.run(command).stdout
    assert "Removed 1 " in read.run("ocr", "--prune").stdout


def test_the_work_of_forget_grows_no_faster_than_its_paths(archive):
    def steps(count):
        paths = [archive.add(f"{count}/{number}.txt", b"%d" % number) for number in range(count)]
        archive.run("scan", *paths)
        archive.sql("INSERT INTO uploads SELECT NULL, '', 1, uri, '', 0 FROM locations")
        archive.sql("INSERT INTO notices SELECT 1, 'excluded', uri, '' FROM locations")
        archive.sql("INSERT INTO copies (path, folder, source) SELECT 'c' || id, x'', x'2f' FROM locations")
        taken = []
        with Catalog(archive.catalog) as catalog:
            catalog.db.set_progress_handler(lambda: taken.append(1), 100)
            assert forget(catalog, paths).files == count
        archive.sql("DELETE FROM copies")
        return len(taken)

    assert steps(50) * 6 > steps(200)


@pytest.mark.skipif(not shutil.which("bash"), reason="the command is for a shell")
@pytest.mark.parametrize("name", [b"caf\xe9 'x'", b"two\nlines \\xe9"])
def test_a_gone_source_with_any_name_is_noticed_and_its_command_works(archive, name):
    source = put(archive.root / os.fsdecode(name) / "a.pdf", text_pdf()).parent
    archive.run("scan", source)
    shutil.rmtree(source)
    archive.add("b.pdf", text_pdf(1))
    word = archive.scan().run("status").stdout.split("for good: ")[1].split(" scan ")[1].split(" --accept")[0]
    path = subprocess.run(["bash", "-c", f"printf %s {word}"], capture_output=True, check=True).stdout
    archive.run("scan", path, "--accept-missing")
    assert path == bytes(source) and json.loads(archive.run("status", "--json").stdout)["places"] == []


def test_forget_leaves_no_word_and_no_name(read):
    read.run("ocr", "--output", out := read.root / "out")
    assert "Give --yes" in read.run("forget", read.folder / "client", code=2).stderr
    assert "holds nothing" in read.run("forget", read.folder / "cli", "--yes", code=2).stderr
    assert "outermost" in read.run("forget", read.folder / "client/box.zip!/lease.pdf", "-y", code=2).stderr
    assert read.find("lighthouse")

    answer = read.run("forget", read.folder / "client", "--yes").stdout
    assert "Forgot 3 files" in answer and f"{out}/client/scan.pdf" in answer
    assert not any(map(read.catalog_holds, ("lighthouse", "boathouse", "lease.pdf")))
    assert read.find("warehouse") == [("other.pdf", 1)]
    assert (read.folder / "client/scan.pdf").read_bytes() == scanned_pdf("lighthouse")

    read.run("forget", read.folder / "client", "--yes", "--prune")
    assert not any(out.iterdir()) and not read.catalog_holds("client")


def test_forget_names_the_duplicates_that_keep_a_text(read):
    read.add("twin.pdf", scanned_pdf("lighthouse"))
    assert f"{read.folder}/twin.pdf" in read.scan().run("forget", read.folder / "client", "--yes").stdout
    assert read.find("lighthouse") == [("twin.pdf", 1)]


def test_a_moved_source_is_counted_once_and_can_be_settled(read):
    before = json.loads(read.run("status", "--json").stdout)["totals"]
    new = read.folder.rename(read.root / "new")
    assert f"scan {read.folder} --accept-missing" in read.run("scan", new).stdout
    status = json.loads(read.run("status", "--json").stdout)
    assert status["totals"] == before | {"missing": 4}
    assert [(place["path"], place["kind"]) for place in status["places"]] == [(str(read.folder), "gone")]
    assert read.find("lighthouse") == [(f"{new}/client/scan.pdf", 1)]

    read.run("scan", read.folder, "--accept-missing")
    status = json.loads(read.run("status", "--json").stdout)
    assert (status["totals"], status["places"]) == (before, [])


def test_a_source_stays_flagged_until_it_is_listed_itself(archive):
    other = archive.add("a.pdf", digital(LEASE))
    manifest = put(archive.root / "list.jsonl", b'{"pth": "b.pdf"}\n')
    archive.run("scan", manifest, code=1)
    assert "1 place that could not be listed" in archive.scan().run("search", "lease").stdout
    assert "not been listed in full" in archive.run("status", "--html", "-").stdout
    archive.run("scan", put(manifest, json.dumps({"path": str(other)}).encode()))
    assert "Every page of every file was searched" in archive.run("search", "lease").stdout
