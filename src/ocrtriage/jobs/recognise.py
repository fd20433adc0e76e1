"""OCR some pages of one content."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_any
from ocrtriage.model.ocr import Line, OcrConfig, OcrResult
from ocrtriage.ocr.engines import CLOUD_ENGINES, Engine, EngineError, open_engine
from ocrtriage.workers.base import Context, JobKind

if TYPE_CHECKING:
    from PIL.Image import Image


class RecogniseJob(PageBatch, frozen=True):
    config: OcrConfig


class Readings(Struct):
    pages: list[tuple[OcrResult, float]]
    """Each with the seconds that it took."""
    stopped: str | None = None
    """Why the engine can read no more. The rest of the pages stay waiting."""


KIND = JobKind(__name__, RecogniseJob, Readings)


class _Announced:
    """A cloud engine that sends a page only once the catalog has recorded it."""

    def __init__(self, engine: Engine, page: int, context: Context) -> None:
        self.name, self._engine, self._page, self._context = engine.name, engine, page, context

    def read(self, image: "Image") -> Sequence[Line]:
        if not self._context.ask(self._page):
            raise EngineError("the run allows no more uploads")
        return self._engine.read(image)


def run(job: RecogniseJob, context: Context) -> Readings:
    from ocrtriage.document.recognise import read_page
    from ocrtriage.pdf.document import PdfiumDocument

    config, readings = job.config, Readings([])
    try:
        engine = open_engine(config.engine, config.language, config.processor)
        with PdfiumDocument(open_any(job.sha256, job.locations, context), context.passwords) as document:
            for page in job.pages:
                context.heartbeat()
                started = time.monotonic()
                ocr_result = read_page(
                    document,
                    page,
                    _Announced(engine, page, context) if config.engine in CLOUD_ENGINES else engine,
                    config.dpi,
                    config.min_confidence,
                )
                readings.pages.append((ocr_result, time.monotonic() - started))
    except EngineError as error:
        readings.stopped = str(error)
    return readings
