"""What kind of file something is, by its content. A name only decides what a broken PDF is called."""

import re
from enum import Enum, auto
from typing import NamedTuple

from ocrtriage.model.results import Problem, Result, Verdict

PDF_HEADER = b"%PDF-"
HEADER_WITHIN_BYTES = 1024
_SNIFF_BYTES = 40_000
# These store a member's bytes as they are, so a PDF's header can turn up near their start.
_ARCHIVE_SIGNATURES = ((0, b"PK\x03\x04"), (257, b"ustar"), (0, b"Rar!"), (0, b"7z\xbc\xaf"), (0, b"!<arch>"))
_HEADER_BLOCK = re.compile(rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_MAIL_HEADER = re.compile(
    rb"^(from|to|subject|date|received|message-id|mime-version|return-path|content-type(?=:\s*multipart/)):",
    re.IGNORECASE | re.MULTILINE,
)
_MARKUP = re.compile(rb"<(!doctype html|html|head|body|img)\b", re.IGNORECASE)
_XML_WITH_PICTURES = re.compile(rb"<svg\b|<office:document\b|<\?mso-application\b")
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")


class FileKind(Enum):
    PDF = auto()
    IMAGE = auto()
    ZIP = auto()
    COMPOUND = auto()
    """Microsoft's file system within a file."""
    MAIL = auto()
    MAILBOX = auto()
    OUTLOOK = auto()
    PACKAGE = auto()
    """A document that is a ZIP inside, such as DOCX or ODT."""
    OLD_OFFICE = auto()
    """A document that is a compound file inside, such as DOC."""
    MARKUP = auto()
    """Text that can carry pictures, such as RTF or HTML."""
    TEXT = auto()
    OTHER = auto()

    @property
    def needs_tika(self) -> bool:
        return self in (FileKind.PACKAGE, FileKind.OLD_OFFICE, FileKind.MARKUP, FileKind.TEXT)


class FileType(NamedTuple):
    kind: FileKind
    media_type: str | None


PDF = FileType(FileKind.PDF, "application/pdf")
MAIL = FileType(FileKind.MAIL, "message/rfc822")
# Formats whose first bytes settle the matter, whatever a PDF stored within them looks like.
_SIGNATURES = {
    (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08", b"PK00"): FileType(FileKind.ZIP, "application/zip"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",): FileType(FileKind.COMPOUND, "application/x-ole-storage"),
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): FileType(FileKind.IMAGE, "image/tiff"),
    (b"\xff\xd8\xff",): FileType(FileKind.IMAGE, "image/jpeg"),
    (b"\x89PNG\r\n\x1a\n",): FileType(FileKind.IMAGE, "image/png"),
    (b"{\\rtf",): FileType(FileKind.MARKUP, "application/rtf"),
}
_OTHER_IMAGES = ("image/gif", "image/bmp", "image/x-ms-bmp", "image/webp", "image/jp2")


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
    """Whether a file that starts like this is worth a parser's time."""
    if head.startswith(PDF_HEADER):
        return True
    if any(head.startswith(signature, offset) for offset, signature in _ARCHIVE_SIGNATURES):
        return False
    if named_pdf:  # repair can do without the header, or find it late
        return PDF_HEADER in head or b" 0 obj" in head
    return has_pdf_header(head) and b" obj" in head


def type_by_signature(head: bytes) -> FileType | None:
    return next((found for signatures, found in _SIGNATURES.items() if head.startswith(signatures)), None)


def sniff(head: bytes, named_pdf: bool) -> FileType:
    """By the first block. What a ZIP or a compound file really is shows only in the whole of it."""
    if head.startswith(PDF_HEADER):
        return PDF
    if found := type_by_signature(head):
        return found
    start = head[:_SNIFF_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip()
    if _is_mail(start):
        return MAIL
    if start.startswith(b"From ") and _is_mail(start.partition(b"\n")[2]):
        return FileType(FileKind.MAILBOX, "application/mbox")
    if may_be_pdf(head, named_pdf):
        return PDF
    if head and (not _NOT_TEXT.search(start) or head.startswith((b"\xff\xfe", b"\xfe\xff"))):
        return _kind_of_text(start.replace(b"\0", b""), named_pdf)
    media = media_type(head)
    return FileType(FileKind.IMAGE if media in _OTHER_IMAGES else FileKind.OTHER, media)


def _is_mail(start: bytes) -> bool:
    block = _HEADER_BLOCK.match(start)
    names = {name.lower() for name in _MAIL_HEADER.findall(block[0])} if block else set()
    return len(names) >= 2 or bool(names & {b"mime-version", b"content-type"})


def _kind_of_text(start: bytes, named_pdf: bool) -> FileType:
    if start.startswith(b"%!"):
        return FileType(FileKind.OTHER, "application/postscript")
    found = FileType(FileKind.TEXT, "text/plain")
    if _MARKUP.search(start):
        found = FileType(FileKind.MARKUP, "text/html")
    elif _XML_WITH_PICTURES.search(start):
        found = FileType(FileKind.MARKUP, "text/xml")
    # Text in a PDF's place is what a failed download leaves: an error page, not the document.
    return found._replace(kind=FileKind.OTHER) if named_pdf else found


def not_a_pdf(head: bytes, named_pdf: bool) -> Result:
    """CORRUPT if its name claims that it is a PDF, and otherwise UNSUPPORTED."""
    found = sniff(head, named_pdf).media_type
    if not head:
        problem = Problem("empty", "the file is empty")
    elif named_pdf:
        problem = Problem("not_pdf", f"it is not a PDF but {found}" if found else "it is not a PDF")
    else:
        problem = Problem("not_pdf", f"{found} is not classified" if found else "its kind is not known")
    verdict = Verdict.CORRUPT if named_pdf else Verdict.UNSUPPORTED
    return Result(verdict=verdict, media_type=found, error=problem)


def media_type(head: bytes) -> str | None:
    import puremagic

    try:
        return puremagic.from_string(head[:_SNIFF_BYTES], mime=True) or None
    except (puremagic.PureError, ValueError):
        return None
