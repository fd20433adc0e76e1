"""Where on its page a search hit's words stand. The index holds no positions, so the file is read."""

from ocrtriage.catalog.database import Catalog
from ocrtriage.catalog.files import places_of
from ocrtriage.catalog.texts import StoredPage
from ocrtriage.jobs.markdown import ConvertJob, pages_of
from ocrtriage.model.layout import Box
from ocrtriage.text.markdown.records import PageInput, PageMarkdown
from ocrtriage.text.positions import boxes_of_phrases
from ocrtriage.text.terms import Query
from ocrtriage.workers.base import Runner


def boxes_of_hit(
    runner: Runner[ConvertJob, list[PageMarkdown]],
    catalog: Catalog,
    sha256: str,
    page: StoredPage,
    query: Query,
) -> tuple[Box, ...] | None:
    """None if the file cannot be read, or has no positions."""
    inputs = {page.number: PageInput(page.classified, page.ocr_result)}
    [outcome] = runner.run(
        [ConvertJob(sha256, places_of(catalog, sha256), (page.number,), inputs, words=True)]
    )
    layout = pages_of(outcome)[0].layout
    return tuple(boxes_of_phrases(layout.words, query.phrases, query.prefix)) if layout.width else None
