"""Classify one PDF: every page, each at the cheapest stage that is sure.

L1 looks at text, L2 at the area of pictures, and L3 at pixels. Depth 2 has no word test and no L3, so it
flags each page that has a region, or a font unlike language.

A page is damaged if the page tree lacks it, or qpdf warns that an object of it is lost; if its content, a
font or an image fails a checksum, is cut short, has a hole of zeros or does not decode; if PDFium extracts
less from a repaired file than qpdf finds; or if it is the last page of a file whose end is cut off.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import BinaryIO

from pikepdf import PdfError

from ocrtriage.detect import tuning
from ocrtriage.detect.analysis import PageAnalysis, analyse_page
from ocrtriage.detect.content.resources import ResourceCache
from ocrtriage.detect.identity import missing_languages
from ocrtriage.detect.page_checker import PageChecker
from ocrtriage.detect.rules import decide
from ocrtriage.model.evidence import Evidence
from ocrtriage.model.results import PageResult, Reason, Result
from ocrtriage.model.thresholds import PIXEL_STAGE, DetectionSettings
from ocrtriage.model.verdicts import verdict_for
from ocrtriage.pdf.objects import limit_qpdf
from ocrtriage.pdf.opening import CannotOpenError, OpenedPdf, ends_at_marker, open_pdf
from ocrtriage.pdf.page_tree import read_page
from ocrtriage.pdf.qpdf_warnings import reports_loss, reports_repair

limit_qpdf()


def classify(
    file: BinaryIO,
    settings: DetectionSettings,
    passwords: Sequence[str] = (),
    sample: int | None = None,
    *,
    heartbeat: Callable[[], None] = lambda: None,
    while_open: Callable[[OpenedPdf, ResourceCache], None] = lambda opened, resources: None,
    small: bool = False,
) -> Result:
    """Classify each page of a seekable PDF. A bad PDF gets a verdict, not an exception.

    `sample` limits it to that many evenly spread pages. `heartbeat` is called as work progresses.
    `while_open` may look at the file once its pages are classified. `small` is `Evidence.small`.
    """
    with ExitStack() as stack:
        try:
            opened = open_pdf(file, passwords, stack)
        except CannotOpenError as refusal:
            return refusal.result
        resource_cache = ResourceCache(opened.repaired, check_programs=settings.depth == PIXEL_STAGE)
        stack.callback(resource_cache.clear)

        deep = settings.depth == PIXEL_STAGE
        analyses = (
            (number, _analyse(number, opened, resource_cache, transcribe=deep))
            for number in spread(len(opened.pages), sample)
        )
        checker = (
            PageChecker(file, opened.password, resource_cache, settings, stack, heartbeat) if deep else None
        )
        evidence = _gather(analyses, checker, heartbeat, small)
        while_open(opened, resource_cache)
    if resource_cache.repaired or settings.cross_check:
        from ocrtriage.detect.cross_check import confirm_repair, cross_check

        if resource_cache.repaired:
            confirm_repair(file, opened.password, _skipped(evidence, settings), heartbeat)
        if settings.cross_check:
            cross_check(file, opened.password, _skipped(evidence, settings), heartbeat)
    pages = [_page_result(number, found, settings) for number, found in evidence.items()]
    return Result(
        verdict=verdict_for(page.reason for page in pages),
        page_count=len(opened.pages),
        pages=tuple(pages),
        damaged=any(page.evidence.damaged for page in pages),
        needed_password=bool(opened.password),
        pages_awaiting_probe=sum(bool(page.evidence.missing_languages) for page in pages),
        well_formed=not resource_cache.repaired and ends_at_marker(file),
    )


def _gather(
    analyses: Iterable[tuple[int, PageAnalysis | None]],
    checker: PageChecker | None,
    heartbeat: Callable[[], None],
    small: bool,
) -> dict[int, Evidence]:
    """Return each page's evidence by page number, after `checker` has added to it.

    Pages are checked in batches, as large as memory allows, since each has evidence for the others.
    """
    evidence: dict[int, Evidence] = {}
    batch: list[PageAnalysis] = []
    held = 0
    for number, analysis in analyses:
        evidence[number] = analysis.evidence if analysis else Evidence(damaged=True)
        evidence[number].small = small
        if checker and analysis and (located := analysis.located):
            # A new glyph table means that the fonts were dropped to save memory.
            first = batch[0].located if batch else None
            if first and (held > tuning.MAX_ITEMS_HELD or first.table is not located.table):
                checker.check(batch)
                batch, held = [], 0
            batch.append(analysis)
            images = sum(len(region.images) for region in analysis.regions)
            held += len(located.text) + tuning.ITEMS_AN_OBJECT * (len(located.spans) + images + 1)
        heartbeat()
    if checker and batch:
        checker.check(batch)
    return evidence


def _analyse(
    number: int, opened: OpenedPdf, resource_cache: ResourceCache, *, transcribe: bool
) -> PageAnalysis | None:
    """Analyse one page, again if qpdf repaired the file meanwhile. None for a page that is lost."""
    leaf = opened.pages[number - 1]
    if leaf is None:
        return None
    try:
        analysis = analyse_page(number, read_page(leaf), resource_cache, transcribe=transcribe)
    except PdfError:
        return None
    warnings = opened.pdf.get_warnings()
    if not resource_cache.repaired and reports_repair(warnings):  # so what seemed never there may be lost
        resource_cache.repaired = True
        resource_cache.clear()
        return (
            None
            if reports_loss(warnings)
            else _analyse(number, opened, resource_cache, transcribe=transcribe)
        )
    analysis.evidence.damaged |= reports_loss(warnings)
    return analysis


def _skipped(evidence: dict[int, Evidence], settings: DetectionSettings) -> dict[int, Evidence]:
    return {
        number: found for number, found in evidence.items() if not decide(found, settings).reason.needs_ocr
    }


def _page_result(number: int, evidence: Evidence, settings: DetectionSettings) -> PageResult:
    """Decide a page. If its pixels left it uncertain, record the missing languages in `evidence`."""
    decision = decide(evidence, settings)
    if decision.reason is Reason.UNCERTAIN and decision.stage == PIXEL_STAGE:
        evidence.missing_languages = tuple(missing_languages(settings)) or evidence.missing_languages
    return PageResult(number, decision.reason, decision.confidence, decision.stage, evidence)


def spread(count: int, sample: int | None) -> Sequence[int]:
    """Evenly spread page numbers, the first and the last among them."""
    if sample is None or sample >= count:
        return range(1, count + 1)
    return [1 + round(index * (count - 1) / max(sample - 1, 1)) for index in range(sample)]
