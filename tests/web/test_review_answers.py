import json

import pyarrow.parquet
import pytest
from support import scans
from support.reviewing import answer, flagged
from support.small_pdfs import SCAN, text_pdf

import ocrtriage
from ocrtriage.model.evidence import Evidence
from ocrtriage.model.labels import Answer, reason_for
from ocrtriage.model.results import Reason


def test_answers_outlast_a_move_and_other_thresholds(archive, monkeypatch):
    lease = archive.add("lease.pdf", text_pdf(pages=2))
    archive.add("letter.pdf", scans.scan(scans.LETTER, scans.LETTER[:3]))
    given = {("lease.pdf", 2): "needs_ocr", ("letter.pdf", 1): "no_ocr", ("letter.pdf", 2): "needs_ocr"}
    answer(archive.scan(), given)
    assert flagged(archive) == {"lease.pdf": [2], "letter.pdf": [2]}

    lease.rename(archive.folder / "moved.pdf")
    for name in ("line_letters", "phrase_letters", "picture_letters", "scan_letters", "scan_marks"):
        monkeypatch.setenv(f"OCRTRIAGE_{name.upper()}", "9999")
    assert flagged(archive.scan()) == {"moved.pdf": [2], "letter.pdf": [2]}
    status = json.loads(archive.run("status", "--json").stdout)
    assert status["review"] == {"answers": 3, "missed": 2, "needless": 0, "unreviewed_misses": 0}
    assert status["totals"]["verdicts"]["PARTIAL"]["files"] == 1


def test_ocr_follows_the_answers(archive):
    archive.add("note.pdf", scans.digital("A short note that is real text"))
    archive.add("scan.pdf", SCAN)
    answer(archive.scan(), {("note.pdf", 1): "complex", ("scan.pdf", 1): "no_ocr", ("scan.pdf", 2): "no_ocr"})
    archive.run("ocr")
    [(uri,)] = archive.sql("SELECT uri FROM ocr_results JOIN files USING (sha256)")
    assert uri.endswith(b"note.pdf")


@pytest.mark.parametrize("evidence", [Evidence(), Evidence(chars=500), Evidence(image_area=1)])
def test_an_answer_always_gets_a_reason_on_its_side(evidence):
    for given in Answer:
        assert {reason_for(given, detected, evidence).needs_ocr for detected in Reason} == {given.needs_ocr}


def test_no_on_a_damaged_page_neither_calls_it_blank_nor_drops_its_warning(archive):
    # The detector gives up on the page's stray key, and so counts no characters. PDFium extracts them all.
    archive.add("lease.pdf", text_pdf().replace(b"/Contents 4 0 R>>", b"/Contents 4 0 R/X )>>"))

    def exported():
        row = json.loads(archive.run("export", "-", "--pages", "--text", "--markdown").stdout)
        assert "Lease number 0" in row["text"] and "damaged" in row["markdown"]
        return row["reason"], row["warning"]

    warning = "Page 1 is damaged, so some or all of it cannot be read"
    archive.scan()
    assert exported() == ("unreadable", warning)
    answer(archive, {("lease.pdf", 1): "no_ocr"})
    assert exported() == ("text", warning)


def test_explain_and_every_page_export_give_every_answer(archive):
    lease = archive.add("lease.pdf", text_pdf(pages=4))
    since = json.loads(archive.scan().run("status", "--json").stdout)["change_token"]
    answer(archive, {("lease.pdf", 1): "no_ocr"})
    assert archive.run("export", "-", "--pages", "--since", since).stdout.count('"answer":"no_ocr"') == 1
    answer(archive, {("lease.pdf", 2): "complex", ("lease.pdf", 3): "needs_ocr"})

    def lines(*arguments):
        return list(map(json.loads, archive.run(*arguments).stdout.splitlines()))

    archive.run("export", parquet := archive.root / "pages.parquet", "--pages")
    archive.run("export", sidecars := archive.root / "sidecars", "--format", "sidecars")
    explained = lines("explain", lease, "--json")[0]["pages"]
    expected = [(True, "no_ocr"), (True, "complex"), (True, "needs_ocr"), (False, None)]
    for pages in (
        explained,
        lines("export", "-", "--pages"),
        lines("export", "-", "--format", "bulk")[1::2],
        pyarrow.parquet.read_table(parquet).to_pylist(),
        json.loads(next(sidecars.glob("*.json")).read_text())["pages"],
    ):
        assert [(page["reviewed"], page["answer"]) for page in pages] == expected
    assert [(page.reviewed, page.answer) for page in ocrtriage.Archive(archive.catalog).pages()] == expected
    assert '"complex"' in archive.run("export", "-", "--pages", "--format", "csv").stdout
    assert {page["detected_reason"] for page in explained} == {"text"}
    _, agreeing, marked, differing, unanswered = archive.run("explain", lease).stdout.split("\nPage ")
    assert 'answered "needs no OCR", which agrees' in agreeing
    assert "may go to the cloud" in marked
    assert "The detector said text" in differing and "overrides" in differing
    assert "reviewer" not in unanswered
