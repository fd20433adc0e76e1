"""What kind of file something is, by its content. A name only decides what a broken PDF is called."""

import re
from importlib import import_module
from types import ModuleType
from typing import BinaryIO

from ocrtriage.formats.advice import advice_for
from ocrtriage.formats.file_types import PDF, PDF_HEADER, FileKind, FileType, may_be_pdf
from ocrtriage.formats.parts import damage_refused
from ocrtriage.formats.registry import IMAGES, PDF_BUNDLE, SIGNED, Format, format_by_signature, format_of
from ocrtriage.model.results import Problem, Result, Verdict

_SNIFF_BYTES = 40_000
_BYTES_A_STRAY_CONTROL = 1000
_UTF16 = (b"\xff\xfe", b"\xfe\xff")
_HTML = re.compile(
    rb"<(!doctype html|html)\b|\A(<!--.*?-->\s*)*+<(head|body|meta|title|style|img|p|div|span|table|h[1-6]"
    rb"|[abiu]|br|font|center|[ou]l|pre|strong|blockquote)[\s/>]",
    re.IGNORECASE | re.DOTALL,
)
_XML_WITH_PICTURES = re.compile(rb"<svg\b|<office:document\b|<\?mso-application\b")
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Kinds that would pass for text, and hide what they hold.
_OPAQUE = {
    re.compile(rb"%!"): "application/postscript",
    re.compile(rb"-----BEGIN PGP MESSAGE-----"): "application/pgp-encrypted",
}

# Kinds that puremagic does not name, or takes for video, which holds no scan.
_UNLISTED = {
    rb".{4}ftyp(m[is]f1|crx )": "image/heif",
    rb"\xd7\xcd\xc6\x9a": "image/wmf",
    rb".{128}DICM": "application/dicom",
    rb"\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d": "application/onenote",
    rb"\x76\xe8\x04\x60\xc4\x11\xe3\x86": "application/x-microsoft-rpmsg-message",
    rb"\xcf\xad\x12\xfe": "application/x-ms-dbx",
    rb"SQLite format 3\0": "application/vnd.sqlite3",
    rb"\x1f\x9d": "application/x-compress",
    rb"conectix|vhdxfile": "application/x-vhd",
    rb".{32769}CD001": "application/x-iso9660-image",
    rb"\xff[\xe3\xf2\xf3\xfa\xfb]": "audio/mpeg",
    rb"\x7fELF": "application/x-executable",
}


def sniff(head: bytes, named_pdf: bool) -> FileType:
    """Guess a file's type from its first block.

    `unwrapped` tells what a ZIP, compound file or PDF really is.
    """
    if head.startswith(PDF_HEADER):
        return PDF
    from ocrtriage.formats.cms.headers import cms_type
    from ocrtriage.formats.mail.headers import is_mail, is_mailbox

    if row := format_by_signature(head):
        return _type(row.media_type)
    if cms := cms_type(head):
        return _type(cms) if cms == SIGNED else FileType(FileKind.OTHER, cms)
    start = head[:_SNIFF_BYTES].removeprefix(b"\xef\xbb\xbf").lstrip()
    if head.startswith(_UTF16):
        start = start[2:].replace(b"\0", b"").lstrip()
    if is_mailbox(start) and not head.startswith(_UTF16):
        return _type("application/mbox")
    if is_mail(start):
        return _type("message/rfc822")
    if opaque := next((media for pattern, media in _OPAQUE.items() if pattern.match(start)), None):
        # A print job can hold a PDF.
        return PDF if may_be_pdf(head, named_pdf) else FileType(FileKind.OTHER, opaque)
    if may_be_pdf(head, named_pdf):
        return PDF
    controls = 0 if head.startswith(_UTF16) else len(_NOT_TEXT.findall(start))
    media = _guessed(head) if controls else None
    is_stray = controls <= 1 + len(start) // _BYTES_A_STRAY_CONTROL and (media or "text/").startswith("text/")
    if head and is_stray:
        # Text in a PDF's place is what a failed download leaves: an error page, not the document.
        return FileType(FileKind.OTHER if named_pdf else FileKind.DOCUMENT, _kind_of_text(start))
    row = format_of(media)
    return FileType(FileKind.IMAGE if row and row.module == IMAGES else FileKind.OTHER, media)


def unwrapped(found: FileType, file: BinaryIO) -> FileType:
    """Make the type that `sniff` found exact, by looking at the whole file. Raises RefusalError."""
    if found.kind is FileKind.PDF:
        from ocrtriage.formats.pdf_bundle import is_bundle

        return _type(PDF_BUNDLE) if is_bundle(file) else found
    row = format_of(found.media_type)
    if found.kind is not FileKind.DOCUMENT or not row or not row.wrapper:
        return found
    with damage_refused("the file"):
        media_type = module_of(row).media_type_of(file)
    return _type(media_type) if media_type else found._replace(kind=FileKind.OTHER)


def module_of(row: Format) -> ModuleType:
    return import_module(f"{__package__}.{row.module}")


def not_a_pdf(head: bytes, named_pdf: bool) -> Result:
    """The result for a file of no kind that is read: CORRUPT if it is named as a PDF, else UNSUPPORTED."""
    found = sniff(head, named_pdf).media_type
    if not head:
        problem = Problem("empty", "the file is empty")
    elif named_pdf:
        problem = Problem("not_pdf", f"it is not a PDF but {found}" if found else "it is not a PDF")
    else:
        what = f"{found} is not classified" if found else "its kind is not known"
        problem = Problem("not_pdf", f"{what}. {advice_for(found).advice}")
    verdict = Verdict.CORRUPT if named_pdf else Verdict.UNSUPPORTED
    return Result(verdict=verdict, media_type=found, error=problem)


def _type(media_type: str) -> FileType:
    row = format_of(media_type)
    return FileType(FileKind.IMAGE if row and row.module == IMAGES else FileKind.DOCUMENT, media_type)


def _kind_of_text(start: bytes) -> str:
    """A text file's media type: HTML, XML of a kind that can hold pictures, or else plain text."""
    if not start.startswith(b"<"):
        return "text/plain"
    if _HTML.search(start):
        return "text/html"
    return "text/xml" if _XML_WITH_PICTURES.search(start) else "text/plain"


def _guessed(head: bytes) -> str | None:
    """Guess the media type of a binary file that no reader of ours has a signature for."""
    import puremagic

    for signature, media_type in _UNLISTED.items():
        if re.match(signature, head, re.DOTALL):
            return media_type
    try:
        return puremagic.from_string(head[:_SNIFF_BYTES], mime=True) or None
    except (puremagic.PureError, ValueError):
        return None
