"""Contents' Markdown, and their pages' trees if those were asked for, as exports last made them."""

import zlib
from collections.abc import Collection

import msgspec

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import READING_ORDER, verdict_condition
from ocrtriage.catalog.revisions import revision_of
from ocrtriage.model.results import Verdict
from ocrtriage.text.markdown.records import PageMarkdown
from ocrtriage.version import __version__

_WITHHELD = """(needed_password AND NOT EXISTS (SELECT 1 FROM ocr_results WHERE sha256 = a.sha256)
    AND NOT EXISTS (SELECT 1 FROM page_texts WHERE sha256 = a.sha256 AND own NOT NULL))"""
_WITH_WORDS = f"{__version__} with words"
"""The `version` of Markdown that has its trees."""
_decode = msgspec.json.Decoder(list[PageMarkdown]).decode


def store_markdown(
    catalog: Catalog, sha256: str, revision: int | None, pages: list[PageMarkdown], *, words: bool = False
) -> None:
    """Cache a content's Markdown, unless it has changed since `revision`. Call it in a transaction."""
    if revision is not None and revision_of(catalog, sha256) == revision:
        packed = zlib.compress(msgspec.json.encode(pages))
        catalog.db.execute(
            "REPLACE INTO markdown VALUES (?, ?, ?)", (sha256, _WITH_WORDS if words else __version__, packed)
        )


def load_markdown(catalog: Catalog, sha256: str) -> list[PageMarkdown] | None:
    """A content's cached Markdown, if this version of ocrtriage made it."""
    query = "SELECT pages FROM markdown WHERE sha256 = ? AND version IN (?, ?)"
    row = catalog.db.execute(query, (sha256, __version__, _WITH_WORDS)).fetchone()
    return _decode(zlib.decompress(row[0])) if row else None


def is_withheld(catalog: Catalog, sha256: str) -> bool:
    """Whether this is a protected file whose text the user has not agreed to store."""
    query = f"SELECT 1 FROM analyses a WHERE sha256 = ? AND {_WITHHELD}"
    return catalog.has_row(query, (sha256,))


def unconverted(
    catalog: Catalog, verdicts: Collection[Verdict], *, changed: bool, words: bool = False
) -> list[str]:
    """The hashes of the contents with these verdicts whose Markdown is neither cached nor withheld.

    With `words`, cached Markdown counts only if it has its pages' trees.
    """
    rows = catalog.db.execute(
        f"SELECT sha256 FROM analyses a WHERE page_count {'AND sha256 IN changed_contents' * changed}"
        f" AND EXISTS (SELECT 1 FROM files WHERE analysis = a.id AND {verdict_condition(verdicts)})"
        f" AND NOT {_WITHHELD} AND NOT EXISTS"
        " (SELECT 1 FROM markdown WHERE sha256 = a.sha256 AND version IN (?, ?))"
        f" ORDER BY {READING_ORDER.format('a.id')}",
        (_WITH_WORDS, _WITH_WORDS if words else __version__),
    )
    return [sha256 for (sha256,) in rows]
