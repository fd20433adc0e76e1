"""OCR a page for a reviewer, and set the lines that differ beside what they extract as."""

from typing import TYPE_CHECKING

from msgspec import Struct

from ocrtriage.errors import OcrtriageError
from ocrtriage.jobs.audit import AuditJob
from ocrtriage.jobs.opening import open_pdf
from ocrtriage.model.evidence import Box
from ocrtriage.model.labels import Finding
from ocrtriage.ocr.engines import AUDIT_ENGINE, open_engine
from ocrtriage.workers.base import Context, JobKind

if TYPE_CHECKING:
    from ocrtriage.pdf.canvas import Canvas


class Difference(Struct, frozen=True):
    words: list[tuple[str, bool]]
    """As OCR read them, each with whether the page's text lacks it."""
    box: Box
    extracted: str


class Comparison(Struct, frozen=True):
    differences: list[Difference]
    doubt: str | None
    """Why there may be more."""


KIND = JobKind(__name__, AuditJob, Comparison, batch_size=0)


def run(job: AuditJob, context: Context) -> Comparison:
    from ocrtriage.ocr.recognise import recognise_page
    from ocrtriage.pdf.canvas import open_canvas
    from ocrtriage.pdf.document import PdfiumDocument
    from ocrtriage.pdf.native_text import native_text
    from ocrtriage.text.audit.check import check_page, lacking_lines

    [number] = job.pages
    with PdfiumDocument(open_pdf(job.sha256, job.locations, context), context.passwords) as document:
        reading = recognise_page(document, number, open_engine(AUDIT_ENGINE, job.language), dpi=job.dpi)
        if reading.error is not None:
            raise OcrtriageError(reading.error)
        with document.page(number) as page:
            size = page.get_size()
        text = native_text(document, number)
        with open_canvas(document, number) as canvas:
            differences = [
                Difference(words, box, _extracted(canvas, box, size))
                for words, box in lacking_lines(reading, text, size)
            ]
    check = check_page(reading, text, size)
    return Comparison(differences, None if check.finding is Finding.MISS else check.error)


def _extracted(canvas: "Canvas", box: Box, size: tuple[float, float]) -> str:
    """Along the middle of the line, whose edges touch the next ones, and a little past its ends."""
    left, top, right, bottom = (edge * side for edge, side in zip(box, size * 2, strict=True))
    thickness = min(right - left, bottom - top)
    along, across = thickness, -thickness / 3
    x, y = (across, along) if right - left < bottom - top else (along, across)
    return canvas.text((left - x, top - y, right + x, bottom + y))
