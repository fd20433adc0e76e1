"""OCR one skipped page in full, and look for its words in the page's own text."""

from ocrtriage.audit.comparison import compare
from ocrtriage.checks import Finding, PageCheck
from ocrtriage.ocr.engines import open_engine
from ocrtriage.runners.base import Context, JobKind
from ocrtriage.workflows.opening import open_any
from ocrtriage.workflows.page_batches import PageBatch


class AuditJob(PageBatch, frozen=True):
    """It holds one page."""

    language: str
    dpi: int


KIND = JobKind(__name__, AuditJob, PageCheck)


def run(job: AuditJob, context: Context) -> PageCheck:
    from ocrtriage.ocr.recognise import recognise_page
    from ocrtriage.pdf.document import Document
    from ocrtriage.pdf.native_text import native_text

    [number] = job.pages
    with Document(open_any(job.sha256, job.locations, context), context.passwords) as document:
        recognition = recognise_page(document, number, open_engine("tesseract", job.language), dpi=job.dpi)
        if recognition.error is not None:
            return PageCheck(Finding.UNCHECKED, error=recognition.error)
        with document.page(number) as page:
            size = page.get_size()
        return compare(recognition.lines, native_text(document, number), size)
