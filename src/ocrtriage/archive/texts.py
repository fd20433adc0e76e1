"""Each page's best text, for a whole catalog. `scan` stores none: it is extracted when first needed."""

import time
from collections.abc import Container, Iterable, Iterator

from msgspec.structs import replace

from ocrtriage.archive.summary import saved_summary
from ocrtriage.catalog import texts
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.texts import StoredPage, Unextracted
from ocrtriage.jobs.batches import in_batches, lost_its_worker, run_batches
from ocrtriage.jobs.native_text import BATCH_PAGES, KIND, Extracted, Extraction, ExtractJob
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.progress import SILENT, Reporter
from ocrtriage.model.properties import Properties
from ocrtriage.model.records import PageRecord
from ocrtriage.settings import Settings
from ocrtriage.text.best import PageText, best_text, language_of_page
from ocrtriage.text.hyphenation import with_words_joined
from ocrtriage.workers.base import Outcome

_COMMIT_SECONDS = 0.5
_Outcome = Outcome[ExtractJob, Extraction]


def text_of(page: StoredPage) -> PageText:
    """A stored page's best text, native or recognised, with hyphenated words joined."""
    text, source = best_text(page.own or "", page.classified, page.ocr_result)
    return PageText(with_words_joined(text), source)


def has_text(page: StoredPage) -> bool:
    """Whether the page's text has been stored, even if it is empty."""
    return page.own is not None or bool(page.ocr_result and page.ocr_result.lines)


def with_best_text(catalog: Catalog, records: Iterable[PageRecord]) -> Iterator[PageRecord]:
    """Yield the records with their text, its source and its language filled in."""
    for record in records:
        [page] = texts.stored_pages(catalog, record.sha256, record.number)
        text, source = text_of(page) if has_text(page) else (None, None)
        language = language_of_page(text or "", page.classified, page.ocr_result)
        yield replace(record, text=text, text_source=source, language=language)


def extract_new_text(
    catalog: Catalog,
    settings: Settings,
    reporter: Reporter = SILENT,
    *,
    store_protected_text: bool = False,
    only: Container[str] | None = None,
) -> None:
    """Extract and store the native text of every content that lacks it, or of those in `only`."""
    saved = saved_summary(catalog)
    if saved and not saved.gaps.has_text_to_extract(protected_too=store_protected_text):
        return
    if contents := texts.without_text(catalog, protected_too=store_protected_text):
        reporter.start("Reading new text", contents.total("page_count"), "pages")
        chosen = (Unextracted._make(row) for row in contents if only is None or row[0] in only)
        extract(catalog, chosen, settings, reporter)


def extract(
    catalog: Catalog, contents: Iterable[Unextracted], settings: Settings, reporter: Reporter = SILENT
) -> None:
    """Extract and store these contents' native text. A file out of reach is tried again the next time."""
    with open_local_runner(KIND, settings) as runner:
        for outcomes in _gathered(run_batches(runner, _jobs(catalog, contents, reporter))):
            with catalog.transaction():
                for outcome in outcomes:
                    _store(catalog, outcome)
            reporter.advance(sum(len(outcome.job.pages) for outcome in outcomes))


def _gathered(batches: Iterable[list[_Outcome]]) -> Iterator[list[_Outcome]]:
    """Regroup outcomes into batches of about half a second, since a commit costs more than a small file."""
    held: list[_Outcome] = []
    due = time.monotonic() + _COMMIT_SECONDS
    for outcomes in batches:
        held += outcomes
        if time.monotonic() >= due:
            yield held
            held, due = [], time.monotonic() + _COMMIT_SECONDS
    yield held


def _jobs(catalog: Catalog, contents: Iterable[Unextracted], reporter: Reporter) -> Iterator[ExtractJob]:
    """Yield jobs for each content's unextracted pages. The first of a content also reads its properties."""
    for content in contents:
        sha256, properties = content.sha256, bool(content.lacks_properties)
        pages, places = dict(texts.pages_to_extract(catalog, sha256)), places_of(catalog, sha256)
        reporter.advance(content.page_count - len(pages))
        for batch in list(in_batches(list(pages), BATCH_PAGES)) or [()]:
            yield ExtractJob(
                sha256, places, batch, frozenset(page for page in batch if pages[page]), properties
            )
            properties = False


def _store(catalog: Catalog, outcome: _Outcome) -> None:
    """Store what a job extracted. If it killed its worker, store that as each page's error."""
    job, found = outcome.job, outcome.result
    if outcome.problem and lost_its_worker(outcome):
        # Remembered, or every search would wait for the same page to hang.
        pages = [Extracted(page, "", outcome.problem.message) for page in job.pages]
        found = Extraction(pages, Properties() if job.properties else None)
    if found:
        store_extraction(catalog, job.sha256, found)


def store_extraction(catalog: Catalog, sha256: str, found: Extraction) -> None:
    for page in found.pages:
        texts.store_native_text(catalog, sha256, page.page, page.text, page.error, page.comments)
    if found.properties:
        texts.store_properties(catalog, sha256, found.properties)
    texts.settle_extraction(catalog, sha256)
