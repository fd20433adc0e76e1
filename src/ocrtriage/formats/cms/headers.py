"""Recognising a CMS file by its first bytes, raw or in base64. Light to import."""

import binascii
import re

from ocrtriage.formats.registry import SIGNED

ENCRYPTED = "application/pkcs7-mime"
SIGNATURE = "application/pkcs7-signature"

_LENGTH = rb"(?:[\0-\x80]|\x81.|\x82.{2}|\x83.{3}|\x84.{4})"
_PKCS7 = rb"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07"
_START = rb"\x30" + _LENGTH + _PKCS7
# A detached signature names its content's type too, but what follows that is certificates, not octets.
_CONTENT = _PKCS7 + rb"\x01\xa0" + _LENGTH + rb"[\x04\x24]"
_KINDS = {
    re.compile(_START + rb"\x02.{,400}?" + _CONTENT, re.DOTALL): SIGNED,
    re.compile(_START + rb"\x02", re.DOTALL): SIGNATURE,
    re.compile(_START + rb"\x03", re.DOTALL): ENCRYPTED,
}
_BASE64_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:-----BEGIN [ -,.-~]+-----\s*)?(?=M[A-Za-z0-9+/]{15})")
_HEAD_DIGITS = 800


def base64_start(head: bytes) -> int | None:
    """The offset of a base64 CMS file's digits, after any PEM line. None if it is not in base64."""
    match = _BASE64_START.match(head)
    return match.end() if match else None


def cms_type(head: bytes) -> str | None:
    """The media type of a CMS file that starts like this, or None if it is no CMS."""
    if (start := base64_start(head)) is None:
        return _kind(head)
    digits = re.sub(rb"[^A-Za-z0-9+/]", b"", head[start : start + _HEAD_DIGITS])
    kind = _kind(binascii.a2b_base64(digits[: len(digits) // 4 * 4]))
    return None if kind == SIGNATURE else kind  # it hides nothing, so it may pass for text


def _kind(head: bytes) -> str | None:
    return next((media_type for pattern, media_type in _KINDS.items() if pattern.match(head)), None)
