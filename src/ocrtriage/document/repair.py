"""Repair a file's garbled fonts, which spares OCR of their pages."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from typing import BinaryIO, NamedTuple

from pikepdf import Page, Pdf, PdfError

from ocrtriage.model.ocr import OcrConfig, OcrResult, Reading, RepairPlan
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.ocr.engines import EngineError, PageError, open_engine
from ocrtriage.ocr.font_repair.learning import learn_fonts
from ocrtriage.ocr.font_repair.repair import RepairedPages
from ocrtriage.ocr.local.engine import LocalEngine
from ocrtriage.pdf.document import PdfiumDocument, UnreadableError
from ocrtriage.pdf.opening import CannotOpenError, open_pdf

# A file that defeats the repair can still be read from its pixels.
_UNREPAIRABLE = (CannotOpenError, PdfError, PageError, UnreadableError)


class Repair(NamedTuple):
    readings: list[Reading]
    plans: dict[int, RepairPlan]
    """For pages on which the maps help, and leave something to read."""
    unchecked: dict[int, RepairPlan]
    """Plans that were learned and not yet tried on their pages."""
    seconds: float


def repair_pages(
    pdf: BinaryIO,
    passwords: Sequence[str],
    numbers: Collection[int],
    config: OcrConfig,
    heartbeat: Callable[[], None],
    plans: Mapping[int, RepairPlan] | None = None,
    *,
    check: bool = True,
) -> Repair:
    """Learn maps for these pages' garbled fonts, and extract the text of pages that then need no OCR.

    Without `check` it only learns, and with `plans` it only extracts. Raises EngineError.
    """
    started, engine = time.monotonic(), open_engine(config.engine, config.language, None, config.models)
    reader = engine if isinstance(engine, LocalEngine) else _line_reader(config)
    if reader is None:
        return Repair([], {}, {}, 0)
    try:
        with ExitStack() as stack:
            objects, pages = _open(pdf, passwords, numbers, stack)
            document = stack.enter_context(PdfiumDocument(pdf, passwords))
            plans = plans or learn_fonts(objects, document, pages, reader, heartbeat)
            if not check:
                return Repair([], {}, dict(plans), time.monotonic() - started)
            repaired = RepairedPages(objects, document, pages, plans, _detection(config), stack, heartbeat)
            results: list[OcrResult] = []
            for number in plans:
                heartbeat()
                results += filter(None, [repaired.whole(number, engine.name)])
    except _UNREPAIRABLE:
        return Repair([], {}, {}, time.monotonic() - started)
    seconds, done = time.monotonic() - started, {result.page for result in results}
    return Repair(
        [Reading(result, seconds / len(numbers)) for result in results],
        {number: plan for number, plan in plans.items() if plan.maps and number not in done},
        {},
        seconds,
    )


def _line_reader(config: OcrConfig) -> LocalEngine | None:
    """A local engine for font repair, which needs frames that Apple Vision lacks. None if data is missing."""
    try:
        engine = open_engine("tesseract", config.language)
    except EngineError:
        return None
    return engine if isinstance(engine, LocalEngine) else None


def with_maps(
    pdf: BinaryIO,
    passwords: Sequence[str],
    document: PdfiumDocument,
    plans: Mapping[int, RepairPlan],
    config: OcrConfig,
    stack: ExitStack,
    heartbeat: Callable[[], None],
) -> RepairedPages:
    """Open the pages that have repair plans, with the learned maps applied to their fonts."""
    objects, pages = _open(pdf, passwords, plans, stack)
    return RepairedPages(objects, document, pages, plans, _detection(config), stack, heartbeat)


def _open(
    pdf: BinaryIO, passwords: Sequence[str], numbers: Collection[int], stack: ExitStack
) -> tuple[Pdf, dict[int, Page]]:
    objects = open_pdf(pdf, passwords, stack).pdf
    pages = list(objects.pages)  # indexing them costs time in proportion to their number
    return objects, {number: pages[number - 1] for number in numbers if number <= len(pages)}


def _detection(config: OcrConfig) -> DetectionSettings:
    return DetectionSettings(language=config.language)
