"""A signed file, whose member is what was signed (RFC 5652). The signature is not verified."""

import binascii
import re
from collections.abc import Iterator
from typing import IO, BinaryIO

from ocrtriage.formats.archives.staging import Staging
from ocrtriage.formats.cms import ber
from ocrtriage.formats.cms.headers import base64_start, cms_type
from ocrtriage.formats.content import BLOCK_BYTES
from ocrtriage.formats.file_types import HEADER_WITHIN_BYTES, has_pdf_header
from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.margins import margin_parts
from ocrtriage.formats.parts import Part
from ocrtriage.formats.registry import format_by_signature
from ocrtriage.formats.searching import find_all, read_between, size_of

_SEQUENCE, _EXPLICIT = 0x30, 0xA0
# The way to the content: the tag of each element to enter, and how many elements then come before the next.
_WAY_IN = (
    (_SEQUENCE, 1),  # ContentInfo: its type
    (_EXPLICIT, 0),
    (_SEQUENCE, 2),  # SignedData: its version and digest algorithms
    (_SEQUENCE, 1),  # EncapsulatedContentInfo: its type
    (_EXPLICIT, 0),
)
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/\s]")
_BASE64_END = re.compile(rb"[=\s]*(-----END [ -,.-~]+-----\s*)?")
_AFTER = "after-signature"


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    return Inside(_parts(file, context))


def _parts(file: IO[bytes], context: UnpackContext) -> Iterator[Part]:
    """Yield the parts of a signed file, which is first decoded if it is in base64, and any appended data."""
    start = base64_start(read_between(file, 0, BLOCK_BYTES))
    if start is None:
        yield from _signed_parts(file, context)
        return
    size = size_of(file)
    end = next(find_all(file, _NOT_BASE64, start, size), size)
    yield from _signed_parts(_decoded(file, start, end, context), context)
    ending = _BASE64_END.match(read_between(file, end, end + HEADER_WITHIN_BYTES))
    assert ending
    yield from margin_parts(_AFTER, file, end + ending.end(), size)


def _decoded(file: IO[bytes], start: int, end: int, context: UnpackContext) -> IO[bytes]:
    """Decode the base64 between `start` and `end` into a temporary file, and return that."""
    staging, digits = Staging(context), b""
    for at in range(start, end, BLOCK_BYTES):
        digits += b"".join(read_between(file, at, min(at + BLOCK_BYTES, end)).split())
        whole = len(digits) // 4 * 4
        staging.write(binascii.a2b_base64(digits[:whole]))
        digits = digits[whole:]
    if len(digits) > 1:
        staging.write(binascii.a2b_base64(digits + b"=="))
    return staging.file


def _signed_parts(file: IO[bytes], context: UnpackContext) -> Iterator[Part]:
    """Yield the signed content, and then what follows the signature or a note of damage."""
    size, staging = size_of(file), Staging(context)
    try:
        _copy_content(file, size, staging)
        file.seek(0)
        ber.skip(file, size)
        rest = list(margin_parts(_AFTER, file, file.tell(), size))
    except ber.BrokenEncodingError:
        rest = [Part.lost("the signed file is damaged or cut short")]
    content = staging.finish("content")
    if content.size:
        head = content.open().read(HEADER_WITHIN_BYTES)
        is_pdf = has_pdf_header(head) and not (cms_type(head) or format_by_signature(head))
        yield content._replace(name="content.pdf") if is_pdf else content
    yield from rest


def _copy_content(file: IO[bytes], size: int, staging: Staging) -> None:
    """Copy the signed content to `staging`, joining the chunks that a streaming signer writes."""
    file.seek(0)
    for tag, passed in _WAY_IN:
        ber.enter(file, tag)
        for _ in range(passed):
            ber.skip(file, size)
    for tag, start, length in ber.leaves(file, size):
        if tag != ber.OCTET_STRING:
            raise ber.BrokenEncodingError
        for at in range(start, start + length, BLOCK_BYTES):
            staging.write(read_between(file, at, min(at + BLOCK_BYTES, start + length)))
