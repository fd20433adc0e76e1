"""What a warm `extract` takes on plain digital PDFs, as a ratio to PDFium's bare extraction.

python benchmarks/extract_cost.py [PDF...] [--runs N]
"""

import argparse
import time
from pathlib import Path
from statistics import median

import pypdfium2

import ocrtriage

PLAIN = Path(__file__).parents[1] / "tests" / "cases" / "digital_plain.pdf"


def bare(path):
    with pypdfium2.PdfDocument(path) as pdf:
        return [page.get_textpage().get_text_range() for page in pdf]


def seconds(call, path):
    """On the clock, since `extract` works in a child process."""
    start = time.perf_counter()
    call(path)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=[PLAIN])
    parser.add_argument("--runs", type=int, default=101)
    options = parser.parse_args()
    for path in options.files:
        pages = ocrtriage.extract(path).page_count
        runs = [(seconds(bare, path), seconds(ocrtriage.extract, path)) for _ in range(options.runs)]
        theirs, ours = (1000 * median(column) for column in zip(*runs, strict=True))
        print(f"{path.name}, {pages} pages: PDFium {theirs:.1f} ms, ours {ours:.1f}: {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
