"""The kinds of file, the error that refuses one, and quick tests for a PDF."""

from enum import Enum, auto
from typing import NamedTuple

from ocrtriage.model.results import Result, Verdict

PDF_HEADER = b"%PDF-"
HEADER_WITHIN_BYTES = 1024
# These store a member's bytes as they are, so a PDF's header can turn up near their start.
_ARCHIVE_SIGNATURES = ((0, b"PK\x03\x04"), (257, b"ustar"), (0, b"Rar!"), (0, b"7z\xbc\xaf"), (0, b"!<arch>"))


class FileKind(Enum):
    PDF = auto()
    IMAGE = auto()
    DOCUMENT = auto()
    """It has text, or members, or both, and no page that could be drawn."""
    OTHER = auto()


class FileType(NamedTuple):
    kind: FileKind
    media_type: str | None


PDF = FileType(FileKind.PDF, "application/pdf")


class RefusalError(Exception):
    """A file or a member gets a verdict without having its pages classified."""

    def __init__(self, verdict: Verdict, code: str, message: str) -> None:
        super().__init__(message)
        self.result = Result.unclassified(verdict, code, message)


def is_named_pdf(name: bytes) -> bool:
    return name.rstrip().lower().endswith(b".pdf")


def has_pdf_header(head: bytes) -> bool:
    return PDF_HEADER in head[:HEADER_WITHIN_BYTES]


def may_be_pdf(head: bytes, named_pdf: bool) -> bool:
    """Whether a file that starts with `head` is worth parsing as a PDF. A `.pdf` name loosens the test."""
    if head.startswith(PDF_HEADER):
        return True
    if any(head.startswith(signature, offset) for offset, signature in _ARCHIVE_SIGNATURES):
        return False
    if named_pdf:  # repair can do without the header, or find it late
        return PDF_HEADER in head or b" 0 obj" in head
    return has_pdf_header(head) and b" obj" in head
