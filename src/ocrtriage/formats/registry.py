"""Every kind of file that is read. A new one is a module and a row. Light to import."""

import re
from typing import NamedTuple

from ocrtriage.formats.extras import Extra


class Format(NamedTuple):
    media_type: str
    """One that ends in a full stop stands for a family."""
    module: str
    signature: bytes | None = None
    """A pattern for its first bytes. Without one, it is told by `sniffing` or by its wrapper's module."""
    extra: Extra | None = None
    wrapper: bool = False
    """True for ZIP and OLE, which other formats are built on. The module's `media_type_of` tells which."""


IMAGES = "images"
OOXML = "application/vnd.openxmlformats-officedocument."
OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
SIGNED = "application/cms"
PDF_BUNDLE = "application/x-pdf-bundle"
# Before POSIX a header had no magic word: only a name, five numbers in octal and a checksum.
_TAR = rb".{257}ustar(\0|  \0)|[^\0].{98}\0[0-7 \0]{48}[0-7 ]{6}\0 "

FORMATS = (
    Format("image/tiff", IMAGES, rb"II[*+]\0|MM\0[*+]"),
    Format("image/jpeg", IMAGES, rb"\xff\xd8\xff"),
    Format("image/png", IMAGES, rb"\x89PNG\r\n\x1a\n"),
    Format("image/heic", IMAGES, rb".{4}ftyp(he[iv][cxms]|m[is]f1.{4,24}?he[iv][cx])", Extra.HEIC),
    Format("image/avif", IMAGES, rb".{4}ftyp(avi[fs]|m[is]f1.{4,24}?avi[fs])"),
    Format("image/gif", IMAGES),
    Format("image/bmp", IMAGES),
    Format("image/x-ms-bmp", IMAGES),
    Format("image/webp", IMAGES),
    Format("image/jp2", IMAGES),
    Format("application/zip", "archives.zips", rb"PK(\x03\x04|\x05\x06|\x07\x08|00PK)", wrapper=True),
    Format("application/x-7z-compressed", "archives.seven_zip", rb"7z\xbc\xaf\x27\x1c", Extra.SEVEN_ZIP),
    Format("application/vnd.rar", "archives.rar", rb"Rar!\x1a\x07", Extra.RAR),
    Format("application/x-tar", "archives.tar", _TAR),
    Format("application/gzip", "archives.compressed", rb"\x1f\x8b\x08"),
    Format("application/x-bzip2", "archives.compressed", rb"BZh[1-9]1AY&SY"),
    Format("application/x-xz", "archives.compressed", rb"\xfd7zXZ\0"),
    Format(SIGNED, "cms.signed"),
    Format(PDF_BUNDLE, "pdf_bundle"),
    Format("message/rfc822", "mail.mime"),
    Format("application/mbox", "mail.mbox"),
    Format("application/vnd.ms-outlook", "mail.msg"),
    Format("application/vnd.ms-outlook-pst", "mail.pst", rb"!BDN.{4}S[MO]", Extra.PST),
    Format("application/vnd.ms-tnef", "mail.tnef", rb"\x78\x9f\x3e\x22"),
    Format("application/x-ole-storage", "compound", rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", wrapper=True),
    Format(OOXML, "office.packages", extra=Extra.TIKA),
    Format(OPEN_DOCUMENT, "office.packages", extra=Extra.TIKA),
    Format("application/epub+zip", "office.packages", extra=Extra.TIKA),
    Format("application/msword", "office.legacy", extra=Extra.TIKA),
    Format("application/vnd.ms-excel", "office.legacy", extra=Extra.TIKA),
    Format("application/vnd.ms-powerpoint", "office.legacy", extra=Extra.TIKA),
    Format("application/rtf", "office.rtf", rb"\{\\rtf", Extra.TIKA),
    Format("text/xml", "office.flat_xml", extra=Extra.TIKA),
    Format("text/html", "html"),
    Format("text/plain", "plain_text"),
)

_BY_TYPE = {row.media_type: row for row in FORMATS}
_FAMILIES = [row for row in FORMATS if row.media_type.endswith(".")]


def format_of(media_type: str | None) -> Format | None:
    name = media_type or ""
    return _BY_TYPE.get(name) or next((row for row in _FAMILIES if name.startswith(row.media_type)), None)


def format_by_signature(head: bytes) -> Format | None:
    return next((row for row in FORMATS if row.signature and re.match(row.signature, head, re.DOTALL)), None)


def extra_for(media_type: str | None) -> Extra | None:
    row = format_of(media_type)
    return row.extra if row else None
