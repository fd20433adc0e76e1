"""A file session in pdf-inspector's terms."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from msgspec.structs import asdict

from ocrtriage.api.arguments import FileSource, caller_location, check_settings, open_source
from ocrtriage.compat import pdf_types
from ocrtriage.compat.pdf_types import Detection, PageOcrReasons, PdfError
from ocrtriage.formats.content import spool
from ocrtriage.formats.file_types import PDF, may_be_pdf
from ocrtriage.formats.sniffing import not_a_pdf
from ocrtriage.jobs import pdf_info
from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.session import FileSession, Target
from ocrtriage.model.results import Verdict
from ocrtriage.settings import Settings
from ocrtriage.workers.base import J, Outcome, R


class PdfSession:
    """One open PDF, for the calls that stand in for pdf-inspector. Every failure is a PdfError."""

    def __init__(self, session: FileSession, target: Target, started: float) -> None:
        self.session, self.target, self._started = session, target, started

    @property
    def elapsed_ms(self) -> int:
        return round((time.monotonic() - self._started) * 1000)

    def detect(self, sample: int | None = None) -> Detection:
        """Classify the PDF, or `sample` of its pages, and put the result in pdf-inspector's terms."""
        settings = check_settings(self.session.settings, sample)
        result = self.session.classify_held(self.target.locations[0], sample)
        if not result.verdict.judged:
            raise pdf_types.error_for(result)
        if result.media_type != PDF.media_type:
            raise PdfError(f"Not a PDF: it is {result.media_type}, a container. Use `ocrtriage extract`")
        [info] = results_of(self.session.run(pdf_info.KIND, [PageBatch(*self.target, ())]))
        pdf_type, confidence = pdf_types.type_of(result.pages, settings)
        flagged = [page for page in result.pages if page.needs_ocr]
        if not flagged and result.verdict is not Verdict.SKIP and result.members:
            pdf_type, confidence = pdf_types.PdfType.MIXED, 0.5  # for the sake of an attachment
        return Detection(
            pdf_type=pdf_type,
            confidence=confidence,
            page_count=result.page_count,
            pages_sampled=len(result.pages),
            pages_with_text=sum(pdf_types.has_usable_text(page, settings) for page in result.pages),
            ocr_recommended=result.verdict is not Verdict.SKIP,
            pages_needing_ocr=[page.number for page in flagged],
            ocr_reasons_by_page=[
                PageOcrReasons(page.number, [pdf_types.reason_name(page)]) for page in flagged
            ],
            has_encoding_issues=any(page.has_wrong_text for page in flagged),
            processing_time_ms=self.elapsed_ms,
            result=result,
            **asdict(info),
        )


@contextmanager
def open_session(
    source: FileSource, settings: Settings, passwords: Sequence[str] = (), *, isolate: bool = True
) -> Iterator[PdfSession]:
    """Read a PDF and open a session on it. Raises PdfError if it cannot be read, or is no PDF."""
    started, is_pdf = time.monotonic(), partial(may_be_pdf, named_pdf=True)
    try:
        with open_source(source, settings) as file:
            content = spool(file, is_pdf)
    except OSError as error:
        name = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        raise PdfError(f"IO error: {name}{error.strerror or error}") from error
    with content.file, FileSession(settings, passwords, content, isolate=isolate) as session:
        if not is_pdf(content.head):
            raise pdf_types.error_for(not_a_pdf(content.head, named_pdf=True))
        yield PdfSession(session, Target(str(content.sha256), (caller_location(content.file),)), started)


def results_of(outcomes: Iterable[Outcome[J, R]]) -> Iterator[R]:
    """Yield each job's result. Raises PdfError at the first that failed."""
    for outcome in outcomes:
        if outcome.result is None:
            raise PdfError(f"PDF parsing error: {outcome.problem and outcome.problem.message}")
        yield outcome.result
