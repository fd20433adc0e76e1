"""Find pages by their own or their recognised text."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ocrtriage.archive.texts import text_of
from ocrtriage.catalog import texts
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import locations_of
from ocrtriage.catalog.texts import StoredPage
from ocrtriage.model.locations import Location
from ocrtriage.model.progress import UNWATCHED, Watcher
from ocrtriage.model.results import Reason
from ocrtriage.text.best import PageText, TextSource
from ocrtriage.text.terms import fts_query, index_terms, snippet

_TRANSACTION_SECONDS = 0.5


class Hit(NamedTuple):
    locations: list[Location]
    sha256: str
    page: int
    snippet: str
    source: TextSource


def update_index(catalog: Catalog, watcher: Watcher = UNWATCHED) -> None:
    """Index what was extracted or recognised since the last time."""
    contents = deque(texts.unindexed(catalog))
    if contents:
        watcher.start("Indexing", len(contents))
    while contents:
        with catalog.transaction():
            deadline = time.monotonic() + _TRANSACTION_SECONDS
            while contents and time.monotonic() < deadline:
                sha256 = contents.popleft()
                for page in texts.stored_pages(catalog, sha256):
                    texts.index_page(catalog, sha256, page.number, index_terms(_searchable(page).text))
                texts.mark_indexed(catalog, sha256)
                watcher.advance()


def count(catalog: Catalog, phrases: Sequence[list[str]]) -> int:
    """Matching pages, with identical files counted once."""
    return texts.count_matches(catalog, fts_query(phrases)) if phrases else 0


def search(catalog: Catalog, phrases: Sequence[list[str]], limit: int | None = None) -> Iterator[Hit]:
    """Best first. `phrases` come from `text.terms.phrases_of`."""
    for sha256, number in texts.matching_pages(catalog, fts_query(phrases), limit) if phrases else ():
        for page in texts.stored_pages(catalog, sha256, number):
            text, source = _searchable(page)
            yield Hit(locations_of(catalog, sha256), sha256, number, snippet(text, phrases), source)


def _searchable(page: StoredPage) -> PageText:
    """Native text that gave way to OCR may still be right where OCR was unsure, or read nothing.

    Garbled letters match no real word, so all of such a page stays. A bad layer's words could.
    """
    text, source = text_of(page)
    if source is TextSource.OCR and page.ocr_result:
        spellings = [word.native_spelling for word in page.ocr_result.words if word.native_spelling]
        text = " ".join([text, page.own or ""] if page.reason is Reason.GARBLED_TEXT else [text, *spellings])
    return PageText(text, source)
