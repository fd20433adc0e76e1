"""Check the searchable copy of every flagged PDF in some folders, with PDFium and with Poppler.

    python benchmarks/copy_fidelity.py FOLDER... [--pdfa] [--keep DIR]

A copy must draw each page pixel for pixel like its original, be at most 1.1 times its size plus 20 kB a
flagged page, keep its tags, and give 95% of each flagged page's words, whole and with their accents. Those
are the words that the catalog has. With --pdfa, veraPDF checks every copy that claims PDF/A. Each fault is
named, and so is each file without a copy. The exit code is 1 if a copy has a fault.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pikepdf
import pypdfium2
from ocr_accuracy import words

import ocrtriage
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.native_text import native_text

DPI = 100
GROWTH, BYTES_A_PAGE = 1.1, 20_000
WORDS_FOUND = 0.95


def pdfium_pictures(path):
    document = pypdfium2.PdfDocument(path)
    document.init_forms()
    return [hash(bytes(page.render(min(DPI / 72, 2000 / max(page.get_size()))).buffer)) for page in document]


def poppler_pictures(path):
    return subprocess.run(["pdftoppm", "-scale-to", str(11 * DPI), path], capture_output=True).stdout


def pdfium_text(path, number):
    with path.open("rb") as file, PdfiumDocument(file) as document:
        return native_text(document, number)


def poppler_text(path, number):
    command = ["pdftotext", "-f", str(number), "-l", str(number), path, "-"]
    return subprocess.run(command, capture_output=True).stdout.decode()


READERS = {"PDFium": (pdfium_pictures, pdfium_text), "Poppler": (poppler_pictures, poppler_text)}


def tags(path):
    """Whether it has a structure tree, and the marked content of each page that the tree can point to."""
    with pikepdf.open(path) as pdf:
        spans = (
            [span.operands[-1] for span in pikepdf.parse_content_stream(page, "BDC")] for page in pdf.pages
        )
        return "/StructTreeRoot" in pdf.Root and [
            [span.get("/MCID") for span in page if isinstance(span, pikepdf.Dictionary)] for page in spans
        ]


def faults(original, copy, pages, totals):
    """`pages` gives the text of each flagged one."""
    size, limit = copy.stat().st_size, GROWTH * original.stat().st_size + BYTES_A_PAGE * len(pages)
    totals.update({"bytes of originals": original.stat().st_size, "bytes of copies": size})
    if size > limit:
        yield f"has {size:,} bytes, where {limit:,.0f} are allowed"
    totals["tagged"] += bool(own_tags := tags(original))
    if own_tags != tags(copy):
        yield "lost its tags"
    for reader, (pictures, text) in READERS.items():
        if not (drawn := pictures(original)) or drawn != pictures(copy):
            yield f"draws otherwise in {reader}"
        for number, wanted in pages.items():
            expected = words(wanted)
            lost = expected - words(text(copy, number))
            totals.update({f"words for {reader}": expected.total(), f"lost in {reader}": lost.total()})
            if lost.total() > (1 - WORDS_FOUND) * expected.total():
                yield f"page {number} withholds {lost.total()} of {expected.total()} words from {reader}"


def false_claims(copies, totals):
    claiming = []
    for copy in copies:
        with pikepdf.open(copy) as pdf:
            claiming += [copy] if pdf.open_metadata().pdfa_status else []
    totals["claim PDF/A"] += len(claiming)
    if claiming:
        report = subprocess.run(["verapdf", "--format", "text", *claiming], capture_output=True, text=True)
        yield from (copy for copy in claiming if f"PASS {copy} " not in report.stdout)


def check(folder, work, pdfa, totals):
    archive = ocrtriage.Archive(work / "catalog", settings=ocrtriage.Settings(jobs=1))
    archive.scan(folder)
    report = archive.ocr(output=work / "copies", pdfa=pdfa).copies
    causes = {str(remark.location): remark.message for remark in report.refused + report.failed}
    export = [
        sys.executable,
        "-m",
        "ocrtriage",
        "export",
        "--format=bulk",
        "-",
        "--catalog",
        work / "catalog",
    ]
    flagged = {}
    for page in map(json.loads, subprocess.run(export, capture_output=True).stdout.splitlines()[1::2]):
        for path in map(Path, page["paths"] if page["needs_ocr"] else ()):
            if path.suffix.lower() == ".pdf" and path.is_file():
                flagged.setdefault(path, {})[page["page"]] = page["text"] or ""
    copies = []
    for original, pages in sorted(flagged.items()):
        totals["flagged files"] += 1
        name = original.relative_to(folder)
        if not (copy := work / "copies" / name).exists():
            print(f"{folder.name}/{name}: no copy: {causes.get(str(original), 'its pages were not read')}")
            continue
        copies.append(copy)
        found = list(faults(original, copy, pages, totals))
        totals.update({"copies": 1, "faulty copies": bool(found)})
        if found:
            print(f"{folder.name}/{name}: {'; '.join(found)}", flush=True)
    for remark in report.not_pdfa:
        print(f"{folder.name}/{Path(str(remark.location)).name}: not PDF/A: {remark.message}")
    for copy in false_claims(copies, totals) if pdfa else ():
        totals["false claims"] += 1
        print(f"{folder.name}/{copy.name}: claims PDF/A, and fails veraPDF")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--pdfa", action="store_true")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep catalogs and copies here, and reuse them"
    )
    options, totals = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for folder in map(Path.resolve, options.folders):
            (work := (options.keep or Path(scratch)).resolve() / folder.name).mkdir(
                parents=True, exist_ok=True
            )
            check(folder, work, options.pdfa, totals)
    print(json.dumps(totals))
    sys.exit(bool(totals["faulty copies"] or totals["false claims"]))


if __name__ == "__main__":
    main()
