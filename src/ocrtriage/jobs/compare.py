"""OCR a page for a reviewer, and set the lines that differ beside what they extract as."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from ocrtriage.errors import OcrtriageError
from ocrtriage.jobs.audit import AuditJob
from ocrtriage.jobs.opening import open_pdf
from ocrtriage.jobs.placed_text import TextLine, place_lines, text_at
from ocrtriage.language.terms import spellings_of
from ocrtriage.model.evidence import Box
from ocrtriage.model.labels import Finding
from ocrtriage.ocr.engines import AUDIT_ENGINE, open_engine
from ocrtriage.workers.base import Context, JobKind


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
    """OCR the page, and return the lines with words that its native text lacks. Raises if OCR fails."""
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
            lines = place_lines(text.split("\n"), canvas)
    check = check_page(reading, text, size)
    doubt = None if check.finding is Finding.MISS else check.error
    return Comparison(list(differences(lacking_lines(reading, text, size), lines)), doubt)


def differences(
    lacking: Iterable[tuple[list[tuple[str, bool]], Box]], lines: Sequence[TextLine]
) -> Iterator[Difference]:
    """Yield each OCR line in `lacking` with the native text at its box, if that text lacks its words too.

    The audit counts words over the whole page, so it may blame a repeat that is right where it stands.
    """
    for read, box in lacking:
        extracted = text_at(lines, box)
        terms = set(spellings_of(extracted))
        words = [(word, lacks and not terms.issuperset(spellings_of(word))) for word, lacks in read]
        if any(lacks for _, lacks in words):
            yield Difference(words, box, extracted)
