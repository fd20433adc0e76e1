"""Telling PDFs from other files, by content first and by name second."""

from ocrtriage.results import Result, Verdict

PDF_HEADER = b"%PDF-"
HEADER_WITHIN_BYTES = 1024
_SNIFF_BYTES = 40_000
# These store a member's bytes as they are, so a PDF's header can turn up near their start.
_ARCHIVE_SIGNATURES = ((0, b"PK\x03\x04"), (257, b"ustar"), (0, b"Rar!"), (0, b"7z\xbc\xaf"), (0, b"!<arch>"))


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


def not_a_pdf(head: bytes, named_pdf: bool) -> Result:
    """CORRUPT if its name claims that it is a PDF, and otherwise UNSUPPORTED."""
    verdict = Verdict.CORRUPT if named_pdf else Verdict.UNSUPPORTED
    if not head:
        return Result.unjudged(verdict, "empty", "the file is empty")
    found = media_type(head)
    return Result.unjudged(verdict, "not_pdf", f"it is not a PDF but {found}" if found else "it is not a PDF")


def media_type(head: bytes) -> str | None:
    import puremagic

    try:
        return puremagic.from_string(head[:_SNIFF_BYTES], mime=True) or None
    except (puremagic.PureError, ValueError):
        return None
