"""What stands between a worker and a content: a password, or an archive's cold storage."""

from typing import NamedTuple

from ocrtriage.catalog.database import Catalog
from ocrtriage.model.locations import ARCHIVED, Location


class Lock(NamedTuple):
    covers_content: bool
    covers_name: bool


def lock_on(catalog: Catalog, member: int) -> Lock:
    """For a member's location. A ZIP's password does not cover its own list of names; a PDF's does."""
    row = catalog.db.execute(
        "SELECT l.locked, l.locked AND (p.locked OR a.media_type IS NOT 'application/zip')"
        " FROM locations l JOIN locations p ON p.id = l.parent LEFT JOIN analyses a ON a.id = p.analysis"
        " WHERE l.id = ?",
        (member,),
    ).fetchone()
    return Lock(*map(bool, row))


def open_places(catalog: Catalog, sha256: str, limit: int) -> tuple[Location, ...]:
    """Where a content can be read with no password. None of them for a protected one."""
    rows = catalog.db.execute(
        "SELECT uri, member FROM analyses a CROSS JOIN locations ON analysis = a.id"
        " WHERE a.sha256 = ? AND NOT needed_password AND NOT locked ORDER BY uri, member LIMIT ?",
        (sha256, limit),
    )
    return tuple(Location.stored(*row) for row in rows)


def count_archived(catalog: Catalog, run: int | None = None) -> int:
    """S3 objects that are FAILED only because they lie in cold storage: all, or those that one run listed."""
    return catalog.count(
        "SELECT count(*) FROM locations WHERE analysis IS NULL AND verdict NOT NULL AND error_code = ?"
        " AND coalesce(seen_run = ?, TRUE)",
        (ARCHIVED, run),
    )


def has_analysis(catalog: Catalog, location: int) -> bool:
    query = "SELECT analysis NOT NULL FROM locations WHERE id = ?"
    return bool(catalog.db.execute(query, (location,)).fetchone()[0])
