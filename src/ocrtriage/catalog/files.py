"""Reading files and pages, with the verdicts in force. Everything here streams."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_results import BEST_FIRST
from ocrtriage.catalog.outcomes import HAS_OUTCOME, copy_of, with_outcome
from ocrtriage.model.labels import Answer
from ocrtriage.model.locations import Location
from ocrtriage.model.records import WAITING, FileRecord, PageRecord
from ocrtriage.model.results import Problem, Reason, Verdict

_PLACES_TO_TRY = 20
EXAMPLES = 3
_OUTERMOST = "parent = 0 AND change != 'deleted' AND NOT (missing OR excluded)"
_SELECT_FILES = f"""
    SELECT uri, member, sha256, size, verdict, page_count, pages_needing_ocr, confidence, damaged,
           needed_password, error_code, error_message, judged_at, media_type, member_count, missing,
           {HAS_OUTCOME}
    FROM files f
"""
READING_ORDER = """(
    SELECT substr(min(iif(depth, printf('%05d', depth) || hex(uri) || ' ' || hex(member), '')), 6)
    FROM locations WHERE analysis = {0}
), {0}"""
"""Sorts analyses' ids by where a worker will look for them, so that it opens each container only once."""
IS_OUTDATED = "a.fingerprint LIKE 'outdated:%' AND a.page_count AND a.media_type != 'application/pdf'"
"""An earlier release read its pages less well, and no scan has read them again."""
WAITING_FILES = """SELECT id FROM locations INDEXED BY waiting_locations
    WHERE analysis IS NULL AND verdict IS NULL AND change != 'deleted' AND NOT excluded"""
_decode_numbers = msgspec.json.Decoder(tuple[int, ...]).decode


class Example(Struct):
    path: str
    message: str


class Cause(Struct):
    """Files that could not be classified for one reason, with the first few by path."""

    verdict: Verdict
    code: str
    files: int
    examples: list[Example]


class Outermost(NamedTuple):
    """A file that lies in no other."""

    uri: bytes
    sha256: str | None
    size: int | None
    flagged_pages: int
    flagged_bytes: int
    """Of it and its members, as far as they need OCR."""
    becomes_its_copy: bool
    """It is a PDF that needs OCR."""


def outermost_files(catalog: Catalog) -> Iterator[Outermost]:
    """Those that are there, classified or not. No cursor stays open, so the caller may commit."""
    last = b""
    flagged = "FROM locations CROSS JOIN analyses m ON m.id = analysis WHERE uri = l.uri AND ocr_page_count"
    while rows := catalog.db.execute(
        "SELECT uri, iif(l.analysis NOT NULL OR l.verdict != 'FAILED', l.sha256, NULL), l.size,"
        f" (SELECT coalesce(sum(ocr_page_count), 0) {flagged}), (SELECT coalesce(sum(m.size), 0) {flagged}),"
        " coalesce(a.ocr_page_count AND a.media_type NOT LIKE 'image/%', 0)"
        f" FROM locations l LEFT JOIN analyses a ON a.id = l.analysis WHERE uri > ? AND {_OUTERMOST}"
        " ORDER BY uri LIMIT 500",
        (last,),
    ).fetchall():
        last = rows[-1][0]
        yield from map(Outermost._make, rows)


def count_outermost(catalog: Catalog) -> int:
    return int(catalog.db.execute(f"SELECT count(*) FROM locations WHERE {_OUTERMOST}").fetchone()[0])


def iter_files(
    catalog: Catalog, verdicts: Collection[Verdict] = (), *, changed: bool = False
) -> Iterator[FileRecord]:
    """In order of path. With no verdicts named, all. `feed.select_changes` says which are `changed`."""
    return map(
        partial(_file, catalog),
        catalog.db.execute(f"{_SELECT_FILES} WHERE {among(verdicts, changed)} ORDER BY uri, member"),
    )


def faulty_files(catalog: Catalog) -> Iterator[FileRecord]:
    """Those that are there, and have an error or are damaged."""
    query = f"{_SELECT_FILES} WHERE (error_code NOT NULL OR damaged) AND NOT missing"
    return map(partial(_file, catalog), catalog.db.execute(query))


def files_by_id(catalog: Catalog, ids: Sequence[int], *, containers: bool = True) -> Iterator[FileRecord]:
    query = f"{_SELECT_FILES} WHERE id IN (SELECT value FROM json_each(?)) AND (? OR NOT member_count)"
    yield from map(
        partial(_file, catalog), catalog.db.execute(query, (msgspec.json.encode(ids).decode(), containers))
    )


def iter_contents(
    catalog: Catalog, verdicts: Collection[Verdict] = (), *, changed: bool = False
) -> Iterator[list[FileRecord]]:
    """For each distinct content that was analysed, the files that have it."""
    rows = catalog.db.execute(
        f"WITH ranks AS MATERIALIZED (SELECT id AS ranked, row_number() OVER (ORDER BY"
        f" {READING_ORDER.format('analyses.id')}) AS rank FROM analyses"
        f" {'WHERE sha256 IN changed_contents' if changed else ''})"
        f" {_SELECT_FILES} JOIN ranks ON ranked = analysis WHERE {among(verdicts)}"
        " ORDER BY rank, uri, member"
    )
    return (
        list(copies) for _, copies in groupby(map(partial(_file, catalog), rows), lambda file: file.sha256)
    )


def files_with(catalog: Catalog, sha256: str) -> list[FileRecord]:
    query = (
        f"{_SELECT_FILES} WHERE analysis = (SELECT id FROM analyses WHERE sha256 = ?) ORDER BY uri, member"
    )
    return list(map(partial(_file, catalog), catalog.db.execute(query, (sha256,))))


def locations_of(catalog: Catalog, sha256: str) -> list[Location]:
    """Every place where this content still is. Missing ones count only if there is no other."""
    rows = catalog.db.execute(
        "SELECT uri, member FROM files WHERE analysis = (SELECT id FROM analyses WHERE sha256 = ?)"
        " ORDER BY uri, member",
        (sha256,),
    )
    return [Location.stored(*row) for row in rows]


def places_of(catalog: Catalog, sha256: str) -> tuple[Location, ...]:
    """Where a job should look for this content, the least deeply packed first."""
    return tuple(sorted(locations_of(catalog, sha256), key=lambda at: len(at.members))[:_PLACES_TO_TRY])


def iter_pages(
    catalog: Catalog, verdicts: Collection[Verdict] = (), *, changed: bool = False
) -> Iterator[PageRecord]:
    """Every page of every file with one of these verdicts."""
    rows = catalog.db.execute(
        f"""SELECT uri, member, f.sha256, verdict, {HAS_OUTCOME},
                   number, reason, p.confidence, layer, page_language, outcome, engine, answer
            FROM files f CROSS JOIN pages p ON p.analysis = f.analysis
            LEFT JOIN labels l ON l.sha256 = f.sha256 AND l.page = number
            LEFT JOIN ocr_results r ON r.id = (
                SELECT id FROM ocr_results WHERE sha256 = f.sha256 AND page = number
                ORDER BY {BEST_FIRST} LIMIT 1)
            WHERE {among(verdicts, changed)} ORDER BY uri, member, number"""
    )
    for (uri, member, sha256, verdict, has_outcome), pages in groupby(rows, lambda row: row[:5]):
        location = Location.stored(uri, member)
        copy = copy_of(catalog, location, sha256) if has_outcome else None
        for *_, number, stored_reason, confidence, layer, language, outcome, engine, answer in pages:
            reason = Reason(stored_reason)
            yield PageRecord(
                *(location, sha256, Verdict(verdict), number, reason, confidence, layer),
                language=language,
                ocr_outcome=outcome or (WAITING if reason.needs_ocr else None),
                ocr_engine=engine,
                copy=copy,
                answer=answer and Answer(answer),
            )


def count_waiting(catalog: Catalog) -> int:
    """Files that a scan has listed and not yet classified."""
    return int(catalog.db.execute(f"SELECT count(*) FROM ({WAITING_FILES})").fetchone()[0])


def absent_files(catalog: Catalog, limit: int) -> list[bytes]:
    """Those that a source listed, and that were not there."""
    query = (
        "SELECT uri FROM locations WHERE error_code = 'not_found' AND change != 'deleted' AND NOT excluded"
    )
    return [uri for (uri,) in catalog.db.execute(f"{query} ORDER BY uri LIMIT ?", (limit,))]


def count_outdated(catalog: Catalog) -> int:
    """Files that an earlier release may have misread, and that no scan has read again."""
    return catalog.count(
        "SELECT count(*) FROM analyses a CROSS JOIN locations l ON l.analysis = a.id"
        f" WHERE {IS_OUTDATED} AND NOT missing"
    )


def unclassified_by_cause(catalog: Catalog) -> list[Cause]:
    """The files that have an error, grouped by verdict and error code."""
    causes: dict[tuple[str, str], Cause] = {}
    for verdict, code, uri, member, message in catalog.db.execute(
        "SELECT verdict, error_code, uri, member, error_message FROM files"
        " WHERE error_code NOT NULL AND NOT missing ORDER BY 1, 2, 3, 4"
    ):
        cause = causes.get((verdict, code)) or Cause(Verdict(verdict), code, 0, [])
        causes[verdict, code] = cause
        cause.files += 1
        if cause.files <= EXAMPLES:
            cause.examples.append(Example(str(Location.stored(uri, member)), message))
    return list(causes.values())


def among(verdicts: Collection[Verdict], changed: bool = False) -> str:
    names = ", ".join(f"'{Verdict(verdict)}'" for verdict in verdicts)
    return (f"verdict IN ({names})" if names else "TRUE") + " AND f.id IN changed_files" * changed


def _file(catalog: Catalog, row: tuple[Any, ...]) -> FileRecord:
    (
        uri,
        member,
        sha256,
        size,
        verdict,
        page_count,
        flagged,
        confidence,
        damaged,
        locked,
        code,
        message,
        *rest,
        has_outcome,
    ) = row
    file = FileRecord(
        Location.stored(uri, member),
        sha256,
        size,
        Verdict(verdict),
        page_count,
        _decode_numbers(flagged),
        confidence,
        bool(damaged),
        bool(locked),
        Problem(code, message) if code else None,
        *rest,
    )
    return with_outcome(catalog, file) if has_outcome else file
