"""The contents of which no searchable copy could be made."""

from ocrtriage.catalog.database import Catalog


def refusal_of(catalog: Catalog, sha256: str, recipe: str) -> str | None:
    query = "SELECT message FROM refusals WHERE sha256 = ? AND recipe = ?"
    row = catalog.db.execute(query, (sha256, recipe)).fetchone()
    return row[0] if row else None


def store_refusal(catalog: Catalog, sha256: str, recipe: str, message: str | None) -> None:
    """None says that a copy could be made."""
    with catalog.transaction():
        catalog.db.execute("DELETE FROM refusals WHERE sha256 = ?", (sha256,))
        if message:
            catalog.db.execute("INSERT INTO refusals VALUES (?, ?, ?)", (sha256, recipe, message))
