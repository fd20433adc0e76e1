"""Run the commands that are installed beside this Python, in an empty folder, on two sample files."""

import argparse
import json
import shutil
import subprocess
import sysconfig
import tempfile
import urllib.request
from pathlib import Path

CASES = Path(__file__).resolve().parents[1] / "tests" / "cases"
VERDICTS = {"digital_plain.pdf": "SKIP", "scan_jpeg.pdf": "OCR_REQUIRED"}


def installed(program):
    return Path(sysconfig.get_path("scripts"), program)


def run(folder, program, *words):
    done = subprocess.run(
        [installed(program), *words], cwd=folder, capture_output=True, encoding="utf-8", timeout=120
    )
    assert done.returncode == 0, done
    return done


def try_scan(folder, compiled):
    scan = run(folder, "ocrtriage", "scan", "--jsonl", *VERDICTS)
    rows = map(json.loads, scan.stdout.splitlines())
    assert {Path(row["path"]).name: row["verdict"] for row in rows} == VERDICTS, scan
    assert ("uncompiled" not in scan.stderr) == compiled, scan


def try_review(folder):
    command = [installed("ocrtriage"), "review", "--no-browser"]
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            for part in ("", "static/review.js", "static/review.css", "pages/0"):
                with browser.open(address + part, timeout=60) as response:
                    assert response.read()
        finally:
            server.terminate()


def try_ocr(folder):
    run(folder, "ocrtriage", "ocr")
    assert "scan_jpeg.pdf, page 1" in run(folder, "ocrtriage", "search", "the").stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-ocr", action="store_true", help="for a machine without Tesseract")
    parser.add_argument("--uncompiled", action="store_true", help="for an install made without a compiler")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name in VERDICTS:
            shutil.copy(CASES / name, folder)
        try_scan(folder, compiled=not options.uncompiled)
        try_review(folder)
        if not options.no_ocr:
            try_ocr(folder)
        assert "</html>" in run(folder, "ocrtriage", "status", "--html", "-").stdout
        assert " the " in run(folder, "pdf2md", "digital_plain.pdf").stdout
    print("The installation works.")


if __name__ == "__main__":
    main()
