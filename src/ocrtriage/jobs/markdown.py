"""Markdown for some pages of a content that is in the catalog."""

from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import document_text, open_any
from ocrtriage.text.markdown.records import PageInput, PageMarkdown
from ocrtriage.workers.base import Context, JobKind


class ConvertJob(PageBatch, frozen=True):
    inputs: dict[int, PageInput]


KIND = JobKind(__name__, ConvertJob, list[PageMarkdown], batch_size=0)


def run(job: ConvertJob, context: Context) -> list[PageMarkdown]:
    from ocrtriage.text.markdown.pages import convert_pages, plain_page

    if (text := document_text(job.sha256, job.locations, context)) is not None:
        return [plain_page(text)]
    file, inputs = open_any(job.sha256, job.locations, context), [job.inputs[page] for page in job.pages]
    return convert_pages(file, context.passwords, inputs, heartbeat=context.heartbeat)
