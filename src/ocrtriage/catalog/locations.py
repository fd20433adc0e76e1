"""What a scan reads and writes about locations. The writers run within the caller's transaction."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ocrtriage.catalog.database import Catalog
from ocrtriage.model.locations import ARCHIVED
from ocrtriage.model.results import Result, Verdict

WITHIN = "(uri = :uri OR (uri >= :prefix AND uri < :end))"
_DELETED = (
    "change = 'deleted', analysis = NULL, verdict = NULL,"
    " excluded = 0, excluded_analysis = NULL, excluded_verdict = NULL"
)


class KnownFile(NamedTuple):
    """A location as the last scan left it. Verdict, fingerprint and time are None if it has no result."""

    id: int
    marker: str | None
    sha256: str | None
    size: int | None
    seen_run: int
    deleted: bool
    verdict: str | None
    fingerprint: str | None
    judged_at: float | None
    error_code: str | None
    media_type: str | None


class FileToRead(NamedTuple):
    """A file or member that the scan must read. `stated_` values come from the source, such as a manifest."""

    location: int
    uri: bytes
    size: int | None
    stated_sha256: str | None
    stated_size: int | None
    last_sha256: str | None
    member: bytes = b""
    byte_budget: int | None = None


class FileState(NamedTuple):
    """What was found at a location."""

    location: int
    marker: str | None
    sha256: str | None
    size: int | None


def look_up(catalog: Catalog, uris: Sequence[bytes]) -> dict[bytes, KnownFile]:
    """Load what the last scan recorded for each of these files, by URI. Unknown ones are left out."""
    rows = catalog.db.execute(
        "SELECT uri, l.id, marker, last_sha256, l.size, seen_run, change = 'deleted',"
        " coalesce(a.verdict, l.verdict), coalesce(a.fingerprint, l.fingerprint),"
        " coalesce(a.judged_at, l.judged_at), coalesce(a.error_code, l.error_code),"
        " coalesce(a.media_type, l.media_type)"
        " FROM locations l LEFT JOIN analyses a ON a.id = l.analysis"
        f" WHERE uri IN ({','.join('?' * len(uris))}) AND parent = 0",
        uris,
    )
    return {row[0]: KnownFile._make(row[1:]) for row in rows}


def add(catalog: Catalog, uri: bytes, run: int) -> int:
    """Record a file that is new, or back after it was deleted. Returns its location's id."""
    [(location,)] = catalog.db.execute(
        "INSERT INTO locations (uri, seen_run, change, change_run) VALUES (:uri, :run, 'new', :run)"
        " ON CONFLICT (uri, parent, member) DO UPDATE SET seen_run = :run, change = 'new', change_run = :run,"
        " moved_to = NULL, last_sha256 = NULL, marker = NULL, failures = 0, missing = 0 RETURNING id",
        {"uri": uri, "run": run},
    )
    return int(location)


def mark_seen(catalog: Catalog, ids: Sequence[int], run: int) -> None:
    query = f"UPDATE locations SET seen_run = ? WHERE id IN ({','.join('?' * len(ids))})"
    catalog.db.execute(query, (run, *ids))


def withdraw_result(catalog: Catalog, location: int) -> None:
    """Clear the verdict of a file that may have changed, so that it is not shown while the file waits."""
    catalog.db.execute("UPDATE locations SET analysis = NULL, verdict = NULL WHERE id = ?", (location,))


def withdraw_with_members(catalog: Catalog, uri: bytes) -> None:
    """Clear the verdicts of a file and of everything inside it."""
    catalog.db.execute("UPDATE locations SET analysis = NULL, verdict = NULL WHERE uri = ?", (uri,))


def record(catalog: Catalog, reading: FileState, finding: int | Result, fingerprint: str, run: int) -> None:
    """Store what was found at a location: the id of its content's analysis, or an error of its own."""
    own = finding if isinstance(finding, Result) else None
    values = reading._asdict() | {
        "analysis": None if own else finding,
        "verdict": own and own.verdict.value,
        "code": own and own.error and own.error.code,
        "message": own and own.error and own.error.message,
        "media_type": own and own.media_type,
        "fingerprint": own and fingerprint,
        "now": own and time.time(),
        "failed": own is not None and own.verdict is Verdict.FAILED,
        "run": run,
    }
    changed = "coalesce(last_sha256 != :sha256, marker != :marker, FALSE)"
    catalog.db.execute(
        f"UPDATE locations SET change = iif({changed}, 'changed', change),"
        f" change_run = iif({changed}, :run, change_run), last_sha256 = coalesce(:sha256, last_sha256),"
        " marker = coalesce(:marker, marker), sha256 = :sha256, size = :size, analysis = :analysis,"
        " verdict = :verdict, error_code = :code, error_message = :message, fingerprint = :fingerprint,"
        " media_type = :media_type, with_members = NULL,"
        " judged_at = :now, failures = iif(:failed, failures + 1, 0) WHERE id = :location",
        values,
    )


def start_todo(catalog: Catalog) -> None:
    """Create the temporary table of files that this scan must read, so that their number costs no memory."""
    catalog.db.execute("DROP TABLE IF EXISTS temp.todo")
    catalog.db.execute(f"CREATE TEMP TABLE todo ({', '.join(FileToRead._fields)})")


def add_todo(catalog: Catalog, todos: Iterable[FileToRead]) -> None:
    catalog.db.executemany("INSERT INTO todo VALUES (?, ?, ?, ?, ?, ?, ?, ?)", todos)


def iter_todo(catalog: Catalog) -> Iterator[tuple[FileToRead, bool]]:
    """Yield each file to read, with whether its size proves it new. The caller may commit meanwhile."""
    catalog.db.execute("CREATE INDEX temp.todo_by_size ON todo (size)")
    last = 0
    while rows := catalog.db.execute(
        "SELECT rowid, *, NOT EXISTS (SELECT 1 FROM todo WHERE size = t.size AND rowid != t.rowid)"
        " AND NOT EXISTS (SELECT 1 FROM todo WHERE size IS NULL)"
        " AND NOT EXISTS (SELECT 1 FROM analyses WHERE size = t.size)"
        " FROM todo t WHERE rowid > ? LIMIT 500",
        (last,),
    ).fetchall():
        last = rows[-1][0]
        yield from ((FileToRead._make(row[1:-1]), bool(row[-1])) for row in rows)


def bounds(uri: bytes, prefix: bytes) -> dict[str, object]:
    """The SQL parameters for `WITHIN`, which matches `uri` itself and every URI that starts with `prefix`."""
    return {"uri": uri, "prefix": prefix, "end": prefix[:-1] + bytes([prefix[-1] + 1])}


def count_within(catalog: Catalog, uri: bytes, prefix: bytes) -> int:
    """Count the files that the catalog lists at or below this URI."""
    query = f"SELECT count(*) FROM locations WHERE {WITHIN} AND change != 'deleted'"
    return catalog.count(query, bounds(uri, prefix))


def any_within(catalog: Catalog, uri: bytes, prefix: bytes) -> bool:
    query = f"SELECT 1 FROM locations WHERE {WITHIN} AND change != 'deleted' LIMIT 1"
    return catalog.has_row(query, bounds(uri, prefix))


def delete_unseen(catalog: Catalog, uri: bytes, prefix: bytes, run: int) -> None:
    """Mark as deleted the files at or below a URI that this run did not list, unless a glob left them out."""
    catalog.db.execute(
        f"UPDATE locations SET {_DELETED}, change_run = :run"
        f" WHERE {WITHIN} AND seen_run != :run AND change != 'deleted'"
        " AND uri NOT IN (SELECT uri FROM notices WHERE run = :run AND kind = 'excluded')",
        bounds(uri, prefix) | {"run": run},
    )


class SeenSince:
    """The paths that a scan has listed since this run, that one included."""

    def __init__(self, catalog: Catalog, run: int) -> None:
        self._catalog, self._run = catalog, run

    def __contains__(self, uri: bytes) -> bool:
        query = "SELECT 1 FROM locations WHERE uri = ? AND parent = 0 AND seen_run >= ?"
        return self._catalog.has_row(query, (uri, self._run))


def was_seen(catalog: Catalog, sha256: str, run: int) -> bool:
    """Whether a scan has listed a file with this content since this run, that one included."""
    analysis = "SELECT id FROM analyses WHERE sha256 = ?"
    query = f"SELECT 1 FROM locations WHERE analysis = ({analysis}) AND seen_run >= ?"
    return catalog.has_row(query, (sha256, run))


def has_moved(catalog: Catalog, uri: bytes) -> bool:
    """Whether the file that was at this URI has turned up at another."""
    query = "SELECT 1 FROM locations WHERE uri = ? AND parent = 0 AND moved_to NOT NULL"
    return catalog.has_row(query, (uri,))


def outermost_with(catalog: Catalog, sha256: str | None) -> list[bytes]:
    """The URIs of the files that have this content and lie in no container."""
    rows = catalog.db.execute(
        "SELECT uri FROM analyses a CROSS JOIN locations ON analysis = a.id"
        " WHERE a.sha256 = ? AND NOT parent",
        (sha256,),
    )
    return [uri for (uri,) in rows]


def mark_removed(catalog: Catalog, uri: bytes) -> None:
    """Record that ocrtriage itself removed this file.

    The row stays, since a scan may be using it, but nothing ties the content to the path any more.
    """
    catalog.db.execute(
        f"UPDATE locations SET {_DELETED}, change_run = 0,"
        " sha256 = NULL, last_sha256 = NULL, missing = 0 WHERE uri = ?",
        (uri,),
    )


def mount_points_within(catalog: Catalog, uri: bytes, prefix: bytes) -> set[bytes]:
    rows = catalog.db.execute(f"SELECT uri FROM mount_points WHERE {WITHIN}", bounds(uri, prefix))
    return {found for (found,) in rows}


def update_mount_points(catalog: Catalog, present: Iterable[bytes], gone: Iterable[bytes]) -> None:
    catalog.db.executemany("INSERT OR IGNORE INTO mount_points VALUES (?)", zip(present))
    catalog.db.executemany("DELETE FROM mount_points WHERE uri = ?", zip(gone))


def unseen_duplicates(catalog: Catalog, run: int) -> list[bytes]:
    """Files that this run did not list, and whose content it met in a new place. They may have moved."""
    rows = catalog.db.execute(
        "SELECT DISTINCT uri FROM locations WHERE seen_run != ?1"
        " AND analysis IN (SELECT analysis FROM locations WHERE change_run = ?1)",
        (run,),
    )
    return [uri for (uri,) in rows]


def mark_missing(catalog: Catalog, places: Iterable[tuple[bytes, bytes]]) -> None:
    """Mark the files in these places, each a URI and its prefix, as missing, and all others as not."""
    catalog.db.execute("UPDATE locations SET missing = 0 WHERE missing")
    query = f"UPDATE locations SET missing = 1 WHERE {WITHIN} AND change != 'deleted'"
    catalog.db.executemany(query, (bounds(*place) for place in places))


def count_archived(catalog: Catalog, run: int | None = None) -> int:
    """Count the S3 objects that are FAILED only because they lie in cold storage, in one run or in all."""
    return catalog.count(
        "SELECT count(*) FROM locations WHERE analysis IS NULL AND verdict NOT NULL AND error_code = ?"
        " AND coalesce(seen_run = ?, TRUE)",
        (ARCHIVED, run),
    )


def has_analysis(catalog: Catalog, location: int) -> bool:
    query = "SELECT analysis NOT NULL FROM locations WHERE id = ?"
    return bool(catalog.db.execute(query, (location,)).fetchone()[0])
