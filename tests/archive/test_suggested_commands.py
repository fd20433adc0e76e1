"""Each command that `status` or the report suggests mends its cause, and changes nothing else."""

import json
import shlex

import pytest
from support import scans
from support.containers import mailed
from support.reports import commands_in_report, report
from support.reviewing import answer
from support.small_pdfs import locked_pdf, put, text_pdf

pytestmark = pytest.mark.usefixtures("recorded_readings")


@pytest.fixture(autouse=True)
def _home(archive, monkeypatch):
    put(archive.root / "passwords.txt", b"sesame")
    monkeypatch.setenv("HOME", str(archive.root))


def status(archive):
    return json.loads(archive.run("status", "--json").stdout)


def cause(archive, name):
    return next((c for c in status(archive)["end_state"]["not_searchable"] if c["cause"] == name), None)


def in_report(archive, words):
    return [line for line in commands_in_report(archive) if words in line]


def paste(archive, command, *more):
    for line in command.split("; "):
        words = shlex.split(line.replace("~/", f"{archive.root}/"))
        archive.cli(
            *words[next(at for at, word in enumerate(words) if word.endswith("ocrtriage")) + 1 :], *more
        )


def test_a_scan_keeps_each_source_s_own_options(archive, monkeypatch):
    for number, name in enumerate(("a/x.pdf", "a/it's private/pay.pdf", "b/x.pdf", "b/it's private/y.pdf")):
        archive.add(name, text_pdf(number))
    monkeypatch.setenv("OCRTRIAGE_DEPTH", "2")
    archive.run("scan", archive.folder / "a", "--exclude", "it's priv*", "--depth", 3)
    archive.run("scan", archive.folder / "b")
    before = archive.sql("SELECT uri, judged_at FROM files")
    paste(archive, status(archive)["last_run"]["command"])
    assert archive.sql("SELECT uri, judged_at FROM files") == before


def test_a_source_that_has_gone_for_good_can_be_given_up(archive):
    sources = [archive.add(f"{name}/x.pdf", text_pdf(ord(name))).parent for name in "ab"]
    archive.run("scan", *sources, "--depth", 2)
    sources[1].rename(archive.root / "elsewhere")
    archive.run("scan", *sources, "--depth", 2, code=1)
    assert [place["kind"] for place in status(archive)["places"]] == ["gone"]
    paste(archive, in_report(archive, "--accept-missing")[0])
    paste(archive, status(archive)["last_run"]["command"])
    assert archive.run("status").stdout.startswith("The work is done: the one page")
    assert status(archive)["last_run"]["counts"]["judged"] == 0


def test_a_listed_file_that_has_gone_for_good_can_be_given_up(archive):
    manifest = put(archive.root / "list.jsonl", json.dumps({"path": str(archive.folder / "a.pdf")}).encode())
    archive.run("scan", manifest, code=1)
    paste(archive, cause(archive, "not_found")["commands"][1], "--yes")
    assert cause(archive, "not_found") is None


def test_text_behind_a_password_is_not_called_searchable(archive):
    archive.add("locked.pdf", locked_pdf("sesame"))
    archive.scan("--password-file", archive.root / "passwords.txt")
    assert status(archive)["end_state"]["searchable_pages"] == len(archive.find("tenant")) == 0
    assert "work is done" not in report(archive)
    paste(archive, cause(archive, "protected")["commands"][0])
    assert status(archive)["end_state"]["searchable_pages"] == len(archive.find("tenant")) == 1
    paste(archive, in_report(archive, " audit ")[0])

    archive.sql("UPDATE page_texts SET own = '', error = 'the worker crashed'")
    assert (status(archive)["end_state"]["searchable_pages"], cause(archive, "unextractable")["pages"]) == (
        0,
        1,
    )
    assert "page 1: the worker crashed" in report(archive)


def test_copies_go_where_the_others_are(archive):
    archive.add("a.pdf", scans.scan(scans.LETTER[:1]))
    archive.scan().run("ocr", "--output", out := archive.root / "out")
    archive.add("b.pdf", scans.scan(scans.LETTER[1:2]))
    archive.scan().run("ocr")
    paste(archive, status(archive)["end_state"]["copies_command"])
    assert sorted(path.name for path in out.glob("*.pdf")) == ["a.pdf", "b.pdf"]


def test_an_audit_is_suggested_only_where_one_can_run_and_its_unchecked_pages_are_listed(archive):
    archive.add("mail.eml", mailed())
    assert 'id="audit"' not in report(archive.scan())
    lease = archive.add("lease.pdf", text_pdf())
    archive.scan()
    lease.unlink()
    archive.run("audit", code=1)
    assert "the audit could not check them" in report(archive) and in_report(archive, " audit ")
    answer(archive, {("lease.pdf", 1): "no_ocr"})
    assert "the audit could not check them" not in report(archive)
