"""Pages' native text and comments, and files' properties."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ocrtriage.catalog.analyses import decode_evidence
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import READING_ORDER
from ocrtriage.catalog.ocr_results import LAST_PAGE, best_result_ids, load_ocr_result
from ocrtriage.catalog.revisions import mark_changed, queue_for_indexing
from ocrtriage.catalog.spooling import Queue
from ocrtriage.catalog.totals import UNUSUAL, unusual_files
from ocrtriage.model.labels import Answer
from ocrtriage.model.ocr import OcrResult
from ocrtriage.model.properties import Properties
from ocrtriage.model.results import PageResult, Reason

_LACKS_TEXT = "page_count AND sha256 NOT IN extracted"
_decode_properties = msgspec.json.Decoder(Properties).decode


class StoredPage(NamedTuple):
    classified: PageResult
    own: str | None
    """None if it has not been extracted."""
    ocr_result: OcrResult | None
    error: str | None
    """Why its native text cannot be extracted."""
    answer: Answer | None
    comments: str = ""
    """Those that a reader can open. They are searched, but are no part of the page's text."""

    @property
    def number(self) -> int:
        return self.classified.number


class Unextracted(NamedTuple):
    """A content whose native text or properties are not in the catalog yet."""

    sha256: str
    page_count: int
    is_protected: bool
    lacks_text: bool
    lacks_properties: bool


class Gaps(NamedTuple):
    """What the index lacks, apart from OCR."""

    protected_files: int
    unreached_files: int
    """These two have no native text stored."""
    protected_without_comments: int
    unreached_without_comments: int
    """These two were indexed by a release that did not read comments."""
    unreadable_pages: int
    unclassified_files: dict[str, int]
    """By verdict."""
    damaged_files: int
    """They have pages, but have lost some of them, or some of their content."""

    def has_text_to_extract(self, *, protected_too: bool) -> bool:
        protected = protected_too and (self.protected_files or self.protected_without_comments)
        return bool(self.unreached_files or self.unreached_without_comments or protected)


def unextracted(catalog: Catalog, *, changed: bool) -> list[Unextracted]:
    """List the contents whose native text or properties an export must extract first.

    A protected file counts only if its text is stored, which allows its properties to be stored too.
    """
    rows = catalog.db.execute(
        "SELECT sha256, page_count, needed_password, sha256 NOT IN extracted AS lacks_text,"
        " sha256 NOT IN (SELECT sha256 FROM properties) AS lacks_properties"
        f" FROM contents a WHERE page_count {'AND sha256 IN needed_contents' if changed else ''}"
        " AND iif(lacks_text, NOT needed_password, lacks_properties)"
        f" ORDER BY {READING_ORDER.format('a.id')}"
    )
    return [Unextracted(sha256, pages, *map(bool, flags)) for sha256, pages, *flags in rows]


def without_text(catalog: Catalog, *, protected_too: bool) -> Queue:
    """Queue the contents whose native text or comments are yet to be extracted, as `Unextracted` rows."""
    return Queue(
        catalog,
        "to_extract",
        "SELECT sha256, page_count, needed_password, TRUE, sha256 NOT IN (SELECT sha256 FROM properties)"
        f" FROM contents a WHERE ({_LACKS_TEXT} OR sha256 IN unread_comments)"
        f" AND (? OR NOT needed_password) ORDER BY {READING_ORDER.format('a.id')}",
        (protected_too,),
    )


def pages_to_extract(catalog: Catalog, sha256: str) -> list[tuple[int, bool]]:
    """The numbers of the pages that lack native text or comments, each with whether it needs OCR."""
    rows = catalog.db.execute(
        "SELECT number, needs_ocr FROM analyses a JOIN pages ON analysis = a.id WHERE a.sha256 = ? AND NOT"
        " EXISTS (SELECT 1 FROM page_texts WHERE sha256 = a.sha256 AND page = number AND own NOT NULL"
        " AND (comments NOT NULL OR sha256 NOT IN unread_comments))",
        (sha256,),
    )
    return [(number, bool(needs_ocr)) for number, needs_ocr in rows]


def store_native_text(
    catalog: Catalog, sha256: str, page: int, text: str, error: str | None, comments: str = ""
) -> None:
    """Store a page's extracted text and comments. Call `settle_extraction` in the same transaction."""
    catalog.db.execute(
        "INSERT INTO page_texts (sha256, page, own, error, comments) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT (sha256, page) DO UPDATE SET comments = excluded.comments,"
        " own = coalesce(own, excluded.own), error = coalesce(error, excluded.error)",
        (sha256, page, text, error, comments),
    )
    if error and catalog.has_row("SELECT 1 FROM unread_comments WHERE sha256 = ?", (sha256,)):
        mark_changed(catalog, sha256)  # the page was exported before, and now has a warning


def _count_by_protection(catalog: Catalog, condition: str) -> tuple[int, int]:
    """How many contents meet the condition: those that need a password, and then the others."""
    query = f"SELECT total(needed_password), total(NOT needed_password) FROM contents WHERE {condition}"
    protected, others = catalog.db.execute(query).fetchone()
    return int(protected), int(others)


def store_properties(catalog: Catalog, sha256: str, properties: Properties) -> None:
    """Store a content's title, author and the like. Call `settle_extraction` in the same transaction."""
    catalog.db.execute(
        "REPLACE INTO properties VALUES (?, ?)", (sha256, msgspec.json.encode(properties).decode())
    )


def properties_of(catalog: Catalog, sha256: str | None) -> Properties:
    row = catalog.db.execute("SELECT json FROM properties WHERE sha256 = ?", (sha256,)).fetchone()
    return _decode_properties(row[0]) if row else Properties()


def settle_extraction(catalog: Catalog, sha256: str) -> None:
    """Queue a content for indexing after text was stored, and mark it as extracted if no page is left.

    The feed gets a change only for a protected file, since any other's text came with its first export.
    """
    if catalog.has_row("SELECT 1 FROM analyses WHERE sha256 = ? AND needed_password", (sha256,)):
        mark_changed(catalog, sha256)
    queue_for_indexing(catalog, sha256)
    if not pages_to_extract(catalog, sha256):
        catalog.db.execute("INSERT OR IGNORE INTO extracted VALUES (?)", (sha256,))
        catalog.db.execute("DELETE FROM unread_comments WHERE sha256 = ?", (sha256,))


def forget_extractions(catalog: Catalog) -> None:
    """Have every page extracted and indexed anew, but for files that are missing or may lack a password."""
    readable = (
        "sha256 IN (SELECT a.sha256 FROM analyses a JOIN locations ON analysis = a.id"
        " WHERE NOT (needed_password OR missing))"
    )
    with catalog.transaction():
        catalog.db.execute(
            f"UPDATE page_texts SET own = NULL, error = NULL, comments = NULL WHERE {readable}"
        )
        for table in ("extracted", "properties", "unread_comments"):
            catalog.db.execute(f"DELETE FROM {table} WHERE {readable}")
        for (sha256,) in catalog.db.execute(f"SELECT sha256 FROM analyses WHERE {readable}").fetchall():
            mark_changed(catalog, sha256)
        catalog.db.execute("INSERT OR IGNORE INTO unindexed SELECT sha256 FROM page_texts")


def stored_pages(catalog: Catalog, sha256: str, number: int | None = None) -> Iterator[StoredPage]:
    """Yield all that is known of the text of a content's pages, or of page `number` alone."""
    first, last = number or 1, number or LAST_PAGE
    results = best_result_ids(catalog, sha256, first, last)
    rows = catalog.db.execute(
        "SELECT number, reason, p.confidence, layer, evidence, own, error, answer, comments"
        " FROM analyses a JOIN pages p ON analysis = a.id"
        " LEFT JOIN page_texts t ON t.sha256 = a.sha256 AND t.page = number"
        " LEFT JOIN labels l ON l.sha256 = a.sha256 AND l.page = number"
        " WHERE a.sha256 = ? AND number BETWEEN ? AND ? ORDER BY number",
        (sha256, first, last),
    )
    for page, reason, confidence, layer, evidence, own, error, answer, comments in rows.fetchall():
        ocr_result = load_ocr_result(catalog, results[page]) if page in results else None
        yield StoredPage(
            PageResult(page, Reason(reason), confidence, layer, decode_evidence(evidence)),
            own,
            ocr_result,
            error,
            answer and Answer(answer),
            comments or "",
        )


def gaps(catalog: Catalog) -> Gaps:
    """Count what a search cannot cover for reasons other than OCR."""
    unreadable = catalog.count(
        "SELECT count(*) FROM page_texts t CROSS JOIN contents USING (sha256) WHERE t.error NOT NULL"
    )
    unclassified = catalog.db.execute(
        f"SELECT verdict, count(*) FROM {unusual_files('NOT page_count')} WHERE NOT page_count GROUP BY 1"
    )
    damaged = catalog.count(
        "SELECT count(*) FROM files WHERE page_count AND analysis IN"
        f" (SELECT id FROM analyses WHERE {UNUSUAL} AND damaged"
        " UNION ALL SELECT analysis FROM tallies WHERE reason = 'unreadable')"
    )
    # The inner query walks two indexes of hashes in step, where look-ups in order of id would scatter.
    lacks_text = "page_count AND id IN (SELECT id FROM analyses WHERE sha256 NOT IN extracted)"
    return Gaps(
        *_count_by_protection(catalog, lacks_text),
        *_count_by_protection(catalog, "sha256 IN unread_comments"),
        unreadable,
        dict(unclassified),
        damaged,
    )
