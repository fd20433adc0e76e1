"""Each content's revision number, which rises whenever its pages, text or review answers change."""

from ocrtriage.catalog.database import Catalog


def mark_changed(catalog: Catalog, sha256: str) -> None:
    """Have the change feed, the stored Markdown and the search index follow a change to this content.

    Call it in the transaction that makes the change.
    """
    catalog.db.execute("UPDATE analyses SET revision = revision + 1 WHERE sha256 = ?", (sha256,))
    catalog.db.execute("DELETE FROM markdown WHERE sha256 = ?", (sha256,))
    queue_for_indexing(catalog, sha256)


def queue_for_indexing(catalog: Catalog, sha256: str) -> None:
    """Have the next search index this content's text again."""
    catalog.db.execute("INSERT OR IGNORE INTO unindexed VALUES (?)", (sha256,))


def revision_of(catalog: Catalog, sha256: str) -> int | None:
    """The content's revision number, or None if the catalog has no analysis of it."""
    row = catalog.db.execute("SELECT revision FROM analyses WHERE sha256 = ?", (sha256,)).fetchone()
    return int(row[0]) if row else None
