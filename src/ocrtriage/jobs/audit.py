"""OCR one skipped page in full, and look for its words in the page's native text."""

from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_pdf
from ocrtriage.language.names import AUTO, ENGLISH
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.model.labels import Finding, PageCheck
from ocrtriage.ocr.engines import AUDIT_ENGINE, open_engine
from ocrtriage.workers.base import Context, JobKind


class AuditJob(PageBatch, frozen=True):
    """A batch of one skipped page, to be read in full."""

    language: str
    dpi: int


KIND = JobKind(__name__, AuditJob, PageCheck)


def run(job: AuditJob, context: Context) -> PageCheck:
    """OCR the page, and check the words against its native text."""
    from ocrtriage.ocr.recognise import recognise_page
    from ocrtriage.pdf.document import PdfiumDocument
    from ocrtriage.pdf.native_text import native_text
    from ocrtriage.text.audit.check import check_page, lacking_language, languages_used

    [number] = job.pages
    with PdfiumDocument(open_pdf(job.sha256, job.locations, context), context.passwords) as document:
        # With no hint, the pixels alone choose the language: the native text may be garbage.
        reading = recognise_page(document, number, open_engine(AUDIT_ENGINE, job.language), dpi=job.dpi)
        if reading.error is not None:
            return PageCheck(Finding.UNCHECKED, error=reading.error)
        with document.page(number) as page:
            size = page.get_size()
        text = native_text(document, number)
        check = check_page(reading, text, size)
        if check.finding is Finding.UNCHECKED and job.language == AUTO:
            # The few rows that chose the language may all be names or code.
            language = lacking_language(reading, text)
            if language and language in installed_languages():
                languages = dict.fromkeys([language, *languages_used(reading), ENGLISH])
                engine = open_engine(AUDIT_ENGINE, "+".join(languages))
                reading = recognise_page(document, number, engine, dpi=job.dpi)
                return check if reading.error else check_page(reading, text, size)
        return check
