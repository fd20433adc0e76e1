"""Whether an image is all there. A reader draws one that is not as blank or half blank, without a word."""

import re

from pikepdf import Object

from ocrtriage.pdf.image_coding import coding_of
from ocrtriage.pdf.objects import StreamTooLargeError, inflate, is_shorter_than_stated

_HOLE = bytes(512)  # compressed data has no such run of zeros
_HEADER_BYTES = 64
_MARKER_WITHIN_BYTES = 1024
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xdc\xe0-\xef\xfe\xff]")
_JPEG_START, _SCAN_START, _JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"
_PROGRESSIVE = b"\xff\xc2"
_ZEROS_END_A_BLOCK = re.compile(rb"\xff\xc4.{2}(?:.{17,33})?\x10.{16}\x00", re.DOTALL)


def is_intact(stream: Object, repaired: bool) -> bool:
    """Whether an image stream has all its data.

    `repaired` says that the file lost data somewhere, which makes a missing end marker believable.
    """
    coding, data = coding_of(stream), stream.read_raw_bytes()
    if not data or is_shorter_than_stated(stream):
        return False
    if coding.codec == "/FlateDecode" or coding.deflated:
        try:
            return not inflate(data)[1]
        except StreamTooLargeError:
            return True
    if coding.codec == "/DCTDecode":
        return _is_whole_jpeg(data, repaired)
    if coding.codec in ("/CCITTFaxDecode", "/JBIG2Decode", "/JPXDecode"):
        return _HOLE not in data.rstrip(b"\0") and any(data[:_HEADER_BYTES])
    return True


def _is_whole_jpeg(data: bytes, repaired: bool) -> bool:
    """Whether a JPEG has its start, and its last scan has no stray marker and no run of lost bytes."""
    head, tail = data[:_MARKER_WITHIN_BYTES], data[-_MARKER_WITHIN_BYTES:]
    if _JPEG_START not in head or (repaired and _JPEG_END not in tail):
        return False
    last_scan = data[data.rfind(_SCAN_START, 0, data.rfind(_JPEG_END)) + len(_SCAN_START) :]
    if (marker := _MARKER.search(last_scan)) and marker[0] != _JPEG_END:
        return False
    if _HOLE not in last_scan[: marker.start() if marker else None].rstrip(b"\0"):
        return True
    # Where the shortest code ends a block, flat areas are honest zeros.
    return _PROGRESSIVE in data or _ZEROS_END_A_BLOCK.search(data) is not None
