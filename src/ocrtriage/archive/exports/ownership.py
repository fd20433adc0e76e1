"""Whether ocrtriage wrote a file.

An output carries its own hash in an extended attribute, so any edit shows. That is lost when a file is
copied, or saved as a new one as editors do. So Markdown and HTML, which people edit, also hold a checksum,
and any other file must have the exact form of an output throughout.
"""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import msgspec

from ocrtriage import system
from ocrtriage.archive.exports.json_lines import json_line
from ocrtriage.archive.exports.rows import CSV_FILE_COLUMNS, CSV_PAGE_COLUMNS, DOUBTFUL_COLUMNS, FIELDS
from ocrtriage.hashing import sha256_of
from ocrtriage.system import attribute, set_attribute

_STAMP = "user.ocrtriage.sha256"
_HEAD_BYTES = 1 << 16
_CHECKED_MARKDOWN = re.compile(rb'---\nchecksum: "([0-9a-f]{64})"\n(.*)', re.DOTALL)
_CHECKED_HTML = re.compile(rb"(.*)\n<!-- ocrtriage checksum: ([0-9a-f]{64}) -->\n", re.DOTALL)
_GENERATOR = b'\n<meta name="generator" content="ocrtriage">\n'
# 0.1.0 wrote no checksum. No later output has these heads, even with its checksum taken out.
_FIRST_REPORT = re.compile(
    rb'\s*<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<meta name="viewport"[^\n]*\n'
    rb"<meta http-equiv=[^\n]*\n<title>Searchability report"
)
_FIRST_FRONT_MATTER = re.compile(rb"---\npaths: \[[^\n]*\]\npage_count: \d+\nmarked_pages: \[[\d,]*\]\n---\n")


def stamp(file: BinaryIO, digest: str) -> None:
    """Mark an output as ours, by storing its hash in an extended attribute."""
    set_attribute(file.fileno(), _STAMP, digest.encode())


def checked_markdown(rest: bytes) -> bytes:
    """Start the front matter with a checksum of `rest`, which is its other fields and all that follows."""
    return b'---\nchecksum: "%s"\n%s' % (_checksum(rest), rest)


def checked_html(pieces: Iterable[str]) -> Iterator[bytes]:
    """Yield a page's pieces as bytes, and then a comment with their checksum."""
    checksum = hashlib.sha256()
    for piece in map(str.encode, pieces):
        checksum.update(piece)
        yield piece
    yield b"\n<!-- ocrtriage checksum: %s -->\n" % checksum.hexdigest().encode()


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()


def is_replaceable(path: Path, new_digest: str | None = None) -> bool:
    """Whether nothing is lost by overwriting: the file is absent, empty, an output, or has `new_digest`."""
    if not system.exists(path):
        return True
    with path.open("rb") as file:
        if not file.read(1) or (digest := sha256_of(file)) == new_digest:
            return True
        if stamped := attribute(path, _STAMP):
            return stamped == digest.encode()
        try:
            return _has_the_form_of_an_output(file)
        except (ValueError, RecursionError, csv.Error, msgspec.MsgspecError):
            return False


def _has_the_form_of_an_output(file: BinaryIO) -> bool:
    """Whether the whole file is exactly what one of our formats would write."""
    file.seek(0)
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    if head.startswith(b"PAR1"):
        return _is_parquet(file)
    if head.startswith((b'\xef\xbb\xbf"path","verdict",', b'\xef\xbb\xbf"path","page",')):
        return _is_csv(file)
    if head.startswith(b'{"path":'):
        return _is_manifest(file)
    if head.startswith((b'{"schema_version":', b'{"index":', b'{"delete":')):
        return all(map(_is_record, file))
    if _CHECKED_MARKDOWN.match(head):
        match = _CHECKED_MARKDOWN.fullmatch(file.read())
        return match is not None and match[1] == _checksum(match[2])
    if _GENERATOR in head:
        match = _CHECKED_HTML.fullmatch(file.read())
        return match is not None and match[2] == _checksum(match[1])
    if head.startswith(b"---\npaths: "):
        return bool(_FIRST_FRONT_MATTER.match(b"".join(file.readline() for _ in range(5))))
    return bool(_FIRST_REPORT.match(head))


def _is_parquet(file: BinaryIO) -> bool:
    """Whether this Parquet file has an export's columns and no others."""
    try:
        import pyarrow.parquet
    except ImportError:  # then nothing proves it ours
        return False
    schema = pyarrow.parquet.read_schema(file)
    return not schema.metadata and {"schema_version", "path_base64"} <= set(schema.names) <= FIELDS


def _is_csv(file: BinaryIO) -> bool:
    """Whether this CSV file has an export's header, and rows that all fit it."""
    rows = csv.reader(io.TextIOWrapper(file, "utf-8-sig", newline=""), strict=True)
    header = next(rows)
    if "schema_version" not in header:
        return False
    columns = [name for name in header if name != "change"]
    known = columns in (CSV_FILE_COLUMNS[: len(columns)], CSV_PAGE_COLUMNS[: len(columns)], DOUBTFUL_COLUMNS)
    version = header.index("schema_version")
    return known and all(len(row) == len(header) and row[version].isdecimal() for row in rows)


def _is_record(line: bytes) -> bool:
    """Whether this line is a record or a bulk action, spelt as an export spells it."""
    row = msgspec.json.decode(line, type=dict)
    if row.keys() in ({"index"}, {"delete"}):
        return b'":{"_index":"ocrtriage","_id":"' in line
    return {"schema_version", "sha256"} <= row.keys() <= FIELDS and json_line(row) == line


def _is_manifest(file: BinaryIO) -> bool:
    """Whether this manifest is an export: sorted, in our exact spelling, and with hashes and sizes."""
    paths, has_hash = [], False
    for line in file:
        row = msgspec.json.decode(line, type=dict)
        if not row.keys() <= {"path", "path_base64", "sha256", "size"} or json_line(row) != line:
            return False
        has_hash |= list(row)[-2:] == ["sha256", "size"]
        paths += [] if "path_base64" in row else [str(row.get("path"))]
    return has_hash and all(first < second for first, second in pairwise(paths))
