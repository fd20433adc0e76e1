"""Tell why text must not be appended to a PDF, if there is a reason."""

from msgspec import Struct

from ocrtriage.jobs.opening import open_pdf
from ocrtriage.model.locations import Location
from ocrtriage.workers.base import Context, JobKind


class AppendableJob(Struct, frozen=True):
    sha256: str
    locations: tuple[Location, ...]


KIND = JobKind(__name__, AppendableJob, str, batch_size=0)


def run(job: AppendableJob, context: Context) -> str:
    """Say why text must not be appended to the PDF. Empty if it may be."""
    from pikepdf import PdfError

    from ocrtriage.ocr.searchable_pdf.signatures import is_signed
    from ocrtriage.pdf.incremental import DAMAGED, obstacle_to_appending
    from ocrtriage.pdf.objects import open_objects

    source = open_pdf(job.sha256, job.locations, context)
    try:
        if (opened := open_objects(source, context.passwords)) is None:
            return "it needs a password that was not given"
        with opened[0] as pdf:
            return "it is signed" if is_signed(pdf) else obstacle_to_appending(pdf, source) or ""
    except PdfError:
        return DAMAGED
