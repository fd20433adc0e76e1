"""Tell whether a PDF is digitally signed."""

from contextlib import ExitStack

from msgspec import Struct

from ocrtriage.jobs.opening import open_pdf
from ocrtriage.model.locations import Location
from ocrtriage.workers.base import Context, JobKind


class SignatureJob(Struct, frozen=True):
    sha256: str
    locations: tuple[Location, ...]


KIND = JobKind(__name__, SignatureJob, bool, batch_size=0)


def run(job: SignatureJob, context: Context) -> bool:
    from ocrtriage.ocr.searchable_pdf.signatures import is_signed
    from ocrtriage.pdf import opening

    source = open_pdf(job.sha256, job.locations, context)
    with ExitStack() as stack:
        return is_signed(opening.open_pdf(source, context.passwords, stack).pdf)
