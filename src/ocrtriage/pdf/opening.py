"""Open a file that may be locked, damaged or no PDF at all."""

import io
import re
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from typing import BinaryIO, NamedTuple

import pikepdf

from ocrtriage import system
from ocrtriage.model.results import Result, Verdict
from ocrtriage.pdf.objects import open_objects
from ocrtriage.pdf.page_tree import MAX_LOST_PAGES, PageLeaf, list_pages
from ocrtriage.pdf.qpdf_warnings import damaged_objects, reports_loss, reports_repair

_HEADER_WITHIN_BYTES = _TAIL_BYTES = 1 << 20
_END_MARKER_WITHIN_BYTES = 2048
_OVERLAP_BYTES = 8
_OBJECT = re.compile(rb"\d\s{1,4}obj\b")


class CannotOpenError(Exception):
    """The file has no pages that can be read."""

    def __init__(self, verdict: Verdict, code: str, message: str) -> None:
        self.result = Result.unclassified(verdict, code, message)


class OpenedPdf(NamedTuple):
    pdf: pikepdf.Pdf
    pages: list[PageLeaf | None]
    password: str
    repaired: bool
    lost_objects: bool
    claimed_pages: int


def open_pdf(file: BinaryIO, passwords: Sequence[str], stack: ExitStack) -> OpenedPdf:
    """Open a PDF, repairing it if need be, and list its pages with None for each that is lost.

    It stays open until the stack unwinds. Raises CannotOpenError.
    """
    try:
        opened = _open_with_qpdf(file, passwords, stack)
    except (pikepdf.PdfError, RuntimeError, ValueError):
        opened = None
    if opened is None or not any(opened.pages):
        rewritten = _open_as_rewritten(file, passwords, stack)
        lost = opened is not None and opened.lost_objects
        return rewritten._replace(pages=[None] * len(rewritten.pages)) if lost else rewritten
    if opened.repaired or opened.claimed_pages != len(opened.pages):
        opened = _limit_to_pdfium_pages(file, opened)
    if opened.repaired and _is_cut_short(file):  # what remains may be an earlier version, whole in itself
        opened.pages[-1] = None
    return opened


def _open_with_qpdf(file: BinaryIO, passwords: Sequence[str], stack: ExitStack) -> OpenedPdf:
    """Open a file with qpdf and list its pages. Raises CannotOpenError if it is locked or dynamic XFA."""
    # qpdf makes a Python call for each of its many small reads, unless it can map the file.
    mappable = system.mappable_copy(file.getvalue()) if isinstance(file, io.BytesIO) else None
    file = stack.enter_context(mappable) if mappable else file
    unlocked = open_objects(file, passwords, mapped=mappable is not None)
    if unlocked is None:
        raise CannotOpenError(Verdict.ENCRYPTED, "password_needed", "it needs a password that was not given")
    pdf, password = unlocked
    stack.enter_context(pdf)
    if pdf.Root.get_bool("/NeedsRendering", False) and "/XFA" in pdf.Root.get_dict("/AcroForm", {}):
        raise CannotOpenError(
            Verdict.UNSUPPORTED, "xfa_form", "a dynamic XFA form: its pages are made by its viewer"
        )
    tree = pdf.Root.get("/Pages")
    claimed = tree.get_int("/Count", 0) if isinstance(tree, pikepdf.Dictionary) else 0
    pages = list_pages(tree, False)
    warnings = pdf.get_warnings()
    lost = reports_loss(warnings)
    repaired = lost or reports_repair(warnings)
    if repaired:
        damaged = damaged_objects(warnings)
        pages = [None if lost and _is_damaged(leaf, damaged) else leaf for leaf in list_pages(tree, True)]
    return OpenedPdf(pdf, pages, password, repaired, lost, claimed)


def _is_damaged(leaf: PageLeaf | None, damaged: set[tuple[int, int]]) -> bool:
    """Whether a page is lost, has no /Contents, or is or directly uses one of the `damaged` objects."""
    if leaf is None or "/Contents" not in leaf[0]:
        return True
    parts = (leaf[0], leaf[0].get_raw("/Contents"), leaf[0].get_raw("/Resources"))
    return any(isinstance(part, pikepdf.Object) and part.objgen in damaged for part in parts)


def ends_at_marker(file: BinaryIO) -> bool:
    file.seek(max(file.seek(0, io.SEEK_END) - len(b"%%EOF \r\n"), 0))
    return file.read().rstrip().endswith(b"%%EOF")


def _is_cut_short(file: BinaryIO) -> bool:
    """Whether the end marker is missing, or objects follow it. Padding or a web page there loses nothing."""
    for end in range(file.seek(0, io.SEEK_END), 0, -_TAIL_BYTES):
        start = file.seek(max(end - _TAIL_BYTES, 0))
        _, marker, after = file.read(end - start + _OVERLAP_BYTES).rpartition(b"%%EOF")
        if _OBJECT.search(after):
            return True
        if marker:
            return False
    return True


def _limit_to_pdfium_pages(file: BinaryIO, opened: OpenedPdf) -> OpenedPdf:
    """Mark as lost the pages that PDFium cannot load, since they give no text to those who extract it."""
    from ocrtriage.pdf.document import PdfiumDocument, UnreadableError

    try:
        with PdfiumDocument(file, [opened.password]) as document:
            dropped = opened.lost_objects and len(opened.pages) < len(document) <= MAX_LOST_PAGES
            loads = [
                document.has_page(number + 1) for number in range(len(document if dropped else opened.pages))
            ]
    except UnreadableError:
        raise _corrupt(file) from None
    if dropped:  # in repair, qpdf closes the gap that a lost page leaves
        found = iter(opened.pages)
        return opened._replace(pages=[next(found, None) if load else None for load in loads])
    return opened._replace(
        pages=[leaf if load else None for leaf, load in zip(opened.pages, loads, strict=True)]
    )


def _open_as_rewritten(file: BinaryIO, passwords: Sequence[str], stack: ExitStack) -> OpenedPdf:
    """Open a file that qpdf cannot, by having PDFium save a copy. The copy keeps the encryption."""
    import pypdfium2

    from ocrtriage.pdf.document import LockedError, PdfiumDocument, UnreadableError

    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    try:
        with PdfiumDocument(file, passwords) as document:
            document.save(copy)
        opened = _open_with_qpdf(copy, passwords, stack)
    except LockedError as error:
        raise CannotOpenError(Verdict.ENCRYPTED, "password_needed", str(error)) from None
    except (UnreadableError, pypdfium2.PdfiumError, pikepdf.PdfError, RuntimeError, ValueError):
        raise _corrupt(file) from None
    if not any(opened.pages):
        raise _corrupt(file)
    # The copy drops what was lost.
    pages = [None if _is_damaged(leaf, set()) else leaf for leaf in opened.pages]
    return _limit_to_pdfium_pages(file, opened._replace(pages=pages, repaired=True))


def _corrupt(file: BinaryIO) -> CannotOpenError:
    """Make the error that says what is wrong with a file that no library opens."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if size == 0:
        return CannotOpenError(Verdict.CORRUPT, "empty", "the file is empty")
    if b"%PDF-" not in file.read(_HEADER_WITHIN_BYTES):
        return CannotOpenError(Verdict.CORRUPT, "not_pdf", "it is not a PDF")
    file.seek(max(size - _END_MARKER_WITHIN_BYTES, 0))
    if b"%%EOF" not in file.read():
        return CannotOpenError(Verdict.CORRUPT, "truncated", "it is cut short, and its pages cannot be read")
    return CannotOpenError(Verdict.CORRUPT, "no_pages", "no page of it can be read")
