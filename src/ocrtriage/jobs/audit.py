"""OCR one skipped page in full, and look for its words in the page's native text."""

from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_pdf
from ocrtriage.model.labels import Finding, PageCheck
from ocrtriage.ocr.audit import compare
from ocrtriage.ocr.engines import open_engine
from ocrtriage.workers.base import Context, JobKind


class AuditJob(PageBatch, frozen=True):
    """It holds one page."""

    language: str
    dpi: int


KIND = JobKind(__name__, AuditJob, PageCheck)


def run(job: AuditJob, context: Context) -> PageCheck:
    from ocrtriage.ocr.recognise import recognise_page
    from ocrtriage.pdf.document import PdfiumDocument
    from ocrtriage.pdf.native_text import native_text

    [number] = job.pages
    with PdfiumDocument(open_pdf(job.sha256, job.locations, context), context.passwords) as document:
        ocr_result = recognise_page(document, number, open_engine("tesseract", job.language), dpi=job.dpi)
        if ocr_result.error is not None:
            return PageCheck(Finding.UNCHECKED, error=ocr_result.error)
        with document.page(number) as page:
            size = page.get_size()
        return compare(ocr_result.lines, native_text(document, number), size)
