"""Markdown for some pages of one content."""

from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_file
from ocrtriage.text.markdown.records import PageInput, PageMarkdown
from ocrtriage.workers.base import Context, JobKind, Outcome


class ConvertJob(PageBatch, frozen=True):
    inputs: dict[int, PageInput]
    compact: bool = False


KIND = JobKind(__name__, ConvertJob, list[PageMarkdown], batch_size=0)


def run(job: ConvertJob, context: Context) -> list[PageMarkdown]:
    from ocrtriage.text.markdown.pages import convert_pages, plain_page

    file = open_file(job.sha256, job.locations, context)
    if not file.has_pictures:
        return [plain_page(file.text())]
    pdf, inputs = file.as_pdf(context.heartbeat), [job.inputs[page] for page in job.pages]
    return convert_pages(pdf, context.passwords, inputs, compact=job.compact, heartbeat=context.heartbeat)


def pages_of(outcome: Outcome[ConvertJob, list[PageMarkdown]]) -> list[PageMarkdown]:
    """A job that failed leaves a marker on each of its pages."""
    return outcome.result or [PageMarkdown.missing(n, "could not be converted") for n in outcome.job.pages]
