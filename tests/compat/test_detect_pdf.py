import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pikepdf
import pytest
from support import layouts, scans
from support.small_pdfs import CASES

INFO = "title author subject keywords creator producer creation_date mod_date"
NEED = "ocr_recommended pages_needing_ocr ocr_reasons_by_page"
KEYS = f"pdf_type page_count pages_sampled pages_with_text confidence {INFO} {NEED} detection_time_ms"
ANALYZE_KEYS = (
    f"pdf_type page_count {NEED} is_complex pages_with_tables pages_with_columns {INFO} detection_time_ms"
)


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_a_three_page_scan(detect_pdf, scan, flags):
    ran = detect_pdf(*flags, scan)
    assert list(ran.json) == KEYS.split()
    assert ran.out.startswith(
        '{"pdf_type":"scanned","page_count":3,"pages_sampled":3,"pages_with_text":0,"confidence":0.95,'
    )
    assert '"ocr_recommended":true,"pages_needing_ocr":[1,2,3],' in ran.out
    assert ran.json["ocr_reasons_by_page"][2] == {"page": 3, "reasons": ["scanned"]}
    assert ran.json["detection_time_ms"] > 0
    assert ran.err == ""


def test_the_other_types(detect_pdf, report, mixed, save):
    stamped = save(scans.write_on(scans.scan(), 1, "ABC-000123"))
    for path, start, confidence, flagged in (
        (report, "text_based", "1.00", []),
        (mixed, "mixed", "0.65", [1]),
        (stamped, "image_based", "0.80", [1]),
    ):
        ran = detect_pdf(path)
        assert (ran.json["pdf_type"], ran.json["pages_needing_ocr"]) == (start, flagged)
        assert ran.json["ocr_recommended"] is bool(flagged)
        assert f'"confidence":{confidence},' in ran.out


def test_analyze(detect_pdf, report):
    found = detect_pdf(report, "--analyze").json
    assert list(found) == ANALYZE_KEYS.split()
    assert (found["is_complex"], found["pages_with_tables"], found["pages_with_columns"]) == (True, [2], [3])


def test_sample_pages(detect_pdf, scan):
    for flags in ((), ("--analyze",)):
        found = detect_pdf(scan, "--sample-pages", 2, *flags).json
        assert (found["page_count"], found["pages_sampled"], found["pages_needing_ocr"]) == (3, 2, [1, 3])
    assert "--sample-pages" in detect_pdf(scan, "--sample-pages", 0, code=1).json["error"]


def test_metadata_stays_one_harmless_line(detect_pdf, save):
    pdf = layouts.text_pages("Lease")
    pdf.docinfo.Title = title = 'a "b"\n\x1b[2J\u2028\u009b'
    ran = detect_pdf(save(pdf))
    assert ran.json["title"] == title
    assert ran.out.isascii() and "\x1b" not in ran.out


@pytest.mark.parametrize(
    "words", [(), ("-h",), ("--help", "x.pdf"), ("a.pdf", "b.pdf"), ("a.pdf", "--sample-pages")]
)
def test_help_and_bad_usage(detect_pdf, words):
    ran = detect_pdf(*words, code=1)
    assert ran.out == ""
    assert "Usage: detect-pdf" in ran.err


def test_unknown_options_are_ignored_and_two_dashes_end_options(detect_pdf, report):
    shutil.copy(report, "--analyze")
    ran = detect_pdf("--fast", "--", "--analyze")
    assert list(ran.json) == KEYS.split()
    assert "--fast" in ran.err


@pytest.mark.parametrize(
    ("path", "start"),
    [
        (CASES / "zero_bytes.pdf", "Not a PDF: "),
        (CASES / "html_error_page.pdf", "Not a PDF: it is text/html"),
        (CASES / "truncated.pdf", "Invalid PDF structure"),
        (CASES, "IO error: "),
        ("absent-\udcff.pdf", "IO error: absent-"),
    ],
)
def test_failures(detect_pdf, path, start):
    quiet, loud = detect_pdf(path, "--json", code=1), detect_pdf(path, code=1)
    assert quiet.json["error"].startswith(start)
    assert (quiet.err, loud.out) == ("", quiet.out)
    assert loud.err.startswith(f"Error: {start}")


def test_a_locked_file_gets_a_hint_of_its_pages(detect_pdf, save):
    locked = save(layouts.text_pages("One", "Two"), encryption=pikepdf.Encryption(user="tide", owner="other"))
    assert detect_pdf(locked, "--json", code=1).out == '{"error":"PDF is encrypted","page_count_hint":2}\n'


@pytest.mark.parametrize(
    ("fault", "seconds", "cause"),
    [("os.kill(os.getpid(), 9)", "61", "SIGKILL"), ("time.sleep(60)", "0.3", "no progress")],
)
def test_a_crash_or_a_hang_is_an_error(detect_pdf, report, monkeypatch, tmp_path, fault, seconds, cause):
    monkeypatch.setenv("OCRTRIAGE_STALL_SECONDS", seconds)  # other limits get a new worker
    (tmp_path / "pikepdf.py").write_text(f"import os, time; {fault}")
    monkeypatch.syspath_prepend(tmp_path)
    error = detect_pdf(report, code=1).json["error"]
    assert error.startswith("PDF parsing error: ")
    assert cause in error


def test_the_installed_command_leaves_every_parser_to_its_worker(report):
    command = [Path(sysconfig.get_path("scripts"), "detect-pdf"), report]
    ran = subprocess.run(
        command, capture_output=True, text=True, check=True, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert ran.stdout.startswith('{"pdf_type":"text_based"')
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "msgspec" in loaded
    assert not loaded & {
        "click",
        "pikepdf",
        "ocrtriage.layout",
        "pypdfium2",
        "sqlite3",
        "onnxruntime",
        "pdf_inspector",
    }
