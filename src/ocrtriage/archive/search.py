"""Find pages by their text and comments, and files by their names, and say what could not be searched."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from ocrtriage.archive.exclusion import open_catalog
from ocrtriage.archive.hit_boxes import boxes_of_hit
from ocrtriage.archive.summary import Summary, summarised
from ocrtriage.archive.texts import extract_new_text
from ocrtriage.catalog import search_index, texts
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.exclusions import count_excluded
from ocrtriage.catalog.faults import open_faults
from ocrtriage.catalog.files import count_outdated, count_waiting, locations_of
from ocrtriage.catalog.forgetting import Places
from ocrtriage.catalog.locations import count_archived
from ocrtriage.catalog.members import count_unlisted
from ocrtriage.catalog.search_index import Matches, count_unindexed
from ocrtriage.catalog.texts import StoredPage
from ocrtriage.catalog.withholding import release_withheld_text
from ocrtriage.errors import UsageError
from ocrtriage.jobs import markdown
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.layout import Box
from ocrtriage.model.locations import Location
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.model.records import Located
from ocrtriage.model.results import TextSource, Verdict
from ocrtriage.settings import Settings, load_passwords
from ocrtriage.sources.source import Source, uri_of
from ocrtriage.text.best import PageText, searchable_text
from ocrtriage.text.terms import Query, index_terms, phrases_of, snippet
from ocrtriage.wording import command_line, counted

_TRANSACTION_SECONDS = 0.5


class Gap(NamedTuple):
    number: int
    description: str
    """Such as "3 pages still waiting for OCR"."""


def unsearched(catalog: Catalog, summary: Summary, settings: Settings) -> list[Gap]:
    """List what a search cannot cover.

    An empty list claims that all was searched, so it takes more than the absence of named causes: `status`
    must also count every file as searchable.
    """
    if found := list(_named_gaps(catalog, summary, settings)):
        return found
    number = summary.open_files
    return [Gap(number, f"{counted(number, 'file')} in part: see status")] if number else []


def _named_gaps(catalog: Catalog, summary: Summary, settings: Settings) -> Iterator[Gap]:
    """Yield a count and a phrase for each known cause that keeps text from being searched."""
    left, missing = summary.ocr, summary.gaps
    unclassified, archived = missing.unclassified_files, count_archived(catalog)
    for number, noun, why in (
        (
            left.waiting - left.waiting_protected,
            "page",
            f"still waiting for OCR: run {command_line('ocr', settings)}",
        ),
        (
            left.waiting_protected,
            "protected page",
            "still waiting for OCR: run ocr with --password-file and --store-protected-text",
        ),
        (left.failed, "page", "on which OCR failed"),
        (left.low_confidence, "page", "in part: OCR was not sure of the words"),
        (left.empty, "flagged page", "on which OCR found no further text"),
        (
            left.unchecked,
            "page",
            f"whose reading by an earlier release is not checked yet: run {command_line('ocr', settings)}",
        ),
        (missing.unreadable_pages, "page", "whose text cannot be extracted"),
        (missing.damaged_files, "damaged file", "in part: pages or content were lost"),
        (
            unclassified.get(Verdict.ENCRYPTED, 0),
            "locked file",
            "with no known password: scan with --password-file",
        ),
        (
            missing.protected_files,
            "locked file",
            "whose text is stored only with --password-file and --store-protected-text",
        ),
        (missing.unreached_files, "file", "that changed or cannot be reached since the last scan"),
        (missing.unreached_without_comments, "file", "out of reach, whose comments have not been read"),
        (
            missing.protected_without_comments,
            "locked file",
            "whose comments are read only with --password-file and --store-protected-text",
        ),
        (count_unindexed(catalog), "file", "that gained text during this search: search again"),
        (count_waiting(catalog), "file", "that a scan has not classified yet"),
        (count_excluded(catalog), "file", "that a scan once listed and a glob now excludes"),
        (count_outdated(catalog), "file", "that an earlier release may have misread: scan again"),
        (count_unlisted(catalog), "file", "whose members a scan has not listed yet"),
        (len(open_faults(catalog)), "place", "that could not be listed: see status"),
        (archived, "archived S3 object", "that must be restored first: see status"),
        (unclassified.get(Verdict.FAILED, 0) - archived, "file", "that the scan failed on"),
        (unclassified.get(Verdict.CORRUPT, 0), "corrupt file", ""),
        (unclassified.get(Verdict.UNSUPPORTED, 0), "file", "of an unsupported kind"),
    ):
        if number:
            yield Gap(number, f"{counted(number, noun)} {why}".rstrip())


class Hit(Located, frozen=True):
    sha256: str | None
    """None only for the name of a file that was not read."""
    page: int
    snippet: str
    text_source: TextSource
    in_name: bool = False
    """The words are in the file's name, which is the snippet, and on none of its pages. `page` is 1."""
    in_comment: bool = False
    """The words are in the page's comments, which give the snippet, and not in its text."""
    boxes: tuple[Box, ...] | None = None
    """Those of the words that were found, if they were asked for and the page could be read."""


class SearchResults(Iterator[Hit]):
    """Hits, best first. A page comes once for each file that has it. Names come last."""

    def __init__(self, hits: Iterator[Hit], total: int, names: int, unsearched: list[Gap]) -> None:
        self._hits = hits
        self.total = total
        """Matching pages, whatever the limit. Identical files count once."""
        self.names = names
        """Files that match by their names alone, whatever the limit."""
        self.unsearched = unsearched
        """What the search did not cover. Empty if every page of every file was searched."""

    def __next__(self) -> Hit:
        return next(self._hits)


def query_of(
    words: Sequence[str], excluded: Sequence[str], *, phrase: bool, prefix: bool, any_of: bool
) -> Query:
    """Build a query from the user's words.

    With `any_of`, each is a phrase of its own, as each `excluded` is.
    """
    for word in excluded:
        if not phrases_of([word]):
            raise UsageError(f"--not {word!r} cannot be searched for: only letters and digits are indexed.")
    groups = [[word] for word in words] if any_of else [words]
    return Query(
        [terms for group in groups for terms in phrases_of(group, as_phrase=phrase)],
        [terms for word in excluded for terms in phrases_of([word], as_phrase=True)],
        prefix,
        any_of,
    )


def search(
    settings: Settings,
    query: Query,
    reporter: Reporter = SILENT,
    *,
    within: Sequence[str | os.PathLike[str]] = (),
    limit: int | None = None,
    boxes: bool = False,
    rebuild: bool = False,
    store_protected_text: bool = False,
) -> SearchResults:
    """Bring the index up to date, and ask it."""
    places = (
        Places((place.uri, place.prefix) for place in map(Source, map(uri_of, within))) if within else None
    )
    with open_catalog(settings) as catalog:
        matches = _matches(catalog, query, places)
        if rebuild:
            texts.forget_extractions(catalog)
        if store_protected_text and load_passwords(settings):
            release_withheld_text(catalog)
        extract_new_text(catalog, settings, reporter, store_protected_text=store_protected_text)
        update_index(catalog, reporter)
        with summarised(catalog) as summary:
            total = matches.count_pages() if query.phrases else 0
            names = sum(1 for _ in matches.names(query.fts_either_way)) if query.phrases else 0
            gaps = unsearched(catalog, summary, settings)
    hits = _hits(settings, query, places, limit, boxes) if total or names else iter(())
    return SearchResults(hits, total, names, gaps)


def update_index(catalog: Catalog, reporter: Reporter = SILENT) -> None:
    """Index what was extracted or recognised since the last time."""
    queue = search_index.unindexed(catalog)
    contents, left = iter(queue), len(queue)
    if left:
        reporter.start("Indexing", left)
    while left:
        with catalog.transaction():
            deadline = time.monotonic() + _TRANSACTION_SECONDS
            while left and time.monotonic() < deadline:
                (sha256,), left = next(contents), left - 1
                for page in texts.stored_pages(catalog, sha256):
                    search_index.index_page(catalog, sha256, page.number, _terms_of(page))
                search_index.mark_indexed(catalog, sha256)
                reporter.advance()
    while search_index.unindexed_names(catalog):
        with catalog.transaction():
            names = search_index.unindexed_names(catalog).items()
            search_index.index_names(catalog, ((key, index_terms(_name_of(at))) for key, at in names))


def _matches(catalog: Catalog, query: Query, places: Places | None) -> Matches:
    if places:
        search_index.choose(catalog, places)
    return Matches(catalog, query.fts, chosen=bool(places))


def _hits(
    settings: Settings, query: Query, places: Places | None, limit: int | None, boxes: bool
) -> Iterator[Hit]:
    """Yield the matching pages and then the matching names, from a connection of their own."""
    with Catalog(settings.catalog) as catalog, catalog.snapshot(), ExitStack() as stack:
        runner = stack.enter_context(open_local_runner(markdown.KIND, settings)) if boxes else None
        matches = _matches(catalog, query, places)
        for sha256, number in matches.pages(limit):
            for page in texts.stored_pages(catalog, sha256, number):
                text, source = _searchable(page)
                in_comment = bool(page.comments) and not _has_a_phrase(text, query)
                around = snippet(page.comments if in_comment else text, query.phrases, query.prefix)
                found = boxes_of_hit(runner, catalog, sha256, page, query) if runner else None
                for location in locations_of(catalog, sha256):
                    if places is None or location in places:
                        yield Hit(
                            location, sha256, number, around, source, in_comment=in_comment, boxes=found
                        )
        for location, digest in islice(matches.names(query.fts_either_way), limit or None):
            yield Hit(location, digest, 1, _name_of(location), TextSource.OWN, in_name=True)


def _name_of(location: Location) -> str:
    return PurePath(str(location)).name


def _has_a_phrase(text: str, query: Query) -> bool:
    terms, end = f" {index_terms(text)} ", "" if query.prefix else " "
    return any(f" {' '.join(phrase)}{end}" in terms for phrase in query.phrases)


def _terms_of(page: StoredPage) -> str:
    return " ".join(index_terms(text) for text in (_searchable(page).text, page.comments) if text)


def _searchable(page: StoredPage) -> PageText:
    return searchable_text(page.own or "", page.classified, page.ocr_result)
