"""Where each PDF in a file starts and ends.

A second header need not start a second PDF: an attachment can be stored uncompressed, and some programs
repeat the header in an incremental update. What tells them apart is the last `startxref`, whose offset
counts from the header of its own PDF. So the file is taken apart from its end.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import IO, NamedTuple

from ocrtriage.formats.margins import margin_parts
from ocrtriage.formats.parts import Part
from ocrtriage.formats.searching import find_all, find_last, read_between, size_of

_HEADER = re.compile(rb"%PDF-\d")
_OBJECT = rb"\d+\s+\d+\s+obj\b"
_CROSS_REFERENCES = re.compile(rb"\s*(xref\b|%s.*?/XRef\b)" % _OBJECT, re.DOTALL)
_ENDING = re.compile(rb"startxref\s*(?P<offset>\d{1,15})?(\s*(%[^\r\n]*+\s++)*?%%EOF(\r\n?|\n)?)?")
_UPDATE = re.compile(rb"(?:[\s\0]|%%[^\r\n]*+)*+(?:%s|xref\b)" % _OBJECT)
_STREAM_START = re.compile(rb">>\s*stream\s+\Z")
_LOOK_BYTES = 1024
_LEAST_PDF_BYTES = 64
_HEADERS_TRIED = 64
"""For each PDF, so that many broken ones take no quadratic time."""


class ByteRange(NamedTuple):
    start: int
    end: int


def pdf_spans(file: IO[bytes]) -> list[ByteRange]:
    """Find the start and end of each PDF in a file, in order. One that lost its header starts at 0."""
    end = size_of(file)
    headers = _headers(file, end)
    spans: list[ByteRange] = []
    while headers:
        spans.append(_last_span(file, headers, end))
        end = spans[-1].start
        del headers[bisect_left(headers, end) :]
    return spans[::-1]


def parts_around(file: IO[bytes], spans: Sequence[ByteRange]) -> Iterator[Part]:
    """Yield parts for what lies before, between and after the PDFs."""
    yield from margin_parts("before-pdf", file, 0, spans[0].start)
    for number, (one, other) in enumerate(pairwise(spans), 1):
        yield from margin_parts(f"after-part-{number}", file, one.end, other.start)
    yield from margin_parts("after-pdf", file, spans[-1].end, size_of(file))


def _headers(file: IO[bytes], size: int) -> list[int]:
    """The offsets of the `%PDF-` headers, except those that start a stream or leave no room for a PDF."""
    found = [
        at
        for at, following in pairwise([*find_all(file, _HEADER, 0, size), size + _LEAST_PDF_BYTES])
        if following - at >= _LEAST_PDF_BYTES and not _STREAM_START.search(read_between(file, at - 32, at))
    ]
    # Objects come first if the file's own header is damaged, and any that was found lies within it.
    has_lost_header = not found or (found[0] > 0 and _starts_with_objects(file, 0, found[0]))
    return [0, *found] if has_lost_header else found


def _last_span(file: IO[bytes], headers: list[int], limit: int) -> ByteRange:
    """Find the start and end of the last PDF before `limit`. `headers` are the offsets it may start at."""
    marker = find_last(file, b"startxref", headers[-1], limit)
    if marker is None:  # cut short
        return ByteRange(_start_by_end_markers(file, headers), limit)
    ending = _ENDING.match(read_between(file, marker, min(marker + _LOOK_BYTES, limit)))
    assert ending
    end = marker + ending.end()
    if _starts_with_objects(file, end, limit):  # an update that was cut short is damage, not a margin
        end = limit
    if len(headers) > 1 and ending["offset"]:
        for header in reversed(headers[-_HEADERS_TRIED:]):
            at = header + int(ending["offset"])
            if _CROSS_REFERENCES.match(read_between(file, at, min(at + _LOOK_BYTES, marker))):
                return ByteRange(header, end)
    return ByteRange(_start_by_end_markers(file, headers), end)


def _start_by_end_markers(file: IO[bytes], headers: list[int]) -> int:
    """Find where a PDF with lost or wrong offsets starts: the last header that follows another PDF's end."""
    for index in range(len(headers) - 1, 0, -1):
        _, marker, between = read_between(file, headers[index] - _LOOK_BYTES, headers[index]).rpartition(
            b"%%EOF"
        )
        if marker and b"endobj" not in between and b"endstream" not in between:
            return headers[index]
    return headers[0]


def _starts_with_objects(file: IO[bytes], start: int, end: int) -> bool:
    data = read_between(file, start, min(start + _LOOK_BYTES, end))
    return bool(_UPDATE.match(data))
