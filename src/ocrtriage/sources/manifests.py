"""Manifests: JSON Lines that name files, with their hash and size if known."""

import base64
import codecs
import json
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Annotated, BinaryIO
from unicodedata import normalize

import msgspec
from msgspec.structs import replace

from ocrtriage.model.locations import S3_SCHEME, USUAL_ACCESS, Entry, Listed, Notice, NoticeKind, S3Access
from ocrtriage.sources.folders import absolute
from ocrtriage.sources.reading import file_marker

MAX_LINE_BYTES = 16 << 20
_ROWS_AT_ONCE = 500


class _Row(msgspec.Struct):
    path: str
    path_base64: str | None = None
    sha256: str | None = None
    size: Annotated[int, msgspec.Meta(ge=0, le=1 << 62)] | None = None


def list_manifest(path: bytes, s3: S3Access = USUAL_ACCESS) -> Iterator[Listed]:
    """Yield an entry for each row of a manifest, and a notice for each bad one."""
    looked_up = partial(_looked_up, s3=s3)
    try:
        with open(path, "rb") as file:
            if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                yield Notice(path, NoticeKind.UNLISTED, "it is saved as UTF-16, and a manifest must be UTF-8")
                return
            rows = _rows(file, path)
            with ThreadPoolExecutor(16) as pool:  # a request for each object would be slow one by one
                while chunk := list(islice(rows, _ROWS_AT_ONCE)):
                    yield from (pool.map if any(map(_needs_request, chunk)) else map)(looked_up, chunk)
    except OSError as error:
        yield Notice(path, NoticeKind.UNLISTED, error.strerror or str(error))


def _rows(file: BinaryIO, path: bytes) -> Iterator[Entry | Notice]:
    """Yield an entry for each line of a manifest, or a notice if the line is bad."""
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 1):
        try:
            if len(line) == MAX_LINE_BYTES:
                while line and not line.endswith(b"\n"):
                    line = file.readline(MAX_LINE_BYTES)
                raise ValueError(f"it is longer than {MAX_LINE_BYTES >> 20} MB")
            if text := line.decode("utf-8-sig").strip():
                yield parse_row(text, os.path.dirname(path))
        except UnicodeError:
            yield Notice(path, NoticeKind.BAD_ROW, f"line {number}: it is not UTF-8")
        except (ValueError, RecursionError) as error:
            yield Notice(path, NoticeKind.BAD_ROW, f"line {number}: {error}")


def parse_row(text: str, folder: bytes) -> Entry:
    """Parse one line of a manifest that lies in `folder`. Raises ValueError with what is wrong."""
    try:
        row = msgspec.convert(json.loads(text), _Row, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not one JSON object ({error.msg}: column {error.colno})") from None
    sha256 = (row.sha256 or "").strip().lower() or None
    if sha256 and not re.fullmatch("[0-9a-f]{64}", sha256):
        raise ValueError("sha256 is not 64 hexadecimal digits")
    uri = base64.b64decode(row.path_base64, validate=True) if row.path_base64 else _encoded(row.path)
    if not uri or b"\0" in uri:
        raise ValueError("path is empty or holds a NUL")
    if uri.startswith(S3_SCHEME):
        if not re.match(rb"s3://[^/@]+/.", uri, re.DOTALL):
            raise ValueError("path is not of the form s3://bucket/key")
    elif re.match(rb"\w\w+://", uri):
        raise ValueError("path is a URL, and only local paths and s3:// are read")
    else:
        uri = absolute(os.path.join(folder, uri))
    return Entry(uri, None, stated_sha256=sha256, stated_size=row.size)


def _encoded(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")


def _needs_request(row: Entry | Notice) -> bool:
    """Whether the row is an S3 object with no stated hash, whose marker takes a request."""
    return isinstance(row, Entry) and row.uri.startswith(S3_SCHEME) and not row.stated_sha256


def _looked_up(row: Entry | Notice, s3: S3Access) -> Entry | Notice:
    """Add the file's marker and size to a row, as far as they can be learnt without reading it."""
    if isinstance(row, Notice):
        return row
    if _needs_request(row):
        from ocrtriage.sources.s3 import look_up

        return replace(look_up(row.uri, s3), stated_size=row.stated_size)
    if row.uri.startswith(S3_SCHEME):
        return row
    # A list made on macOS may write an accent in the other of Unicode's two ways.
    text = row.uri.decode("utf-8", "surrogateescape")
    for uri in dict.fromkeys(map(_encoded, (text, normalize("NFC", text), normalize("NFD", text)))):
        with suppress(OSError):
            status = os.stat(uri)
            return replace(row, uri=uri, marker=file_marker(status), size=status.st_size)
    return Entry(row.uri, None)  # reading it will say why
