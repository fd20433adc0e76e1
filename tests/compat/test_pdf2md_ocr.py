from pathlib import Path

import pytest
from support import layouts, scans
from support.small_pdfs import CASES

KEYS = """schema_version page_count processing_time_ms render_time_ms ocr_time_ms pages_recommended_for_ocr
    pages_routed_to_ocr pages_recommending_hosted ocr_reasons_by_page is_complex pages_with_tables
    pages_with_columns pages markdown"""
PAGE_KEYS = "page source markdown ocr_model render_dpi ocr_confidence hosted_recommended timings warnings"
LETTER = " ".join(scans.LETTER)


def test_auto_recognises_just_the_pages_that_need_it(pdf2md, mixed):
    found = pdf2md(mixed, "--ocr", "auto", "--json", "--ocr-offline").json
    read, native = found["pages"]
    assert (list(found), list(read), list(native)) == (KEYS.split(), PAGE_KEYS.split(), PAGE_KEYS.split())
    assert (found["schema_version"], found["pages_recommending_hosted"]) == (1, [])
    assert found["pages_recommended_for_ocr"] == found["pages_routed_to_ocr"] == [1]
    assert found["markdown"] == f"{LETTER}\n\n{native['markdown']}\n"
    assert (read["source"], read["ocr_model"], read["warnings"]) == ("ocr", {"name": "tesseract"}, [])
    assert read["ocr_confidence"] > 0.8
    assert found["ocr_time_ms"] == read["timings"]["ocr_ms"] > 0
    assert found["render_time_ms"] == read["timings"]["render_ms"]
    assert native["source"] == "native"
    assert native["ocr_model"] is native["render_dpi"] is native["ocr_confidence"] is None


def test_a_scan_is_read_in_the_order_of_its_pages(pdf2md, save):
    path = save(
        scans.scan(*((*scans.LETTER, f"The {word} page ends here") for word in ("first", "second", "third")))
    )
    pdf2md(path, "out.md", "--ocr", "auto", "--select-pages", "1,3")
    markdown = Path("out.md").read_text()
    assert markdown.index("first page") < markdown.index("third page")
    assert "second" not in markdown


def test_off_leaves_markers(pdf2md, scan):
    found = pdf2md(scan, "--ocr", "off", "--json").json
    assert (found["pages_recommended_for_ocr"], found["pages_routed_to_ocr"]) == ([1, 2, 3], [])
    assert found["pages"][1]["warnings"] == ["Page 2 needs OCR: a scan with no text behind it"]
    assert pdf2md(scan, "--ocr", "off", "--raw").out.count("needs OCR") == 3


def test_force_reads_a_text_page_and_doubles_nothing(pdf2md, save):
    path = save(layouts.text_pages("Lease"))
    found = pdf2md(path, "--ocr", "force", "--json").json
    assert (found["pages_recommended_for_ocr"], found["pages_routed_to_ocr"]) == ([], [1])
    assert found["markdown"] == pdf2md(path, "--raw").out


def test_dpi_and_hosted_threshold(pdf2md, mixed):
    found = pdf2md(mixed, "--json", "--ocr", "auto", "--ocr-dpi", 150, "--ocr-hosted-threshold", 1).json
    assert (found["pages"][0]["render_dpi"], found["pages_recommending_hosted"]) == (150, [1])


def test_a_page_whose_words_are_all_dropped_keeps_a_marker(pdf2md, mixed):
    found = pdf2md(mixed, "--json", "--ocr", "auto", "--ocr-min-confidence", 1).json
    assert found["pages"][0]["markdown"] == "> **[Page 1 needs OCR, which read nothing new]**"
    assert found["pages_recommending_hosted"] == [1]


def test_a_stamp_and_the_scan_under_it_are_fused(pdf2md, save):
    path = save(scans.write_on(scans.scan(), 1, "Exhibit 41"))
    [page] = pdf2md(path, "--json", "--ocr", "auto").json["pages"]
    assert (page["source"], page["markdown"]) == ("fused", f"{LETTER}\n\nExhibit 41")


def test_a_garbled_table_comes_back_as_a_table(pdf2md):
    path = CASES / "font_wrong_letters_table.pdf"
    assert "| Clinic | 10/12/2011 | 417.76 |" in pdf2md(path, "--ocr", "auto", "--select-pages", 1).out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        *((f"--ocr auto {flag}", flag) for flag in ("--items-json", "--detect-only", "--analyze")),
        *(
            (f"--ocr-{name} 1", "needs --ocr")
            for name in ("dpi", "min-confidence", "hosted-threshold", "model-dir")
        ),
        ("--ocr-offline", "needs --ocr"),
        ("--ocr maybe", "off, auto or force"),
        ("--ocr auto --ocr-model-dir models", "not supported"),
        ("--ocr auto --ocr-dpi nan", "from 72 to 1200"),
        ("--ocr auto --ocr-min-confidence 2", "from 0 to 1"),
        ("--ocr auto --ocr-hosted-threshold x", "from 0 to 1"),
    ],
)
def test_refusals(pdf2md, report, words, message):
    assert message in pdf2md(report, "--json", *words.split(), code=1).json["error"]


def test_a_missing_language_is_an_error_that_says_what_to_install(pdf2md, scan, monkeypatch):
    monkeypatch.setenv("OCRTRIAGE_LANGUAGE", "eng+xyz")
    found = pdf2md(scan, "--ocr", "auto", "--json", code=1).json
    assert list(found) == ["schema_version", "error"]
    assert "tesseract-ocr-xyz" in found["error"]
