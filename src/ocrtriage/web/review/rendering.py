"""Render and OCR pages for the review page, in worker processes so that a bad file cannot crash it."""

from contextlib import ExitStack
from queue import LifoQueue
from typing import Generic, Self

from ocrtriage.detect.describe import describe, reason_in_words
from ocrtriage.detect.markings import Mark, boxes_of, has_doubtful_text, is_a_lines_worth
from ocrtriage.jobs import compare, draw
from ocrtriage.jobs.audit import AuditJob
from ocrtriage.jobs.marked_lines import ink_rows, split_lines
from ocrtriage.jobs.running import open_local_runner
from ocrtriage.settings import Settings
from ocrtriage.web.review.records import PageDetails
from ocrtriage.web.review.session import CatalogPage, PageNotShownError
from ocrtriage.wording import counted
from ocrtriage.workers.base import J, JobKind, R, Runner

# So that one slow page does not hold up the others. A worker is started only when the rest are busy.
_DRAW_WORKERS, _OCR_WORKERS = 3, 2


class PageRenderer:
    """Draws and OCRs pages in worker processes. Thread-safe. A page that fails raises PageError."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._stack = settings, ExitStack()
        self._draw_workers = _WorkerPool(draw.KIND, _DRAW_WORKERS, settings, self._stack)
        self._ocr_workers = _WorkerPool(compare.KIND, _OCR_WORKERS, settings, self._stack)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def details(self, target: CatalogPage) -> PageDetails:
        """Draw the page, and gather all that the review page shows of it."""
        page, miss = target.detected, target.miss
        drawing = self._draw(target, None)
        has_much_minor_ink = is_a_lines_worth(boxes_of(drawing.markings, Mark.MINOR_INK), drawing.size)
        missed_words = boxes_of(drawing.markings, Mark.MISSED)
        failed_lines, other_lines = split_lines(drawing.lines, [*page.evidence.wrong_words, *missed_words])
        return PageDetails(
            flagged=page.needs_ocr,
            reason=reason_in_words(page),
            confidence=page.confidence,
            facts=describe(page),
            audit=f"An audit read {counted(miss.missing_words, 'word')} here that the text lacks."
            if miss
            else None,
            compares_at_once=bool(miss) or has_doubtful_text(page) or has_much_minor_ink,
            image=drawing.image,
            size=drawing.size,
            markings=drawing.markings,
            failed_lines=failed_lines,
            other_lines=other_lines,
            text_is_cut=drawing.text_is_cut,
            ink=ink_rows(drawing.lines, drawing.markings, Mark.INK),
            unmatched_ink=ink_rows(drawing.lines, drawing.markings, Mark.UNMATCHED_INK),
            minor_ink=ink_rows(drawing.lines, drawing.markings, Mark.MINOR_INK),
        )

    def view(self, target: CatalogPage, view: draw.View) -> bytes:
        return self._draw(target, view).image

    def comparison(self, target: CatalogPage) -> compare.Comparison:
        pages, settings = (target.detected.number,), self._settings
        return self._ocr_workers.run(
            AuditJob(target.sha256, target.locations, pages, settings.language, settings.ocr_dpi)
        )

    def _draw(self, target: CatalogPage, view: draw.View | None) -> draw.DrawnPage:
        sha256, locations, page, miss = target
        missed_words = miss.boxes if miss else ()
        return self._draw_workers.run(
            draw.DrawJob(sha256, locations, (page.number,), page, missed_words, view)
        )


class _WorkerPool(Generic[J, R]):
    def __init__(self, kind: JobKind[J, R], count: int, settings: Settings, stack: ExitStack) -> None:
        self._idle: LifoQueue[Runner[J, R]] = LifoQueue()
        for _ in range(count):
            self._idle.put(stack.enter_context(open_local_runner(kind, settings)))

    def run(self, job: J) -> R:
        """Wait for an idle runner, run the job on it, and return the result. Raises PageError."""
        runner = self._idle.get()
        try:
            [outcome] = runner.run([job])
        finally:
            self._idle.put(runner)
        if outcome.result is None:
            raise PageNotShownError(outcome.problem.message if outcome.problem else "no cause is known")
        return outcome.result
