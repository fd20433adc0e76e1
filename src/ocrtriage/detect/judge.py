"""Judge one PDF: every page, each at the cheapest layer that is sure."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import BinaryIO

from ocrtriage.detect.content.resources import Library
from ocrtriage.detect.content.streams import limit_qpdf
from ocrtriage.detect.opening import RefusedError, open_pdf
from ocrtriage.detect.page_tree import read_page
from ocrtriage.detect.rules import decide
from ocrtriage.detect.survey import survey_page
from ocrtriage.detection_settings import DetectionSettings
from ocrtriage.evidence import Evidence
from ocrtriage.results import PageResult, Result, verdict_for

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
        pages = []
        for number in spread(len(opened.pages), sample):
            leaf = opened.pages[number - 1]
            evidence = survey_page(read_page(leaf), library).evidence if leaf else Evidence(damaged=True)
            decision = decide(evidence, settings)
            pages.append(PageResult(number, decision.reason, decision.confidence, decision.layer, evidence))
            on_page()
    return Result(
        verdict=verdict_for(page.reason for page in pages),
        page_count=len(opened.pages),
        pages=tuple(pages),
        damaged=any(page.evidence.damaged for page in pages),
        needed_password=bool(opened.password),
    )


def spread(count: int, sample: int | None) -> Sequence[int]:
    """Evenly spread page numbers, the first and the last among them."""
    if sample is None or sample >= count:
        return range(1, count + 1)
    return [1 + round(index * (count - 1) / max(sample - 1, 1)) for index in range(sample)]
