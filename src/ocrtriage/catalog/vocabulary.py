"""The search index's distinct terms by length. FTS5 lists them too slowly to do so for each search.

The first fuzzy search copies them, indexing then adds to them, and erasing any text deletes them all.
"""

import json
from collections.abc import Iterable

from ocrtriage.catalog.database import Catalog
from ocrtriage.model.progress import Reporter
from ocrtriage.text.widening import MARK

_AT_ONCE = 50_000
_CUT_AT = 32_768  # bytes. FTS5 cuts a term there, even within a character


def complete(catalog: Catalog, reporter: Reporter) -> None:
    """Copy the index's terms that the vocabulary still lacks, in short transactions."""
    db = catalog.db
    if catalog.has_row("SELECT 1 FROM vocabulary_progress WHERE last_term IS NULL"):
        return
    reporter.start("Listing the index's words", None, "words")
    db.execute(
        "CREATE VIRTUAL TABLE IF NOT EXISTS temp.indexed_terms USING fts5vocab (main, search_index, row)"
    )
    while True:
        with catalog.transaction(keeps_summary=True):
            (last,) = db.execute("SELECT last_term FROM vocabulary_progress").fetchone() or ("",)
            rows = db.execute(
                "SELECT term FROM indexed_terms WHERE term > ? AND length(CAST(term AS BLOB)) < ? LIMIT ?",
                (last, _CUT_AT, _AT_ONCE),
            )
            terms = [term for (term,) in rows]
            db.execute(
                "REPLACE INTO vocabulary_progress (rowid, last_term) VALUES (1, ?)", terms[-1:] or [None]
            )
            add(catalog, terms)
        if not terms:
            return
        reporter.advance(len(terms))


def is_kept(catalog: Catalog) -> bool:
    """Whether a fuzzy search has begun the vocabulary, so that indexing must add to it."""
    return catalog.has_row("SELECT 1 FROM vocabulary_progress")


def add(catalog: Catalog, terms: Iterable[str]) -> None:
    words = json.dumps([term for term in terms if not term.startswith(MARK)], ensure_ascii=False)
    catalog.db.execute(
        "INSERT OR IGNORE INTO vocabulary SELECT length(value), value FROM json_each(?)", (words,)
    )


def terms_of_length(catalog: Catalog, length: int) -> list[str]:
    """The indexed terms that have this many characters.

    One joined string crosses into Python many times faster than a row for each term.
    """
    query = "SELECT coalesce(group_concat(term, ' '), '') FROM vocabulary WHERE length = ?"
    return str(catalog.db.execute(query, (length,)).fetchone()[0]).split()
