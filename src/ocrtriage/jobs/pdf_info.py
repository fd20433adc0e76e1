"""Read a PDF's document information."""

from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_pdf
from ocrtriage.model.pdf_info import PdfInfo
from ocrtriage.workers.base import Context, JobKind

KIND = JobKind(__name__, PageBatch, PdfInfo, batch_size=0)


def run(job: PageBatch, context: Context) -> PdfInfo:
    from ocrtriage.pdf.info import read_info

    return read_info(open_pdf(job.sha256, job.locations, context), context.passwords)
