import json

import pytest
from support import scans
from support.reviewing import answer, flagged
from support.small_pdfs import SCAN

from ocrtriage.archive.audit.run import run_audit
from ocrtriage.catalog.database import Catalog
from ocrtriage.model.progress import Reporter
from ocrtriage.settings import load_settings
from ocrtriage.web.review.rendering import PageRenderer
from ocrtriage.web.review.sample import Request, open_sample
from ocrtriage.web.review.session import ReviewSession

NOTES = [f"Note {number} says that the tenant has paid for the repairs in full" for number in range(6)]


def audit(archive, *arguments, code=0):
    return json.loads(archive.run("audit", "--json", *arguments, code=code).stdout)


def places(pages):
    return [(page["path"].rpartition("/")[2], page["page"]) for page in pages]


def scan_blindly(archive, *arguments):
    """Plant misses: leave the catalog as a detector that flags nothing would."""
    archive.scan(*arguments)
    archive.sql("UPDATE pages SET reason = 'text', detected_reason = 'text', needs_ocr = 0")
    archive.sql("UPDATE analyses SET verdict = 'SKIP', ocr_page_count = 0, pages_needing_ocr = '[]'")
    return archive


def test_planted_misses_are_found_and_queued(archive, monkeypatch):
    archive.add("hidden.pdf", scans.joined(scans.digital(*NOTES[:2]), scans.scan()))
    archive.add("one line.pdf", scans.write_on(scans.scan(scans.LETTER[1:2]), 1, NOTES[2]))
    archive.add("wrong layer.pdf", scans.write_on(scans.scan(), 1, NOTES[3], mode=3))
    archive.add("right layer.pdf", scans.write_on(scans.scan(), 1, " ".join(scans.LETTER), size=3, mode=3))
    output = scan_blindly(archive).run("audit").stdout
    assert "3 misses in 6 pages checked" in output
    assert "hidden.pdf, page 3" in output
    assert "harbour board" in output
    assert "cannot see" in output
    misses = {"hidden.pdf": [3], "one line.pdf": [1], "wrong layer.pdf": [1], "right layer.pdf": []}
    assert flagged(archive) == misses

    with Catalog(archive.catalog) as catalog, PageRenderer(load_settings()) as renderer:
        session = ReviewSession(catalog, open_sample(catalog, Request(3)), str)
        assert all("An audit read" in renderer.details(session.page(index)).audit for index in range(3))
    explained = archive.run("explain", archive.folder / "one line.pdf").stdout
    assert "An audit read words" in explained and "reviewer" not in explained
    answer(archive, {("one line.pdf", 1): "no_ocr"})
    status = json.loads(archive.run("status", "--json").stdout)
    assert places(status["audit"]["dismissed"]) == [("one line.pdf", 1)]
    assert (status["audit"]["most_misses"], status["review"]["unreviewed_misses"]) == (2, 2)

    archive.run("ocr")
    assert ("hidden.pdf", 3) in archive.find("lighthouse")
    monkeypatch.setenv("OCRTRIAGE_TEXT_CHARS", "81")
    assert "have been classified since" in archive.scan().run("status").stdout


def test_a_clean_sample_gives_a_bound(archive):
    archive.add("notes.pdf", scans.digital(*NOTES))
    archive.add("copy.pdf", (archive.folder / "notes.pdf").read_bytes())
    archive.add("scan.pdf", SCAN)
    found = audit(archive.scan(), "--sample", 3)
    assert (found["population"], found["sample"], found["misses"]) == (6, 3, [])
    assert found["upper_bound"] == found["most_misses"] / 6 > 0
    assert "No misses in 3 pages checked" in archive.run("status").stdout


def test_a_page_that_cannot_be_checked_counts_against_the_bound(archive):
    path = archive.add("notes.pdf", scans.digital(*NOTES[:2]))
    archive.scan()
    path.unlink()
    found = audit(archive, code=1)
    assert (len(found["unchecked"]), found["misses"], found["upper_bound"]) == (2, [], 1)
    assert flagged(archive) == {"notes.pdf": []}


def test_an_interrupted_audit_goes_on_with_the_same_pages(archive):
    def impatient(progress):
        if progress.done:
            raise KeyboardInterrupt

    archive.add("notes.pdf", scans.digital(*NOTES))
    with Catalog(archive.scan().catalog) as catalog, pytest.raises(KeyboardInterrupt):
        run_audit(catalog, load_settings(), 3, reporter=Reporter(impatient))
    drawn = archive.sql("SELECT audit, page FROM audit_pages")
    assert json.loads(archive.run("status", "--json").stdout)["audit"] is None
    assert audit(archive, "--sample", 3)["sample"] == 3
    assert archive.sql("SELECT audit, page FROM audit_pages WHERE finding = 'clear'") == drawn


def test_protected_files_need_their_password_and_leave_no_text(archive):
    from pikepdf import Encryption

    archive.add("locked.pdf", scans.scan(), encryption=Encryption(user="sesame", owner="other"))
    archive.add("note.pdf", scans.digital(NOTES[0]))
    (passwords := archive.root / "passwords").write_text("sesame\n")
    without = audit(scan_blindly(archive, "--password-file", passwords))
    assert (without["population"], without["locked_pages"]) == (1, 1)
    assert places(audit(archive, "--password-file", passwords)["misses"]) == [("locked.pdf", 1)]
    assert not archive.catalog_holds("harbour")


def test_with_no_skipped_page_no_bound_is_claimed(archive):
    archive.add("scan.pdf", SCAN)
    result = archive.scan().run("audit")
    assert (result.stdout, "nothing to audit" in result.stderr) == ("", True)


def test_pages_that_an_earlier_method_cleared_do_not_tighten_the_bound(archive):
    archive.add("notes.pdf", scans.digital(*NOTES[:2]))
    assert audit(archive.scan())["upper_bound"] == 0
    archive.sql("UPDATE audit_pages SET details = json_remove(details, '$.method')")
    stored = json.loads(archive.run("status", "--json").stdout)["audit"]
    assert (stored["upper_bound"], stored["superseded_pages"]) == (1, 2)
    assert "Run it again" in archive.run("status").stdout
    archive.sql("UPDATE audits SET finished_at = NULL")
    assert audit(archive)["upper_bound"] == 0
    archive.sql("UPDATE audit_pages SET details = json_set(details, '$.finding', 'faint') WHERE page = 1")
    stored = json.loads(archive.run("status", "--json").stdout)["audit"]
    assert (stored["upper_bound"], stored["faint_pages"]) == (0.5, 1)
