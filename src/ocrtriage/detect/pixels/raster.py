"""One page as L3 sees it. Each costly view of it is made when it is first asked for."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.analysis import LocatedText, PageAnalysis, locate
from ocrtriage.detect.content.page import scan_page
from ocrtriage.detect.content.resources import ResourceCache
from ocrtriage.detect.content.text import Span
from ocrtriage.pdf.canvas import Bitmap, Canvas, open_canvas
from ocrtriage.pdf.geometry import Rect, Transform

if TYPE_CHECKING:
    from ocrtriage.pdf.document import PdfiumDocument


class LineBox(NamedTuple):
    """The middle of a line of writing, in its reading direction, and the height that holds all of it."""

    x0: float
    y0: float
    x1: float
    y1: float
    height: float

    @property
    def length(self) -> float:
        return math.hypot(self.x1 - self.x0, self.y1 - self.y0)

    @property
    def box(self) -> Rect:
        (left, right), (top, bottom) = sorted((self.x0, self.x1)), sorted((self.y0, self.y1))
        return left - self.height, top - self.height, right + self.height, bottom + self.height

    @property
    def band(self) -> Rect:
        """A box that touches the line's characters, and not those above and below."""
        reach = tuning.EXTRACTION_REACH * self.height
        across, down = (0, reach) if abs(self.x1 - self.x0) > abs(self.y1 - self.y0) else (reach, 0)
        (left, right), (top, bottom) = sorted((self.x0, self.x1)), sorted((self.y0, self.y1))
        return left - across, top - down, right + across, bottom + down

    @property
    def is_square(self) -> bool:
        """Whether it runs along one of the page's edges."""
        return min(abs(self.x1 - self.x0), abs(self.y1 - self.y0)) < tuning.EXTRACTION_REACH * self.height

    def part(self, first: float, last: float) -> "LineBox":
        """From one share of its length to another."""
        across, down = self.x1 - self.x0, self.y1 - self.y0
        start, end = ((self.x0 + share * across, self.y0 + share * down) for share in (first, last))
        return LineBox(*start, *end, self.height)

    def nearest(self, x: float, y: float) -> tuple[float, float]:
        """How many heights a point lies from the line, and at which share of its length."""
        across, down = self.x1 - self.x0, self.y1 - self.y0
        share = min(max(((x - self.x0) * across + (y - self.y0) * down) / self.length**2, 0), 1)
        return math.hypot(self.x0 + share * across - x, self.y0 + share * down - y) / self.height, share

    def shortened(self, heights: float) -> "LineBox":
        return self.part(0, min(1.0, heights * self.height / self.length))

    def upright(self) -> tuple[Transform, int, int]:
        """The transform to a picture of the line as line OCR reads it best, and that picture's size."""
        height, margin = tuning.LINE_HEIGHT_PIXELS, tuning.LINE_MARGIN_PIXELS
        scale = height / self.height
        along = tuning.LINE_SQUEEZE * scale
        cos, sin = (self.x1 - self.x0) / self.length, (self.y1 - self.y0) / self.length
        a, b, c, d = along * cos, -scale * sin, along * sin, scale * cos
        left, top = margin - a * self.x0 - c * self.y0, height / 2 - b * self.x0 - d * self.y0
        return (a, b, c, d, left, top), round(along * self.length) + 2 * margin, height


class PageRaster:
    def __init__(
        self,
        analysis: PageAnalysis,
        resource_cache: ResourceCache,
        document: Callable[[], "PdfiumDocument"],
        stack: ExitStack,
    ) -> None:
        self.analysis = analysis
        self.drew_nothing = False
        """A place that holds images came out all one shade."""
        self._resource_cache, self._document, self._stack = resource_cache, document, stack

    @cached_property
    def canvas(self) -> Canvas:
        return self._stack.enter_context(
            open_canvas(self._document(), self.analysis.number, self.analysis.page.unit)
        )

    @cached_property
    def located(self) -> LocatedText:
        kept = self.analysis.located
        if kept and kept.table is self._resource_cache.glyph_table:
            return kept
        return locate(scan_page(self.analysis.page, self._resource_cache, transcribe=True).text)

    @property
    def spans(self) -> list[Span]:
        return self.located.spans if self.analysis.evidence.chars else []

    def is_overlaid(self, box: Rect) -> bool:
        """Whether an annotation lies on this place, so that its images alone are not what a reader sees."""
        left, top, right, bottom = box
        overlays = self.analysis.overlays
        return any(x0 < right and x1 > left and y0 < bottom and y1 > top for x0, y0, x1, y1 in overlays)

    def draw_line(self, line: LineBox) -> Bitmap:
        return self.canvas.draw(*line.upright())
