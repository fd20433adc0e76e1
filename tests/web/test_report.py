from io import BytesIO

import pikepdf
import pytest
from support import scans
from support.reviewing import answer
from support.small_pdfs import SCAN, locked_pdf, put_many, text_pdf

from ocrtriage.model.locations import Location
from ocrtriage.model.records import FileRecord
from ocrtriage.model.results import Verdict
from ocrtriage.web.report.folders import FOLDERS_SHOWN, by_folder, common_folder

MARKUP = "<img src=x onerror=alert(1)>&amp;{{7*7}}"


def opened(archive, tab):
    archive.run("status", "--html", archive.root / "report.html")
    tab.goto((archive.root / "report.html").as_uri())
    return tab


def rows(tab, section):
    return [" ".join(row.split()) for row in tab.locator(f"{section} tr").all_inner_texts()]


def test_the_figures_are_the_catalogs(archive, tab, monkeypatch):
    monkeypatch.setenv("OCRTRIAGE_PRICE_PER_1000_PAGES", "100")
    monkeypatch.setenv("OCRTRIAGE_TEXT_CHARS", "81")
    archive.add("letters/notes.pdf", scans.digital(*(f"The tenant paid bill {n} in full" for n in range(6))))
    archive.add("letters/deep/down/mirrored.pdf", scans.illegible())
    archive.add("scans/a.pdf", SCAN)
    archive.add("scans/copy.pdf", SCAN)
    archive.scan()
    archive.add("locked.pdf", locked_pdf("sesame"))
    answer(archive.scan(), {("scans/a.pdf", 1): "no_ocr", ("scans/a.pdf", 2): "no_ocr"})
    archive.run("ocr")
    answer(archive, {("scans/a.pdf", 1): "needs_ocr", ("scans/a.pdf", 2): "needs_ocr"})
    assert "the miss rate is unknown" in opened(archive, tab).inner_text("#audit")
    archive.run("audit", "--sample", 2)

    assert "Of 11 pages in 4 files, 5 (45%) were found" in opened(archive, tab).inner_text(".lead")
    assert "Need OCR throughout OCR_REQUIRED 3 60%" in rows(tab, "#files")
    assert "A scan with no text behind it 5 45%" in rows(tab, "#pages")
    assert rows(tab, "#folders")[1:] == [
        "letters 2 0 7 1 14%",
        "scans 2 0 4 4 100%",
        "(not in a subfolder) 1 1 0 0 0%",
    ]
    assert "$0.80" in tab.inner_text(".tiles")
    assert "1 of 3 pages read" in tab.inner_text("#ocr")
    assert "at most 67% of the skipped pages (4)" in tab.inner_text("#audit")
    assert "--password-file" in tab.inner_text("article:has-text('locked.pdf')")
    assert "OCR was unsure" in tab.inner_text("article:has-text('mirrored.pdf')")
    assert "1 new, 4 unchanged" in rows(tab, "#runs")[1]
    assert tab.inner_text(".changed").split() == ["text_chars", "81"]
    assert "tenant" not in tab.content()
    assert tab.locator("#incomplete").count() == 0
    with pikepdf.open(BytesIO(tab.pdf())) as printed:
        assert len(printed.pages) <= 3


def test_names_stay_text_and_every_exception_is_there(archive, tab):
    archive.add("lease.pdf", text_pdf())
    for number in range(250):
        archive.add(f"{MARKUP}/{MARKUP}{'long' * 30}{number}\n\udce9.pdf", b"%d" % number)
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    tab.set_viewport_size({"width": 360, "height": 700})
    opened(archive.scan(), tab)
    assert tab.text_content("#exceptions").count(r"\n\xe9.pdf") == 250
    assert MARKUP in tab.inner_text("#folders")
    assert (tab.locator("img, script").count(), len(asked)) == (0, 1)
    assert tab.locator("#exceptions *").count() < 60
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_an_unfinished_scan_is_not_passed_off_as_the_whole(archive, tab):
    put_many(archive.folder, 2)
    archive.scan().sql("UPDATE runs SET finished_at = NULL")
    assert "interrupted" in opened(archive, tab).inner_text("#incomplete")


def test_an_empty_catalog_has_a_report_and_a_pdf_is_not_overwritten(archive):
    assert "0 pages" in archive.scan().run("status", "--html", "-").stdout
    path = archive.add("lease.pdf", text_pdf())
    archive.run("status", "--html", path, code=2)
    assert path.read_bytes() == text_pdf()


@pytest.mark.parametrize(
    ("uris", "folders"),
    [
        ([b"/srv/2020/a.pdf", b"/srv/2021/x/b.pdf"], ["2020", "2021"]),
        ([b"/srv/a.pdf", b"/mnt/b.pdf", b"s3://bucket/c.pdf"], ["/mnt", "/srv", "s3://bucket"]),
        ([b"s3://one/a.pdf", b"s3://other/b.pdf"], ["s3://one", "s3://other"]),
        ([b"/srv/a.pdf"], ["(not in a subfolder)"]),
    ],
)
def test_top_level_folders(uris, folders):
    assert [name for name, _ in by_folder(map(record, uris), common_folder(uris))] == folders


def test_the_smallest_of_many_folders_share_a_row():
    found = by_folder((record(b"/srv/%d/a.pdf" % number) for number in range(100)), b"/srv/")
    assert (len(found), sum(folder.pages for _, folder in found)) == (FOLDERS_SHOWN + 1, 200)


def record(uri):
    return FileRecord(Location(uri), "", 1, Verdict.SKIP, 2, (), 1, False, False, None, 0, None, 0, False)
