"""How long the report takes to write and to open with 100,000 files, a third of them exceptions.

    python benchmarks/report_size.py

The catalog is a scan of the sample archive, with its rows repeated under other names in 500 folders.
"""

import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.browser import launched  # noqa: E402

FILES = 100_000


def run(work: Path, *arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "ocrtriage", *arguments], cwd=work, check=True, capture_output=True)


def multiply(database: Path) -> None:
    kept = (
        "sha256, size, analysis, verdict, error_code, error_message, judged_at, seen_run, change, change_run"
    )
    with closing(sqlite3.connect(database)) as db, db:
        query = f"SELECT {kept} FROM locations WHERE (id IN (SELECT id FROM files WHERE page_count)) = ?"
        judged, unclassified = (db.execute(query, (has_pages,)).fetchall() for has_pages in (1, 0))
        db.execute("DELETE FROM locations")
        for number in range(FILES):
            rows = judged if number % 3 else unclassified
            uri = b"/archive/matter %03d/document %06d.pdf" % (number % 500, number)
            db.execute(
                f"INSERT INTO locations (uri, {kept}) VALUES (?{', ?' * 10})",
                (uri, *rows[number % len(rows)]),
            )


def main(work: Path) -> None:
    run(work, "scan", ROOT / "tests" / "cases")
    multiply(work / "ocrtriage-catalog" / "catalog.sqlite")
    started, report = time.monotonic(), work / "report.html"
    run(work, "status", "--html", report)
    print(f"written in {time.monotonic() - started:.1f} s, {report.stat().st_size / 1e6:.1f} MB")
    with launched("chromium") as browser:
        page = browser.new_page()
        started = time.monotonic()
        page.goto(report.as_uri())
        page.screenshot()
        print(f"opened and drawn in {time.monotonic() - started:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
