"""The files and folders that are read ahead of the others."""

from collections.abc import Iterable

from ocrtriage.catalog.database import Catalog


def put_first(catalog: Catalog, uris: Iterable[bytes]) -> None:
    """Have these places read before all others, earlier priorities included, in the order given."""
    with catalog.transaction(keeps_summary=True):
        catalog.db.executemany("REPLACE INTO priorities (uri) VALUES (?)", zip(reversed(list(uris))))


def priorities(catalog: Catalog) -> dict[int, bytes]:
    """Map each priority's id to its place, the most urgent first. No id is used twice."""
    return dict(catalog.db.execute("SELECT id, uri FROM priorities ORDER BY id DESC"))


def latest_priority(catalog: Catalog) -> int:
    """A number that rises whenever a place is put first."""
    return catalog.count("SELECT total(seq) FROM sqlite_sequence WHERE name = 'priorities'")


def drop_priority(catalog: Catalog, key: int) -> None:
    with catalog.transaction(keeps_summary=True):
        catalog.db.execute("DELETE FROM priorities WHERE id = ?", (key,))
