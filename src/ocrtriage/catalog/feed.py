"""The change feed behind `export --since`: when each file's exported records last changed.

`note_changes` finds every change in one way: it compares the view `file_states` with the states saved in
`feed_files`, and stamps those that differ with the feed's clock. A change token is a reading of that clock.
"""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import NamedTuple

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import WAITING_FILES
from ocrtriage.catalog.members import lineage
from ocrtriage.errors import UsageError
from ocrtriage.model.locations import Location

_IS_WAITING = f"location IN ({WAITING_FILES}) AND state NOT NULL"
_IS_ANY_DEFERRED = "SELECT 1 FROM feed WHERE clock < (SELECT max(changed) FROM feed_files)"
# The files whose state differs from the saved one, and then those that have gone.
_CHANGED_STATES = f"""
    SELECT s.* FROM file_states s LEFT JOIN feed_files f ON location = s.id
    WHERE (f.sha256, f.page_count, f.state) IS NOT (s.sha256, s.page_count, s.state)
    UNION ALL SELECT location, sha256, 0, NULL FROM feed_files
    WHERE state NOT NULL AND NOT EXISTS (SELECT 1 FROM files WHERE id = location)
      AND NOT EXISTS ({WAITING_FILES} AND id = location)
"""
_TOKEN = re.compile(r"([0-9a-f]{8})-([0-9]{1,18})")
_NOTE_FORMER_CONTENTS = """
    INSERT INTO feed_former_contents SELECT sha256, page_count, :now FROM feed_files
    WHERE state NOT NULL AND sha256 NOT NULL AND {}
    ON CONFLICT (sha256) DO UPDATE SET most_pages = max(most_pages, excluded.most_pages), changed = :now
"""


class ChangeKind(StrEnum):
    ADDED = "added"
    MOVED = "moved"
    CHANGED = "changed"
    DELETED = "deleted"


class Deletion(NamedTuple):
    """A file, or its last pages, that a reader of the feed must remove from its index."""

    id: str
    location: Location | None
    """None if the file was forgotten."""
    sha256: str | None
    pages: range
    """Those that an index may hold, and that are no more."""
    is_whole: bool
    """False if the file is still there, with fewer pages."""


def change_token(catalog: Catalog) -> str:
    """The token that stands for the catalog's present state, for a later `export --since`."""
    return "{}-{}".format(*catalog.db.execute("SELECT catalog, clock FROM feed").fetchone())


def clock_of(catalog: Catalog, token: str) -> int:
    """Parse a change token into a reading of the feed's clock. Raises if it is not this catalog's."""
    name, clock = catalog.db.execute("SELECT catalog, clock FROM feed").fetchone()
    if not (parts := _TOKEN.fullmatch(token.strip())):
        raise UsageError(f"{token!r} is not a change token. `status --json` gives one.")
    if parts[1] != name:
        raise UsageError("The change token is another catalog's. Export without --since.")
    if int(parts[2]) > clock:
        raise UsageError(
            "The change token is newer than the catalog, which may be a backup. Export without --since."
        )
    return int(parts[2])


def note_changes(catalog: Catalog) -> None:
    """Stamp each file whose state has changed since the last call. Files that wait for a scan are skipped."""
    db = catalog.db
    with catalog.transaction(keeps_summary=True):
        if not db.execute("UPDATE feed SET is_current = 1 WHERE NOT is_current").rowcount:
            return
        db.execute("DROP TABLE IF EXISTS temp.states")
        db.execute(f"CREATE TEMP TABLE states AS {_CHANGED_STATES}")
        if not catalog.has_row("SELECT 1 FROM states"):
            return
        now = {"now": _tick(catalog)}
        db.execute(_NOTE_FORMER_CONTENTS.format("location IN (SELECT id FROM states)"), now)
        db.execute(
            "INSERT INTO feed_files (location, sha256, page_count, most_pages, state, added, changed)"
            " SELECT id, sha256, page_count, page_count, state, :now, :now FROM states WHERE TRUE"
            " ON CONFLICT (location) DO UPDATE SET sha256 = excluded.sha256, state = excluded.state,"
            " page_count = excluded.page_count, most_pages = max(most_pages, excluded.most_pages),"
            " added = iif(state IS NULL, :now, added), changed = :now",
            now,
        )


def note_forgotten(catalog: Catalog, location: int) -> None:
    """Record a deletion in the feed, by id alone. Call it in a transaction, before erasing the location."""
    db, values = catalog.db, {"now": _tick(catalog), "location": location}
    db.execute(_NOTE_FORMER_CONTENTS.format("location = :location"), values)
    uri, member = db.execute("SELECT uri, member FROM locations WHERE id = ?", (location,)).fetchone()
    db.execute(
        "INSERT INTO feed_forgotten SELECT :id, most_pages, :now FROM feed_files WHERE location = :location"
        " ON CONFLICT (id) DO UPDATE SET most_pages = max(most_pages, excluded.most_pages), changed = :now",
        values | {"id": Location.stored(uri, member).id},
    )
    db.execute("DELETE FROM feed_files WHERE location = ?", (location,))


def _tick(catalog: Catalog) -> int:
    """Advance the feed's clock and return it.

    It follows the time, so that changes after a backup was put back are later than any old token.
    """
    query = "UPDATE feed SET clock = max(clock + 1, ?) RETURNING clock"
    [(clock,)] = catalog.db.execute(query, (time.time_ns() // 1_000_000,))
    return int(clock)


def select_changes(catalog: Catalog, since: int) -> None:
    """Fill the temporary tables that other queries join when they are asked for `changed` things.

    `needed_contents` has the containers of the changed files too, since a record has its mail's fields.
    """
    for name in ("changed_files", "changed_contents", "needed_contents"):
        catalog.db.execute(f"DROP TABLE IF EXISTS temp.{name}")
    for statement in (
        "CREATE TEMP TABLE changed_files (location INTEGER PRIMARY KEY)",
        "CREATE TEMP TABLE changed_contents (sha256 TEXT PRIMARY KEY)",
        "CREATE TEMP TABLE needed_contents (sha256 TEXT PRIMARY KEY)",
        "INSERT INTO changed_files SELECT location FROM feed_files WHERE changed > :since",
        # A mail's members change with it. Those of an archive or a mailbox, which have no pages, do not.
        """WITH RECURSIVE below (id, uri) AS (
               SELECT id, uri FROM changed_files CROSS JOIN feed_files USING (location)
               CROSS JOIN locations ON id = location WHERE most_pages
               UNION SELECT l.id, l.uri FROM below b CROSS JOIN locations l
               ON l.uri = b.uri AND l.parent = b.id WHERE l.change != 'deleted')
           INSERT OR IGNORE INTO changed_files SELECT id FROM below""",
        """INSERT OR IGNORE INTO changed_contents
           SELECT sha256 FROM changed_files CROSS JOIN files ON id = location WHERE analysis NOT NULL
           UNION ALL SELECT sha256 FROM feed_former_contents WHERE changed > :since""",
        """WITH RECURSIVE above (id) AS (
               SELECT l.id FROM changed_contents CROSS JOIN analyses a USING (sha256)
               CROSS JOIN locations l ON l.analysis = a.id
               UNION SELECT parent FROM above CROSS JOIN locations USING (id) WHERE parent)
           INSERT OR IGNORE INTO needed_contents
           SELECT sha256 FROM above CROSS JOIN locations USING (id) WHERE analysis NOT NULL""",
    ):
        catalog.db.execute(statement, {"since": since})


@contextmanager
def snapshot(catalog: Catalog, since: int | None, incomplete: Callable[[], set[str]]) -> Iterator[str]:
    """Hold one state of the catalog for an export, with the changes selected, and yield its token.

    What an export of it must lack is deferred, which means that it counts as changed after that token:
    the files that wait for a scan, and the `incomplete` contents.
    """
    db = catalog.db
    while True:
        with catalog.transaction(keeps_summary=True):
            note_changes(catalog)
            if catalog.has_row(_IS_ANY_DEFERRED):
                _tick(catalog)
            if since is not None:
                select_changes(catalog, since)
            defer = "UPDATE feed_files SET changed = (SELECT clock + 1 FROM feed)"
            db.execute(f"{defer} WHERE {_IS_WAITING}")
            db.executemany(
                f"{defer} WHERE location IN"
                " (SELECT id FROM files WHERE analysis = (SELECT id FROM analyses WHERE sha256 = ?))",
                zip(incomplete()),
            )
            version = db.execute("PRAGMA data_version").fetchone()
        with catalog.snapshot():
            token = change_token(catalog)
            if db.execute("PRAGMA data_version").fetchone() == version:  # or another program wrote between
                yield token
                return


def change_of(catalog: Catalog, location: Location, since: int) -> ChangeKind:
    """Whether an existing file that has changed since that clock reading was added, moved or only changed."""
    is_new, has_moved = catalog.db.execute(
        "SELECT added > :since, EXISTS (SELECT 1 FROM locations WHERE moved_to = location)"
        " FROM feed_files WHERE location = :id",
        {"since": since, "id": lineage(catalog, location)[-1].id},
    ).fetchone()
    return (ChangeKind.MOVED if has_moved else ChangeKind.ADDED) if is_new else ChangeKind.CHANGED


def deletions(catalog: Catalog, since: int) -> Iterator[Deletion]:
    """Yield the files and pages that have gone since that clock reading.

    Call `select_changes` first. No existing page is among them, so their order does not matter.
    """
    forgotten = dict(
        catalog.db.execute("SELECT id, most_pages FROM feed_forgotten WHERE changed > ?", (since,))
    )
    rows = catalog.db.execute(
        "SELECT l.uri, l.member, f.sha256, most_pages, state IS NULL,"
        " iif(state IS NULL, 0, (SELECT page_count FROM files WHERE id = l.id))"
        " FROM changed_files CROSS JOIN feed_files f USING (location)"
        " CROSS JOIN locations l ON l.id = location ORDER BY l.uri, l.member"
    )
    for uri, member, sha256, most_pages, is_gone, page_count in rows:
        location = Location.stored(uri, member)
        most_pages = max(most_pages, forgotten.pop(location.id, 0))
        if is_gone or (page_count is not None and page_count < most_pages):
            pages = range(page_count + 1, most_pages + 1)
            yield Deletion(location.id, location, sha256 if is_gone else None, pages, bool(is_gone))
    for record, most_pages in forgotten.items():
        yield Deletion(record, None, None, range(1, most_pages + 1), True)


def lost_pages(catalog: Catalog, *, changed: bool = False) -> Iterator[tuple[str, range]]:
    """Yield each hash with the page numbers that an index may still hold, and that exist no more.

    Either no file has the content now, or an earlier analysis found more pages.
    """
    rows = catalog.db.execute(
        f"""SELECT sha256, kept, max(pages, coalesce(most_pages, 0)) AS most FROM (
                SELECT sha256, page_count AS pages,
                       page_count * EXISTS (SELECT 1 FROM locations WHERE analysis = a.id) AS kept
                FROM analyses a
                UNION ALL SELECT sha256, page_count, 0 FROM forgotten
                WHERE sha256 NOT IN (SELECT sha256 FROM analyses)
            ) LEFT JOIN feed_former_contents USING (sha256)
            WHERE kept < most {"AND sha256 IN changed_contents" if changed else ""}
              AND (kept OR sha256 NOT IN (
                  SELECT sha256 FROM feed_files WHERE {_IS_WAITING} AND sha256 NOT NULL))"""
    )
    return ((sha256, range(kept + 1, most + 1)) for sha256, kept, most in rows)
