"""Extract some pages' native text, and what the file says about itself."""

from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from ocrtriage.document.opening import OpenFile
from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_file
from ocrtriage.model.properties import Properties
from ocrtriage.workers.base import Context, JobKind


class ExtractJob(PageBatch, frozen=True):
    flagged: frozenset[int]
    """OCR will read these pages' annotations, so they are left out here."""
    properties: bool = False

    def retries(self) -> list[Self]:
        if self.properties and self.pages:
            return [replace(self, properties=False), replace(self, pages=())]
        return super().retries()


class Extracted(Struct, frozen=True, array_like=True):
    page: int
    text: str
    error: str | None = None


class Extraction(Struct, frozen=True, array_like=True):
    pages: list[Extracted]
    properties: Properties | None = None


KIND = JobKind(__name__, ExtractJob, Extraction, batch_size=0)


def run(job: ExtractJob, context: Context) -> Extraction:
    file = open_file(job.sha256, job.locations, context)
    return Extraction(_texts(job, file, context), _properties(file, context) if job.properties else None)


def _properties(file: OpenFile, context: Context) -> Properties:
    from ocrtriage.pdf.document import LockedError, UnreadableError

    try:
        return file.properties(context.passwords)
    except LockedError:
        raise
    except UnreadableError:
        return Properties()


def _texts(job: ExtractJob, file: OpenFile, context: Context) -> list[Extracted]:
    from ocrtriage.pdf.document import LockedError, PdfiumDocument, UnreadableError
    from ocrtriage.pdf.native_text import native_text

    if not (file.has_pictures and job.pages):
        return [Extracted(page, file.text_page(page).text) for page in job.pages]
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
