"""Hold the scanner to PDFium: compare the text that it foresees with what PDFium gives, page by page.

    python benchmarks/scanner_fidelity.py FOLDER... [--pages 20] [--list]

What matters is a page on which the scanner foresees a line's worth of letters and digits that PDFium does
not give, without knowing that it must ask. The detector would take those for found.

Of 10,889 pages of Debian's manuals and the test sets (--pages 12), the scanner leaves 906 to PDFium, and 30
are such pages.
"""

import argparse
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from pikepdf import PdfError

from ocrtriage.detect.classify import spread
from ocrtriage.detect.content.page import scan_page
from ocrtriage.detect.content.resources import ResourceCache
from ocrtriage.pdf.document import PdfiumDocument, UnreadableError
from ocrtriage.pdf.native_text import native_text
from ocrtriage.pdf.opening import CannotOpenError, open_pdf
from ocrtriage.pdf.page_tree import read_page

A_LINE = 40


def pages_of(path: Path, sample: int) -> Iterator[tuple[int, str, str | None]]:
    """Each page's number, PDFium's text, and the scanner's; None where the detector asks PDFium."""
    with suppress(CannotOpenError, UnreadableError, PdfError), path.open("rb") as file, ExitStack() as stack:
        opened = open_pdf(file, [], stack)
        document, cache = (
            stack.enter_context(PdfiumDocument(path.open("rb"))),
            ResourceCache(check_programs=True),
        )
        for number in spread(len(opened.pages), sample):
            if leaf := opened.pages[number - 1]:
                scan = scan_page(read_page(leaf), cache, transcribe=True)
                transcript = scan.text.transcript
                asks = scan.text.is_unforeseen()
                if not (scan.damaged or scan.overrun):
                    yield number, native_text(document, number), None if asks else transcript.strings()[0]


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, help="take so many of each file, not all")
    parser.add_argument("--list", action="store_true", help="name the pages that differ")
    args = parser.parse_args()
    sums: Counter[str] = Counter()
    for path in sorted(path for folder in args.folders for path in folder.rglob("*.pdf")):
        for number, given, foreseen in pages_of(path, args.pages):
            sums["pages"] += 1
            if foreseen is None:
                sums["pages on which PDFium is asked"] += 1
                continue
            ours, theirs = words_of(foreseen), words_of(given)
            chars, not_given = Counter("".join(ours)), set(ours) - set(theirs)
            sums["characters"] += chars.total()
            sums["characters not given"] += (chars - Counter("".join(theirs))).total()
            sums["distinct words"] += len(set(ours))
            sums["distinct words not given"] += len(not_given)
            run_together = "".join(theirs)
            absent = sorted(word for word in not_given if word not in run_together)
            if sum(map(len, absent)) >= A_LINE:
                sums["pages with a line's worth not given"] += 1
                if args.list:
                    print(path, number, sum(map(len, absent)), *absent[:: len(absent) // 8 + 1])
    print(*(f"{count:>12,} {name}" for name, count in sums.items()), sep="\n")


if __name__ == "__main__":
    main()
