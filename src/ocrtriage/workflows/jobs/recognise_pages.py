"""OCR some pages of one content."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from ocrtriage.ocr.engines import CLOUD_ENGINES, Engine, EngineError, open_engine
from ocrtriage.recognition import Line, Reader, Recognition
from ocrtriage.runners.base import Context, JobKind
from ocrtriage.workflows.opening import open_any
from ocrtriage.workflows.page_batches import PageBatch

if TYPE_CHECKING:
    from PIL.Image import Image


class RecogniseJob(PageBatch, frozen=True):
    reader: Reader


class Readings(Struct):
    pages: list[tuple[Recognition, float]]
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
    from ocrtriage.pdf.document import Document
    from ocrtriage.workflows.recognising import read_page

    reader, readings = job.reader, Readings([])
    try:
        engine = open_engine(reader.engine, reader.language, reader.processor)
        with Document(open_any(job.sha256, job.locations, context), context.passwords) as document:
            for page in job.pages:
                context.progress()
                started = time.monotonic()
                recognition = read_page(
                    document,
                    page,
                    _Announced(engine, page, context) if reader.engine in CLOUD_ENGINES else engine,
                    reader.dpi,
                    reader.min_confidence,
                )
                readings.pages.append((recognition, time.monotonic() - started))
    except EngineError as error:
        readings.stopped = str(error)
    return readings
