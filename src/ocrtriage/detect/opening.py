"""Open a file that may be locked, damaged or no PDF at all."""

import io
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from typing import BinaryIO, NamedTuple

import pikepdf

from ocrtriage import system
from ocrtriage.detect.page_tree import Leaf, list_pages
from ocrtriage.results import Result, Verdict

_HEADER_WITHIN_BYTES = 1 << 20


class RefusedError(Exception):
    """The file has no pages to judge."""

    def __init__(self, verdict: Verdict, code: str, message: str) -> None:
        self.result = Result.unjudged(verdict, code, message)


class Opened(NamedTuple):
    pages: list[Leaf | None]
    password: str
    repaired: bool
    claimed_pages: int


def open_pdf(file: BinaryIO, passwords: Sequence[str], stack: ExitStack) -> Opened:
    """Everything that is opened stays so until the stack unwinds."""
    try:
        opened = _open_with_qpdf(file, passwords, stack)
    except (pikepdf.PdfError, RuntimeError, ValueError):
        opened = None
    if opened is None or not any(opened.pages):
        return _open_as_rewritten(file, passwords, stack)
    if opened.repaired or opened.claimed_pages != len(opened.pages):
        return _as_far_as_pdfium_reads(file, opened)
    return opened


def _open_with_qpdf(file: BinaryIO, passwords: Sequence[str], stack: ExitStack) -> Opened:
    # qpdf makes a Python call for each of its many small reads, unless it can map the file.
    mappable = system.mappable_copy(file.getvalue()) if isinstance(file, io.BytesIO) else None
    file = stack.enter_context(mappable) if mappable else file
    access = pikepdf.AccessMode.mmap if mappable else pikepdf.AccessMode.stream
    for password in ("", *passwords):
        file.seek(0)
        try:
            pdf = pikepdf.open(file, password=password, inherit_page_attributes=False, access_mode=access)
        except pikepdf.PasswordError:
            continue
        stack.enter_context(pdf)
        if pdf.Root.get_bool("/NeedsRendering", False) and "/XFA" in pdf.Root.get_dict("/AcroForm", {}):
            raise RefusedError(
                Verdict.UNSUPPORTED, "xfa_form", "a dynamic XFA form: its pages are made by its viewer"
            )
        repaired = any(_tells_of_repair(warning) for warning in pdf.get_warnings())
        tree = pdf.Root.get("/Pages")
        claimed = tree.get_int("/Count", 0) if isinstance(tree, pikepdf.Dictionary) else 0
        return Opened(list_pages(tree, repaired), password, repaired, claimed)
    raise RefusedError(Verdict.ENCRYPTED, "password_needed", "it needs a password that was not given")


def _tells_of_repair(warning: str) -> bool:
    return "damaged" in warning or "reconstruct" in warning


def _as_far_as_pdfium_reads(file: BinaryIO, opened: Opened) -> Opened:
    """A page that only qpdf finds gives no text to those who extract it."""
    from ocrtriage.pdf.document import Document, UnreadableError

    try:
        with Document(file, [opened.password]) as document:
            count = len(document)
    except UnreadableError:
        raise _corrupt(file) from None
    return opened._replace(pages=[leaf if index < count else None for index, leaf in enumerate(opened.pages)])


def _open_as_rewritten(file: BinaryIO, passwords: Sequence[str], stack: ExitStack) -> Opened:
    """PDFium opens some files that qpdf cannot. Its copy keeps their encryption."""
    import pypdfium2

    from ocrtriage.pdf.document import Document, LockedError, UnreadableError

    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    try:
        with Document(file, passwords) as document:
            document.save(copy)
        opened = _open_with_qpdf(copy, passwords, stack)
    except LockedError as error:
        raise RefusedError(Verdict.ENCRYPTED, "password_needed", str(error)) from None
    except (UnreadableError, pypdfium2.PdfiumError, pikepdf.PdfError, RuntimeError, ValueError):
        raise _corrupt(file) from None
    if not any(opened.pages):
        raise _corrupt(file)
    return opened._replace(repaired=True)


def _corrupt(file: BinaryIO) -> RefusedError:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if size == 0:
        return RefusedError(Verdict.CORRUPT, "empty", "the file is empty")
    if b"%PDF-" not in file.read(_HEADER_WITHIN_BYTES):
        return RefusedError(Verdict.CORRUPT, "not_pdf", "it is not a PDF")
    file.seek(max(size - 2048, 0))
    if b"%%EOF" not in file.read():
        return RefusedError(Verdict.CORRUPT, "truncated", "it is cut short, and its pages cannot be read")
    return RefusedError(Verdict.CORRUPT, "no_pages", "no page of it can be read")
