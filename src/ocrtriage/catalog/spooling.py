"""Rows that are kept in temporary tables, so that their number costs no memory."""

from collections.abc import Iterable, Iterator
from typing import Any

from ocrtriage.catalog.database import Catalog

_AT_ONCE = 500


class Queue:
    """A query's rows, saved in a temporary table so that the caller may commit while it reads them."""

    def __init__(self, catalog: Catalog, name: str, query: str, values: tuple[object, ...] = ()) -> None:
        self._db, self._table = catalog.db, f"temp.{name}"
        self._db.execute(f"DROP TABLE IF EXISTS {self._table}")
        self._db.execute(f"CREATE TABLE {self._table} AS {query}", values)

    def __len__(self) -> int:
        return self.total("1")

    def total(self, column: str) -> int:
        """Sum a column over all rows."""
        return int(self._db.execute(f"SELECT total({column}) FROM {self._table}").fetchone()[0])

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        for batch in self.batches(_AT_ONCE):
            yield from batch

    def batches(self, size: int) -> Iterator[list[tuple[Any, ...]]]:
        done, query = 0, f"SELECT * FROM {self._table} WHERE rowid > ? LIMIT ?"
        while rows := self._db.execute(query, (done, size)).fetchall():
            done += len(rows)
            yield rows


class SortedItems:
    """Names with their messages, in numbered groups, sorted in a temporary table."""

    def __init__(self, catalog: Catalog, items: Iterable[tuple[int, str, str]]) -> None:
        self._db = catalog.db
        self._db.execute("DROP TABLE IF EXISTS temp.items")
        self._db.execute("CREATE TEMP TABLE items (kind, name, message)")
        self._db.executemany("INSERT INTO items VALUES (?, ?, ?)", items)
        self._db.execute("CREATE INDEX temp.items_in_order ON items (kind, name)")

    def count(self, group: int) -> int:
        return int(self._db.execute("SELECT count(*) FROM items WHERE kind = ?", (group,)).fetchone()[0])

    def of(self, group: int) -> Iterator[tuple[str, str]]:
        """The group's names and messages, by name.

        It returns the cursor, since a generator would close that after the catalog.
        """
        return self._db.execute(
            "SELECT name, message FROM items WHERE kind = ? ORDER BY name, rowid", (group,)
        )
