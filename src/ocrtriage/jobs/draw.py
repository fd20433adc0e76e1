"""Draw one page for a reviewer, with and without its evidence, and extract its text."""

from io import BytesIO
from typing import TYPE_CHECKING

from msgspec import Struct

from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_pdf
from ocrtriage.model.evidence import Box
from ocrtriage.model.results import PageResult
from ocrtriage.workers.base import Context, JobKind

if TYPE_CHECKING:
    from PIL.Image import Image

_LONGER_SIDE_PIXELS = 1800
_MAX_DPI = 300
_MAX_CHARS = 20_000
_MISSED = "#8e24aa"


class Pictures(Struct, frozen=True):
    plain: bytes
    marked: bytes
    """Both are JPEG files."""
    legend: dict[str, str]
    """Colours, and what they mean."""
    text: str
    text_is_cut: bool


class DrawJob(PageBatch, frozen=True):
    detected: PageResult
    missed_words: tuple[Box, ...] = ()
    image_format: str = "JPEG"


KIND = JobKind(__name__, DrawJob, Pictures, batch_size=0)


def run(job: DrawJob, context: Context) -> Pictures:
    from ocrtriage.detect.drawing import LEGEND, draw_evidence
    from ocrtriage.pdf.document import POINTS_PER_INCH, PdfiumDocument
    from ocrtriage.pdf.native_text import native_text

    number = job.detected.number
    with PdfiumDocument(open_pdf(job.sha256, job.locations, context), context.passwords) as document:
        with document.page(number) as page:
            dpi = min(_MAX_DPI, _LONGER_SIDE_PIXELS * POINTS_PER_INCH / max(page.get_size()))
        plain, marked = document.render(number, dpi), draw_evidence(document, job.detected, dpi)
        text = native_text(document, number)
    _outline(marked, job.missed_words)
    legend = LEGEND | ({_MISSED: "words that the audit could not find"} if job.missed_words else {})
    return Pictures(
        _encoded(plain, job), _encoded(marked, job), legend, text[:_MAX_CHARS], len(text) > _MAX_CHARS
    )


def _outline(image: "Image", boxes: tuple[Box, ...]) -> None:
    from PIL import ImageDraw

    pen = ImageDraw.Draw(image)
    for box in boxes:
        left, top, right, bottom = (edge * size for edge, size in zip(box, image.size * 2, strict=True))
        pen.rectangle((left - 4, top - 4, right + 4, bottom + 4), outline=_MISSED, width=3)


def _encoded(image: "Image", job: DrawJob) -> bytes:
    image.convert("RGB").save(file := BytesIO(), job.image_format, quality=88, subsampling=0)
    return file.getvalue()
