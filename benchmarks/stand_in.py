"""Hold `detect-pdf` and `pdf2md` against pdf-inspector on a folder of PDFs, and time the start-up.

python benchmarks/stand_in.py [FOLDER] [--runs N]

On the reference set, `process_pdf` opens all 437 files, and pdf-inspector 435. Page counts agree for all of
those, and metadata for 434. In the other, ocrtriage gives the newer date of an updated file, as PDFium does.
"""

import argparse
import compileall
import resource
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

import pdf_inspector
import pikepdf

import ocrtriage
from ocrtriage.model.pdf_info import PdfInfo

PLAIN = Path(__file__).parents[1] / "tests" / "cases" / "digital_plain.pdf"
# A file may be refused for these. Any other error is a crash, a hang or a fault.
REFUSALS = ("PDF is encrypted", "Not a PDF: ", "Invalid PDF structure", "PDF parsing error: a dynamic XFA")


def timed(command):
    """Seconds on the clock and of CPU."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    elapsed, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return elapsed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def start_up(runs):
    compileall.compile_dir(Path(ocrtriage.__file__).parent, quiet=1)  # as an install does
    with tempfile.TemporaryDirectory() as folder, pikepdf.open(PLAIN) as pdf:
        del pdf.pages[1:]
        pdf.save(page := Path(folder, "page.pdf"))
        ours = [Path(sysconfig.get_path("scripts"), "detect-pdf"), page]
        pairs = [(timed(ours), timed([sys.executable, "-c", "import pikepdf"])) for _ in range(runs)]
    for index, name in enumerate(("clock", "CPU")):
        detect, baseline = (median(pair[side][index] for pair in pairs) for side in (0, 1))
        print(
            f"Start-up, {name}: detect-pdf {detect * 1000:.0f} ms, import pikepdf {baseline * 1000:.0f} ms,"
            f" ratio {detect / baseline:.2f} (medians of {runs})"
        )


def attempt(call, path):
    try:
        return call(str(path)), None
    except ValueError as error:
        return None, str(error)


def compare(path):
    """Print each difference, and give the names of the counts that the file belongs in."""
    ours, our_error = attempt(ocrtriage.process_pdf, path)
    theirs, their_error = attempt(pdf_inspector.detect_pdf, path)
    if our_error and not our_error.startswith(REFUSALS):
        print(f"{path.name}: CRASH: {our_error}")
        return ["crashes"]
    if our_error or their_error:
        print(
            f"{path.name}: ocrtriage: {our_error or 'opens it'}; pdf-inspector: {their_error or 'opens it'}"
        )
        return ["only ocrtriage opens" if ours else "only pdf-inspector opens" if theirs else "neither opens"]
    counts = ["both open", "same type" if ours.pdf_type == theirs.pdf_type else "other type"]
    for count, names in (("page count", ["page_count"]), ("metadata", PdfInfo.__struct_fields__)):
        differing = [name for name in names if getattr(ours, name) != getattr(theirs, name)]
        for name in differing:
            print(f"{path.name}: {name}: {getattr(ours, name)!r} against {getattr(theirs, name)!r}")
        counts.append(f"{'other' if differing else 'same'} {count}")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, help="without it, only the start-up is timed")
    parser.add_argument("--runs", type=int, default=21)
    arguments = parser.parse_args()
    start_up(arguments.runs)
    if arguments.folder:
        counts = Counter(crashes=0)
        for path in sorted(arguments.folder.rglob("*.pdf")):
            counts.update(["files", *compare(path)])
        for name, count in sorted(counts.items()):
            print(f"{count:6}  {name}")


if __name__ == "__main__":
    main()
