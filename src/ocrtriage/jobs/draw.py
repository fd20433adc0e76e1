"""Draw a page or a part of it for a reviewer, and place its evidence and its text on it."""

from io import BytesIO
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from ocrtriage.detect.markings import Mark, Marking, markings
from ocrtriage.jobs.batches import PageBatch
from ocrtriage.jobs.opening import open_pdf
from ocrtriage.jobs.placed_text import TextLine, place_lines
from ocrtriage.model.evidence import Box
from ocrtriage.model.results import PageResult
from ocrtriage.workers.base import Context, JobKind

if TYPE_CHECKING:
    from PIL.Image import Image

    from ocrtriage.pdf.document import PdfiumDocument

_LONGER_SIDE_PIXELS = 1800
_MAX_CHARS, _MAX_LINES = 20_000, 1000

_Share = Annotated[float, Meta(ge=0, le=1)]
_Pixels = Annotated[int, Meta(ge=1, le=6000)]


class View(Struct, frozen=True):
    """A part of a page, in shares of its width and height, and the size to draw it at."""

    left: _Share
    top: _Share
    right: _Share
    bottom: _Share
    width: _Pixels
    height: _Pixels

    def __post_init__(self) -> None:
        if min(self.right - self.left, self.bottom - self.top) < 1e-4:
            raise ValueError("the view is empty")


class DrawnPage(Struct, frozen=True):
    image: bytes
    size: tuple[float, float]
    """The page's, in points. For a view, the rest is left out."""
    markings: list[Marking] = []
    lines: list[TextLine] = []
    text_is_cut: bool = False


class DrawJob(PageBatch, frozen=True):
    detected: PageResult
    missed_words: tuple[Box, ...] = ()
    view: View | None = None
    painted_as: str | None = None
    """A format for the image, which then has the markings painted on it. Otherwise it is a plain JPEG."""
    found_words: tuple[Box, ...] | None = None
    """In points. The page is then drawn with these marked, and nothing else."""


KIND = JobKind(__name__, DrawJob, DrawnPage, batch_size=0)


def run(job: DrawJob, context: Context) -> DrawnPage:
    """Draw the job's one page: only its `view`, or with `found_words` marked, or else with its evidence."""
    from ocrtriage.pdf.document import PdfiumDocument

    [number] = job.pages
    with PdfiumDocument(open_pdf(job.sha256, job.locations, context), context.passwords) as document:
        with document.page(number) as page:
            size = page.get_size()
        if view := job.view:
            box = view.left, view.top, view.right, view.bottom
            return DrawnPage(_encoded(document.render_part(number, box, view.width, view.height)), size)
        if job.found_words is not None:
            return DrawnPage(
                _encoded(_highlighted(_picture(document, number, size), job.found_words, size)), size
            )
        return _whole_page(document, job, size)


def _picture(document: "PdfiumDocument", number: int, size: tuple[float, float]) -> "Image":
    from ocrtriage.pdf.document import POINTS_PER_INCH

    return document.render(number, _LONGER_SIDE_PIXELS * POINTS_PER_INCH / max(size)).convert("RGB")


def _highlighted(image: "Image", words: tuple[Box, ...], size: tuple[float, float]) -> "Image":
    """Paint the words' boxes, given in points, onto the page's image in place, and return it."""
    from ocrtriage.detect.drawing import paint

    width, height = size
    on_page = (box for box in words if box[0] < width and box[1] < height and min(box[2:]) > 0)
    boxes = tuple(
        (left / width, top / height, right / width, bottom / height) for left, top, right, bottom in on_page
    )
    paint(image, [Marking(Mark.INK, boxes, "#ff5a00", "orange", "the words that were found")])
    return image


def _whole_page(document: "PdfiumDocument", job: DrawJob, size: tuple[float, float]) -> DrawnPage:
    """Draw a page, and place the detector's markings and the lines of native text on it."""
    from ocrtriage.detect.drawing import loose_rows, paint
    from ocrtriage.pdf.canvas import open_canvas
    from ocrtriage.pdf.native_text import native_text

    page = job.detected
    image, text = _picture(document, page.number, size), native_text(document, page.number)
    lines = [line for line in text[:_MAX_CHARS].split("\n") if line.strip()]
    is_cut, lines = len(text) > _MAX_CHARS or len(lines) > _MAX_LINES, lines[:_MAX_LINES]
    with open_canvas(document, page.number) as canvas:
        text_boxes, placed = canvas.text_boxes(), place_lines(lines, canvas)
    marks = markings(page, size, text_boxes, loose_rows(page.evidence.pixels, image), job.missed_words)
    if job.painted_as:
        paint(image, marks)
    return DrawnPage(_encoded(image, job.painted_as), size, marks, placed, is_cut)


def _encoded(image: "Image", image_format: str | None = None) -> bytes:
    image.save(file := BytesIO(), image_format or "JPEG", quality=90, subsampling=0)
    return file.getvalue()
