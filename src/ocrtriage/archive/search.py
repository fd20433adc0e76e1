"""Find pages by their native or their recognised text."""

import time
from collections import deque
from collections.abc import Iterator, Sequence

from ocrtriage.archive.texts import extract_new_text
from ocrtriage.archive.unsearched import Gap, unsearched
from ocrtriage.catalog import texts
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import locations_of
from ocrtriage.catalog.texts import StoredPage
from ocrtriage.catalog.withholding import release_all
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.model.records import Located
from ocrtriage.model.results import TextSource
from ocrtriage.settings import Settings, load_passwords
from ocrtriage.text.best import PageText, searchable_text
from ocrtriage.text.terms import fts_query, index_terms, phrases_of, snippet

_TRANSACTION_SECONDS = 0.5


class Hit(Located, frozen=True):
    sha256: str
    page: int
    snippet: str
    text_source: TextSource


class SearchResults(Iterator[Hit]):
    """Hits, best first. A page comes once for each file that has it."""

    def __init__(self, hits: Iterator[Hit], total: int, unsearched: list[Gap]) -> None:
        self._hits = hits
        self.total = total
        """Matching pages, whatever the limit. Identical files count once."""
        self.unsearched = unsearched
        """What the search did not cover. Empty if every page of every file was searched."""

    def __next__(self) -> Hit:
        return next(self._hits)


def search(
    settings: Settings,
    words: Sequence[str],
    reporter: Reporter = SILENT,
    *,
    phrase: bool = False,
    limit: int | None = None,
    rebuild: bool = False,
    store_protected_text: bool = False,
) -> SearchResults:
    """Bring the index up to date, and ask it."""
    phrases = phrases_of(words, as_phrase=phrase)
    with Catalog(settings.catalog) as catalog:
        if rebuild:
            texts.forget_extractions(catalog)
        if store_protected_text and load_passwords(settings):
            release_all(catalog)
        extract_new_text(catalog, settings, reporter, store_protected_text=store_protected_text)
        update_index(catalog, reporter)
        with catalog.snapshot():
            total = texts.count_matches(catalog, fts_query(phrases)) if phrases else 0
            gaps = list(unsearched(catalog, settings))
    return SearchResults(_hits(settings.catalog, phrases, limit) if total else iter(()), total, gaps)


def update_index(catalog: Catalog, reporter: Reporter = SILENT) -> None:
    """Index what was extracted or recognised since the last time."""
    contents = deque(texts.unindexed(catalog))
    if contents:
        reporter.start("Indexing", len(contents))
    while contents:
        with catalog.transaction():
            deadline = time.monotonic() + _TRANSACTION_SECONDS
            while contents and time.monotonic() < deadline:
                sha256 = contents.popleft()
                for page in texts.stored_pages(catalog, sha256):
                    texts.index_page(catalog, sha256, page.number, index_terms(_searchable(page).text))
                texts.mark_indexed(catalog, sha256)
                reporter.advance()


def _hits(folder: str, phrases: Sequence[list[str]], limit: int | None) -> Iterator[Hit]:
    with Catalog(folder) as catalog, catalog.snapshot():
        for sha256, number in texts.matching_pages(catalog, fts_query(phrases), limit):
            for page in texts.stored_pages(catalog, sha256, number):
                text, source = _searchable(page)
                around = snippet(text, phrases)
                yield from (
                    Hit(place, sha256, number, around, source) for place in locations_of(catalog, sha256)
                )


def _searchable(page: StoredPage) -> PageText:
    return searchable_text(page.own or "", page.classified, page.ocr_result)
