"""Second opinions on the pages that would be skipped, from extractors.

With the setting `cross_check`, a page is `uncertain` if Poppler's text differs too much from PDFium's.
"""

import subprocess
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from io import BytesIO
from itertools import islice
from typing import BinaryIO

import pikepdf

from ocrtriage import system
from ocrtriage.detect import tuning
from ocrtriage.language.spelling import bare_letters
from ocrtriage.model.evidence import CrossCheck, Evidence
from ocrtriage.pdf.document import PdfiumDocument, UnreadableError
from ocrtriage.pdf.native_text import native_text

_PAGES_A_CALL = 200


def cross_check(
    file: BinaryIO, password: str, evidence: Mapping[int, Evidence], heartbeat: Callable[[], None]
) -> None:
    """Add to each page's evidence how far the two extractors agree."""
    source = _decrypted(file, password) if password else file
    with PdfiumDocument(file, [password]) as document:
        for numbers in _batches(sorted(evidence)):
            theirs = _poppler_pages(source, numbers[0], numbers[-1])
            for number in numbers:
                try:
                    evidence[number].cross_check = compare(
                        native_text(document, number), theirs.get(number, "")
                    )
                except UnreadableError:
                    evidence[number].damaged = True
                heartbeat()


def confirm_repair(
    file: BinaryIO, password: str, evidence: Mapping[int, Evidence], heartbeat: Callable[[], None]
) -> None:
    """Mark as damaged each page from which PDFium extracts far less text than qpdf found.

    qpdf and PDFium repair a file differently, and text that only qpdf finds reaches nobody.
    """
    with PdfiumDocument(file, [password]) as document:
        for number, found in evidence.items():
            try:
                extracted = len("".join(native_text(document, number).split()))
                too_many = max(tuning.REPAIR_LOST_CHARS, tuning.REPAIR_LOST_SHARE * found.chars)
                found.damaged = found.chars - extracted >= too_many
            except UnreadableError:
                found.damaged = True
            heartbeat()


def compare(ours: str, theirs: str) -> CrossCheck:
    """Count the letters that PDFium's text (`ours`) and Poppler's share, in any order.

    Extractors lay a page out differently, and only Poppler drops text that is printed twice.
    """
    one, other = Counter(bare_letters(ours).lower()), Counter(bare_letters(theirs).lower())
    letters = max(one.total() // tuning.OVERPRINT_RATIO, other.total())
    return CrossCheck(letters=letters, shared_letters=(one & other).total())


def _batches(numbers: list[int]) -> Iterator[list[int]]:
    remaining = iter(numbers)
    while batch := list(islice(remaining, _PAGES_A_CALL)):
        yield batch


def _decrypted(file: BinaryIO, password: str) -> BinaryIO:
    """Return a decrypted copy in memory. On Poppler's command line, any user could read the password."""
    file.seek(0)
    with pikepdf.open(file, password=password) as pdf:
        pdf.save(plain := BytesIO())
    return plain


def _poppler_pages(file: BinaryIO, first: int, last: int) -> dict[int, str]:
    """Return `pdftotext`'s text by page number. A page that it cannot read has none, and so disagrees."""
    options = ["-q", "-cropbox", "-enc", "UTF-8", "-f", str(first), "-l", str(last)]
    file.seek(0)
    if isinstance(file, BytesIO):
        done = subprocess.run(["pdftotext", *options, "-", "-"], input=file.getvalue(), capture_output=True)
    else:
        done = subprocess.run(
            ["pdftotext", *options, system.STDIN_FILE, "-"], stdin=file, capture_output=True
        )
    return dict(enumerate(done.stdout.decode(errors="replace").split("\f"), first))
