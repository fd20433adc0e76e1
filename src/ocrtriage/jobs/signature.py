"""Tell whether a PDF is digitally signed."""

from msgspec import Struct

from ocrtriage.jobs.opening import open_pdf
from ocrtriage.model.locations import Location
from ocrtriage.workers.base import Context, JobKind


class SignatureJob(Struct, frozen=True):
    sha256: str
    locations: tuple[Location, ...]


KIND = JobKind(__name__, SignatureJob, bool, batch_size=0)


def run(job: SignatureJob, context: Context) -> bool:
    import pikepdf

    from ocrtriage.ocr.searchable_pdf.signatures import is_signed
    from ocrtriage.pdf.document import PdfiumDocument

    source = open_pdf(job.sha256, job.locations, context)
    with PdfiumDocument(source, context.passwords) as document:
        password = document.password or ""
    source.seek(0)
    with pikepdf.open(source, password=password) as pdf:
        return is_signed(pdf)
