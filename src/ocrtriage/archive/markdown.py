"""Markdown for a catalog's contents, with their stored OCR text. It is made when first needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ocrtriage.catalog import markdown
from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.revisions import revision_of
from ocrtriage.catalog.texts import stored_pages
from ocrtriage.jobs.batches import run_batches
from ocrtriage.jobs.markdown import KIND, ConvertJob, pages_of
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.settings import Settings
from ocrtriage.text.markdown.records import PageInput, PageMarkdown


@dataclass
class Converted:
    revision: int | None
    page_count: int
    pages: list[PageMarkdown] = field(default_factory=list)
    problem: str | None = None
    """Why some pages have only a marker."""


def convert(
    catalog: Catalog, contents: Sequence[str], settings: Settings, *, words: bool = False
) -> dict[str, Converted]:
    """Convert these contents to Markdown and cache it. Returns those that failed, which are not cached."""
    unstored: dict[str, Converted] = {}

    def jobs() -> Iterator[ConvertJob]:
        for sha256 in contents:
            revision = revision_of(catalog, sha256)
            inputs = {p.number: PageInput(p.classified, p.ocr_result) for p in stored_pages(catalog, sha256)}
            if inputs:
                unstored[sha256] = Converted(revision, len(inputs))
                yield ConvertJob(sha256, places_of(catalog, sha256), tuple(inputs), inputs, words=words)

    if not contents:
        return {}
    with open_local_runner(KIND, settings) as runner:
        for outcomes in run_batches(runner, jobs()):
            with catalog.transaction():
                for outcome in outcomes:
                    content = unstored[sha256 := outcome.job.sha256]
                    content.pages += pages_of(outcome)
                    content.pages.sort(key=lambda page: page.page)
                    content.problem = outcome.problem.message if outcome.problem else content.problem
                    if len(content.pages) == content.page_count and not content.problem:
                        markdown.store_markdown(
                            catalog, sha256, content.revision, unstored.pop(sha256).pages, words=words
                        )
    return unstored
