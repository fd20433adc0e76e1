"""Pages' native text, and the search index."""

from collections.abc import Iterator
from typing import NamedTuple

from ocrtriage.catalog.analyses import decode_evidence
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.ocr_results import LAST_PAGE, best_result_ids, load_ocr_result
from ocrtriage.model.ocr import OcrResult
from ocrtriage.model.results import PageResult, Reason

_UNEXTRACTED = "FROM contents a WHERE page_count AND sha256 NOT IN extracted"
_MATCHES = """
    FROM search_index s CROSS JOIN page_texts t ON t.id = s.rowid CROSS JOIN contents a ON a.sha256 = t.sha256
    WHERE search_index MATCH ? AND t.page <= a.page_count
"""


class StoredPage(NamedTuple):
    classified: PageResult
    own: str | None
    """None if it has not been extracted."""
    ocr_result: OcrResult | None

    @property
    def number(self) -> int:
        return self.classified.number


class Unextracted(NamedTuple):
    sha256: str
    page_count: int


class Gaps(NamedTuple):
    """What the index lacks, apart from OCR."""

    protected_files: int
    unreached_files: int
    unreadable_pages: int
    unclassified_files: dict[str, int]
    """By verdict."""


def unextracted(catalog: Catalog, *, protected_too: bool) -> list[Unextracted]:
    query = f"SELECT sha256, page_count {_UNEXTRACTED} AND (? OR NOT needed_password) ORDER BY id"
    return [Unextracted(*row) for row in catalog.db.execute(query, (protected_too,))]


def pages_to_extract(catalog: Catalog, sha256: str) -> list[tuple[int, bool]]:
    """Numbers, each with whether the page needs OCR."""
    rows = catalog.db.execute(
        "SELECT number, needs_ocr FROM analyses a JOIN pages ON analysis = a.id WHERE a.sha256 = ? AND NOT"
        " EXISTS (SELECT 1 FROM page_texts WHERE sha256 = a.sha256 AND page = number AND own NOT NULL)",
        (sha256,),
    )
    return [(number, bool(needs_ocr)) for number, needs_ocr in rows]


def store_native_text(catalog: Catalog, sha256: str, page: int, text: str, error: str | None) -> None:
    """Within a transaction, which ends with `settle_extraction`."""
    catalog.db.execute(
        "INSERT INTO page_texts (sha256, page, own, error) VALUES (?, ?, ?, ?)"
        " ON CONFLICT (sha256, page) DO UPDATE SET own = excluded.own, error = excluded.error",
        (sha256, page, text, error),
    )


def settle_extraction(catalog: Catalog, sha256: str) -> None:
    catalog.db.execute("INSERT OR IGNORE INTO unindexed VALUES (?)", (sha256,))
    if not pages_to_extract(catalog, sha256):
        catalog.db.execute("INSERT OR IGNORE INTO extracted VALUES (?)", (sha256,))


def forget_extractions(catalog: Catalog) -> None:
    """Have every page extracted and indexed anew. Protected files are left: their passwords may be gone."""
    unprotected = "sha256 IN (SELECT sha256 FROM analyses WHERE NOT needed_password)"
    with catalog.transaction():
        catalog.db.execute(f"UPDATE page_texts SET own = NULL, error = NULL WHERE {unprotected}")
        catalog.db.execute(f"DELETE FROM extracted WHERE {unprotected}")
        catalog.db.execute("INSERT OR IGNORE INTO unindexed SELECT sha256 FROM page_texts")


def stored_pages(catalog: Catalog, sha256: str, number: int | None = None) -> Iterator[StoredPage]:
    """All that is known of the text of a content's pages, or of one."""
    first, last = number or 1, number or LAST_PAGE
    results = best_result_ids(catalog, sha256, first, last)
    rows = catalog.db.execute(
        "SELECT number, reason, p.confidence, layer, evidence, own"
        " FROM analyses a JOIN pages p ON analysis = a.id"
        " LEFT JOIN page_texts t ON t.sha256 = a.sha256 AND t.page = number"
        " WHERE a.sha256 = ? AND number BETWEEN ? AND ? ORDER BY number",
        (sha256, first, last),
    )
    for page, reason, confidence, layer, evidence, own in rows.fetchall():
        ocr_result = load_ocr_result(catalog, results[page]) if page in results else None
        yield StoredPage(
            PageResult(page, Reason(reason), confidence, layer, decode_evidence(evidence)), own, ocr_result
        )


def departed_contents(catalog: Catalog) -> Iterator[tuple[str, int]]:
    """Hashes and page counts of what no file has any more."""
    return catalog.db.execute(
        "SELECT sha256, page_count FROM analyses WHERE id NOT IN (SELECT id FROM contents)"
        " UNION SELECT sha256, page_count FROM forgotten WHERE sha256 NOT IN (SELECT sha256 FROM analyses)"
    )


def unindexed(catalog: Catalog) -> list[str]:
    return [sha256 for (sha256,) in catalog.db.execute("SELECT sha256 FROM unindexed")]


def index_page(catalog: Catalog, sha256: str, page: int, terms: str) -> None:
    db, key = catalog.db, (sha256, page)
    db.execute("INSERT OR IGNORE INTO page_texts (sha256, page) VALUES (?, ?)", key)
    (row,) = db.execute("SELECT id FROM page_texts WHERE sha256 = ? AND page = ?", key).fetchone()
    if db.execute("SELECT terms FROM search_index WHERE rowid = ?", (row,)).fetchone() != (terms,):
        db.execute("REPLACE INTO search_index (rowid, terms) VALUES (?, ?)", (row, terms))


def mark_indexed(catalog: Catalog, sha256: str) -> None:
    catalog.db.execute("DELETE FROM unindexed WHERE sha256 = ?", (sha256,))


def matching_pages(catalog: Catalog, query: str, limit: int | None) -> Iterator[tuple[str, int]]:
    """Contents and their pages, best first. `query` is in FTS5's syntax."""
    statement = f"SELECT t.sha256, t.page {_MATCHES} ORDER BY s.rank LIMIT ?"
    return catalog.db.execute(statement, (query, limit or -1))


def count_matches(catalog: Catalog, query: str) -> int:
    return int(catalog.db.execute(f"SELECT count(*) {_MATCHES}", (query,)).fetchone()[0])


def gaps(catalog: Catalog) -> Gaps:
    db = catalog.db
    missing = dict(db.execute(f"SELECT needed_password, count(*) {_UNEXTRACTED} GROUP BY 1"))
    (unreadable,) = db.execute(
        "SELECT count(*) FROM page_texts t CROSS JOIN contents USING (sha256) WHERE t.error NOT NULL"
    ).fetchone()
    unclassified = dict(db.execute("SELECT verdict, count(*) FROM files WHERE NOT page_count GROUP BY 1"))
    return Gaps(missing.get(1, 0), missing.get(0, 0), unreadable, unclassified)
