"""One step towards a PDF's type or its Markdown, on content that the calling process holds."""

import time
from collections.abc import Callable, Sequence
from io import SEEK_END
from typing import TYPE_CHECKING, Any, BinaryIO

from msgspec import Struct

from ocrtriage.compat.pdf_types import Metadata
from ocrtriage.document.classify import Judge
from ocrtriage.formats.file_types import PDF_HEADER
from ocrtriage.jobs.judge_stream import received
from ocrtriage.model.ocr import Line, OcrResult
from ocrtriage.model.results import PageResult, Result
from ocrtriage.model.thresholds import DetectionSettings
from ocrtriage.model.unpack_limits import UnpackLimits
from ocrtriage.sources.content import Content
from ocrtriage.text.markdown.records import PageInput, PageMarkdown
from ocrtriage.workers.base import Context, JobKind

if TYPE_CHECKING:
    from PIL.Image import Image

    from ocrtriage.ocr.engines import Engine

OnPage = Callable[[], None]


class Detect(Struct, tag=True):
    settings: DetectionSettings
    sample: int | None
    unpack_limits: UnpackLimits

    def run(self, file: BinaryIO, passwords: Sequence[str], heartbeat: OnPage) -> tuple[Result, Metadata]:
        from ocrtriage.document.metadata import read_metadata

        content = Content(
            file, PDF_HEADER, None, file.seek(0, SEEK_END)
        )  # the caller has seen that it is a PDF
        result = Judge(self.settings, self.unpack_limits, passwords, self.sample, heartbeat).whole(
            content, True
        )
        return result, read_metadata(file, passwords) if result.verdict.judged else Metadata()


class Reading(Struct, frozen=True):
    ocr_result: OcrResult
    dpi: float
    render_ms: int
    ocr_ms: int


class _Timed:
    """An engine that notes what it was shown, and when."""

    def __init__(self, engine: "Engine") -> None:
        self.name, self._engine = engine.name, engine
        self.dpi, self.render_ms, self.ocr_ms = 0.0, 0, 0
        self._started = time.monotonic()

    def read(self, image: "Image") -> Sequence[Line]:
        shown = time.monotonic()
        self.dpi, self.render_ms = round(image.info["dpi"][0], 1), round((shown - self._started) * 1000)
        lines = self._engine.read(image)
        self.ocr_ms = round((time.monotonic() - shown) * 1000)
        return lines


class Recognise(Struct, tag=True):
    pages: Sequence[int]
    language: str
    dpi: int
    min_confidence: float

    def run(self, file: BinaryIO, passwords: Sequence[str], heartbeat: OnPage) -> list[Reading]:
        from ocrtriage.document.recognise import read_page
        from ocrtriage.ocr.engines import open_engine
        from ocrtriage.pdf.document import PdfiumDocument

        readings = []
        with PdfiumDocument(file, passwords) as document:
            for page in self.pages:
                engine = _Timed(open_engine("tesseract", self.language))
                read = read_page(document, page, engine, self.dpi, self.min_confidence)
                readings.append(Reading(read, engine.dpi, engine.render_ms, engine.ocr_ms))
                heartbeat()
        return readings


class Convert(Struct, tag=True):
    pages: Sequence[PageInput]
    compact: bool = False

    def run(self, file: BinaryIO, passwords: Sequence[str], heartbeat: OnPage) -> list[PageMarkdown]:
        from ocrtriage.text.markdown.pages import convert_pages

        return convert_pages(file, passwords, self.pages, compact=self.compact, heartbeat=heartbeat)


class ListItems(Struct, tag=True):
    pages: Sequence[PageResult]

    def run(self, file: BinaryIO, passwords: Sequence[str], heartbeat: OnPage) -> list[dict[str, Any]]:
        from ocrtriage.text.markdown.items import list_items

        return list_items(file, passwords, self.pages, heartbeat)


Step = Detect | Recognise | Convert | ListItems


class StepJob(Struct, frozen=True):
    head: bytes
    size: int
    passwords: tuple[str, ...]
    step: Step


# Each step has a result of its own, which the caller converts.
KIND: JobKind[StepJob, Any] = JobKind(__name__, StepJob, object, batch_size=0)


def run(job: StepJob, context: Context) -> object:
    with received(job.head, job.size, context) as file:
        return job.step.run(file, job.passwords, context.heartbeat)
