"""Judge one PDF: every page, each at the cheapest layer that is sure."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import BinaryIO

from ocrtriage.detect.content.resources import Library
from ocrtriage.detect.content.streams import limit_qpdf
from ocrtriage.detect.identity import missing_languages
from ocrtriage.detect.opening import RefusedError, open_pdf
from ocrtriage.detect.page_tree import read_page
from ocrtriage.detect.rules import decide
from ocrtriage.detect.survey import survey_page
from ocrtriage.detection_settings import DetectionSettings
from ocrtriage.evidence import Evidence
from ocrtriage.results import PageResult, Reason, Result, verdict_for

limit_qpdf()


def judge(
    file: BinaryIO,
    settings: DetectionSettings,
    passwords: Sequence[str] = (),
    sample: int | None = None,
    *,
    on_page: Callable[[], None] = lambda: None,
) -> Result:
    """A bad PDF gets a verdict, not an exception. `file` must be seekable."""
    with ExitStack() as stack:
        try:
            opened = open_pdf(file, passwords, stack)
        except RefusedError as refusal:
            return refusal.result
        library = Library(opened.repaired)
        stack.callback(library.clear)
        evidence: dict[int, Evidence] = {}
        in_doubt = []
        for number in spread(len(opened.pages), sample):
            leaf = opened.pages[number - 1]
            if leaf is None:
                evidence[number] = Evidence(damaged=True)
                continue
            survey = survey_page(number, read_page(leaf), library)
            evidence[number] = survey.evidence
            if settings.depth == 3:
                decision = decide(survey.evidence, settings)
                if decision.wants_fonts or decision.wants_pixels or survey.evidence.unproven_chars:
                    in_doubt.append(survey)
            on_page()
        if in_doubt:
            from ocrtriage.detect.closer_look import CloserLook

            CloserLook(file, opened.password, library, settings, stack).settle(in_doubt, on_page)
    pages = [_page_result(number, found, settings) for number, found in evidence.items()]
    return Result(
        verdict=verdict_for(page.reason for page in pages),
        page_count=len(opened.pages),
        pages=tuple(pages),
        damaged=any(page.evidence.damaged for page in pages),
        needed_password=bool(opened.password),
        pages_awaiting_probe=_count_awaiting_probe(pages, settings),
    )


def _page_result(number: int, evidence: Evidence, settings: DetectionSettings) -> PageResult:
    decision = decide(evidence, settings)
    return PageResult(number, decision.reason, decision.confidence, decision.layer, evidence)


def _count_awaiting_probe(pages: Sequence[PageResult], settings: DetectionSettings) -> int:
    unsettled = sum(page.reason is Reason.UNCERTAIN and page.layer == 3 for page in pages)
    return unsettled if unsettled and missing_languages(settings) else 0


def spread(count: int, sample: int | None) -> Sequence[int]:
    """Evenly spread page numbers, the first and the last among them."""
    if sample is None or sample >= count:
        return range(1, count + 1)
    return [1 + round(index * (count - 1) / max(sample - 1, 1)) for index in range(sample)]
