"""What each command costs on an archive, against one that is a tenth as large."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import support
from support.large_catalogs import put_models
from support.small_pdfs import put, put_many, text_pdf

from scaling.measure import ocrtriage, python, status

_ADDED = 10**9
_CONTENTS = {"pdf": text_pdf, "txt": b"Lease number %d\nThe tenant shall keep the house in repair.\n".__mod__}
# These run in processes of their own, since a child's peak memory starts at its parent's.
_MULTIPLY = """
sys.path.append(sys.argv[1])
from support.large_catalogs import multiply
multiply(sys.argv[2], int(sys.argv[3]))
"""
_WRITE_SCANS = """
import io, pathlib, pikepdf
from PIL import Image, ImageDraw, ImageFont
folder, count, pages = pathlib.Path(sys.argv[1], "scans"), int(sys.argv[2]), int(sys.argv[3])
folder.mkdir(parents=True)
def page(number):
    image = Image.new("1", (700, 70), 1)
    words = f"The board met at house {1000 + number} on Monday"
    ImageDraw.Draw(image).text((15, 12), words, font=ImageFont.load_default(36))
    image.save(file := io.BytesIO(), "PDF", resolution=300)
    return pikepdf.open(file)
for first in range(0, count, pages):
    whole, parts = pikepdf.new(), [page(number) for number in range(first, first + pages)]
    whole.pages.extend(part.pages[0] for part in parts)
    whole.save(folder / f"{first}.pdf")
"""


def files(options, folder):
    """Distinct one-page files: scan, search, report, status and exports, before and after three changes."""
    return _compared(options.files, "files", lambda count: _on_files(options, folder, count))


def mixed(options, folder):
    """The same on a made-up catalog, in which a third of the files need OCR, are broken or are duplicates."""
    return _compared(options.files, "files", lambda count: _on_mixed(options, folder / f"{count}", count))


def mirror(options, folder):
    """ocr --output --mirror on one-page scans among thrice as many other files; then on one long scan."""
    for name, noun in (("short", "scans"), ("long", "pages in one file")):
        yield from _compared(options.pages, noun, partial(_on_scans, folder / name, is_long=name == "long"))


def _compared(size, noun, steps):
    """`steps` yields names and costs. The two sizes take turns, so that a busy spell hits both alike."""
    yield f"{size // 10:,} -> {size:,} {noun}"
    for (_, small), (name, large) in zip(steps(size // 10), steps(size), strict=True):
        yield (
            f"{name}: {small.seconds:.2f} -> {large.seconds:.2f} s, x{large.seconds / small.seconds:.2f};"
            f" CPU x{large.cpu / small.cpu:.2f};"
            f" {small.own_mb:.0f} -> {large.own_mb:.0f} MB, x{large.own_mb / small.own_mb:.2f}"
        )


def _in_new_catalog(catalog):
    shutil.rmtree(catalog, ignore_errors=True)
    os.sync()
    return lambda *arguments: ocrtriage(*arguments, "--catalog", catalog)


def _best(options, run, *arguments):
    return min((run(*arguments) for _ in range(options.repeat)), key=lambda cost: cost.seconds)


def _put_many(folder, count, kind):
    """Returns the first two."""
    paths = (put(folder / f"{n // 1000:03}/{n:06}.{kind}", _CONTENTS[kind](n)) for n in range(count))
    return [path for number, path in enumerate(paths) if number < 2]


def _on_files(options, folder, count):
    archive, catalog = folder / f"{options.kind}-{count}", folder / f"catalog-{count}"
    if not archive.exists():
        _put_many(folder / "unfinished", count, options.kind)
        (folder / "unfinished").rename(archive)
    shutil.rmtree(archive / "new", ignore_errors=True)
    first, second = _put_many(archive, 2, options.kind)
    run, scan = _in_new_catalog(catalog), ("scan", archive, "--depth", options.depth)

    yield "first scan", run(*scan)
    yield "status after it", run("status")
    totals = status(catalog)["totals"]
    assert (totals["files"], totals["verdicts"]["SKIP"]["files"], totals["duplicates"]) == (count, count, 0)
    yield "report", run("status", "--html", folder / "report.html")
    yield "first search", _finding(run, count // 2)
    yield "search for a rare word", _best(options, _finding, run, count // 3)
    yield "status", _best(options, run, "status")

    token = status(catalog)["change_token"]
    added = put(archive / f"new/added.{options.kind}", _CONTENTS[options.kind](_ADDED))
    first.rename(added.with_stem("moved"))
    second.unlink()
    yield "scan after three changes", run(*scan)
    yield "status after that", run("status")
    assert status(catalog)["last_run"]["counts"]["unchanged"] == count - 2
    yield "search for the new file", _finding(run, _ADDED)
    yield "export --since", (export := _best(options, run, "export", "-", "--since", token))
    changes = sorted(json.loads(line)["change"] for line in export.output.splitlines())
    assert changes == ["added", "deleted", "deleted", "moved"]
    for flags in (["--pages", "--text"], ["--pages", "--markdown"], ["--format=bulk"]):
        yield f"  with {' '.join(flags)}", _best(options, run, "export", "-", *flags, "--since", token)
    for ending in ("jsonl", "parquet"):
        yield f"whole export to {ending}", run("export", folder / f"{count}.{ending}")
        (folder / f"{count}.{ending}").unlink()


def _finding(run, number):
    search = run("search", number, "--jsonl")
    assert f"Lease number {number}" in search.output
    return search


def _on_mixed(options, folder, count):
    shutil.rmtree(folder, ignore_errors=True)
    archive, catalog, report = folder / "archive", folder / "catalog", folder / "report.html"
    run = _in_new_catalog(catalog)
    put_models(archive)
    run("scan", archive)
    python(_MULTIPLY, Path(support.__path__[0]).parent, catalog, count)
    yield "a scan that counts it all", run("scan", archive)
    yield "status after it", run("status")
    written = run("status", "--html", report)
    yield f"report of {report.stat().st_size / 1e6:.1f} MB", written
    yield "indexing the names", _finding(run, 0)
    token = status(catalog)["change_token"]
    put_many(archive, 3, first=_ADDED)
    yield "scan of three new files", run("scan", archive)
    yield "status after that", run("status")
    assert status(catalog)["totals"]["files"] == count + 7
    yield "search for a new file", _finding(run, _ADDED)
    yield "search for a rare word", _best(options, _finding, run, _ADDED)
    yield "status", _best(options, run, "status")
    yield "export --since", (export := _best(options, run, "export", "-", "--since", token))
    assert len(export.output.splitlines()) == 3
    with closing(sqlite3.connect(catalog / "catalog.sqlite")) as db, db:
        db.execute("DELETE FROM summary")  # as any write does
    yield "status after a review answer, which counts it all", run("status")


def _on_scans(parent, count, *, is_long):
    folder = parent / f"{count}"
    shutil.rmtree(folder, ignore_errors=True)
    archive, catalog, twin = folder / "archive", folder / "catalog", folder / "mirror"
    python(_WRITE_SCANS, archive, count, count if is_long else 1)
    put_many(archive, 0 if is_long else 3 * count)
    run, ocr = _in_new_catalog(catalog), ("ocr", "--output", twin, "--mirror", "--language", "eng")
    run("scan", archive)
    yield "first run", run(*ocr)
    yield "status after it", run("status")
    state = status(catalog)
    assert (state["ocr"]["verified"], state["end_state"]["files_only_in_catalog"]) == (count, 0)
    assert sum(1 for _ in twin.rglob("*.pdf")) == state["totals"]["files"]
    yield "unchanged run", run(*ocr)
    yield "status", run("status")
