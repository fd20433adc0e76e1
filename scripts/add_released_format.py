"""Write tests/fixtures/format_N.tar.xz for the catalog's current format, once that is released.

    python scripts/add_released_format.py

It holds a small archive, its catalog, its copies, a backup and an export of every kind.
tests/catalog/test_released_formats.py runs on every such file.
"""

import hashlib
import os
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest.mock import patch

import pikepdf

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.labels import PageKey, store_label
from ocrtriage.catalog.schema import migrations
from ocrtriage.model.labels import Answer, Label
from ocrtriage.web.review.sample import Request, open_sample

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.archive import Archive  # noqa: E402
from support.containers import lines_with, scanned_pdf, zipped  # noqa: E402
from support.scans import scan  # noqa: E402
from support.small_pdfs import put, text_pdf  # noqa: E402

SCANS = {
    "minutes.pdf": "lighthouse",
    "sub/second.pdf": "boathouse",
    "deleted.pdf": "warehouse",
    "redacted.pdf": "gatehouse",
    "replaced.pdf": "clubhouse",
}
EXPORTS = {
    "files.jsonl": [],
    "files.csv": [],
    "files.parquet": [],
    "pages.jsonl": ["--pages"],
    "pages.csv": ["--pages"],
    "pages.parquet": ["--pages"],
    "bulk.ndjson": ["--format=bulk"],
    "manifest.jsonl": ["--format=manifest"],
    "markdown": ["--format=markdown"],
    "sidecars": ["--format=sidecars", "--text"],
}


def fill(archive):
    for name, word in SCANS.items():
        archive.add(name, scanned_pdf(word))
    archive.add("bundle.zip", zipped(("inner.pdf", scanned_pdf("farmhouse"))))
    archive.add(
        "locked.pdf", scan(lines_with("greenhouse")), encryption=pikepdf.Encryption("owner", "sesame")
    )
    archive.add("lease.pdf", text_pdf())
    archive.add("empty.pdf", b"")
    passwords = "--password-file", put(archive.root / "passwords", b"sesame\n")
    archive.scan(*passwords).run("ocr", "--output", archive.root / "copies", *passwords)

    (archive.folder / "deleted.pdf").unlink()
    archive.add("redacted.pdf", text_pdf(1))
    archive.scan(*passwords).run("audit")
    archive.run("replace", archive.folder / "replaced.pdf", "--backup", archive.root / "backup", "--yes")
    with Catalog(archive.catalog) as catalog:
        page = PageKey(hashlib.sha256((archive.folder / "minutes.pdf").read_bytes()).hexdigest(), 1)
        store_label(catalog, page, Label(Answer.NEEDS_OCR, 1.7e9))
        open_sample(catalog, Request(seed=1))

    exports = archive.root / "exports"
    for name, flags in EXPORTS.items():
        archive.run("export", exports / name, *flags)
    with patch("ocrtriage.archive.commands.program_path", str):  # or it would name this installation
        archive.run("status", "--html", exports / "report.html")
    put(exports / "status.json", archive.run("status", "--json").stdout_bytes)


def without_owner(entry):
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


def main():
    number = max(migrations())
    fixture = ROOT / "tests" / "fixtures" / f"format_{number}.tar.xz"
    if fixture.exists():
        sys.exit(f"{fixture} is there already. A released format's fixture never changes.")
    os.environ["OCRTRIAGE_JOBS"] = "1"
    with tempfile.TemporaryDirectory(prefix=f"format{number}-") as folder:
        archive = Archive(Path(folder).resolve())
        fill(archive)
        with tarfile.open(fixture, "x:xz") as tar:
            for path in sorted(archive.root.iterdir()):
                tar.add(path, path.name, filter=without_owner)
    print(f"Wrote {fixture}.")


if __name__ == "__main__":
    main()
