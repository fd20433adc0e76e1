"""The one loop that runs OCR, with the detector's eye for writing as a check on the engine."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import BinaryIO

from PIL.Image import Image

from ocrtriage.detect.pixels.ink.components import GrayImage
from ocrtriage.detect.pixels.ink.rows import find_ink
from ocrtriage.model.ocr import Line, OcrConfig, Reading
from ocrtriage.ocr.engines import CLOUD_ENGINES, Engine, EngineError, open_engine
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.ocr.unread import InkRow
from ocrtriage.pdf.document import POINTS_PER_INCH, PdfiumDocument

_INK_SIDE = 1100  # pixels. The size of a page in points may mean nothing.


def recognise_pages(
    pdf: BinaryIO,
    passwords: Sequence[str],
    pages: Iterable[int],
    config: OcrConfig,
    heartbeat: Callable[[], None],
    may_upload: Callable[[int], bool] = lambda page: False,
) -> Iterator[Reading]:
    """`may_upload` is asked before each page goes to a cloud engine. Raises EngineError."""
    with PdfiumDocument(pdf, passwords) as document:
        for page in pages:
            heartbeat()
            engine = _Watched(open_engine(config.engine, config.language, config.processor), page, may_upload)
            result = recognise_page(
                document, page, engine, dpi=config.dpi, min_confidence=config.min_confidence, find_rows=_rows
            )
            yield Reading(result, engine.seconds(), engine.dpi, engine.render_seconds)


class _Watched:
    """An engine for one page. It notes what it was shown and when, and uploads nothing unasked."""

    def __init__(self, engine: Engine, page: int, may_upload: Callable[[int], bool]) -> None:
        self.name, self.dpi, self.render_seconds = engine.name, 0.0, 0.0
        self._engine, self._page, self._may_upload = engine, page, may_upload
        self._started = time.monotonic()

    def seconds(self) -> float:
        return time.monotonic() - self._started

    def read(self, image: Image) -> Sequence[Line]:
        self.dpi, self.render_seconds = round(image.info["dpi"][0], 1), self.seconds()
        if self.name in CLOUD_ENGINES and not self._may_upload(self._page):
            raise EngineError("the run allows no more uploads")
        return self._engine.read(image)


def _rows(image: Image) -> list[InkRow]:
    dpi = image.info["dpi"][0]
    shrink = max(1, round(min(max(image.size), 11 * max(dpi, 300)) / _INK_SIDE))
    small, points = image.reduce(shrink), shrink * POINTS_PER_INCH / dpi
    return [
        InkRow(row.x0 * points, row.y0 * points, row.x1 * points, row.y1 * points, row.letters)
        for row in find_ink(GrayImage(small.tobytes(), *small.size)).rows
    ]
