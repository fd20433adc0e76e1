"""Erasing all that the catalog holds about the files at or below some paths."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from ocrtriage.catalog import erasure, feed
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.locations import WITHIN, any_within, bounds
from ocrtriage.model.locations import MEMBER_SEPARATOR, Location, path_text

_SEPARATOR = re.compile(b"[/%s]" % re.escape(os.fsencode(os.sep)))


class Places:
    """A set of paths that also contains whatever lies below them.

    Each is given as a URI and its prefix. A look-up takes no longer if there are many.
    """

    def __init__(self, places: Iterable[tuple[bytes, bytes]]) -> None:
        self.prefixes = dict(places)
        self._starts = set(self.prefixes.values())

    def __contains__(self, place: bytes | Location) -> bool:
        """A member must come as a Location. As bytes, `a!/b` is the file `b` in the folder `a!`."""
        if isinstance(place, Location):
            return bytes(place) in self or (place.container is not None and place.container in self)
        starts = (place[: at.end()] for at in _SEPARATOR.finditer(place))
        return place in self.prefixes or not self._starts.isdisjoint(starts)


class ListedFile(NamedTuple):
    """A location that the catalog lists."""

    location: Location
    sha256: str | None
    """Its content, now or when it was last read."""


def listed_within(catalog: Catalog, uri: bytes, prefix: bytes) -> dict[int, ListedFile]:
    """The locations at or below a URI, deleted ones included, by id."""
    query = f"SELECT id, uri, member, last_sha256 FROM locations WHERE {WITHIN}"
    return _held(catalog.db.execute(query, bounds(uri, prefix)))


def earlier_names(catalog: Catalog, ids: Iterable[int]) -> dict[int, ListedFile]:
    """The locations that these were moved from, in any number of steps."""
    rows = catalog.db.execute(
        "WITH RECURSIVE names (id) AS (SELECT value FROM json_each(?)"
        " UNION SELECT l.id FROM names CROSS JOIN locations l ON l.moved_to = names.id)"
        " SELECT id, uri, member, last_sha256 FROM names CROSS JOIN locations USING (id)"
        " WHERE moved_to NOT NULL",
        (msgspec.json.encode(list(ids)).decode(),),
    )
    return _held(rows)


def is_named(catalog: Catalog, uri: bytes, prefix: bytes) -> bool:
    """Whether a scan's notices name a path at or below this URI, as unlisted or ignored."""
    queries = (f"SELECT 1 FROM {table} WHERE {WITHIN}" for table in ("faults", "notices"))
    return any(catalog.db.execute(query, bounds(uri, prefix)).fetchone() for query in queries)


def note_extraction(catalog: Catalog, uri: bytes, sha256: str) -> None:
    """Record the path that `extract` was given, so that what it stored can be forgotten by that path."""
    with catalog.transaction():
        catalog.db.execute(
            "INSERT OR IGNORE INTO extractions SELECT ?, id FROM analyses WHERE sha256 = ?", (uri, sha256)
        )


def extracted_within(catalog: Catalog, uri: bytes, prefix: bytes) -> dict[bytes, str]:
    """Map the paths at or below a URI that `extract` was given to their contents' hashes."""
    query = f"SELECT uri, sha256 FROM extractions JOIN analyses a ON a.id = analysis WHERE {WITHIN}"
    return dict(catalog.db.execute(query, bounds(uri, prefix)))


def forget_locations(catalog: Catalog, ids: Iterable[int]) -> None:
    """Delete these locations, and the bare names that `locations.mark_removed` left.

    Call it in a transaction.
    """
    db = catalog.db
    bare = db.execute("SELECT id FROM locations WHERE change = 'deleted' AND change_run = 0")
    keys = list({*zip(ids), *bare})
    for (location,) in keys:
        feed.note_forgotten(catalog, location)
    db.executemany("UPDATE locations SET moved_to = NULL WHERE moved_to = ?", keys)
    db.executemany("DELETE FROM name_index WHERE rowid = ?", keys)
    db.executemany("DELETE FROM locations WHERE id = ?", keys)


def forget_names(catalog: Catalog, places: Places) -> None:
    """Erase these paths from notices, sources and logs.

    Call it in a transaction. Audits and uploads keep their rows, since they count what was done.
    """
    db = catalog.db
    # These tables spell a member's name as a path. Where a real folder has that spelling, the names are its.
    places = Places(
        (uri, b"" if prefix == uri + MEMBER_SEPARATOR and any_within(catalog, prefix, prefix) else prefix)
        for uri, prefix in places.prefixes.items()
    )
    db.create_function("is_forgotten", 1, places.__contains__)
    for table in ("notices", "faults", "mount_points", "sources", "extractions", "priorities"):
        db.execute(f"DELETE FROM {table} WHERE is_forgotten(uri)")
    db.create_function("is_forgotten_file", 2, lambda uri, member: Location.stored(uri, member) in places)
    db.execute("DELETE FROM file_faults WHERE is_forgotten_file(uri, member)")
    db.execute("UPDATE command_runs SET error = NULL")  # it may name a file
    for table in ("audit_pages", "uploads"):
        db.execute(f"UPDATE {table} SET uri = x'' WHERE is_forgotten(uri)")
    as_text = Places((path_text(u).encode(), path_text(p).encode()) for u, p in places.prefixes.items())
    for run, sources in db.execute("SELECT id, sources FROM runs").fetchall():
        names = msgspec.json.decode(sources, type=list[str])
        if (kept := [name for name in names if name.encode() not in as_text]) != names:
            db.execute("UPDATE runs SET sources = ? WHERE id = ?", (msgspec.json.encode(kept).decode(), run))


def forget_contents(catalog: Catalog, contents: set[str]) -> set[str]:
    """Erase these contents, and return those that stay because other files have them.

    Call it in a transaction.

    A file's earlier versions are tied to no path, so all such leftovers go too.
    """
    db = catalog.db
    unused = {sha256 for (sha256,) in db.execute(f"{erasure.UNUSED} UNION {erasure.WITHOUT_ANALYSIS}")}
    named = {sha256 for (sha256,) in db.execute("SELECT last_sha256 FROM locations")}
    in_use = {sha256 for (sha256,) in db.execute("SELECT sha256 FROM contents")}
    for sha256 in (contents - in_use) | (unused - named):
        erasure.erase_content(catalog, sha256)
        for table in ("labels", "overrides"):
            db.execute(f"DELETE FROM {table} WHERE sha256 = ?", (sha256,))
    return contents & in_use


def _held(rows: Iterable[tuple[int, bytes, bytes, str | None]]) -> dict[int, ListedFile]:
    return {key: ListedFile(Location.stored(uri, member), sha256) for key, uri, member, sha256 in rows}
