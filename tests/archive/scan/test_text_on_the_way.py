"""`run` and `extract` take a file's text in the job that classifies it."""

import pytest
from support.containers import scanned_pdf
from support.small_pdfs import CASES, locked_pdf, put, text_pdf

import ocrtriage
from ocrtriage.catalog.database import Catalog
from ocrtriage.jobs import native_text

STORED = (
    "SELECT sha256, page, own, error, comments, terms FROM page_texts JOIN search_index s ON s.rowid = id",
    "SELECT * FROM properties",
    "SELECT * FROM extracted",
)


def rows(catalog, query):
    with Catalog(catalog) as opened:
        return sorted(opened.db.execute(query))


@pytest.fixture
def text_jobs(monkeypatch, recorded_readings):
    jobs, run = [], native_text.run
    monkeypatch.setattr(native_text, "run", lambda job, context: jobs.append(job) or run(job, context))
    return jobs


def test_run_stores_what_a_scan_and_a_search_would_and_a_scan_stores_none(archive, text_jobs, tmp_path):
    archive.add("plain.pdf", (CASES / "digital_plain.pdf").read_bytes())
    archive.add("lease.pdf", text_pdf(1, pages=2))
    archive.add("copy.pdf", text_pdf(1, pages=2))
    archive.add("note.txt", b"The lease ends in May.")
    archive.run("run", archive.folder)
    assert text_jobs == []
    other = ocrtriage.Archive(apart := tmp_path / "apart")
    other.scan(archive.folder)
    assert rows(apart, "SELECT * FROM page_texts") == rows(apart, "SELECT * FROM properties") == []
    assert list(other.search("lease"))
    assert len(text_jobs) == 3
    for query in STORED:
        assert rows(archive.catalog, query) == rows(apart, query) != []


def test_protected_and_flagged_pages_are_left_to_the_text_job(archive, text_jobs):
    archive.add("locked.pdf", locked_pdf("quince"))
    archive.add("scan.pdf", scanned_pdf())
    archive.run("run", archive.folder, "--password-file", put(archive.root / "passwords", b"quince"))
    assert [job.flagged for job in text_jobs] == [{1}]
    assert rows(archive.catalog, "SELECT DISTINCT sha256 FROM page_texts") == [(text_jobs[0].sha256,)]


def test_text_in_a_substitute_font_is_left_to_workers_that_draw_nothing(archive, text_jobs):
    archive.add("lease.pdf", text_pdf().replace(b"/Helvetica", b"/Frutigers"))
    archive.run("run", archive.folder)
    assert [(job.pages, job.flagged) for job in text_jobs] == [((1,), frozenset())]


def test_text_that_kills_its_worker_leaves_the_verdict(archive, monkeypatch):
    crash = "import os, pypdfium2; pypdfium2.PdfPage.get_textpage = lambda page: os.abort()"
    monkeypatch.syspath_prepend(put(archive.root / "site/sitecustomize.py", crash.encode()).parent)
    archive.add("lease.pdf", text_pdf())
    ocrtriage.Archive(archive.catalog).run(archive.folder)
    assert rows(archive.catalog, "SELECT verdict FROM files") == [("SKIP",)]
    [(error,)] = rows(archive.catalog, "SELECT error FROM page_texts")
    assert "crashed" in error
