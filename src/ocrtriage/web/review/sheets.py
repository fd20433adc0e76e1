"""Drawing and reading pages for the review page: in worker processes, never in the server's."""

from contextlib import ExitStack
from queue import LifoQueue
from typing import Generic, Self

from ocrtriage.detect.describe import describe
from ocrtriage.detect.markings import Mark, has_doubtful_text, is_a_lines_worth
from ocrtriage.jobs import compare, draw
from ocrtriage.jobs.audit import AuditJob
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.settings import Settings
from ocrtriage.web.review.evidence import ink_rows, split_lines
from ocrtriage.web.review.records import Sheet
from ocrtriage.web.review.session import PageError, Subject
from ocrtriage.wording import counted
from ocrtriage.workers.base import J, JobKind, R, Runner

# So that one slow page does not hold up the others. A worker is started only when the rest are busy.
_DRAWERS, _READERS = 3, 2


class Sheets:
    """Safe for threads. What fails raises PageError."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._stack = settings, ExitStack()
        self._drawers = _Workers(draw.KIND, _DRAWERS, settings, self._stack)
        self._readers = _Workers(compare.KIND, _READERS, settings, self._stack)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def sheet(self, subject: Subject) -> Sheet:
        page, miss = subject.detected, subject.miss
        drawing = self._draw(subject, None)
        passed = (marking.boxes for marking in drawing.markings if marking.kind is Mark.MINOR_INK)
        has_passed_a_line = is_a_lines_worth(next(passed, ()), drawing.size)
        failed_lines, other_lines = split_lines(drawing.lines, drawing.markings)
        return Sheet(
            flagged=page.needs_ocr,
            reason=page.reason.meaning,
            confidence=page.confidence,
            facts=describe(page),
            audit=f"An audit read {counted(miss.missing_words, 'word')} here that the text lacks."
            if miss
            else None,
            wants_comparison=bool(miss) or has_doubtful_text(page) or has_passed_a_line,
            image=drawing.image,
            size=drawing.size,
            markings=drawing.markings,
            failed_lines=failed_lines,
            other_lines=other_lines,
            text_is_cut=drawing.text_is_cut,
            ink=ink_rows(drawing.lines, drawing.markings, Mark.INK),
            minor_ink=ink_rows(drawing.lines, drawing.markings, Mark.MINOR_INK),
        )

    def view(self, subject: Subject, view: draw.View) -> bytes:
        return self._draw(subject, view).image

    def comparison(self, subject: Subject) -> compare.Comparison:
        pages, settings = (subject.detected.number,), self._settings
        return self._readers.run(
            AuditJob(subject.sha256, subject.locations, pages, settings.language, settings.ocr_dpi)
        )

    def _draw(self, subject: Subject, view: draw.View | None) -> draw.Drawing:
        sha256, locations, page, miss = subject
        missed_words = miss.boxes if miss else ()
        return self._drawers.run(draw.DrawJob(sha256, locations, (page.number,), page, missed_words, view))


class _Workers(Generic[J, R]):
    def __init__(self, kind: JobKind[J, R], count: int, settings: Settings, stack: ExitStack) -> None:
        self._idle: LifoQueue[Runner[J, R]] = LifoQueue()
        for _ in range(count):
            self._idle.put(stack.enter_context(open_local_runner(kind, settings)))

    def run(self, job: J) -> R:
        runner = self._idle.get()
        try:
            [outcome] = runner.run([job])
        finally:
            self._idle.put(runner)
        if outcome.result is None:
            raise PageError(outcome.problem.message if outcome.problem else "no cause is known")
        return outcome.result
