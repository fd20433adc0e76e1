"""Replace every flagged file, compare it with its original, and restore it with no catalog and no backup.

    python benchmarks/replace_round_trip.py FOLDER WORK [--catalog DIR]

FOLDER is only read, and is copied to WORK/archive unless that is there. `--catalog` spares the OCR, if it
was made of that folder: it is copied too. Pages are drawn by PDFium and by Poppler.
"""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pypdfium2

import ocrtriage

SIDE = 500  # pixels


def hashes(folder):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}


def pictures(path):
    with pypdfium2.PdfDocument(path) as document:
        drawn = [hash(bytes(page.render(SIDE / max(page.get_size())).buffer)) for page in document]
    return drawn, subprocess.run(["pdftoppm", "-scale-to", str(SIDE), path], capture_output=True).stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--catalog", type=Path)
    given = parser.parse_args()
    files, catalog, backup = (given.work.resolve() / name for name in ("archive", "catalog", "backup"))
    if not files.exists():
        shutil.copytree(given.folder, files, copy_function=shutil.copyfile)
    if given.catalog:
        shutil.copytree(given.catalog, catalog)
    archive, before = ocrtriage.Archive(catalog), hashes(files)
    archive.scan(files)
    archive.ocr()
    report = archive.replace(backup=backup)
    totals = Counter({"replaced": len(report.files), "failed": len(report.failed)})
    for path in (Path(str(location)) for location in report.files):
        original = backup / path.relative_to(files)
        for check, holds in (
            ("start with their original", path.read_bytes().startswith(original.read_bytes())),
            ("draw the same", pictures(path) == pictures(original)),
        ):
            totals[check] += holds
            if not holds:
                print(f"{path.name} does not {check}")
    for remark in (*report.left_alone, *report.failed):
        print(f"{Path(str(remark.location)).name}: {remark.message}")
    shutil.rmtree(catalog)
    shutil.rmtree(backup)
    totals["restored"] = len(archive.restore(files).files)
    totals["files that differ afterwards"] = len(hashes(files).items() ^ before.items())
    causes = Counter(re.sub(r"\d+", "N", remark.message) for remark in report.left_alone)
    print(json.dumps(totals), json.dumps(dict(causes.most_common()), indent=1), sep="\n")
    faults = totals["failed"] + totals["files that differ afterwards"]
    sys.exit(
        faults > 0 or min(totals["start with their original"], totals["draw the same"]) < totals["replaced"]
    )


if __name__ == "__main__":
    main()
