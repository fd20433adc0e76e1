"""Judge one PDF: every page, each at the cheapest layer that is sure."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, BinaryIO

from pikepdf import PdfError

from ocrtriage.detect import tuning
from ocrtriage.detect.complaints import tells_of_loss, tells_of_repair
from ocrtriage.detect.content.resources import Library
from ocrtriage.detect.identity import missing_languages
from ocrtriage.detect.opening import Opened, RefusedError, open_pdf
from ocrtriage.detect.page_tree import read_page
from ocrtriage.detect.rules import decide
from ocrtriage.detect.survey import Survey, survey_page
from ocrtriage.detection_settings import PIXEL_STAGE, DetectionSettings
from ocrtriage.evidence import Evidence
from ocrtriage.results import PageResult, Reason, Result, verdict_for

if TYPE_CHECKING:
    from ocrtriage.detect.closer_look import CloserLook


def judge(
    file: BinaryIO,
    settings: DetectionSettings,
    passwords: Sequence[str] = (),
    sample: int | None = None,
    *,
    on_page: Callable[[], None] = lambda: None,
    while_open: Callable[[Opened], None] = lambda opened: None,
    small: bool = False,
) -> Result:
    """A bad PDF gets a verdict, not an exception. `file` must be seekable.

    `while_open` may look at the file once its pages are judged. `small` is `Evidence.small`.
    """
    with ExitStack() as stack:
        try:
            opened = open_pdf(file, passwords, stack)
        except RefusedError as refusal:
            return refusal.result
        library = Library(opened.repaired, check_programs=settings.depth == PIXEL_STAGE)
        stack.callback(library.clear)

        @cache
        def closer_look() -> "CloserLook":
            from ocrtriage.detect.closer_look import CloserLook

            return CloserLook(file, opened.password, library, settings, stack)

        surveys = ((number, _survey(number, opened, library)) for number in spread(len(opened.pages), sample))
        evidence = _gather(surveys, settings, closer_look, on_page, small)
        while_open(opened)
    if library.repaired or settings.cross_check:
        from ocrtriage.detect.cross_check import confirm_repair, cross_check

        if library.repaired:
            confirm_repair(file, opened.password, _skipped(evidence, settings), on_page)
        if settings.cross_check:
            cross_check(file, opened.password, _skipped(evidence, settings), on_page)
    pages = [_page_result(number, found, settings) for number, found in evidence.items()]
    return Result(
        verdict=verdict_for(page.reason for page in pages),
        page_count=len(opened.pages),
        pages=tuple(pages),
        damaged=any(page.evidence.damaged for page in pages),
        needed_password=bool(opened.password),
        pages_awaiting_probe=_count_awaiting_probe(pages, settings),
    )


def _gather(
    surveys: Iterable[tuple[int, Survey | None]],
    settings: DetectionSettings,
    closer_look: Callable[[], "CloserLook"],
    on_page: Callable[[], None],
    small: bool,
) -> dict[int, Evidence]:
    """Pages in doubt wait for each other, since the first, middle and last of them can speak for the rest."""
    evidence: dict[int, Evidence] = {}
    in_doubt: list[Survey] = []
    images_held = 0
    for number, survey in surveys:
        evidence[number] = survey.evidence if survey else Evidence(damaged=True)
        evidence[number].small = small
        if survey and settings.depth == PIXEL_STAGE and _is_in_doubt(survey.evidence, settings):
            in_doubt.append(survey)
            images_held += sum(len(region.images) for region in survey.regions)
        if images_held > tuning.MAX_IMAGES_HELD:
            closer_look().settle(in_doubt, on_page)
            in_doubt, images_held = [], 0
        on_page()
    if in_doubt:
        closer_look().settle(in_doubt, on_page)
    return evidence


def _survey(number: int, opened: Opened, library: Library) -> Survey | None:
    """None for a page that is lost."""
    leaf = opened.pages[number - 1]
    if leaf is None:
        return None
    try:
        survey = survey_page(number, read_page(leaf), library)
    except PdfError:
        return None
    warnings = opened.pdf.get_warnings()
    if not library.repaired and tells_of_repair(warnings):  # so what seemed never there may be lost
        library.repaired = True
        library.clear()
        return None if tells_of_loss(warnings) else _survey(number, opened, library)
    survey.evidence.damaged |= tells_of_loss(warnings)
    return survey


def _skipped(evidence: dict[int, Evidence], settings: DetectionSettings) -> dict[int, Evidence]:
    return {
        number: found for number, found in evidence.items() if not decide(found, settings).reason.needs_ocr
    }


def _is_in_doubt(evidence: Evidence, settings: DetectionSettings) -> bool:
    decision = decide(evidence, settings)
    return decision.wants_fonts or decision.wants_pixels or evidence.unproven_chars > 0


def _page_result(number: int, evidence: Evidence, settings: DetectionSettings) -> PageResult:
    decision = decide(evidence, settings)
    return PageResult(number, decision.reason, decision.confidence, decision.layer, evidence)


def _count_awaiting_probe(pages: Sequence[PageResult], settings: DetectionSettings) -> int:
    unsettled = sum(page.reason is Reason.UNCERTAIN and page.layer == PIXEL_STAGE for page in pages)
    return unsettled if unsettled and missing_languages(settings) else 0


def spread(count: int, sample: int | None) -> Sequence[int]:
    """Evenly spread page numbers, the first and the last among them."""
    if sample is None or sample >= count:
        return range(1, count + 1)
    return [1 + round(index * (count - 1) / max(sample - 1, 1)) for index in range(sample)]
