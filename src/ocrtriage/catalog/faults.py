"""Places that could not be listed. The writers run within the caller's transaction."""

from collections.abc import Iterable

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.locations import WITHIN, bounds
from ocrtriage.model.locations import Notice, NoticeKind

NOT_FINISHED = "no scan has finished listing it"


def open_faults(catalog: Catalog) -> list[Notice]:
    """The places that are still unlisted or gone. For one that has gone, other faults are left out."""
    rows = catalog.db.execute(
        "SELECT uri, kind, message FROM faults"
        " WHERE kind = 'gone' OR uri NOT IN (SELECT uri FROM faults WHERE kind = 'gone') ORDER BY uri, rowid"
    )
    return [Notice(uri, NoticeKind(kind), message) for uri, kind, message in rows]


def add_faults(catalog: Catalog, run: int, notices: Iterable[Notice]) -> None:
    rows = ((notice.uri, notice.kind.value, notice.message, run) for notice in notices)
    catalog.db.executemany("INSERT INTO faults VALUES (?, ?, ?, ?)", rows)


def begin_listing(catalog: Catalog, uris: Iterable[bytes], run: int) -> None:
    """Mark each source as unlisted until `end_listing`, in case the scan does not get that far."""
    catalog.db.executemany(
        "INSERT INTO faults SELECT ?1, 'unlisted', ?2, ?3"
        " WHERE NOT EXISTS (SELECT 1 FROM faults WHERE uri = ?1 AND kind != 'gone')",
        ((uri, NOT_FINISHED, run) for uri in uris),
    )


def end_listing(catalog: Catalog, uri: bytes, prefix: bytes, run: int) -> None:
    """Clear a source's earlier faults, leaving only those that this run found there."""
    query = f"DELETE FROM faults WHERE {WITHIN} AND (run != :run OR message = :unfinished)"
    catalog.db.execute(query, bounds(uri, prefix) | {"run": run, "unfinished": NOT_FINISHED})


def replace_gone(catalog: Catalog, run: int, notices: Iterable[Notice]) -> None:
    """Replace the list of places that have gone."""
    catalog.db.execute("DELETE FROM faults WHERE kind = 'gone'")
    add_faults(catalog, run, notices)
