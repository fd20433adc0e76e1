"""`replace` only appends, and `restore` needs nothing but the file."""

import shutil
import subprocess
from io import BytesIO

import pikepdf
import pytest
from support.containers import scanned_image, scanned_pdf
from support.small_pdfs import CASES, text_pdf

pytestmark = pytest.mark.usefixtures("recorded_readings")

HARM = CASES.parent / "fixtures/harm"


def add_harm(archive, *names):
    return {name: archive.add(name, (HARM / name).read_bytes()) for name in names}


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def replace(archive):
    return archive.run("replace", "--backup", archive.root / "backup", "--yes").stdout


def test_a_pdf_inside_something_or_signed_from_outside_is_left_alone_and_named(archive):
    add_harm(archive, "contract.pdf.p7m", "streamed.pdf.p7m", "joined.pdf", "deed.pdf", "deed.pdf.p7s")
    archive.add("Lease.PDF", scanned_pdf())
    archive.add("lease.SIG", b"a detached signature")
    archive.add("wrapped.pdf", b"\xef\xbb\xbf" + scanned_pdf("boathouse"))
    archive.add_cases("broken_xref_scan")
    before = contents(archive.folder)
    written = archive.scan().run("ocr", "--output", archive.root / "out").stdout
    told = replace(archive)
    assert contents(archive.folder) == before
    for line in (
        *("contract.pdf.p7m!/content.pdf: it lies inside", "streamed.pdf.p7m!/content.pdf: it lies inside"),
        *(
            "joined.pdf!/part-",
            "deed.pdf: it is signed by deed.pdf.p7s",
            "Lease.PDF: it is signed by lease.SIG",
        ),
        *("wrapped.pdf: other data lies before", "broken_xref_scan.pdf: it is damaged"),
    ):
        assert line in told
    assert "broken_xref_scan.pdf: it is damaged, so its copy lacks whatever cannot be read" in written
    assert "deed.pdf: it is signed by" in written and not (archive.root / "out/deed.pdf").exists()


def test_a_converted_copy_never_takes_its_originals_place(archive):
    path = archive.add("a.pdf", original := scanned_pdf())
    archive.scan().run("ocr", "--output", archive.root / "out", "--pdfa")
    assert not (archive.root / "out/a.pdf").read_bytes().startswith(original)
    replace(archive)
    assert path.read_bytes().startswith(original) and path.read_bytes() != original
    with pikepdf.open(path) as pdf:
        assert pdf.open_metadata().pdfa_status == ""


def test_a_converted_copy_says_what_it_lacks(archive):
    with pikepdf.open(BytesIO(scanned_pdf())) as pdf:
        with pdf.open_metadata() as metadata:
            metadata["{http://example.org/records/}RetainUntil"] = "2040"
        archive.add("a.pdf", pdf)
    told = archive.scan().run("ocr", "--output", archive.root / "out", "--pdfa").stdout
    assert "a.pdf: as PDF/A, it lacks the metadata" in told and "RetainUntil" in told


@pytest.mark.parametrize("catalog", ["deleted", "older"])
def test_restore_needs_neither_catalog_nor_backup(archive, catalog):
    for name in ("a.pdf", "deep/no ending", "edited.pdf"):
        archive.add(name, scanned_pdf())
    archive.add("fax.png", scanned_image("boathouse"))
    archive.add("text.pdf", text_pdf())
    before = contents(archive.folder)
    archive.scan().run("ocr")
    shutil.copytree(archive.catalog, archive.root / "older")
    replace(archive)
    shutil.copyfile(archive.folder / "a.pdf", archive.folder / "twin.pdf")
    edited = archive.add(
        "edited.pdf", (archive.folder / "edited.pdf").read_bytes() + b"% a note\n"
    ).read_bytes()
    for folder in (archive.catalog, archive.root / "backup"):
        shutil.rmtree(folder)
    if catalog == "older":
        (archive.root / "older").rename(archive.catalog)
    told = archive.run("restore", "--yes", *[archive.folder] * (catalog == "deleted")).stdout
    assert contents(archive.folder) == before | {"twin.pdf": before["a.pdf"], "edited.pdf": edited}
    assert "Restored 3 PDFs" in told and "edited.pdf: it is a searchable copy that was edited" in told
    assert archive.catalog.exists() == (catalog == "older")


def test_restore_says_why_a_named_file_stays_and_spares_output_and_excluded_files(archive, monkeypatch):
    plain, held = archive.add("text.pdf", text_pdf()), archive.add("hold/a.pdf", scanned_pdf())
    archive.scan().run("ocr", "--output", archive.folder / "out")
    replace(archive)
    shutil.copyfile(held, archive.folder / "hold/twin.pdf")
    before = contents(archive.folder)
    monkeypatch.setenv("OCRTRIAGE_EXCLUDE", "hold")
    assert "text.pdf: it is not a searchable copy" in archive.run("restore", "--yes", plain).stdout
    assert "is excluded" in archive.run("restore", "--yes", held, code=2).stderr
    assert "There is nothing at" in archive.run("restore", "--yes", archive.root / "typo", code=2).stderr
    assert "No file was changed" in archive.run("restore", "--yes").stdout
    assert contents(archive.folder) == before


def test_a_word_of_an_old_layer_that_ocr_cannot_read_stays_findable(archive):
    [path] = add_harm(archive, "transcribed_note.pdf").values()
    archive.scan().run("ocr")
    assert archive.find("Hargreaves") == archive.find("landlord") == [(path.name, 1)]
    assert "Replaced 1" in replace(archive)
    assert archive.find("--phrase", "paid in full by Zebra Hargreaves") == [(path.name, 1)]
    assert "Paid in full by Zebra Hargreaves" in subprocess.check_output(["pdftotext", path, "-"], text=True)


def test_a_copy_that_was_signed_since_is_not_restored(archive):
    archive.add("deed.pdf", scanned_pdf())
    archive.add("fax.png", scanned_image())
    archive.scan().run("ocr")
    replace(archive)
    for name in ("deed.pdf.p7s", "fax.png.pdf.p7s"):
        archive.add(name, b"a detached signature")
    before = contents(archive.folder)
    assert archive.run("restore", "--yes").stdout.count("it is signed by") == 2
    assert contents(archive.folder) == before


def test_a_signature_of_the_original_does_not_keep_its_copy_in_place(archive):
    path = add_harm(archive, "deed.pdf")["deed.pdf"]
    archive.scan().run("ocr")
    replace(archive)
    add_harm(archive, "deed.pdf.p7s")
    later = archive.add("deed.pdf.sig", b"a signature of the copy")
    assert "it is signed by deed.pdf.sig" in archive.run("restore", "--yes").stdout
    later.unlink()
    archive.run("restore", "--yes")
    assert path.read_bytes() == (HARM / "deed.pdf").read_bytes()
