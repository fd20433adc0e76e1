"""The CPU time of each thing that users call, beside its nearest peer or the floor, as one Markdown table.

    python benchmarks/speed.py [ROW...] [--input PDF_OR_FOLDER]... [--against CHECKOUT] [--seconds N]

The two sides take turns on each file, and each side's time includes its workers and its server. Nothing is
OCRed: ocr_cost.py times that. It runs on Linux, and the peers come from `pip install --group peers`.
To add a row, write a function that yields a `Match`, and list it in `ROWS`.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pikepdf
import psutil
import pypdfium2
from font_repair_cost import prose, typeset

import ocrtriage
from ocrtriage.cli.extract_formats import FORMATS

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
BARE_PROGRAM = """
import sys, pypdfium2
for page in pypdfium2.PdfDocument(sys.argv[1]):
    print(page.get_textpage().get_text_range())
"""


class Match(NamedTuple):
    """Two calls that each take a PDF's path."""

    name: str
    ours: Callable[[Path], object]
    peer_name: str
    peer: Callable[[Path], object]
    inputs: dict[str, list[Path]] | None = None
    """Its own, on which it needs no warming up."""


def python(checkout, *arguments):
    variables = os.environ | {"PYTHONPATH": str(checkout / "src"), "PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.run([sys.executable, *arguments], env=variables, capture_output=True, check=True).stdout


def run(options):
    from support.small_pdfs import put_many

    def made_searchable(checkout, command, folder):
        with tempfile.TemporaryDirectory() as catalog:
            python(checkout, "-m", "ocrtriage", command, folder, "--catalog", catalog)
            hits = python(checkout, "-m", "ocrtriage", "search", "--phrase", "number 0", "--catalog", catalog)
        assert b"Lease number 0" in hits

    other = options.against or ROOT
    with tempfile.TemporaryDirectory() as folder:
        put_many(folder, options.files)
        ours, peer = partial(made_searchable, ROOT, "run"), partial(made_searchable, other, "scan")
        inputs = {f"a folder of {options.files:,} one-page PDFs": [Path(folder)]}
        yield Match("`run` and a search", ours, f"`scan` and a search in `{other.name}`", peer, inputs)


def shell(options):
    name, command = "`extract` from the shell", ("-m", "ocrtriage", "extract", "--no-ocr")
    ours = partial(python, ROOT, *command)
    if other := options.against:
        yield Match(name, ours, f"the checkout `{other.name}`", partial(python, other, *command))
    else:
        yield Match(name, ours, "a script with bare PDFium", partial(python, ROOT, "-c", BARE_PROGRAM))


def extract(options):
    def bare(path):
        with pypdfium2.PdfDocument(path) as pdf:
            return [page.get_textpage().get_text_range() for page in pdf]

    yield Match("warm `extract`", partial(extracted, "text"), "bare PDFium", bare)


def markdown(options):
    peer = pdf_inspector("extract_pages_markdown")
    yield Match("warm Markdown", partial(extracted, "markdown"), "pdf-inspector's Markdown", peer)


def serve(options):
    from support.service import serving

    def request(route, accept, path):
        headers = {"Accept": accept, "X-Tika-OCRskipOcr": "true"}
        connection.request("PUT", route, path.read_bytes(), headers)
        response = connection.getresponse()
        body = response.read()
        assert response.status < 300, body

    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder)) as service,
        closing(HTTPConnection("127.0.0.1", service.port)) as connection,
    ):
        for route, accept, form in (("/tika", "text/plain", "text"), ("/extract", "*/*", "json")):
            ours, peer = partial(request, f"{route}?ocr=false", accept), partial(extracted, form)
            yield Match(f"`serve`, `{route}`, with its client", ours, f"warm `extract` to {form}", peer)


def depth2(options):
    ours = partial(ocrtriage.inspect, depth=2, isolate=False)
    yield Match("`inspect`, depth 2", ours, "pdf-inspector, eight pages", pdf_inspector("detect_pdf"))


def depth3(options):
    ours, peer = partial(ocrtriage.inspect, isolate=False), pdf_inspector("extract_pages_markdown")
    yield Match("`inspect`, depth 3", ours, "pdf-inspector, every page", peer)


ROWS = {row.__name__: row for row in (run, shell, extract, markdown, serve, depth2, depth3)}


def extracted(form, path):
    return FORMATS[form].render(ocrtriage.extract(path, ocr=False))


def pdf_inspector(name):
    import pdf_inspector

    def call(path):
        with suppress(ValueError):  # it refuses some files that others read
            getattr(pdf_inspector, name)(str(path))

    return call


def descendants_seconds():
    """Of those that have ended, and of those that run. psutil would round to hundredths."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    clocks = (~child.pid << 3 | 2 for child in psutil.Process().children(recursive=True))
    return ended.ru_utime + ended.ru_stime + sum(map(time.clock_gettime, clocks))


def cpu_seconds(call, path):
    others, start = descendants_seconds(), time.process_time()
    call(path)
    return time.process_time() - start + descendants_seconds() - others


def measure(match, paths, seconds):
    """Each side's mean milliseconds a file, in the median round. Rounds go on until `seconds` are spent."""
    calls, rounds = (match.ours, match.peer), []
    for call in () if match.inputs else calls:
        call(paths[0])
    while sum(map(sum, rounds)) < seconds:
        times = [[cpu_seconds(call, path) for call in calls] for path in paths]
        rounds.append([sum(side) for side in zip(*times, strict=True)])
    return [1000 * median(side) / len(paths) for side in zip(*rounds, strict=True)]


def made_inputs(folder):
    with pikepdf.open(plain := ROOT / "tests/cases/digital_plain.pdf") as pdf:
        del pdf.pages[1:]
        pdf.save(short := folder / "short.pdf")
    typeset(prose(200), long := folder / "long.pdf", garbled=False)
    return {"1 page": [short], "4 pages": [plain], "200 pages": [long]}


def given_input(path):
    """Its name in the table, and its readable PDFs."""
    paths = sorted(path.rglob("*.pdf")) if path.is_dir() else [path]
    paths = [each for each in paths if ocrtriage.inspect(each, depth=2, sample=1).verdict.judged]
    if not paths:
        sys.exit(f"{path} has no readable PDF.")
    return f"{path.name}, {len(paths)} files" if path.is_dir() else path.name, paths


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}. By default, all")
    parser.add_argument("--input", action="append", type=Path, help="by default, 1, 4 and 200 plain pages")
    parser.add_argument("--against", type=Path, help="a compiled checkout, as the peer of the commands")
    parser.add_argument("--files", type=int, default=2000, help="in the folder for `run`")
    parser.add_argument("--seconds", type=float, default=4, help="of CPU time for each line")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        inputs = dict(map(given_input, options.input)) if options.input else made_inputs(Path(folder))
        print("| Call | Input | CPU ms a file | Beside | Its ms | Ratio |\n|---|---|--:|---|--:|--:|")
        for match in (match for row in options.rows or ROWS for match in ROWS[row](options)):
            for label, paths in (match.inputs or inputs).items():
                ours, peer = measure(match, paths, options.seconds)
                cells = match.name, label, f"{ours:.1f}", match.peer_name, f"{peer:.1f}", f"{ours / peer:.2f}"
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
