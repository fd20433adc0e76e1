"""What `status` and the report say of the work, its cost and its audit, and the commands they suggest."""

import os
import re
import subprocess

import click
import pytest
from msgspec.structs import replace
from support.containers import scanned_pdf, zipped
from support.reports import commands_in_report
from support.small_pdfs import SCAN, locked_pdf, put, text_pdf

import ocrtriage
from ocrtriage.archive import advice, overview
from ocrtriage.archive.audit.bound import most_misses
from ocrtriage.archive.audit.statement import AuditPage, Statement, headline, limits
from ocrtriage.archive.commands import Commands
from ocrtriage.catalog.database import Catalog
from ocrtriage.cli.main import main
from ocrtriage.wording import rough_duration, rough_price

pytestmark = pytest.mark.usefixtures("recorded_readings")

PAGE = AuditPage("/a.pdf", "", 1, 0, None)


def audit(sample, population, misses=0, unchecked=0, outdated=False):
    most = most_misses(misses + unchecked, sample, population)
    return Statement(
        **dict.fromkeys(("seed", "dpi", "faint_pages", "superseded_pages", "locked_pages", "gone_pages"), 0),
        finished_at="2026-01-01T12:00:00Z",
        language="auto",
        population=population,
        sample=sample,
        most_misses=most,
        upper_bound=most / population,
        misses=[PAGE] * misses,
        dismissed=[],
        unchecked=[PAGE] * unchecked,
        outdated=outdated,
    )


def said(archive, *words):
    return " ".join(archive.run(*words or ["status"]).stdout.split())


@pytest.mark.parametrize(
    ("statement", "start", "end"),
    [
        (
            audit(8, 100_000),
            "No misses in 8 pages checked. So small a sample cannot rule out",
            "(32%, at 95% confidence). A sample of 300 with no miss would bring that down to 1%.",
        ),
        (
            audit(300, 100_000, misses=3),
            "3 misses in 300 pages checked. A sample of this size",
            "A sample of 3,000 with the same share of misses would bring that down to 1.4%.",
        ),
        (audit(30_000, 10**6), "No misses in 30,000 pages checked.", "(0.0098%, at 95% confidence)."),
        (audit(1, 1, misses=1), "1 miss in 1 page checked.", "every skipped page that the audit could draw."),
        (audit(99, 100), "No misses in 99 pages checked. With 95% confidence, there is none", "drew from."),
        (audit(8, 40, unchecked=2), "No misses in 6 pages checked.", "Checking all 40 would settle it."),
        (audit(6, 6, unchecked=4), "No misses in 2 pages checked.", "cannot rule out misses on 4 of them."),
        (audit(2, 9, unchecked=2), "No page could be checked.", "rules nothing out."),
        (audit(8, 40, outdated=True), "Out of date: no misses in 8 pages checked.", "at 95% confidence)."),
    ],
)
def test_an_audit_s_result_comes_before_its_bound(statement, start, end):
    text = " ".join([headline(statement), *limits(statement)])
    assert text.startswith(start) and text.endswith(end), text


def test_sentences_hold_for_none_one_and_all():
    assert [overview.need(*counts) for counts in ((0, 1), (1, 1), (0, 5), (5, 5), (1, 500))] == [
        "The one page checked was found to need no OCR.",
        "The one page checked was found to need OCR.",
        "None of the 5 pages checked was found to need OCR.",
        "All 5 pages checked were found to need OCR.",
        "Of 500 pages checked, 1 (<1%) was found to need OCR.",
    ]
    assert [overview.progress(*counts) for counts in ((1, 0, 1), (3, 3, 0), (3, 0, 0), (3, 1, 2))] == [
        "OCR failed on it.",
        "OCR has not read any of them yet.",
        "OCR has read all 3.",
        "OCR has read none of the 3. It failed on 2, which it will try again.",
    ]


def test_estimates_are_rough_and_never_nothing():
    times = ["under a minute", "about 1 minute", "about 2 hours", "about 116 days"]
    assert list(map(rough_duration, (0.1, 60, 5400, 1e7))) == times
    assert list(map(rough_price, (0, 0.0015, 1.5, 42_777.19))) == ["$0.00", "under $0.01", "$1.50", "$42,777"]


def test_status_gives_the_time_and_the_price(archive, monkeypatch):
    monkeypatch.setenv("OCRTRIAGE_PRICE_PER_1000_PAGES", "100")
    archive.add("long.pdf", text_pdf(pages=96))
    archive.add("scan.pdf", SCAN)
    archive.add("copy.pdf", SCAN)
    table = "Still to read 2 under a minute $0.20 Every page, for comparison 100 about 3 minutes $10.00"
    assert table in said(archive, "scan", archive.folder) and table in said(archive)
    assert "spares 2 of those pages and leaves 2" in said(archive)
    library = ocrtriage.Archive(settings=ocrtriage.load_settings({"catalog": str(archive.catalog)}))
    left = library.status().cost.left
    assert (left.pages, left.seconds) == (2, 4)
    assert "in the whole catalog 2 " in said(archive, "scan", archive.folder / "long.pdf")


def test_status_names_each_state(archive):
    assert said(archive.scan()).startswith("No files were found to check. The last scan")
    path = archive.add("a.pdf", locked_pdf("sesame"))
    assert said(archive.scan()).startswith(
        "No page could be checked. The figures leave out any pages in 1 file"
    )
    assert not re.search("%|Searchable now|Cost", said(archive))
    archive.add("b.pdf", text_pdf())
    assert said(archive.scan()).startswith(
        "No page is waiting for OCR, but 1 file cannot be searched in full."
    )
    path.unlink()
    assert said(archive.scan()).startswith("The work is done: the one page can be searched.")
    doubted = replace(ocrtriage.Archive(archive.catalog).status(), audit=audit(8, 40, misses=1))
    assert "the audit suggests that more pages need it" in overview.headline(doubted).text

    archive.sql("UPDATE runs SET finished_at = NULL")
    assert said(archive).startswith("These figures are incomplete. The last scan was interrupted.")
    assert f"scan {archive.folder} --catalog" in said(archive).partition("To resume:")[2]
    with Catalog(archive.catalog) as catalog, catalog.exclusive("scan"):
        assert "A scan is still running." in said(archive) and "To resume" not in said(archive)
        assert "Nothing so far, but the scan has not finished." in said(archive, "status", "--html", "-")


def test_a_place_that_has_gone_is_not_work_done(archive):
    archive.add("a.pdf", text_pdf())
    share = put(archive.root / "share/scan.pdf", SCAN).parent
    archive.scan(share)
    share.rename(archive.root / "elsewhere")
    text = said(archive.scan())
    assert text.startswith(
        "These figures are incomplete. 1 place is no longer there, which leaves out 1 file."
    )
    assert "OCR also counts 2 pages in files that are no longer there." in text
    assert any(f" scan {share} --accept-missing " in line for line in commands_in_report(archive))


def test_a_container_with_a_locked_member_is_not_said_to_need_ocr(archive):
    archive.add("box.zip", zipped(("locked.pdf", locked_pdf("sesame"))))
    assert "PARTIAL 1 0 0 a part could not be checked" in said(archive, "scan", archive.folder)
    archive.add("deep.zip", zipped(("a.zip", zipped(("scan.pdf", scanned_pdf()), ("text.pdf", text_pdf())))))
    assert "some pages need OCR (2), or a part could not be checked (1)" in said(archive.scan())


def test_the_report_s_scan_works_in_another_folder_and_keeps_the_settings(archive, monkeypatch):
    source = put(archive.root / "it's  here/locked.pdf", locked_pdf("sesame")).parent
    put(archive.root / "ocrtriage.toml", b"text_chars = 81")
    put(archive.root / "home/passwords.txt", b"sesame")
    monkeypatch.chdir(archive.root)
    archive.run("scan", source.name, "--depth", 2)
    before = ocrtriage.Archive(archive.catalog).status()
    (command,) = commands_in_report(archive)
    shell = os.environ | {"HOME": str(archive.root / "home"), "PATH": os.defpath}
    subprocess.run(["/bin/sh", "-c", command], cwd="/", env=shell, check=True, capture_output=True)
    after = ocrtriage.Archive(archive.catalog).status()
    assert (before.totals.pages, after.totals.pages) == (0, 1)
    assert after.last_run.fingerprint == before.last_run.fingerprint


def test_every_advice_has_commands_that_parse_and_no_bare_flag(archive):
    with Catalog(archive.scan().catalog) as catalog:
        commands = Commands(catalog, ocrtriage.Settings(), anywhere=True)
        for cause in advice.WORST_FIRST:
            assert "--" not in cause.advice
            for line in commands.for_advice(cause, ["deu"])[cause.installs_languages :]:
                name, *words = line.partition("bin/ocrtriage ")[2].split()
                assert main.get_command(click.Context(main), name).make_context(name, words).params["catalog"]
        _, too_deep = advice.for_error(ocrtriage.Verdict.FAILED, "too_deep")
        assert commands.for_advice(too_deep)[0].startswith(
            f"OCRTRIAGE_MAX_NESTING={2 * ocrtriage.Settings().max_nesting} "
        )
