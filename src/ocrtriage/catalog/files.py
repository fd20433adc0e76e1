"""Reading files and pages, with the verdicts in force. Everything here streams."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ocrtriage.catalog import copies, replacements
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_results import BEST_FIRST, OUTCOMES
from ocrtriage.model.labels import Answer
from ocrtriage.model.locations import Location
from ocrtriage.model.records import WAITING, FileRecord, PageRecord, SearchableCopy
from ocrtriage.model.results import Problem, Reason, Verdict

_PLACES_TO_TRY = 20
EXAMPLES = 3
_OUTERMOST = "parent = 0 AND change != 'deleted' AND NOT (missing OR excluded)"
_OUTERMOST += " AND (analysis NOT NULL OR l.verdict NOT NULL)"  # a file that waits may be half written
# For `files f`. It spares most files the queries of `with_outcome`.
_HAS_OUTCOME = """(f.ocr_page_count OR EXISTS (SELECT 1 FROM ocr_results WHERE sha256 = f.sha256)
    OR EXISTS (SELECT 1 FROM replacements WHERE digest = f.sha256))"""
_SELECT_FILES = f"""
    SELECT uri, member, sha256, size, verdict, page_count, pages_needing_ocr, confidence, damaged,
           needed_password, error_code, error_message, judged_at, media_type, member_count, missing,
           {_HAS_OUTCOME}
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
    """Yield the classified files that lie in no container. The caller may commit meanwhile."""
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
    return catalog.count(f"SELECT count(*) FROM locations l WHERE {_OUTERMOST}")


def iter_files(
    catalog: Catalog, verdicts: Collection[Verdict] = (), *, changed: bool = False
) -> Iterator[FileRecord]:
    """Yield the files with these verdicts, or all. `feed.select_changes` says which are `changed`."""
    return map(
        partial(_file, catalog),
        catalog.db.execute(
            f"{_SELECT_FILES} WHERE {verdict_condition(verdicts, changed)} ORDER BY uri, member"
        ),
    )


def faulty_files(catalog: Catalog) -> Iterator[FileRecord]:
    """Yield the existing files that have an error or are damaged."""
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
    """Yield, for each distinct content that was classified, the files that have it."""
    rows = catalog.db.execute(
        f"WITH ranks AS MATERIALIZED (SELECT id AS ranked, row_number() OVER (ORDER BY"
        f" {READING_ORDER.format('analyses.id')}) AS rank FROM analyses"
        f" {'WHERE sha256 IN changed_contents' if changed else ''})"
        f" {_SELECT_FILES} JOIN ranks ON ranked = analysis WHERE {verdict_condition(verdicts)}"
        " ORDER BY rank, uri, member"
    )
    return (
        list(copies) for _, copies in groupby(map(partial(_file, catalog), rows), lambda file: file.sha256)
    )


def files_with(catalog: Catalog, sha256: str) -> list[FileRecord]:
    """The files that have this content, in order of path."""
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
        f"""SELECT uri, member, f.sha256, verdict, {_HAS_OUTCOME},
                   number, reason, p.confidence, layer, page_language, outcome, engine, answer
            FROM files f CROSS JOIN pages p ON p.analysis = f.analysis
            LEFT JOIN labels l ON l.sha256 = f.sha256 AND l.page = number
            LEFT JOIN ocr_results r ON r.id = (
                SELECT id FROM ocr_results WHERE sha256 = f.sha256 AND page = number
                ORDER BY {BEST_FIRST} LIMIT 1)
            WHERE {verdict_condition(verdicts, changed)} ORDER BY uri, member, number"""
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
    """Count the files that a scan has listed and not yet classified."""
    return catalog.count(f"SELECT count(*) FROM ({WAITING_FILES})")


def absent_files(catalog: Catalog, limit: int) -> list[bytes]:
    """The URIs of files that a source listed, and that were not there."""
    query = (
        "SELECT uri FROM locations WHERE error_code = 'not_found' AND change != 'deleted' AND NOT excluded"
    )
    return [uri for (uri,) in catalog.db.execute(f"{query} ORDER BY uri LIMIT ?", (limit,))]


def count_outdated(catalog: Catalog) -> int:
    """Count the files that an earlier release may have misread, and that no scan has read again."""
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


def verdict_condition(verdicts: Collection[Verdict], changed: bool = False) -> str:
    """Build an SQL condition on `files f`: it has one of the verdicts, if any are given, and `changed`."""
    names = ", ".join(f"'{Verdict(verdict)}'" for verdict in verdicts)
    return (f"verdict IN ({names})" if names else "TRUE") + " AND f.id IN changed_files" * changed


def _file(catalog: Catalog, row: tuple[Any, ...]) -> FileRecord:
    """Build a file's record from a row of `_SELECT_FILES`."""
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


def with_outcome(catalog: Catalog, file: FileRecord) -> FileRecord:
    """Return the record with its OCR fields filled in: the worst page's outcome, engines, languages, copy."""
    query = (
        f"SELECT page, outcome, engine, page_language FROM ocr_results WHERE sha256 = ? ORDER BY {BEST_FIRST}"
    )
    best = {page: rest for page, *rest in reversed(catalog.db.execute(query, (file.sha256,)).fetchall())}
    outcomes, engines, languages = zip(*best.values(), strict=True) if best else ((), (), ())
    worst = max(outcomes, key=OUTCOMES.index, default=None)
    return replace(
        file,
        ocr_outcome=worst if best.keys() >= set(file.pages_needing_ocr) else WAITING,
        ocr_engine=_joined(engines),
        language=_joined(languages),
        copy=copy_of(catalog, file.location, str(file.sha256)),
    )


def _joined(names: Iterable[str | None]) -> str | None:
    """Join the distinct names with "+", the commonest first."""
    counts = Counter(sorted(filter(None, names)))
    return "+".join(name for name, _ in counts.most_common()) or None


def copy_of(catalog: Catalog, location: Location, sha256: str) -> SearchableCopy | None:
    """Find a file's searchable copy: the file itself, the PDF beside it, or one in an output folder."""
    if first := replacements.first_replacement_of(catalog, location.uri, sha256):
        backup = Location(first.backup) if first.backup else None
        return SearchableCopy(location, sha256, first.sha256, backup)
    if not location.members:
        for made in replacements.of_source(catalog, location.uri):
            if made.is_beside and made.sha256 == sha256 and replacements.is_in_place(catalog, made):
                return SearchableCopy(Location(made.path), made.digest, sha256)
    for record in sorted(copies.copies_of(catalog, location), key=lambda record: record.path):
        if record.sha256 == sha256 and record.marker and not (record.is_clone or record.orphaned):
            return SearchableCopy(Location(record.path), record.digest, sha256)
    return None
