"""Erasing pages' words. This is the one module that knows every table that holds them.

The erasers run within the caller's transaction, and `purge` follows it.
"""

import time
from collections.abc import Iterable

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.replacements import STANDS
from ocrtriage.catalog.revisions import mark_changed

# A file that could not be read this time may still hold what it last did, and so may its members.
_OUT_OF_REACH = """
    SELECT last_sha256 FROM locations WHERE last_sha256 NOT NULL AND uri IN (
        SELECT uri FROM locations WHERE analysis IS NULL AND change != 'deleted'
           AND (verdict IS NULL OR verdict = 'FAILED' OR error_code = 'archived'))
"""
_REWRITE = 2
WITHOUT_ANALYSIS = "SELECT sha256 FROM ocr_results WHERE sha256 NOT IN (SELECT sha256 FROM analyses)"
# An original is in use for as long as its copy stands in for it, since `restore` may bring it back.
# NOT INDEXED keeps the look-ups of locations in order of id, where hashes would scatter them.
UNUSED = f"""SELECT sha256 FROM analyses a NOT INDEXED
    WHERE NOT EXISTS (SELECT 1 FROM locations WHERE analysis = a.id)
    AND sha256 NOT IN (SELECT sha256 FROM replacements r WHERE {STANDS})"""


def erase_expired(catalog: Catalog, keep_seconds: float) -> None:
    """Erase the contents that no file has had for `keep_seconds`, and text that was withheld for as long."""
    db, now = catalog.db, time.time()
    departed = f"{UNUSED} EXCEPT {_OUT_OF_REACH}"
    db.execute(f"DELETE FROM departures WHERE sha256 NOT IN ({departed})")
    db.execute(f"INSERT OR IGNORE INTO departures SELECT sha256, ? FROM ({departed})", (now,))
    overdue = "SELECT sha256 FROM departures WHERE departed_at <= ?"
    expired = f"{overdue} UNION {WITHOUT_ANALYSIS} EXCEPT {_OUT_OF_REACH}"
    for (sha256,) in db.execute(expired, (now - keep_seconds,)).fetchall():
        erase_content(catalog, sha256)
    erased = db.execute(
        "DELETE FROM withheld_ocr_results WHERE sha256 IN ("
        " SELECT sha256 FROM locked_away CROSS JOIN analyses a USING (sha256) WHERE locked_at <= ?"
        " AND NOT EXISTS (SELECT 1 FROM locations WHERE analysis = a.id AND NOT locked)"
        f" EXCEPT {_OUT_OF_REACH})",
        (now - keep_seconds,),
    )
    _note(catalog, erased.rowcount)


def erase_content(catalog: Catalog, sha256: str) -> None:
    """Erase a content's analysis and all of its text. No location may point to it."""
    erase_extracted(catalog, sha256)
    for table in ("ocr_results", "withheld_ocr_results"):
        _note(catalog, catalog.db.execute(f"DELETE FROM {table} WHERE sha256 = ?", (sha256,)).rowcount)
    catalog.db.execute(
        "REPLACE INTO forgotten SELECT sha256, page_count, size FROM analyses WHERE sha256 = ?", (sha256,)
    )
    for table in ("locked_away", "departures", "refusals", "analyses"):
        catalog.db.execute(f"DELETE FROM {table} WHERE sha256 = ?", (sha256,))


def erase_pages(catalog: Catalog, sha256: str, pages: Iterable[int]) -> None:
    """Erase the text of these pages, and mark every copy that was made from it as out of date."""
    erase_extracted(catalog, sha256)
    keys = [(sha256, page) for page in pages]
    for table in ("ocr_results", "withheld_ocr_results"):
        query = f"DELETE FROM {table} WHERE sha256 = ? AND page = ?"
        _note(catalog, catalog.db.executemany(query, keys).rowcount)
    catalog.db.execute("UPDATE copies SET sha256 = NULL WHERE sha256 = ?", (sha256,))


def erase_extracted(catalog: Catalog, sha256: str) -> None:
    """Erase all of a content's text but OCR's. It can be extracted again at little cost."""
    if catalog.db.execute("SELECT 1 FROM page_texts WHERE sha256 = ?", (sha256,)).fetchone():
        for table in ("vocabulary", "vocabulary_progress"):  # it does not tell whose words it has
            catalog.db.execute(f"DELETE FROM {table}")
    for statement in (
        "DELETE FROM search_index WHERE rowid IN (SELECT id FROM page_texts WHERE sha256 = ?)",
        "DELETE FROM page_texts WHERE sha256 = ?",
        "DELETE FROM properties WHERE sha256 = ?",
        "DELETE FROM markdown WHERE sha256 = ?",
        "UPDATE audit_pages SET details = json_remove(details, '$.excerpt')"
        " WHERE sha256 = ? AND finding = 'miss'",
    ):
        _note(catalog, catalog.db.execute(statement, (sha256,)).rowcount)
    mark_changed(catalog, sha256)
    for table in ("extracted", "unindexed", "unread_comments"):
        catalog.db.execute(f"DELETE FROM {table} WHERE sha256 = ?", (sha256,))


def request_rewrite(catalog: Catalog) -> None:
    """Have `purge` also clear space that was freed without being overwritten, as format 5 allowed."""
    catalog.db.execute("INSERT OR IGNORE INTO purge_due VALUES (?)", (_REWRITE,))


def is_due(catalog: Catalog) -> bool:
    """Whether erased words may still lie in the database's files, so that `purge` has work to do."""
    return catalog.db.execute("SELECT 1 FROM purge_due").fetchone() is not None


def purge(catalog: Catalog) -> bool:
    """Take erased words out of the database's files. Returns False if another reader prevented it."""
    db = catalog.db
    (due,) = db.execute("SELECT max(due) FROM purge_due").fetchone()
    if due is None:
        return True
    for index in ("search_index", "name_index"):
        db.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")  # until then it only marks them
    if due == _REWRITE:
        db.execute("VACUUM")
    if not catalog.empty_log():
        return False
    db.execute("DELETE FROM purge_due")
    return True


def _note(catalog: Catalog, erased_rows: int) -> None:
    """Record that `purge` has work to do, if any row was erased."""
    if erased_rows:
        catalog.db.execute("INSERT OR IGNORE INTO purge_due VALUES (1)")
