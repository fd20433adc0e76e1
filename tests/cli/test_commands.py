import json
import os
import pty
import re
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest
from support.small_pdfs import CASES, SCAN, locked_pdf, put, put_many, text_pdf

from ocrtriage.detect import identity
from ocrtriage.wording import page_ranges, percent


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_the_summary_and_status(cli, monkeypatch):
    put("in/long.pdf", text_pdf(pages=96))
    put("in/scan.pdf", SCAN)
    put("in/copy.pdf", SCAN)
    put("in/locked.pdf", locked_pdf("sesame"))
    monkeypatch.setenv("OCRTRIAGE_PRICE_PER_1000_PAGES", "10")
    scan = cli("scan", "in", "--depth", 2, "--catalog", "my catalog")
    totals = {
        "SKIP 1 96 0 no page needs OCR",
        "OCR_REQUIRED 2 4 4 no page has usable text",
        "ENCRYPTED 1 needs --password-file",
        "Total 4 100 4",
        "Changes 4 new",
        "Duplicates 1 file with the same content as another",
        "Settled by text 96%, image area 4%, pixels 0%",
        "Still to read 2 under a minute $0.02",
    }
    assert totals <= set(squeezed(scan.stdout))
    assert "ocrtriage ocr --catalog 'my catalog'" in scan.stdout
    assert scan.stderr == "" or not identity.is_compiled()
    status = cli("status", "--catalog", "my catalog").stdout
    assert totals <= set(squeezed(status))
    assert "in/locked.pdf: it needs a password" in status
    assert cli.status("--catalog", "my catalog")["last_run"]["state"] == "finished"


def test_an_empty_folder_and_an_uncompiled_build(cli, monkeypatch):
    monkeypatch.setattr(identity, "is_compiled", lambda: False)
    Path("in").mkdir()
    scan = cli("scan", "in")
    assert "Scanned 0 files" in scan.stdout
    assert "uncompiled" in scan.stderr


def test_control_characters_in_a_name_do_not_reach_the_terminal(cli):
    name = put(os.fsdecode(b"in/\x1b]0;title\x07\r\n\xc2\x9b\xe2\x80\xae\xff.pdf"), b"not a PDF")
    calls = [
        ("scan", "in", "--jsonl"),
        ("status",),
        ("status", "--changes"),
        ("explain", name),
        ("export", "-"),
    ]
    outputs = [cli(*call).output for call in calls] + [cli("scan", f"{name}x", code=2).output]
    for output in outputs:
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", output)
        assert re.search(r"title.*\.pdf", output)


def test_explain_needs_no_catalog(cli):
    path = CASES / "scan_after_digital_cover.pdf"
    text = cli("explain", path, "--depth", 2).stdout
    assert "PARTIAL" in text
    assert "Page 2: needs OCR, scanned" in text
    explained = json.loads(cli("explain", path, "--depth", 2, "--json", "--page", 2).stdout)
    [page] = explained["pages"]
    assert (page["page"], page["reason"], page["evidence"]["image_area"]) == (2, "scanned", 1)
    assert not list(Path().iterdir())
    assert "There is no page 99" in cli("explain", path, "--depth", 2, "--page", 99, code=2).stderr
    assert "does not exist" in cli("explain", "absent.pdf", code=2).stderr
    assert "is a folder" in cli("explain", ".", code=2).stderr


def test_explain_follows_the_file_and_not_an_old_scan(cli):
    cli.scan(put("a.pdf", SCAN))
    assert "OCR_REQUIRED" in cli("explain", "a.pdf", "--depth", 2).stdout
    put("a.pdf", text_pdf())
    assert "SKIP" in cli("explain", "a.pdf", "--depth", 2).stdout


def test_a_terminal_gets_a_bar_with_rate_and_time_left(cli):
    put_many("in", 20)
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    command = [sys.executable, "-m", "ocrtriage", "scan", "in", "--jobs", "1"]
    shown = b""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as scan:
        os.close(terminal)
        with suppress(OSError):
            while block := os.read(screen, 4096):
                shown += block
        assert b"Judging" not in scan.stdout.read()
    os.close(screen)
    assert re.search(rb"Classifying +\d+% .* of 20, +[\d.]+ files/s, \d\d:\d\d left", shown)


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [("boto3", ["s3://bucket"], "s3"), ("celery", [".", "--broker", "redis://127.0.0.1:1"], "broker")],
)
def test_a_missing_extra_is_named_in_one_line(cli, module, arguments, extra):
    code = f"import sys; sys.modules[{module!r}] = None; from ocrtriage.cli.main import main; main()"
    process = cli.python("-c", code, "scan", *arguments)
    assert process.wait(60) == 1
    assert process.output.count("\n") == 1
    assert f"needs the {extra} extra" in process.output
    assert f'pip install "{module}' in process.output
    assert "Traceback" not in process.output


def test_figures_for_people():
    assert page_ranges([1, 2, 3, 7, 9, 10]) == "1-3, 7, 9-10"
    assert [percent(part, 1000) for part in (0, 1, 500, 999, 1000)] == ["0%", "<1%", "50%", ">99%", "100%"]
