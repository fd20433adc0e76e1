"""What `status` tells a monitor of each command's last run."""

import json
import re

import pytest
from support.containers import scanned_pdf
from support.reports import report
from support.small_pdfs import text_pdf

from ocrtriage.archive.ocr.run import OcrRun
from ocrtriage.errors import OcrtriageError

pytestmark = pytest.mark.usefixtures("recorded_readings")

_WAITS_IN_OCR = """
import sys, time
from ocrtriage.archive.ocr.run import OcrRun
from ocrtriage.cli.main import main
OcrRun.read = lambda *_, **__: (print("reading", flush=True), time.sleep(600))
main(["ocr", "--catalog", sys.argv[1]])
"""


def last(archive, command):
    return json.loads(archive.run("status", "--json").stdout)["commands"][command]


def metrics(archive):
    return archive.run("status", "--prometheus").stdout


def test_a_killed_ocr_is_not_called_finished(archive):
    archive.add("a.pdf", scanned_pdf())
    process = archive.cli.python("-c", _WAITS_IN_OCR, archive.scan().catalog)
    process.wait_for("reading")
    assert last(archive, "ocr")["state"] == "running"
    process.kill()
    process.wait()
    assert (last(archive, "ocr")["state"], last(archive, "scan")["state"]) == ("interrupted", "finished")
    assert 'ocrtriage_command_state{command="ocr",state="interrupted"} 1\n' in metrics(archive)
    assert 'ocrtriage_command_last_success_timestamp_seconds{command="ocr"} 0\n' in metrics(archive)
    warning = "The last OCR run was interrupted."
    assert warning in archive.run("status").stdout and warning in report(archive)
    archive.run("run")
    assert warning not in report(archive) and last(archive, "run")["counts"]["pages_read"] == 1


def test_a_failed_ocr_keeps_its_error_and_the_time_of_the_last_success(archive, monkeypatch):
    def fail(*_, **__):
        raise OcrtriageError("The <b>engine</b> has gone.")

    archive.scan().run("ocr")
    success = last(archive, "ocr")["finished_at"]
    monkeypatch.setattr(OcrRun, "read", fail)
    archive.run("ocr", code=1)
    run = last(archive, "ocr")
    assert (run["state"], run["error"], run["last_success_at"]) == (
        "failed",
        "The <b>engine</b> has gone.",
        success,
    )
    assert "Failed: The &lt;b&gt;engine" in report(archive) and "engine" not in metrics(archive)
    assert "The last OCR run failed." in archive.run("status").stdout


def test_an_audit_that_could_not_check_a_page_is_incomplete(archive):
    path = archive.add("a.pdf", text_pdf())
    archive.scan()
    path.unlink()
    archive.run("audit", code=1)
    assert last(archive, "audit")["state"] == "incomplete"

    text, label = metrics(archive), r'\w+="\w+"'
    sample = rf"\1(\{{{label}(,{label})?\}})? [\d.e-]+\n"
    assert re.fullmatch(rf"(?:# HELP (ocrtriage_\w+) .+\n# TYPE \1 gauge\n(?:{sample})+)+", text)
    assert "ocrtriage_audit_upper_bound_ratio 1.0\n" in text
