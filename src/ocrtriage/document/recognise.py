"""The one loop that runs OCR. The detector's search for rows of writing is a check on the engine."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import BinaryIO

from PIL.Image import Image

from ocrtriage.detect.pixels.ink.components import GrayImage
from ocrtriage.detect.pixels.ink.rows import find_ink
from ocrtriage.document.repair import with_maps
from ocrtriage.language.identify import language_of
from ocrtriage.model.ocr import OcrConfig, OcrResult, OcrStatus, Reading, RepairPlan
from ocrtriage.model.results import Reason
from ocrtriage.ocr.engines import Engine, EngineError, open_engine
from ocrtriage.ocr.native import NativeWord
from ocrtriage.ocr.recognise import SeenImages, recognise_page
from ocrtriage.ocr.unread import InkRow
from ocrtriage.ocr.vision import VisionEngine, open_vision_engine
from ocrtriage.pdf.document import POINTS_PER_INCH, PdfiumDocument, UnreadableError

_INK_SIDE = 1100  # pixels. The size of a page in points may mean nothing.


def recognise_pages(
    pdf: BinaryIO,
    passwords: Sequence[str],
    pages: Mapping[int, Reason],
    config: OcrConfig,
    heartbeat: Callable[[], None],
    may_upload: Callable[[int], bool] = lambda page: False,
    plans: Mapping[int, RepairPlan] | None = None,
    seen: SeenImages | None = None,
    usual_language: str | None = None,
) -> Iterator[Reading]:
    """OCR these pages of a PDF in turn, and yield each one's reading. Raises EngineError.

    `may_upload` is asked before each page goes to a remote engine. `usual_language` is tried first, where the
    file itself suggests none.
    """
    engine = (
        open_vision_engine(config, heartbeat)
        if config.vlm_model
        else open_engine(config.engine, config.language, config.processor, config.models)
    )
    with ExitStack() as stack:
        document, hint = stack.enter_context(PdfiumDocument(pdf, passwords)), None
        mapped = with_maps(pdf, passwords, document, plans, config, stack, heartbeat) if plans else None
        for page, reason in pages.items():
            heartbeat()
            watch = _PageWatch(partial(may_upload, page) if config.is_remote else lambda: True)
            read = partial(
                _read, engine, config, hint or _language_near(document, page) or usual_language, seen, watch
            )
            if mapped and plans and page in plans:
                result = mapped.recover(page, engine.name, read)
            else:
                result = read(document, page, reason)
            hint = result.language if result.outcome is OcrStatus.VERIFIED else hint
            yield Reading(result, watch.seconds(), watch.dpi, watch.render_seconds)


class _PageWatch:
    """Times one page's OCR, notes its resolution, and asks before its picture may be sent away."""

    def __init__(self, may_read: Callable[[], bool]) -> None:
        self.dpi = self.render_seconds = 0.0
        self._may_read, self._started = may_read, time.monotonic()

    def seconds(self) -> float:
        return time.monotonic() - self._started

    def on_rendered(self, image: Image) -> None:
        self.dpi, self.render_seconds = round(image.info["dpi"][0], 1), self.seconds()
        if not self._may_read():
            raise EngineError("the run allows no more uploads")


def _read(
    engine: Engine | VisionEngine,
    config: OcrConfig,
    hint: str | None,
    seen: SeenImages | None,
    watch: _PageWatch,
    document: PdfiumDocument,
    page: int,
    reason: Reason,
    native: Sequence[NativeWord] | None = None,
) -> OcrResult:
    """Call `recognise_page` with the run's settings and checks."""
    return recognise_page(
        document,
        page,
        engine,
        reason=reason,
        hint=hint,
        dpi=config.dpi,
        min_confidence=config.min_confidence,
        find_rows=_rows,
        seen=seen,
        on_rendered=watch.on_rendered,
        native=native,
    )


def _language_near(document: PdfiumDocument, page: int) -> str | None:
    """The language of the native text on the page before or after this one, if that can be told."""
    for number in (page - 1, page + 1):
        with suppress(UnreadableError):
            if 1 <= number <= len(document) and (language := language_of(document.text(number))):
                return language
    return None


def _rows(image: Image) -> list[InkRow]:
    """Find the rows of ink that look like writing in a page's picture, in points."""
    dpi = image.info["dpi"][0]
    shrink = max(1, round(min(max(image.size), 11 * max(dpi, 300)) / _INK_SIDE))
    small, points = image.reduce(shrink).convert("L"), shrink * POINTS_PER_INCH / dpi
    return [
        InkRow(row.x0 * points, row.y0 * points, row.x1 * points, row.y1 * points, row.letters)
        for row in find_ink(GrayImage(small.tobytes(), *small.size)).rows
    ]
