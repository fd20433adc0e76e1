"""Markdown for a whole catalog, with its stored OCR text."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from ocrtriage.catalog.analyses import load_result
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import iter_contents, places_of
from ocrtriage.catalog.texts import stored_pages
from ocrtriage.jobs.batches import run_batches
from ocrtriage.jobs.markdown import KIND, ConvertJob, pages_of
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.model.records import FileRecord
from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings
from ocrtriage.text.markdown.records import PageInput, PageMarkdown

_PROTECTED = "is password-protected, so its text is not written"


@dataclass
class Converted:
    files: list[FileRecord]
    """Those that have this content."""
    pages: list[PageMarkdown] = field(default_factory=list)
    problem: str | None = None
    """Why some pages have only a marker."""


def convert_catalog(
    catalog: Catalog, verdicts: Collection[Verdict], settings: Settings
) -> Iterator[Converted]:
    """Each distinct content that has pages, in any order."""
    begun: dict[str, Converted] = {}

    def jobs() -> Iterator[ConvertJob]:
        for files in iter_contents(catalog, verdicts):
            if files[0].page_count and not _withheld(catalog, files[0]):
                begun[str(files[0].sha256)] = Converted(files)
                yield _job(catalog, str(files[0].sha256))

    for files in iter_contents(catalog, verdicts):
        if _withheld(catalog, files[0]):
            numbers = range(1, files[0].page_count + 1)
            yield Converted(files, [PageMarkdown.missing(number, _PROTECTED) for number in numbers])
    with open_local_runner(KIND, settings) as runner:
        for outcomes in run_batches(runner, jobs()):
            for outcome in outcomes:
                content = begun[outcome.job.sha256]
                content.pages += pages_of(outcome)
                if outcome.problem:
                    content.problem = outcome.problem.message
                if len(content.pages) == content.files[0].page_count:
                    content.pages.sort(key=lambda page: page.page)
                    yield begun.pop(outcome.job.sha256)


def _withheld(catalog: Catalog, file: FileRecord) -> bool:
    """A protected file's text goes to disk only once the user has agreed to store it."""
    pages = stored_pages(catalog, str(file.sha256))
    return file.needed_password and all(page.own is None and page.ocr_result is None for page in pages)


def _job(catalog: Catalog, sha256: str) -> ConvertJob:
    result = load_result(catalog, sha256)
    assert result
    readings = {page.number: page.ocr_result for page in stored_pages(catalog, sha256)}
    inputs = {page.number: PageInput(page, readings[page.number]) for page in result.pages}
    return ConvertJob(sha256, places_of(catalog, sha256), tuple(inputs), inputs)
