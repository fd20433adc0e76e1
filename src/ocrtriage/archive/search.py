"""Find pages by their text and comments, and files by their names, and say what could not be searched."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import NamedTuple

from ocrtriage.archive.exclusion import open_catalog
from ocrtriage.archive.hit_boxes import boxes_of_hit, picture_of_hit, save_picture
from ocrtriage.archive.summary import Summary, summarised
from ocrtriage.archive.texts import extract_new_text
from ocrtriage.catalog import search_index, texts, vocabulary
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.exclusions import count_excluded
from ocrtriage.catalog.faults import open_faults
from ocrtriage.catalog.files import count_outdated, count_waiting, locations_of
from ocrtriage.catalog.forgetting import Places
from ocrtriage.catalog.locations import count_archived
from ocrtriage.catalog.members import count_unlisted, open_places
from ocrtriage.catalog.search_index import Matches, count_unindexed
from ocrtriage.catalog.texts import StoredPage
from ocrtriage.catalog.withholding import release_withheld_text
from ocrtriage.errors import UsageError
from ocrtriage.jobs import draw, markdown
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.layout import Box
from ocrtriage.model.locations import Location
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.model.records import Located
from ocrtriage.model.results import TextSource, Verdict
from ocrtriage.settings import Settings, load_passwords
from ocrtriage.sources.source import Source, uri_of
from ocrtriage.text.best import PageText, searchable_text
from ocrtriage.text.reordering import SEAM
from ocrtriage.text.terms import Query, count_phrases, index_terms, phrases_of, snippet
from ocrtriage.text.widening import Widening, marked_terms, neighbours_of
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
    widened: bool = False
    """The page does not have the words as they were typed, but may well mean them."""
    matched: tuple[str, ...] = ()
    """What a widened hit has in their place, in lower case and without accents or punctuation."""
    image: Path | None = None
    """A picture of the page with the words marked, if one was asked for and could be drawn."""


class SearchResults(Iterator[Hit]):
    """Exact hits, best first, then widened ones, then names. A page comes once for each file that has it."""

    def __init__(
        self, hits: Iterator[Hit], total: int, names: int, unsearched: list[Gap], widened: int = 0
    ) -> None:
        self._hits = hits
        self.total = total
        """Matching pages, whatever the limit. Identical files count once."""
        self.widened = widened
        """How many of those do not have the words as they were typed."""
        self.names = names
        """Files that match by their names alone, whatever the limit."""
        self.unsearched = unsearched
        """What the search did not cover. Empty if every page of every file was searched."""

    def __next__(self) -> Hit:
        return next(self._hits)


class _Asked(NamedTuple):
    """What is wanted of the hits."""

    places: Places | None
    limit: int | None
    boxes: bool
    images: Path | None
    protected_images: bool


def query_of(
    words: Sequence[str],
    excluded: Sequence[str],
    *,
    phrase: bool,
    prefix: bool,
    any_of: bool,
    fuzzy: bool = False,
    near: int | None = None,
) -> Query:
    """Build a query from the user's words.

    With `any_of` or `near`, each is a phrase of its own, as each `excluded` is.
    """
    for word in excluded:
        if not phrases_of([word]):
            raise UsageError(f"--not {word!r} cannot be searched for: only letters and digits are indexed.")
    if near is not None and any_of:
        raise UsageError("--near needs all of the words, so it cannot be used with --any.")
    if near is not None and (not isinstance(near, int) or near < 0):
        raise UsageError(f"--near takes a number of words, 0 or more, and not {near!r}.")
    groups = [[word] for word in words] if any_of or near is not None else [words]
    typed = [each for group in groups for each in phrases_of(group, as_phrase=phrase)]
    return Query(typed, list(excluded), prefix, any_of, fuzzy, near)


def search(
    settings: Settings,
    query: Query,
    reporter: Reporter = SILENT,
    *,
    within: Sequence[str | os.PathLike[str]] = (),
    limit: int | None = None,
    boxes: bool = False,
    images: Path | None = None,
    rebuild: bool = False,
    store_protected_text: bool = False,
) -> SearchResults:
    """Extract and index any new text, then run the query. Pictures go into `images` as hits are taken."""
    if images and images.exists() and not images.is_dir():
        raise UsageError(f"--image needs a folder, and {images} is not one.")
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
        if query.fuzzy:
            vocabulary.complete(catalog, reporter)
        with summarised(catalog) as summary:
            gaps = unsearched(catalog, summary, settings)
            if not query.typed:
                return SearchResults(iter(()), 0, 0, gaps)
            widened = widened_pages(catalog, query, chosen=bool(places))
            total = matches.count_pages() + len(widened)
            names = sum(1 for _ in matches.names(query.fts_either_way, {sha256 for sha256, _ in widened}))
    asked = _Asked(places, limit or None, boxes, images, store_protected_text)
    hits = _hits(settings, query, widened, asked) if total or names else iter(())
    return SearchResults(hits, total, names, gaps, len(widened))


def widened_pages(catalog: Catalog, query: Query, *, chosen: bool = False) -> dict[tuple[str, int], Widening]:
    """Map the hash and number of each page that matches only when widened to how, the fewest edits first."""
    neighbours = neighbours_of(query, partial(vocabulary.terms_of_length, catalog)) if query.fuzzy else {}
    found: dict[tuple[str, int], Widening] = {}
    for edits in sorted({0, int(query.fuzzy)}.union(*(others.values() for others in neighbours.values()))):
        widening = Widening(query, neighbours, edits)
        check = widening.found_in if widening.needs_check else None
        for page in Matches(catalog, widening.fts, chosen=chosen).unranked_pages(check):
            found.setdefault(page, widening)
    return found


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
    """Set up the query for the files in `places`, or for all. Raises if the catalog has none there."""
    if places:
        search_index.choose(catalog, places)
    return Matches(catalog, query.fts, chosen=bool(places))


def _hits(
    settings: Settings, query: Query, widened: dict[tuple[str, int], Widening], asked: _Asked
) -> Iterator[Hit]:
    """Yield the matching pages and then the matching names, from a connection of their own."""
    places, limit, images = asked.places, asked.limit, asked.images
    with Catalog(settings.catalog) as catalog, catalog.snapshot(), ExitStack() as stack:
        placer = (
            stack.enter_context(open_local_runner(markdown.KIND, settings)) if asked.boxes or images else None
        )
        painter = stack.enter_context(open_local_runner(draw.KIND, settings)) if images else None
        matches, typed = _matches(catalog, query, places), query.phrases
        for sha256, number in islice(chain(matches.pages(limit), widened), limit):
            phrases, widening = typed, widened.get((sha256, number))
            if widening:
                phrases = widening.found_in(search_index.terms_of_page(catalog, sha256, number))
            matched = tuple(" ".join(phrase) for phrase in phrases if widening and phrase not in typed)
            for page in texts.stored_pages(catalog, sha256, number):
                text, source = _searchable(page)
                in_comment = bool(page.comments) and not count_phrases(text, phrases, query.prefix)
                around = snippet(page.comments if in_comment else text, phrases, query.prefix, matched)
                boxes = boxes_of_hit(placer, catalog, sha256, page, phrases, query.prefix) if placer else None
                picture = None
                # A picture would open without the file's password.
                if (
                    painter
                    and boxes is not None
                    and (asked.protected_images or open_places(catalog, sha256, 1))
                ):
                    picture = picture_of_hit(painter, catalog, sha256, page, boxes)
                for location in locations_of(catalog, sha256):
                    if places is None or location in places:
                        yield Hit(
                            *(location, sha256, number, around, source),
                            in_comment=in_comment,
                            boxes=boxes,
                            widened=widening is not None,
                            matched=matched,
                            image=save_picture(images, location, number, picture)
                            if images and picture
                            else None,
                        )
        names = matches.names(query.fts_either_way, {sha256 for sha256, _ in widened})
        for location, digest in islice(names, limit):
            yield Hit(location, digest, 1, _name_of(location), TextSource.OWN, in_name=True)


def _name_of(location: Location) -> str:
    return PurePath(str(location)).name


def _terms_of(page: StoredPage) -> str:
    """A page's index terms: those of its text and comments, and OCR's marked terms for widened searches."""
    terms = index_terms(SEAM.join([_searchable(page).text, page.comments or ""]))
    return " ".join(filter(None, [terms, marked_terms(page.ocr_result)]))


def _searchable(page: StoredPage) -> PageText:
    return searchable_text(page.own or "", page.classified, page.ocr_result)
