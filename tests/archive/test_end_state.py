"""The record of what OCR made of each file, and of what can be searched in the end."""

import csv
import hashlib

import pyarrow.parquet
import pytest
from support.containers import lines_with, scanned_pdf, zipped
from support.scans import digital, illegible, joined, scan
from support.small_pdfs import locked_pdf, text_pdf

pytestmark = pytest.mark.usefixtures("recorded_readings")


def end_state(archive):
    state = archive.cli.status("--catalog", archive.catalog)["end_state"]
    causes, _ = state.pop("not_searchable"), state.pop("copies_command")
    assert all(cause["next_step"] for cause in causes)
    return state, {cause["cause"]: (cause["files"], cause["pages"]) for cause in causes}


def test_status_and_the_report_say_what_is_searchable_and_why_the_rest_is_not(archive):
    archive.add("text.pdf", text_pdf())
    archive.add("scan.pdf", scanned_pdf())
    archive.add("box.zip", zipped(("inner.pdf", scanned_pdf()), ("locked.pdf", locked_pdf("unknown"))))
    archive.add("broken.pdf", b"%PDF-1.4 and no more")
    state, causes = end_state(archive.scan())
    assert (state["searchable_files"], state["searchable_pages"]) == (1, 1)
    assert causes == {"waiting": (2, 2), "encrypted": (1, None), "corrupt": (1, None)}

    archive.run("ocr")
    state, causes = end_state(archive)
    assert (state["searchable_files"], state["searchable_pages"], state["verified_pages"]) == (3, 3, 2)
    assert (state["files_only_in_catalog"], state["files_with_copy"]) == (2, 0)
    assert causes.keys() == {"encrypted", "corrupt"}

    archive.run("ocr", "--output", archive.root / "out")
    assert end_state(archive)[0] == state | {"files_only_in_catalog": 0, "files_with_copy": 2}
    assert "Searchable now: 3 of 3 pages, and 3 of 6 files in full." in archive.run("status").stdout
    report = archive.run("status", "--html", "-").stdout
    assert "3 of 3 pages, and 3 of 6 files in full." in report and "What cannot be searched" in report


def test_a_copy_counts_only_while_it_is_there(archive):
    def homes():
        state = end_state(archive)[0]
        return state["files_with_copy"], state["files_only_in_catalog"]

    for name in ("a.pdf", "b.pdf"):
        archive.add(name, scanned_pdf())
    archive.scan().run("ocr", "--output", out := archive.root / "out")
    away = out.rename(archive.root / "away")
    assert homes() == (0, 2)
    away.rename(out)
    assert homes() == (2, 0)
    (out / "a.pdf").rename(away)
    archive.run("ocr")
    assert homes() == (1, 1)
    away.rename(out / "a.pdf")
    archive.run("ocr")
    assert homes() == (2, 0)


def test_exports_give_the_outcome_and_the_copy(archive):
    archive.add("mixed.pdf", joined(scan(lines_with("lighthouse")), digital("The rent is due"), illegible()))
    archive.add("text.pdf", text_pdf())
    assert (
        archive.scan().cli.rows("--catalog", archive.catalog)["archive/mixed.pdf"]["ocr_outcome"] == "waiting"
    )
    copy = archive.root / "out/mixed.pdf"
    archive.run("ocr", "--output", copy.parent, "--mirror")
    for words in (["files.csv"], ["pages.parquet", "--pages"]):
        archive.run("export", archive.root / words[0], *words[1:])
    with (archive.root / "files.csv").open(encoding="utf-8-sig") as file:
        mixed, text = csv.DictReader(file)
    pages = pyarrow.parquet.read_table(archive.root / "pages.parquet").to_pylist()
    assert [page["ocr_outcome"] for page in pages[:2]] == ["verified", None]
    assert mixed["ocr_outcome"] == pages[2]["ocr_outcome"] != "verified"
    assert pages[2]["ocr_outcome"] in end_state(archive)[1]
    for row in (mixed, pages[0]):
        assert (row["ocr_engine"], row["language"][:3], row["copy_path"]) == ("tesseract", "eng", str(copy))
        assert row["copy_sha256"] == hashlib.sha256(copy.read_bytes()).hexdigest()
    assert text["ocr_outcome"] == text["copy_path"] == ""


def test_a_restored_original_that_the_catalog_never_saw_is_not_called_searchable(archive):
    archive.add("a.pdf", scanned_pdf())
    archive.scan().run("ocr", "--output", out := archive.root / "out")
    new = "--catalog", archive.root / "new"
    archive.cli("scan", out, *new)
    assert "The work is done" in archive.cli("status", *new).stdout
    archive.cli("restore", out, "--yes", *new)
    assert "1 file is still to be checked" in archive.cli("status", *new).stdout
    archive.cli("scan", out, *new)
    assert "1 page is still to be read" in archive.cli("status", *new).stdout
