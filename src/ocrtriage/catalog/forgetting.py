"""Erasing all that the catalog holds about the files at or below a path."""

from typing import NamedTuple

import msgspec

from ocrtriage.catalog import erasure
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.locations import WITHIN, bounds
from ocrtriage.model.locations import path_text


class Held(NamedTuple):
    files: int
    contents: set[str]
    """Their hashes, now or when they were last read."""


def held_within(catalog: Catalog, uri: bytes, prefix: bytes) -> Held | None:
    """None if the catalog knows nothing of the place."""
    db, place = catalog.db, bounds(uri, prefix)
    hashes = [sha256 for (sha256,) in db.execute(f"SELECT last_sha256 FROM locations WHERE {WITHIN}", place)]
    named = any(
        db.execute(f"SELECT 1 FROM {t} WHERE {WITHIN}", place).fetchone() for t in ("faults", "notices")
    )
    return Held(len(hashes), set(filter(None, hashes))) if hashes or named else None


def forget_places(catalog: Catalog, uri: bytes, prefix: bytes) -> None:
    """Within a transaction. Audits and uploads keep their rows, since they count what was done."""
    db, place = catalog.db, bounds(uri, prefix)
    db.execute(
        f"UPDATE locations SET moved_to = NULL WHERE moved_to IN (SELECT id FROM locations WHERE {WITHIN})",
        place,
    )
    for table in ("locations", "notices", "faults", "mount_points"):
        db.execute(f"DELETE FROM {table} WHERE {WITHIN}", place)
    for table in ("audit_pages", "uploads"):
        member = "instr(uri, CAST(:uri || '!/' AS BLOB)) = 1"
        db.execute(f"UPDATE {table} SET uri = x'' WHERE {WITHIN} OR {member}", place)
    for run, sources in db.execute("SELECT id, sources FROM runs").fetchall():
        names = msgspec.json.decode(sources, type=list[str])
        kept = [name for name in names if name != path_text(uri) and not name.startswith(path_text(prefix))]
        if kept != names:
            db.execute("UPDATE runs SET sources = ? WHERE id = ?", (msgspec.json.encode(kept).decode(), run))


def forget_contents(catalog: Catalog, contents: set[str]) -> set[str]:
    """Within a transaction. Returns those that stay, because files elsewhere have them.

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
