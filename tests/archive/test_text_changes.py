"""Text follows what later scans and reviewers say of its file."""

import time

import pikepdf
import pytest
from support.containers import locked_zip, scanned_pdf, zipped
from support.scans import digital, scan, write_on

from ocrtriage.archive.scan.members import MemberLister
from ocrtriage.catalog import texts
from ocrtriage.catalog.analyses import override_page
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import PageKey, store_label
from ocrtriage.catalog.ocr_results import store_ocr_result
from ocrtriage.model.labels import Answer, Label
from ocrtriage.model.ocr import OcrConfig, OcrResult, Tier
from ocrtriage.model.results import Reason

pytestmark = pytest.mark.usefixtures("recorded_readings")

LEASE = "The harbour lease runs for ten years, and the tenant keeps the lighthouse in good repair throughout."


def only_hash(archive):
    [(sha256,)] = archive.sql("SELECT sha256 FROM contents")
    return sha256


def test_a_stamp_is_found_once_its_page_no_longer_waits_for_ocr(archive):
    pdf = scan()
    font = {"/Type": pikepdf.Name.Font, "/Subtype": pikepdf.Name.Type1, "/BaseFont": pikepdf.Name.Helvetica}
    look = pdf.make_stream(
        b"BT /F 9 Tf 2 4 Td (Countersigned) Tj ET",
        Subtype=pikepdf.Name.Form,
        BBox=[0, 0, 90, 15],
        Resources={"/Font": {"/F": font}},
    )
    stamp = pikepdf.Dictionary(Subtype=pikepdf.Name.Stamp, Rect=[5, 5, 95, 20], F=4, AP={"/N": look})
    pdf.pages[0].Annots = [pdf.make_indirect(stamp)]
    archive.add("a.pdf", pdf)
    assert "1 page still waiting for OCR" in archive.scan().run("search", "countersigned").output
    with Catalog(archive.catalog) as catalog:
        store_label(catalog, PageKey(only_hash(archive), 1), Label(Answer.NO_OCR, time.time()))
    assert archive.find("countersigned") == [("a.pdf", 1)]


def test_a_file_that_was_moved_into_a_locked_zip_is_protected(archive):
    original = archive.add("a.pdf", digital(LEASE))
    archive.scan().add("safe.zip", locked_zip("sesame", ("a.pdf", original.read_bytes())))
    original.unlink()
    (passwords := archive.root / "passwords").write_text("sesame")
    archive.scan("--password-file", passwords)
    assert archive.find("lighthouse", "--password-file", passwords) == []
    assert not archive.catalog_holds("lighthouse")


@pytest.mark.parametrize("format_name", ["markdown", "sidecars"])
def test_a_deleted_file_leaves_an_exported_folder(archive, format_name):
    archive.add("kept.pdf", digital(LEASE))
    gone = archive.add("gone.pdf", digital(LEASE.upper()))
    out = archive.root / "out"
    archive.scan().run("export", "--format", format_name, out)
    assert len(list(out.iterdir())) == 2
    gone.unlink()
    archive.scan().run("export", "--format", format_name, out)
    assert [path.stem for path in out.iterdir()] == [only_hash(archive)]
    refusal = archive.run("export", "--format", format_name, archive.folder / "kept.pdf" / "out", code=1)
    assert "cannot be written" in refusal.output


def test_search_tells_of_what_the_scan_could_not_list(archive):
    archive.add("a.pdf", digital(LEASE))
    (manifest := archive.folder / "list.jsonl").write_text('{"path": "a.pdf"}\n{"pth": "b.pdf"}\n')
    archive.run("scan", manifest, code=1)
    assert "1 place that could not be listed" in archive.run("search", "lease").output


def test_search_tells_of_members_that_an_interrupted_scan_did_not_reach(archive, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    archive.add("a.zip", zipped(("a.pdf", scanned_pdf())))
    with monkeypatch.context() as patch:
        patch.setattr(MemberLister, "take", interrupt)
        archive.run("scan", archive.folder, code=1)
    ending = archive.run("search", "lighthouse").stdout.splitlines()[-2:]
    assert ending == ["Not searched:", "  1 file whose members a scan has not listed yet"]
    assert "whose members" not in archive.scan().run("search", "lighthouse").output


def test_one_hit_costs_the_same_in_a_long_file(archive):
    archive.add("a.pdf", digital(*[LEASE] * 300))
    sha256, steps = only_hash(archive.scan()), []
    with Catalog(archive.catalog) as catalog, catalog.transaction():
        for page in range(1, 301):
            store_ocr_result(catalog, sha256, OcrResult.failed(page, "", ""), OcrConfig(), Tier.LOCAL, 0)
        catalog.db.set_progress_handler(lambda: steps.append(1), 1)
        [page] = texts.stored_pages(catalog, sha256, 7)
    assert page.ocr_result.page == 7
    assert len(steps) < 300


def test_sound_text_on_a_garbled_page_is_still_found_after_ocr_passes_it_over(archive):
    archive.add("a.pdf", write_on(scan(), 1, "Subrogation is waived", size=0.8))
    with Catalog(archive.scan().catalog) as catalog:
        override_page(catalog, only_hash(archive), 1, Reason.GARBLED_TEXT)
    assert archive.find("subrogation") == [("a.pdf", 1)]
    archive.run("ocr")
    assert archive.find("subrogation", "treasurer") == [("a.pdf", 1)]
