"""The report in both browsers. Each catalog is made once; tests/archive/test_overview.py has the wording."""

import gc
import os
import re
import subprocess
from io import BytesIO

import pikepdf
import pytest
from support import scans
from support.archive import Archive
from support.containers import scanned_pdf, zipped
from support.reviewing import answer
from support.small_pdfs import SCAN, locked_pdf, put, text_pdf

MARKUP = "<img src=x onerror=alert(1)>&amp;{{7*7}}"
ARABIC = "أرشيف/عقود/2024"
PHONE = {"width": 360, "height": 700}
A4 = (595, 842)


class Reports:
    """The states that a few small archives pass through, each with its report."""

    def __init__(self, root):
        self.root = root

    def archive(self, name):
        (self.root / name).mkdir()
        return Archive(self.root / name)

    def write(self, name, archive):
        archive.run("status", "--html", self.root / f"{name}.html")

    def open(self, name, tab):
        tab.goto((self.root / f"{name}.html").as_uri())
        return tab


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    reports = Reports(tmp_path_factory.mktemp("reports"))
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("OCRTRIAGE_")]:
            patch.delenv(name)
        for name, value in {"JOBS": 1, "OCR_DPI": 200, "PRICE_PER_1000_PAGES": 100, "TEXT_CHARS": 81}.items():
            patch.setenv(f"OCRTRIAGE_{name}", str(value))
        patch.chdir(reports.root)
        two_sources(reports)
        from_nothing_to_done(reports)
        odd_names(reports)
    return reports


def two_sources(reports):
    archive = reports.archive("two")
    archive.add("letters/notes.pdf", scans.digital(*(f"The tenant paid bill {n} in full" for n in range(6))))
    archive.add("letters/deep/down/mirrored.pdf", scans.illegible())
    archive.add("old  scans/a.pdf", SCAN)
    archive.add("old  scans/copy.pdf", SCAN)
    other = archive.root / "other  share"
    put(other / ARABIC / "box.zip", zipped(("locked.pdf", locked_pdf("sesame"))))
    archive.scan(other).run("audit", "--sample", 2)
    answer(archive, {("old  scans/a.pdf", 1): "no_ocr", ("old  scans/a.pdf", 2): "no_ocr"})
    archive.run("ocr")
    answer(archive, {("old  scans/a.pdf", 1): "needs_ocr", ("old  scans/a.pdf", 2): "needs_ocr"})
    reports.write("working", archive)

    archive.sql(
        """UPDATE audit_pages SET finding = 'miss', details = json_set(details, '$.finding', 'miss')"""
    )
    archive.add("new.pdf", text_pdf())
    reports.write("outdated", archive.scan())
    answer(archive, {("letters/notes.pdf", page): "needs_ocr" for page in range(1, 7)})
    reports.write("reviewed", archive)

    archive.sql(
        "UPDATE analyses SET page_count = page_count * 7654321, ocr_page_count = ocr_page_count * 7654321"
    )
    archive.sql("UPDATE tallies SET pages = pages * 7654321")
    reports.write("millions", archive)


def from_nothing_to_done(reports):
    archive = reports.archive("one")
    reports.write("empty", archive.scan())
    path = archive.add("a.pdf", locked_pdf("sesame"))
    reports.write("failed", archive.scan())
    path.write_bytes(scanned_pdf())
    reports.write("single", archive.scan())
    archive.run("ocr")
    reports.write("done", archive)
    archive.sql("UPDATE runs SET finished_at = NULL")
    reports.write("interrupted", archive)


def odd_names(reports):
    archive = reports.archive("odd")
    archive.add("lease.pdf", text_pdf())
    for number in range(250):
        archive.add(f"{MARKUP}/{MARKUP}{'long' * 30}{number}\n\udce9.pdf", b"%d" % number)
    reports.write("odd", archive.scan())


def said(tab, selector):
    return " ".join(" ".join(tab.locator(selector).all_inner_texts()).split())


def rows(tab, section):
    return [" ".join(row.split()) for row in tab.locator(f"{section} tbody tr").all_inner_texts()]


def test_the_cost_comes_first_and_is_set_against_reading_everything(reports, tab):
    reports.open("working", tab)
    assert "locally, or $0.20 in the cloud OCR work saved 73%" in said(tab, ".tiles")
    assert [re.sub(r"(under a|about \d+) minutes?", "TIME", row) for row in rows(tab, "#cost")] == [
        "Still to read 2 TIME $0.20",
        "All that need OCR or have had it 3 TIME $0.30",
        "Every page, for comparison 11 TIME $1.10",
        "Saved 8 TIME $0.80",
    ]


def test_an_audit_gives_its_result_first_and_says_when_it_is_out_of_date(reports, tab):
    assert "Up to 67% the audit found no misses in 2 pages" in said(reports.open("working", tab), ".tiles")
    assert said(tab, "#audit .result") == (
        "No misses in 2 pages checked. So small a sample cannot rule out misses on up to 4 of the 6 skipped"
        " pages that it was drawn from (67%, at 95% confidence). Checking all 6 would settle it."
    )
    assert " audit --sample 6 " in said(tab, "#administrator")
    assert "out of date" in said(reports.open("outdated", tab), ".tiles")
    assert said(tab, "#audit .result").startswith("Out of date: 2 misses in 2 pages checked.")
    assert said(tab, "#exceptions article:has-text('found missed text')").count("notes.pdf page") == 2
    assert "found missed text" not in said(reports.open("reviewed", tab), "#exceptions")


def test_folders_are_grouped_by_source_with_the_most_work_first(reports, tab):
    first, second = (str(reports.root / "two" / name) for name in ("archive", "other  share"))
    assert reports.open("working", tab).inner_text("#sources .path") == f"{first}, {second}"
    assert first in tab.title()
    assert rows(tab, "#folders") == [
        f"{first} 4 0 11 5 5",
        "old scans 2 0 4 4 4",
        "letters 2 0 7 1 1",
        "of which in deep/down 1 0 1 1 1",
        " ".join(second.split()) + " 2 1" + " \N{EN DASH}" * 3,
        "أرشيف 2 1" + " \N{EN DASH}" * 3,
        "of which in عقود/2024 2 1" + " \N{EN DASH}" * 3,
        "Total 6 1 11 5 5",
    ]


def test_duplicates_are_explained_where_the_counts_differ(reports, tab):
    assert said(reports.open("working", tab), "#summary").startswith(
        "2 pages are still to be read with OCR. Of 11 pages checked, 5 (45%) were found to need OCR."
        " Identical files are read only once, which spares 2 of those pages and leaves 3."
        " OCR has read 1 of the 3."
    )
    assert "Waiting for OCR 4 pages in 2 files (2 without duplicates)" in said(tab, "#not-searchable")


def test_the_other_figures_are_the_catalogs(reports, tab):
    assert rows(reports.open("working", tab), "#files") == [
        "No page needs OCR 1 17%",
        "A part could not be checked 1 17%",
        "No page has reliable text 3 50%",
        "Locked with a password 1 17%",
    ]
    assert "A scan with no text behind it 5 45%" in rows(tab, "#pages")
    assert said(tab, "#ocr .key") == "1 read with doubt 2 waiting"
    assert "OCR was unsure" in said(tab, "article:has-text('mirrored.pdf')")
    assert "6 new" in rows(tab, "#runs")[-1]
    assert said(tab, ".changed") == "text_chars 81"
    assert "tenant" not in tab.content()


def test_each_state_is_named_and_nothing_empty_is_drawn(reports, tab):
    for state, headline, attention in (
        ("empty", "No files were found to check.", ""),
        ("failed", "No page could be checked.", "Locked with a password"),
        ("single", "1 page is still to be read with OCR.", "Nothing, apart from running OCR."),
        ("done", "The work is done: the one page can be searched with ocrtriage.", "Nothing."),
        ("interrupted", "These figures are incomplete.", "The last scan was interrupted"),
    ):
        assert said(reports.open(state, tab), ".headline") == headline
        assert said(tab, "#exceptions").removeprefix("What needs attention ").startswith(attention)
        assert not re.search(r"\b1 (pages|files)|\b0 (pages|files)|\(0%\)", said(tab, "body"))
        assert tab.locator("table:not(:has(td)), .stack:not(:has(span))").count() == 0
        assert tab.locator(".tiles").count() == (state not in ("empty", "failed"))


def test_the_terms_are_explained_and_a_command_works_when_pasted_elsewhere(reports, tab, tmp_path):
    terms = said(reports.open("working", tab), "#terms")
    assert "OCR (optical character recognition) reads" in terms and "A page is skipped if" in terms
    command = tab.locator("#administrator article:has-text('OCR was unsure') .command")
    command.click()
    pasted = tab.evaluate("getSelection().toString()")
    done = subprocess.run(["/bin/sh", "-c", pasted], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "dry run" in done.stdout) == (0, True), done.stderr
    assert "/other  share' --password-file" in tab.inner_text("article:has-text('Locked with') .command")


def test_a_path_keeps_its_spaces_and_its_order(reports, tab):
    path = reports.open("working", tab).locator(".paths .path:has-text('locked.pdf')")
    assert path.inner_text().endswith(f"/other  share/{ARABIC}/box.zip!/locked.pdf")
    tab.set_viewport_size({"width": 1400, "height": 700})
    edges = path.evaluate(
        """(path, parts) => parts.map(part => {
            const walker = document.createTreeWalker(path, NodeFilter.SHOW_TEXT), range = new Range();
            while (walker.nextNode() && !walker.currentNode.data.includes(part));
            const start = walker.currentNode.data.indexOf(part);
            range.setStart(walker.currentNode, start);
            range.setEnd(walker.currentNode, start + part.length);
            return range.getBoundingClientRect().left;
        })""",
        ["other  share", *ARABIC.split("/"), "box.zip"],
    )
    assert edges == sorted(edges)


def test_millions_fit_a_phone(reports, tab):
    tab.set_viewport_size(PHONE)
    assert "91,851,852" in said(reports.open("millions", tab), "#folders .total")
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    cells = tab.locator("td.number, .tiles b")
    assert (
        cells.evaluate_all("cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth).length") == 0
    )
    assert tab.locator("#folders .folder th").first.bounding_box()["width"] > PHONE["width"] / 2


def test_on_a_phone_unsearchable_pages_have_a_heading_of_their_own(reports, tab):
    tab.set_viewport_size(PHONE)
    cause = reports.open("working", tab).locator("section:has(th:has-text('Waiting for OCR')) h2")
    assert cause.is_visible() and cause.inner_text() == "What cannot be searched yet"


def test_it_prints_on_a_few_pages(reports, tab, browser):
    # Playwright gives Firefox inches where it expects centimetres.
    scale = 2.54 if browser.browser_type.name == "firefox" else 1
    width, height = (f"{points / 72 * scale}in" for points in A4)
    with pikepdf.open(BytesIO(reports.open("working", tab).pdf(width=width, height=height))) as printed:
        assert [float(side) for side in printed.pages[0].mediabox][2:] == pytest.approx(A4, abs=3)
        assert len(printed.pages) <= 4


def test_names_stay_text_and_every_exception_is_there(reports, tab):
    tab.set_viewport_size(PHONE)
    assert reports.open("odd", tab).text_content("#exceptions").count(r"\n\xe9.pdf") == 250
    assert MARKUP in tab.inner_text("#folders")
    assert tab.locator("img, script, link, [src], [href]:not([href^='#'])").count() == 0
    assert not re.search(r"url\(|@import", tab.text_content("style"))
    assert tab.locator("#exceptions *").count() < 60
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_pdf_is_not_overwritten(archive):
    path = archive.add("lease.pdf", text_pdf())
    archive.scan().run("status", "--html", path, code=2)
    assert path.read_bytes() == text_pdf()


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_list_that_is_shown_exactly_to_its_end_leaves_no_query_to_close(archive):
    for number in range(10):  # as many as are shown unfolded
        archive.add(f"{number}.pdf", b"%%PDF-1.4 cut short %d" % number)
    archive.scan().run("status", "--html", archive.root / "report.html")
    gc.collect()
    assert "9.pdf" in (archive.root / "report.html").read_text()
