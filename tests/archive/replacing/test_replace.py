"""`replace` and `restore`, as a user runs them."""

import hashlib
import json
import os
import stat
import struct
from io import BytesIO

import pikepdf
import pytest
from click.testing import CliRunner
from support.containers import lines_with, scanned_image, scanned_pdf, zipped
from support.scans import as_file, digital, joined, scan
from support.small_pdfs import put, text_pdf

import ocrtriage
from ocrtriage.archive.replacing import swapping
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import PageKey, store_label
from ocrtriage.cli.main import main
from ocrtriage.model.labels import Answer, Label
from ocrtriage.pdf.incremental import Update
from ocrtriage.pdf.seal import Seal

pytestmark = pytest.mark.usefixtures("recorded_readings")


@pytest.fixture
def backup(archive):
    return archive.root / "backup"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def replace(archive, *more, code=0):
    return archive.run("replace", "--backup", archive.root / "backup", "--yes", *more, code=code).stdout


def restore(archive, *more, code=0):
    return archive.run("restore", "--yes", *more, code=code).stdout


def status(archive):
    return archive.cli.status("--catalog", archive.catalog)


def answer(archive, path, page, given):
    with Catalog(archive.catalog) as catalog:
        store_label(catalog, PageKey(sha256(path.read_bytes()), page), Label(given, 1.7e9))


def test_copies_take_their_originals_places_and_give_them_back(archive, backup):
    paths = [archive.add(name, scanned_pdf()) for name in ("a.pdf", "deep/er/twin.pdf")]
    archive.add("fax.png", scanned_image("boathouse"))
    archive.add("text.pdf", text_pdf())
    before = contents(archive.folder)
    archive.scan().run("ocr")
    saved = ocrtriage.Archive(archive.catalog).status().totals.pages_saved

    listed = replace(archive, "--dry-run")
    assert "twin.pdf" in listed and "fax.png" in listed and "text.pdf" not in listed
    assert contents(archive.folder) == before and not backup.exists()

    assert "Replaced 2 PDFs" in replace(archive)
    assert contents(backup) == {name: before[name] for name in ("a.pdf", "deep/er/twin.pdf")}
    assert contents(archive.folder).keys() == {*before, "fax.png.pdf"}
    for path, word in ((paths[0], "lighthouse"), (archive.folder / "fax.png.pdf", "boathouse")):
        assert word in ocrtriage.extract(path, ocr=False).text
    row = archive.cli.rows("--catalog", archive.catalog)["archive/a.pdf"]
    assert (row["verdict"], row["ocr_outcome"], row["language"]) == ("SKIP", "verified", "eng")
    assert (row["original_sha256"], row["backup_path"]) == (sha256(before["a.pdf"]), f"{backup}/a.pdf")
    assert row["copy_sha256"] == row["sha256"] == sha256(paths[0].read_bytes())
    assert status(archive.scan())["last_run"]["counts"]["read"] == 0
    assert status(archive)["end_state"]["files_replaced"] == 3
    assert ocrtriage.Archive(archive.catalog).status().totals.pages_saved == saved
    assert "No file was changed" in replace(archive)

    assert "Restored 1 PDF." in restore(archive, paths[1].parent)
    assert [path.read_bytes() == before["a.pdf"] for path in paths] == [False, True]
    restore(archive)
    assert contents(archive.folder) == before
    assert status(archive.scan())["last_run"]["counts"]["read"] == 0
    assert "No page was read" in archive.run("ocr").stdout
    assert archive.find("lighthouse") == [("a.pdf", 1), ("deep/er/twin.pdf", 1)]


def test_nothing_changes_without_a_yes(archive, backup):
    path = archive.add("a.pdf", original := scanned_pdf())
    archive.scan().run("ocr")
    words = ["replace", "--backup", str(backup), "--catalog", str(archive.catalog)]
    for typed, code in (("n\n", 1), ("", 2), ("y\n", 0)):
        assert path.read_bytes() == original and not backup.exists()
        result = CliRunner().invoke(main, words, input=typed)
        assert result.exit_code == code and "a.pdf" in result.stdout
    assert path.read_bytes() != original


def attributes(path):
    found = path.stat()
    extended = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return found.st_mode, found.st_uid, found.st_gid, found.st_mtime_ns, extended


def access_list(user):
    entries = ((1, 6, -1), (2, 4, user), (4, 0, -1), (16, 4, -1), (32, 0, -1))
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def test_owner_permissions_attributes_and_date_are_kept_and_the_backup_is_private(archive, backup):
    paths = [archive.add(f"sub/{name}.pdf", scanned_pdf()) for name in ("listed", "plain")]
    os.setxattr(paths[0], "user.matter", b"17")
    os.setxattr(paths[0], "system.posix_acl_access", access_list(1234))
    os.setxattr(paths[0].parent, "system.posix_acl_default", access_list(4321))
    paths[1].chmod(0o664)
    os.utime(paths[1], ns=(1, 1_234_567_890_123_456_789))
    if os.geteuid() == 0:
        os.chown(paths[1], 1234, 5678)
    backup.mkdir(0o755)
    before = list(map(attributes, paths))
    archive.scan().run("ocr")
    assert "Replaced 2" in replace(archive)
    assert list(map(attributes, paths)) == before
    assert {stat.S_IMODE(path.stat().st_mode) for path in (backup, *backup.rglob("*"))} == {0o700, 0o400}
    assert "Restored 2" in restore(archive)
    assert list(map(attributes, paths)) == before


def test_what_must_not_be_touched_is_left_alone_and_named(archive):
    original, signed = scanned_pdf(), scan(lines_with("boathouse"))
    field = pikepdf.Dictionary(FT=pikepdf.Name.Sig, V=pikepdf.Dictionary(ByteRange=[0, 1, 2, 3]))
    signed.Root.AcroForm = pikepdf.Dictionary(Fields=[signed.make_indirect(field)])
    archive.add("signed.pdf", signed)
    archive.add("frozen.pdf", original).chmod(0o444)
    os.link(archive.add("hard.pdf", original), archive.root / "other name")
    (archive.folder / "soft.pdf").symlink_to(put(archive.root / "target.pdf", original))
    archive.add("box.zip", zipped(("inner.pdf", original)))
    archive.add("fax.png", scanned_image())
    archive.add("fax.png.pdf", text_pdf())
    busy = archive.add("busy.pdf", original)
    archive.scan().run("ocr")
    archive.add("waiting.pdf", scanned_pdf("farmhouse"))
    before = contents(archive.scan().folder)
    with busy.open("ab"):
        told = replace(archive)
    assert contents(archive.folder) == before
    for line in (
        *("signed.pdf: it is signed", "frozen.pdf: it is read-only", "hard.pdf: it has hard links"),
        *("soft.pdf: it is a link", "inner.pdf: it lies inside", "fax.png: another file has the name"),
        *("busy.pdf: another program has it open", "waiting.pdf: some of its pages are waiting"),
    ):
        assert line in told


def test_a_file_that_changes_after_its_scan_or_at_the_last_moment_stays(archive, monkeypatch):
    early, late = (archive.add(name, scanned_pdf()) for name in ("early.pdf", "late.pdf"))
    archive.scan().run("ocr")
    early.write_bytes(b"edited")
    take_attributes = swapping.system.take_attributes
    monkeypatch.setattr(
        swapping.system,
        "take_attributes",
        lambda *given: (take_attributes(*given), late.write_bytes(b"edited")),
    )
    told = replace(archive, code=1)
    assert contents(archive.folder) == {"early.pdf": b"edited", "late.pdf": b"edited"}
    assert "early.pdf: the file has changed" in told and "late.pdf: it was changed just now" in told
    assert "Left alone" not in restore(archive)


@pytest.mark.parametrize(
    ("page_two", "why"),
    [
        (b"1 0 0 rg 0 0 9 9 re f ", "page 2 of its copy looks different"),
        (None, "its copy would lose words on page 2"),
    ],
)
def test_a_copy_that_differs_on_any_page_replaces_nothing(archive, page_two, why):
    path = archive.add("a.pdf", joined(scan(lines_with("lighthouse")), digital("The rent is due in March")))
    original, copy = path.read_bytes(), archive.root / "out/a.pdf"
    archive.scan().run("ocr", "--output", copy.parent)
    with pikepdf.open(source := BytesIO(written := copy.read_bytes())) as pdf, copy.open("wb") as target:
        update, seal = Update(pdf, source), Seal(len(original), sha256(original))
        pdf.pages[1].contents_add(
            b"q %s Q" % page_two if page_two else b"/Span <</ActualText (gone)>> BDC", prepend=True
        )
        update.write(
            target, lambda before, after: seal.line(sha256(written[len(original) :] + before + after))
        )
    archive.sql("UPDATE copies SET digest = ?", sha256(copy.read_bytes()))
    assert why in replace(archive)
    assert path.read_bytes() == original
    assert "No file was changed" in replace(archive)


def test_restore_spares_edits_and_follows_moves(archive, backup):
    paths = {name: archive.add(f"{name}.pdf", scanned_pdf(name)) for name in ("edited", "moved")}
    before = contents(archive.folder)
    archive.scan().run("ocr")
    replace(archive)
    paths["edited"].write_bytes(edited := paths["edited"].read_bytes() + b"% a note\n")
    moved = paths["moved"].rename(archive.folder / "new name.pdf")
    assert f"edited.pdf: it was edited since. Its original is {backup}/edited.pdf" in restore(archive.scan())
    assert contents(archive.folder) == {"edited.pdf": edited, moved.name: before["moved.pdf"]}


def test_copies_that_an_earlier_version_wrote_anew_come_back_from_a_checked_backup(archive, backup):
    paths = {name: archive.add(f"{name}.pdf", scanned_pdf(name)) for name in ("sound", "spoilt")}
    before = contents(archive.folder)
    archive.scan().run("ocr")
    replace(archive)
    for path in paths.values():
        with pikepdf.open(path, allow_overwriting_input=True) as pdf:
            pdf.save()
        archive.sql(
            "UPDATE replacements SET digest = ? WHERE path = ?", sha256(path.read_bytes()), bytes(path)
        )
    archive.scan().add("twin.pdf", paths["sound"].read_bytes())
    copy = paths["spoilt"].read_bytes()
    (backup / "spoilt.pdf").chmod(0o600)
    (backup / "spoilt.pdf").write_bytes(b"rot")
    shelf = backup.rename(archive.root / "shelf")
    assert "name it with --backup" in restore(archive, code=1)
    restore(archive, "--backup", shelf, code=1)
    assert contents(archive.folder) == {
        "sound.pdf": before["sound.pdf"],
        "twin.pdf": before["sound.pdf"],
        "spoilt.pdf": copy,
    }


def test_a_later_original_never_overwrites_an_earlier_backup(archive, backup):
    originals = [scanned_pdf("lighthouse"), scanned_pdf("boathouse")]
    for original in originals:
        path = archive.add("a.pdf", original)
        archive.scan().run("ocr")
        replace(archive)
    assert sorted(contents(backup).values()) == sorted(originals)
    restore(archive)
    assert path.read_bytes() == originals[1]


def test_answers_and_text_outlast_the_exchange_and_the_expiry_of_old_content(archive, monkeypatch):
    pages = scan(lines_with("lighthouse")), scan(lines_with("boathouse")), digital("The rent is due")
    path = archive.add("a.pdf", joined(*pages))
    other = archive.add("other.pdf", text_pdf())
    archive.scan()
    answer(archive, path, 1, Answer.NEEDS_OCR)
    answer(archive, path, 2, Answer.NO_OCR)
    archive.run("ocr")
    before = status(archive)["review"]
    replace(archive)
    monkeypatch.setenv("OCRTRIAGE_CACHE_DAYS", "0")
    archive.scan().scan().run("forget", other, "--yes")
    assert status(archive)["review"] == before
    assert status(archive)["totals"]["pages_needing_ocr"] == 0
    first = next(ocrtriage.Archive(archive.catalog).pages(text=True))
    assert (first.text_source, first.ocr_outcome) == ("ocr", "verified") and "lighthouse" in first.text

    answer(archive, path, 3, Answer.NO_OCR)
    restore(archive)
    assert status(archive.scan())["review"]["answers"] == 3
    assert "No page was read" in archive.run("ocr").stdout


def test_a_forgotten_file_leaves_no_words_and_can_still_be_restored(archive, backup):
    path = archive.add("a.pdf", original := scanned_pdf())
    archive.scan().run("ocr")
    replace(archive)
    assert f"{backup}/a.pdf" in archive.run("forget", path, "--yes").stdout
    assert not archive.catalog_holds("lighthouse")
    restore(archive, path)
    assert path.read_bytes() == original and status(archive)["totals"]["files"] == 0


def test_a_copy_that_gains_a_page_is_replaced_again_and_restored_to_the_first_original(archive):
    path = archive.add("a.pdf", joined(scan(lines_with("lighthouse")), scan(lines_with("boathouse"))))
    original = path.read_bytes()
    answer(archive.scan(), path, 2, Answer.NO_OCR)
    archive.run("ocr")
    replace(archive)
    answer(archive, path, 2, Answer.NEEDS_OCR)
    archive.run("ocr")
    assert "Replaced 1" in replace(archive)
    text = ocrtriage.extract(path, ocr=False).text
    assert (text.count("lighthouse"), text.count("boathouse")) == (1, 1)
    assert archive.cli.rows("--catalog", archive.catalog)["archive/a.pdf"]["original_sha256"] == sha256(
        original
    )
    restore(archive)
    assert path.read_bytes() == original


def test_a_protected_file_stays_protected_and_its_text_unstored(archive):
    locked = as_file(scan(lines_with("lighthouse")), encryption=pikepdf.Encryption("owner", "sesame")).read()
    path = archive.add("a.pdf", locked)
    passwords = "--password-file", put(archive.root / "passwords", b"sesame")
    assert "give --password-file" in replace(archive.scan(*passwords))
    assert "Replaced 1" in replace(archive, *passwords)
    assert ocrtriage.inspect(path).verdict == "ENCRYPTED" and not archive.catalog_holds("lighthouse")
    assert "lighthouse" in ocrtriage.extract(path, ocr=False, passwords=["sesame"]).text


def test_attachments_stay_listed(archive):
    with pikepdf.open(as_file(scan(lines_with("lighthouse")))) as pdf:
        pdf.attachments["note.pdf"] = scanned_pdf("boathouse")
        archive.add("a.pdf", pdf)
    archive.scan().run("ocr")
    replace(archive)
    for _ in range(2):
        assert archive.find("boathouse") == [("a.pdf!/note.pdf", 1)]
        assert archive.cli.rows("--catalog", archive.catalog)["archive/a.pdf"]["verdict"] == "PARTIAL"
        archive.scan()


def test_a_manifest_that_describes_the_original_still_holds(archive):
    path = archive.add("a.pdf", original := scanned_pdf())
    row = {"path": str(path), "sha256": sha256(original), "size": len(original)}
    manifest = put(archive.root / "files.jsonl", json.dumps(row).encode())
    archive.run("scan", manifest)
    archive.run("ocr")
    replace(archive)
    archive.run("scan", manifest)
    assert status(archive)["totals"]["verdicts"]["SKIP"]["files"] == 1


def test_a_backup_may_not_lie_in_the_archive_or_show_its_names(archive):
    archive.add("a.pdf", scanned_pdf())
    archive.folder.chmod(0o700)
    put(archive.root / "open/other", b"").parent.chmod(0o755)
    archive.scan()
    for folder, why in (
        (archive.folder / "old", "apart from"),
        (archive.root, "apart from"),
        (archive.catalog / "old", "outside the catalog"),
        (archive.root / "open", "More people can list"),
    ):
        assert why in archive.run("replace", "--backup", folder, "--yes", code=2).output


def test_the_pdf_of_an_image_that_has_changed_is_kept(archive):
    image = archive.add("fax.png", scanned_image())
    archive.scan().run("ocr")
    replace(archive)
    image.write_bytes(scanned_image("boathouse"))
    archive.scan().run("ocr")
    assert "shows an earlier image" in replace(archive)
    assert "may be all that is left" in restore(archive)
    assert (archive.folder / "fax.png.pdf").exists()


def test_a_better_reading_of_the_copy_goes_back_to_the_original(archive):
    path = archive.add("a.pdf", scanned_pdf())
    archive.scan().run("ocr", "--ocr-min-confidence=0.999")
    replace(archive)
    [hit] = ocrtriage.Archive(archive.catalog).search("lighthouse")
    assert hit.snippet.count("lighthouse") == 1 and status(archive)["end_state"]["files_replaced"] == 1
    archive.run("ocr", "--ocr-dpi=250")
    assert status(archive)["end_state"]["files_replaced"] == 0
    restore(archive)
    assert status(archive)["ocr"]["verified"] == 1
    replace(archive)
    assert ocrtriage.inspect(path).verdict == "SKIP"
    assert ocrtriage.extract(path, ocr=False).text.count("lighthouse") == 1


def test_copies_that_swap_their_names_keep_their_records(archive, backup):
    a, b = archive.add("a.pdf", scanned_pdf("lighthouse")), archive.add("b.pdf", scanned_pdf("boathouse"))
    before = contents(archive.folder)
    archive.scan().run("ocr")
    replace(archive)
    spare = a.rename(archive.root / "spare")
    b.rename(a)
    spare.rename(b)
    rows = archive.scan().cli.rows("--catalog", archive.catalog)
    assert rows["archive/a.pdf"]["backup_path"] == f"{backup}/b.pdf"
    assert "holds the backups" in archive.run("ocr", "--output", backup, code=2).stderr
    restore(archive)
    assert contents(archive.folder) == {"a.pdf": before["b.pdf"], "b.pdf": before["a.pdf"]}


def test_a_backup_avoids_a_folder_that_is_a_file_or_shows_its_name(archive, backup):
    for folder in ("open", "blocked"):
        archive.add(f"{folder}/a.pdf", scanned_pdf(folder)).parent.chmod(0o700)
    archive.folder.chmod(0o755)
    put(backup / "blocked", b"mine")
    (backup / "open").mkdir(0o755)
    archive.scan().run("ocr")
    assert "Replaced 2" in replace(archive)
    assert sorted(name[0] for name in contents(backup)) == ["b", "~", "~"]
