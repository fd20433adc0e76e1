"""Extract some pages' native text."""

from msgspec import Struct

from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_file
from ocrtriage.workers.base import Context, JobKind


class ExtractJob(PageBatch, frozen=True):
    flagged: frozenset[int]
    """OCR will read these pages' annotations, so they are left out here."""


class Extracted(Struct, frozen=True, array_like=True):
    page: int
    text: str
    error: str | None = None


KIND = JobKind(__name__, ExtractJob, list[Extracted], batch_size=0)


def run(job: ExtractJob, context: Context) -> list[Extracted]:
    from ocrtriage.pdf.document import LockedError, PdfiumDocument, UnreadableError
    from ocrtriage.pdf.native_text import native_text

    file = open_file(job.sha256, job.locations, context)
    if not file.has_pictures:
        return [Extracted(page, file.text()) for page in job.pages]
    try:
        document = PdfiumDocument(file.as_pdf(context.heartbeat), context.passwords)
    except LockedError:
        raise  # another run may have the password
    except UnreadableError as error:
        return [Extracted(page, "", str(error)) for page in job.pages]
    texts = []
    with document:
        for page in job.pages:
            context.heartbeat()
            try:
                texts.append(
                    Extracted(page, native_text(document, page, annotations=page not in job.flagged))
                )
            except UnreadableError as error:
                texts.append(Extracted(page, "", str(error)))
    return texts
