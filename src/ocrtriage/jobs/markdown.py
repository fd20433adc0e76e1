"""Convert some pages of one content to Markdown and layout trees."""

from msgspec.structs import replace

from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_file
from ocrtriage.text.markdown.records import PageInput, PageMarkdown
from ocrtriage.workers.base import Context, JobKind, Outcome


class ConvertJob(PageBatch, frozen=True):
    inputs: dict[int, PageInput]
    compact: bool = False
    words: bool = False
    """Also return each page's layout tree, with its words and their boxes."""


KIND = JobKind(__name__, ConvertJob, list[PageMarkdown], batch_size=0)


def run(job: ConvertJob, context: Context) -> list[PageMarkdown]:
    file = open_file(job.sha256, job.locations, context)
    if not file.has_pictures:
        from ocrtriage.text.hyphenation import with_words_joined
        from ocrtriage.text.markdown.documents import document_page

        pages = [document_page(page, *file.text_page(page), context.heartbeat) for page in job.pages]
        return [replace(page, markdown=with_words_joined(page.markdown, is_markdown=True)) for page in pages]
    from ocrtriage.text.markdown.pages import convert_pages

    pdf, inputs = file.as_pdf(context.heartbeat), [job.inputs[page] for page in job.pages]
    return convert_pages(
        pdf, context.passwords, inputs, compact=job.compact, words=job.words, heartbeat=context.heartbeat
    )


def pages_of(outcome: Outcome[ConvertJob, list[PageMarkdown]]) -> list[PageMarkdown]:
    """A job's pages. If it failed, each is only a marker that says so."""
    return outcome.result or [PageMarkdown.missing(n, "could not be converted") for n in outcome.job.pages]
