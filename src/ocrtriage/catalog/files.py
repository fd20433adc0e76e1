"""Reading files and pages, with the verdicts in force. Everything here streams."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any

import msgspec

from ocrtriage.catalog.database import Catalog
from ocrtriage.locations import Location
from ocrtriage.records import FileRecord, PageRecord
from ocrtriage.results import Problem, Reason, Verdict

_SELECT_FILES = """
    SELECT uri, sha256, size, verdict, page_count, pages_needing_ocr, confidence, damaged,
           needed_password, error_code, error_message, judged_at
    FROM files
"""
_decode_numbers = msgspec.json.Decoder(tuple[int, ...]).decode


def iter_files(catalog: Catalog, verdicts: Collection[Verdict] = ()) -> Iterator[FileRecord]:
    """In order of path. With no verdicts named, all of them."""
    return map(_file, catalog.db.execute(f"{_SELECT_FILES} WHERE {_among(verdicts)} ORDER BY uri"))


def files_by_id(catalog: Catalog, ids: Sequence[int]) -> Iterator[FileRecord]:
    query = f"{_SELECT_FILES} WHERE id IN (SELECT value FROM json_each(?))"
    yield from map(_file, catalog.db.execute(query, (msgspec.json.encode(ids).decode(),)))


def iter_contents(catalog: Catalog, verdicts: Collection[Verdict] = ()) -> Iterator[list[FileRecord]]:
    """For each distinct content that was analysed, the files that have it."""
    rows = catalog.db.execute(
        f"{_SELECT_FILES} WHERE analysis NOT NULL AND {_among(verdicts)} ORDER BY analysis, uri"
    )
    return (list(copies) for _, copies in groupby(map(_file, rows), lambda file: file.sha256))


def locations_of(catalog: Catalog, sha256: str) -> list[Location]:
    """Every place where this content still is."""
    rows = catalog.db.execute(
        "SELECT uri FROM locations WHERE analysis = (SELECT id FROM analyses WHERE sha256 = ?) ORDER BY uri",
        (sha256,),
    )
    return [Location(uri) for (uri,) in rows]


def iter_pages(catalog: Catalog, verdicts: Collection[Verdict] = ()) -> Iterator[PageRecord]:
    """Every page of every file with one of these verdicts."""
    rows = catalog.db.execute(
        "SELECT uri, sha256, verdict, number, reason, p.confidence, layer"
        f" FROM files f CROSS JOIN pages p ON p.analysis = f.analysis WHERE {_among(verdicts)}"
        " ORDER BY uri, parent, member, number"
    )
    for uri, sha256, verdict, number, reason, confidence, layer in rows:
        yield PageRecord(Location(uri), sha256, Verdict(verdict), number, Reason(reason), confidence, layer)


def count_waiting(catalog: Catalog) -> int:
    """Files that a scan has listed and not yet judged."""
    query = (
        "SELECT count(*) FROM locations WHERE analysis IS NULL AND verdict IS NULL AND change != 'deleted'"
    )
    return int(catalog.db.execute(query).fetchone()[0])


def unjudged_by_cause(
    catalog: Catalog, examples: int
) -> Iterator[tuple[Verdict, str, int, list[tuple[Location, str]]]]:
    """For each verdict and error code: how many files, and the first few with their messages."""
    rows = catalog.db.execute(
        "SELECT * FROM (SELECT verdict, error_code, count(*) OVER cause, uri, error_message,"
        " row_number() OVER (cause ORDER BY uri) AS rank FROM files WHERE error_code NOT NULL"
        " WINDOW cause AS (PARTITION BY verdict, error_code)) WHERE rank <= ? ORDER BY 1, 2, rank",
        (examples,),
    )
    for (verdict, code, files), first in groupby(rows, lambda row: row[:3]):
        yield Verdict(verdict), code, files, [(Location(row[3]), row[4]) for row in first]


def _among(verdicts: Collection[Verdict]) -> str:
    names = ", ".join(f"'{Verdict(verdict)}'" for verdict in verdicts)
    return f"verdict IN ({names})" if names else "TRUE"


def _file(row: tuple[Any, ...]) -> FileRecord:
    uri, sha256, size, verdict, page_count, flagged, confidence, damaged, locked, code, message, when = row
    return FileRecord(
        Location(uri),
        sha256,
        size,
        Verdict(verdict),
        page_count,
        _decode_numbers(flagged),
        confidence,
        bool(damaged),
        bool(locked),
        Problem(code, message) if code else None,
        when,
    )
