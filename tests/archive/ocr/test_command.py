import json
import re

import pikepdf
import pytest
from PIL import Image
from support.containers import saved
from support.scans import LETTER, digital, illegible, joined, picture, scan
from support.servers import wait_until
from support.small_pdfs import CASES

from ocrtriage.catalog.analyses import override_page
from ocrtriage.catalog.database import Catalog
from ocrtriage.model.results import Reason
from ocrtriage.pdf.document import PdfiumDocument

PROSE = "A cover letter with enough ordinary words on it for anybody to see that this is real text."


def short_scan(pages):
    return scan(*[(f"This is sheet number {number}", "of the harbour accounts") for number in range(pages)])


def outcomes(archive):
    return archive.sql("SELECT page, outcome FROM ocr_results ORDER BY page, id")


def test_only_flagged_pages_are_read_and_identical_files_once(archive):
    first = archive.add("a.pdf", joined(digital(PROSE), scan(), illegible()))
    archive.add("twin/a.pdf", original := first.read_bytes())
    archive.add("digital.pdf", digital(PROSE))
    archive.scan()
    assert "2 distinct pages flagged: 2 waiting" in archive.run("status").stdout

    estimate = archive.run("ocr", "--dry-run").stdout
    assert re.search(r"skip +2 +none +\$0.00\n +local \(tesseract\) +2 +about [\d.]+ s +\$0.00", estimate)
    assert outcomes(archive) == []

    assert "1 verified, 1 low-confidence, 0 waiting" in archive.run("ocr").stdout
    assert outcomes(archive) == [(2, "verified"), (3, "low_confidence")]
    assert "No page was read" in archive.run("ocr").stdout
    assert archive.find("lighthouse") == [("a.pdf", 2), ("twin/a.pdf", 2)]
    assert json.loads(archive.run("status", "--json").stdout)["ocr"]["verified"] == 1
    assert first.read_bytes() == original


def test_a_limit_bounds_the_run_and_the_next_goes_on(archive):
    archive.add("a.pdf", short_scan(3))
    assert (
        "Beyond --limit or --max-cost: 1 page" in archive.scan().run("ocr", "--dry-run", "--limit=2").stdout
    )
    assert "2 verified, 1 waiting" in archive.run("ocr", "--limit=2").stdout
    assert "1 page still waiting for OCR" in archive.run("search", "harbour").stdout
    assert "Read 1 page" in archive.run("ocr").stdout


def test_a_killed_run_resumes_without_repeating_a_page(archive):
    archive.add("a.pdf", short_scan(20))
    archive.scan()
    with archive.start("ocr") as process:
        wait_until(lambda: outcomes(archive) or process.poll() is not None)
        process.kill()
    done = len(outcomes(archive))
    assert 0 < done < 20
    assert f"Read {20 - done} pages" in archive.run("ocr").stdout
    assert outcomes(archive) == [(page, "verified") for page in range(1, 21)]


def test_with_a_broker_the_worker_reads_the_pages_in_batches(archive, redis, monkeypatch):
    archive.add("twin.pdf", archive.add("a.pdf", short_scan(6)).read_bytes())
    archive.scan().cli.start("worker", "--broker", redis.url).wait_for("is ready")
    monkeypatch.setenv("TESSDATA_PREFIX", "nowhere")  # only the worker has Tesseract's data

    assert "no data for xyz" in archive.run("ocr", "--broker", redis.url, "--language=xyz", code=1).stderr
    assert "Read 6 pages" in archive.run("ocr", "--broker", redis.url).stdout
    assert outcomes(archive) == [(page, "verified") for page in range(1, 7)]
    assert archive.find("--phrase", "number", "5") == [("a.pdf", 6), ("twin.pdf", 6)]


def test_overrides_decide_what_is_read(archive):
    archive.add("a.pdf", joined(digital(PROSE), scan()))
    [(sha256,)] = archive.scan().sql("SELECT sha256 FROM analyses")
    with Catalog(archive.catalog) as catalog:
        override_page(catalog, sha256, 1, Reason.UNCERTAIN)
        override_page(catalog, sha256, 2, Reason.PICTURE)
    archive.run("ocr")
    assert outcomes(archive) == [(1, "empty")]
    assert "1 flagged page on which OCR found no further text" in archive.run("search", "cover").stdout


def test_a_changed_file_fails_by_name_and_is_tried_again_last(archive):
    path = archive.add("a.pdf", short_scan(1))
    original = path.read_bytes()
    archive.scan()
    path.write_bytes(b"something else")
    assert "a.pdf, page 1: the file has changed" in archive.run("ocr", code=1).stderr

    path.write_bytes(original)
    archive.add("b.pdf", scan())
    assert "1 verified, 1 failed" in archive.scan().run("ocr", "--limit=1").stdout
    assert "2 verified" in archive.run("ocr").stdout


def test_another_language_gets_the_pages_that_came_out_poorly(archive):
    archive.add("russian.pdf", (CASES / "scan_cyrillic.pdf").read_bytes())
    archive.add("english.pdf", scan())
    assert "1 verified, 1 low-confidence" in archive.scan().run("ocr", "--language", "eng").stdout
    assert archive.find("совет") == []
    assert "Read 1 page" in archive.run("ocr", "--language", "rus").stdout
    assert archive.find("совет") == [("russian.pdf", 1)]


def test_what_is_missing_is_named_before_any_work(archive):
    archive.add("a.pdf", scan())
    assert "no data for xyz" in archive.scan().run("ocr", "--language", "xyz", code=1).stderr
    assert "google_processor" in archive.run("ocr", "--cloud", "google", code=2).stderr
    assert outcomes(archive) == []


def test_a_second_run_on_one_catalog_is_refused(archive):
    archive.add("a.pdf", scan())
    with Catalog(archive.scan().catalog) as catalog, catalog.exclusive("ocr"):
        assert "Another ocr is running" in archive.run("ocr", code=1).stderr


@pytest.fixture
def password_file(archive):
    locked = pikepdf.Encryption(user="sesame", owner="other")
    archive.add("locked.pdf", joined(digital(PROSE), scan()), encryption=locked)
    (path := archive.root / "passwords").write_text("sesame\n")
    archive.scan("--password-file", path)
    return "--password-file", path


def test_protected_text_is_stored_only_on_request(archive, password_file):
    assert "--store-protected-text: 1 protected page" in archive.run("ocr", "--dry-run").stdout
    assert "Password-protected files hold 1" in archive.run("ocr", *password_file).stdout
    assert "1 locked file whose text" in archive.run("search", "letter", *password_file).stdout
    assert "anybody" not in archive.run("export", "--format=bulk", "-", *password_file).stdout
    assert not archive.catalog_holds("lighthouse")
    assert not archive.catalog_holds("anybody")

    archive.run("ocr", *password_file, "--store-protected-text")
    assert archive.find("anybody", *password_file, "--store-protected-text") == [("locked.pdf", 1)]
    assert archive.find("lighthouse") == [("locked.pdf", 2)]
    assert not archive.catalog_holds("sesame")


def test_a_protected_file_gets_a_locked_copy_though_no_text_is_stored(archive, password_file):
    out = archive.root / "out"
    assert "Wrote 1 searchable copy" in archive.run("ocr", *password_file, "--output", out).stdout
    with (out / "locked.pdf").open("rb") as file, PdfiumDocument(file, ["sesame"]) as copy:
        assert (copy.password, "lighthouse" in copy.text(2)) == ("sesame", True)
    assert not archive.catalog_holds("lighthouse")
    assert "No page was read" in archive.run("ocr", *password_file, "--output", out).stdout


def test_a_page_whose_faint_part_the_engine_passes_over_is_not_verified(archive):
    sheet = Image.new("L", (900, 620), 255)
    sheet.paste(picture(LETTER[:2]))
    sheet.paste(picture().point(lambda level: 205 + level * 50 // 255), (0, 250))
    archive.add("faint.png", saved(sheet, dpi=(200, 200)))
    archive.add("clear.png", saved(picture()))
    archive.scan().run("ocr")
    assert archive.find("treasurer") == [("clear.png", 1)]
    readings = archive.sql("SELECT outcome, confidence > 0.9 FROM ocr_results ORDER BY 1")
    assert readings == [("low_confidence", 1), ("verified", 1)]
    assert "1 page in part" in archive.run("search", "treasurer").output
