"""Members in the catalog, from one scan to the next."""

import hashlib
import json
from pathlib import Path

import pytest
from support.command import verdicts
from support.containers import docx, locked_zip, mailed, portfolio, zipped
from support.small_pdfs import SCAN, put, text_pdf

from ocrtriage.archive.scan.run import scan
from ocrtriage.catalog.analyses import override_page
from ocrtriage.catalog.database import Catalog
from ocrtriage.model.progress import Reporter
from ocrtriage.model.results import Reason
from ocrtriage.settings import Settings
from ocrtriage.sources.selection import Selection

BUNDLE = zipped(("scan.pdf", SCAN), ("text.pdf", text_pdf()))


def test_copies_moves_changes_and_deletions(cli):
    put("in/a.zip", BUNDLE)
    put("in/mail.eml", mailed(("b.zip", BUNDLE), ("._b.zip", b"\0\x05\x16\x07")))
    assert verdicts(cli.scan("in")) == {
        "in/a.zip": "PARTIAL",
        "in/a.zip!/scan.pdf": "OCR_REQUIRED",
        "in/a.zip!/text.pdf": "SKIP",
        "in/mail.eml": "PARTIAL",
        "in/mail.eml!/b.zip": "PARTIAL",
        "in/mail.eml!/b.zip!/scan.pdf": "OCR_REQUIRED",
        "in/mail.eml!/b.zip!/text.pdf": "SKIP",
    }
    assert cli.counts() == {"listed": 7, "new": 7, "read": 4, "judged": 4, "notices": {"mac_metadata": 1}}
    totals = cli.status()["totals"]
    assert [totals[key] for key in ("files", "members", "containers", "duplicates")] == [7, 5, 3, 3]
    assert [totals["verdicts"][name]["files"] for name in ("SKIP", "PARTIAL", "OCR_REQUIRED")] == [2, 3, 2]
    assert cli.scan("in") == cli.rows()
    assert cli.counts() == {"listed": 7, "unchanged": 7, "notices": {"mac_metadata": 1}}

    Path("in/mail.eml").unlink()
    cli.scan("in")
    assert cli.counts() == {"listed": 3, "unchanged": 3, "deleted": 4}

    Path("in/a.zip").rename("in/c.zip")
    cli.scan("in")
    assert cli.counts() == {"listed": 3, "moved": 3, "read": 1}
    assert "moved\tin/a.zip!/scan.pdf\tin/c.zip!/scan.pdf" in cli("status", "--changes").stdout

    put("in/c.zip", zipped(("text.pdf", text_pdf(2))))
    cli.scan("in")
    assert verdicts(cli.rows()) == {"in/c.zip": "SKIP", "in/c.zip!/text.pdf": "SKIP"}
    assert cli.counts() == {"listed": 2, "changed": 2, "deleted": 1, "read": 2, "judged": 2}

    put("in/c.zip", text_pdf(2))
    cli.scan("in")
    assert (list(cli.rows()), cli.status()["totals"]["waiting"]) == (["in/c.zip"], 0)


def test_a_manifest_s_hash_brings_the_members_along(cli):
    cli.scan(put("a.zip", BUNDLE))
    put("b.zip", BUNDLE)
    row = {"path": "b.zip", "sha256": hashlib.sha256(BUNDLE).hexdigest()}
    assert (
        verdicts(cli.scan(put("list.jsonl", json.dumps(row).encode())))["b.zip!/scan.pdf"] == "OCR_REQUIRED"
    )
    assert "read" not in cli.counts()
    cli("export", "again.jsonl", "--format", "manifest", "--verdict", "OCR_REQUIRED")
    assert cli.scan("again.jsonl", "--catalog", "other").keys() == cli.rows().keys()


def test_a_container_follows_its_members_labels(cli):
    cli.scan(put("mail.eml", mailed(("a.zip", zipped(("a.pdf", text_pdf()))))))
    for reason, expected in (
        (Reason.SCANNED, ["PARTIAL", "OCR_REQUIRED", "OCR_REQUIRED"]),
        (None, ["SKIP"] * 3),
    ):
        with Catalog("ocrtriage-catalog") as catalog:
            override_page(catalog, hashlib.sha256(text_pdf()).hexdigest(), 1, reason)
        assert list(verdicts(cli.rows()).values()) == expected


def test_a_password_is_tried_on_members_of_an_unchanged_file(cli):
    path = put("mail.eml", mailed(("a.zip", locked_zip("sesame", ("a.pdf", text_pdf())))))
    cli.scan(path)
    assert list(verdicts(cli.rows()).values()) == ["PARTIAL", "ENCRYPTED", "ENCRYPTED"]
    rows = cli.scan(path, "--password-file", put("passwords", b"sesame"))
    assert set(verdicts(rows).values()) == {"SKIP"}
    assert rows["mail.eml!/a.zip!/a.pdf"]["needed_password"]


def test_an_interrupted_scan_leaves_no_container_skip_and_resumes(cli):
    def impatient(progress):
        if progress.stage == "Classifying members":
            raise KeyboardInterrupt

    path = put("a.pdf", portfolio(("b.pdf", text_pdf(1))))
    with pytest.raises(KeyboardInterrupt):
        scan([path], Settings(depth=2, jobs=1), Reporter(impatient))
    assert (verdicts(cli.rows()), cli.status()["totals"]["waiting"]) == ({"a.pdf": "PARTIAL"}, 1)
    assert verdicts(cli.scan(path)) == {"a.pdf": "SKIP", "a.pdf!/b.pdf": "SKIP"}
    assert cli.counts()["judged"] == 1


def test_without_the_extra_documents_are_counted_and_later_judged(cli, monkeypatch):
    put("in/a.docx", docx("Words"))
    put("in/b.zip", zipped(("b.docx", docx("More words"))))
    put("site/sitecustomize.py", b"import sys; sys.modules['iscc_tika'] = None")
    with monkeypatch.context() as without:
        without.syspath_prepend(Path("site").absolute())
        summary = cli("scan", "in", "--depth", 2, "--jobs", 1).stdout
    assert "2 application/vnd.openxmlformats-officedocument.wordprocessingml.document" in summary
    assert 'pip install "iscc-tika' in summary
    assert list(verdicts(cli.rows()).values()) == ["UNSUPPORTED", "PARTIAL", "UNSUPPORTED"]
    assert set(verdicts(cli.scan("in")).values()) == {"SKIP"}


def test_limits_refuse_and_name_their_setting(cli, monkeypatch):
    deep = text_pdf()
    for _ in range(4):
        deep = zipped(("z", deep))
    filler = b"%PDF-" + bytes(3_000_000)
    put("in/deep.zip", deep)
    put("in/many.zip", zipped(*((f"{number}.pdf", text_pdf()) for number in range(6))))
    put("in/wide.zip", zipped(*((f"{number}.zip", BUNDLE) for number in range(2))))
    put("in/bomb.zip", zipped(("a.pdf", filler)))
    put("in/bomb.pdf", portfolio(("a.pdf", filler)))
    with monkeypatch.context() as tight:
        for name, value in {"NESTING": "3", "MEMBERS": "5", "UNPACKED_MB": "1"}.items():
            tight.setenv(f"OCRTRIAGE_MAX_{name}", value)
        rows = cli.scan("in", code=1)
    failed = {path: row["error"] for path, row in rows.items() if row["verdict"] == "FAILED"}
    assert {path: error["code"] for path, error in failed.items()} == {
        "in/deep.zip!/z!/z!/z": "too_deep",
        "in/many.zip": "too_many",
        "in/wide.zip!/1.zip": "too_many",
        "in/bomb.zip": "too_large",
        "in/bomb.pdf": "too_large",
    }
    assert all("(max_" in error["message"] for error in failed.values())
    assert rows["in/deep.zip"]["verdict"] == "PARTIAL"
    assert cli.scan("in")["in/deep.zip"]["verdict"] == "SKIP"


def test_copies_of_copies_cannot_flood_the_catalog(cli, monkeypatch):
    data = text_pdf()
    for _ in range(4):
        data = zipped(*((f"{number}.zip", data) for number in range(6)))
    monkeypatch.setenv("OCRTRIAGE_MAX_MEMBERS", "2500")
    rows = cli.scan(put("a.zip", data), code=1)
    assert len(rows) <= 1 + len(data) // 10 < 6**4
    assert rows["a.zip"]["verdict"] == "PARTIAL"


def test_what_globs_leave_out_is_counted_and_not_deleted(cli):
    for name in ("a.PDF", "drafts/b.pdf", "c.zip"):
        put(f"in/{name}", BUNDLE if name.endswith("zip") else text_pdf())
    assert list(cli.scan("in", "--include", "*.pdf", "--exclude", "drafts")) == ["in/a.PDF"]
    assert cli.counts()["notices"] == {"excluded": 2}
    everything = cli.scan("in")
    assert len(cli.scan("in", "--include", "*.zip")) == 3
    assert "deleted" not in cli.counts()
    cli.scan("in", "--exclude", "*.zip")
    assert cli.rows().keys() == {"in/a.PDF", "in/drafts/b.pdf"}
    assert cli.scan("in") == everything
    assert "read" not in cli.counts()


@pytest.mark.parametrize(
    ("glob", "matches"),
    [
        *((glob, True) for glob in ("*.pdf", "**/*.PDF", "2024", "2024/", "./mail/2024/*", "mail/**/*.pdf")),
        *((glob, True) for glob in ("/srv/archive/mail", "caf\u00e9.*", "mail/2024/**/*.pdf")),
        *((glob, False) for glob in ("*.tif", "archive", "202", "/mail", "pdf")),
    ],
)
def test_a_glob(glob, matches):
    uri = "/srv/archive/mail/2024/cafe\u0301.pdf".encode()
    assert Selection(include=[glob]).takes(uri, b"/srv/archive/") is matches
    assert Selection(exclude=[glob]).takes(uri, b"/srv/archive/") is not matches
