"""The indexes of pages' words and of files' names. Queries are in FTS5's syntax."""

import json
import re
from collections.abc import Callable, Container, Iterable, Iterator

from ocrtriage.catalog import vocabulary
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.forgetting import Places
from ocrtriage.catalog.locations import WITHIN, bounds
from ocrtriage.catalog.spooling import Queue
from ocrtriage.errors import UsageError
from ocrtriage.model.locations import MEMBER_SEPARATOR, Location, path_text

_PAGES = """
    FROM search_index s CROSS JOIN page_texts t ON t.id = s.rowid CROSS JOIN analyses a ON a.sha256 = t.sha256
    WHERE search_index MATCH :query AND t.page <= a.page_count
"""
# The page is in a file that is searched. The PDF that `replace` put beside an image does not count if the
# image's page is found too. `{0}` and `{1}` limit the two files to those that were chosen.
_IS_THERE = """EXISTS (SELECT 1 FROM locations l WHERE analysis = a.id {0} AND NOT EXISTS (
    SELECT 1 FROM replacements copy CROSS JOIN replacements r USING (path)
    CROSS JOIN locations image ON image.uri = r.source AND image.parent = 0 AND image.sha256 = r.sha256
    CROSS JOIN page_texts twin ON twin.sha256 = r.sha256 AND twin.page = t.page
    WHERE copy.digest = t.sha256 AND path = l.uri AND r.backup IS NULL
      AND image.analysis AND NOT image.missing {1}
      AND +twin.id IN (SELECT rowid FROM search_index(:query))))"""
_ARE_CHOSEN = "AND l.id IN chosen AND EXISTS (SELECT 1 FROM files WHERE id = l.id)", "AND image.id IN chosen"
_NAMES_AT_ONCE = 5000


def unindexed(catalog: Catalog) -> Queue:
    """Queue the hashes of the contents to index, by page id: FTS5 starts a segment whenever an id falls."""
    first_page = "SELECT min(id) FROM page_texts WHERE sha256 = u.sha256"
    return Queue(catalog, "to_index", f"SELECT sha256 FROM unindexed u ORDER BY ({first_page}) NULLS LAST")


def count_unindexed(catalog: Catalog) -> int:
    query = "SELECT count(*) FROM unindexed CROSS JOIN contents USING (sha256)"
    return catalog.count(query)


def index_page(catalog: Catalog, sha256: str, page: int, terms: str) -> None:
    """Store a page's search terms, unless the index has the same ones already."""
    db, key = catalog.db, (sha256, page)
    db.execute("INSERT OR IGNORE INTO page_texts (sha256, page) VALUES (?, ?)", key)
    (row,) = db.execute("SELECT id FROM page_texts WHERE sha256 = ? AND page = ?", key).fetchone()
    if db.execute("SELECT terms FROM search_index WHERE rowid = ?", (row,)).fetchone() != (terms,):
        db.execute("REPLACE INTO search_index (rowid, terms) VALUES (?, ?)", (row, terms))
        if vocabulary.is_kept(catalog):
            vocabulary.add(catalog, set(terms.split()))


def terms_of_page(catalog: Catalog, sha256: str, page: int) -> str:
    query = "SELECT terms FROM page_texts t JOIN search_index s ON s.rowid = id WHERE sha256 = ? AND page = ?"
    row = catalog.db.execute(query, (sha256, page)).fetchone()
    return row[0] if row else ""


def mark_indexed(catalog: Catalog, sha256: str) -> None:
    catalog.db.execute("DELETE FROM unindexed WHERE sha256 = ?", (sha256,))


def unindexed_names(catalog: Catalog) -> dict[int, Location]:
    """The next batch of locations whose names are not in the index, by id.

    A location keeps its name, and a new one gets a higher id than any other.
    """
    rows = catalog.db.execute(
        "SELECT id, uri, member FROM locations"
        " WHERE id > coalesce((SELECT rowid FROM name_index ORDER BY rowid DESC LIMIT 1), 0)"
        " ORDER BY id LIMIT ?",
        (_NAMES_AT_ONCE,),
    )
    return {key: Location.stored(uri, member) for key, uri, member in rows}


def index_names(catalog: Catalog, terms: Iterable[tuple[int, str]]) -> None:
    catalog.db.executemany("INSERT INTO name_index (rowid, terms) VALUES (?, ?)", terms)


def choose(catalog: Catalog, places: Places) -> None:
    """Note the files in these places, for `Matches` with `chosen`. A place may lie inside a container.

    Raises for a place where the catalog has nothing.
    """
    db = catalog.db
    db.execute("CREATE TEMP TABLE chosen (id INTEGER PRIMARY KEY)")
    for uri, prefix in places.prefixes.items():
        place = Places([(uri, prefix)])
        found = [
            key for (key,) in db.execute(f"SELECT id FROM locations WHERE {WITHIN}", bounds(uri, prefix))
        ]
        for at in re.finditer(MEMBER_SEPARATOR, uri):
            rows = db.execute("SELECT id, uri, member FROM locations WHERE uri = ?", (uri[: at.start()],))
            found += [key for key, *location in rows if Location.stored(*location) in place]
        if not found:
            raise UsageError(f"The catalog holds nothing at {path_text(uri)}.")
        db.execute("INSERT OR IGNORE INTO chosen SELECT value FROM json_each(?)", (json.dumps(found),))


class Matches:
    """What a query finds: everywhere, or only among the files that `choose` has noted."""

    def __init__(self, catalog: Catalog, query: str, *, chosen: bool) -> None:
        self._db, self._query, self._is_limited = catalog.db, query, chosen
        self._pages = f"{_PAGES} AND {_IS_THERE.format(*(_ARE_CHOSEN if chosen else ('', '')))}"

    def count_pages(self) -> int:
        return int(self._db.execute(f"SELECT count(*) {self._pages}", {"query": self._query}).fetchone()[0])

    def pages(self, limit: int | None) -> Iterator[tuple[str, int]]:
        """Yield the hash and number of each matching page, best first."""
        statement = f"SELECT t.sha256, t.page {self._pages} ORDER BY s.rank LIMIT :limit"
        return self._db.execute(statement, {"query": self._query, "limit": limit or -1})

    def unranked_pages(self, check: Callable[[str], object] | None) -> Iterator[tuple[str, int]]:
        """Yield the hash and number of each matching page whose terms pass the check, if there is one."""
        statement, values = f"SELECT t.sha256, t.page {self._pages}", {"query": self._query}
        if check:  # first, since few pass. The plus keeps FTS5 from running the query for each of them
            rows = self._db.execute("SELECT rowid, terms FROM search_index(:query)", values)
            values["passed"] = json.dumps([row for row, terms in rows if check(terms)])
            statement += " AND +s.rowid IN (SELECT value FROM json_each(:passed))"
        return self._db.execute(statement, values)

    def names(self, unless: str, found: Container[str]) -> Iterator[tuple[Location, str | None]]:
        """Yield the files whose names match, and their hashes.

        Left out are those with a page that matches `unless`, and those whose hashes are `found`.
        """
        rows = self._db.execute(
            "SELECT uri, member, sha256 FROM name_index n CROSS JOIN files ON id = n.rowid"
            f" WHERE name_index MATCH :names {'AND id IN chosen' if self._is_limited else ''}"
            f" AND (analysis IS NULL OR analysis NOT IN (SELECT a.id {_PAGES})) ORDER BY uri, member",
            {"names": self._query, "query": unless},
        )
        return ((Location.stored(uri, member), sha256) for uri, member, sha256 in rows if sha256 not in found)
