"""One page as L3 sees it. Each costly view of it is made when it is first asked for."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.analysis import PageAnalysis
from ocrtriage.detect.content.text import Span
from ocrtriage.pdf.canvas import Bitmap, Canvas, open_canvas
from ocrtriage.pdf.geometry import Rect, Transform

if TYPE_CHECKING:
    from ocrtriage.pdf.document import PdfiumDocument


class LineBand(NamedTuple):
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
    def middle(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    @property
    def bounds(self) -> Rect:
        return self._around(self.height / 2)

    @property
    def band(self) -> Rect:
        """A box that touches the line's characters, and not those above and below."""
        return self._around(tuning.EXTRACTION_REACH * self.height)

    def _around(self, reach: float) -> Rect:
        across, down = (0, reach) if abs(self.x1 - self.x0) > abs(self.y1 - self.y0) else (reach, 0)
        (left, right), (top, bottom) = sorted((self.x0, self.x1)), sorted((self.y0, self.y1))
        return left - across, top - down, right + across, bottom + down

    @property
    def is_square(self) -> bool:
        """Whether it runs along one of the page's edges."""
        return min(abs(self.x1 - self.x0), abs(self.y1 - self.y0)) < tuning.EXTRACTION_REACH * self.height

    def part(self, first: float, last: float) -> "LineBand":
        """Return the stretch between two fractions of its length. (1, 0) reverses it."""
        across, down = self.x1 - self.x0, self.y1 - self.y0
        start, end = ((self.x0 + share * across, self.y0 + share * down) for share in (first, last))
        return LineBand(*start, *end, self.height)

    def distance_to(self, x: float, y: float) -> float:
        """The distance from a point to the line's middle segment, in line heights."""
        nearest = self.part(0, min(max(self._share_at(x, y), 0), 1))
        return math.hypot(nearest.x1 - x, nearest.y1 - y) / self.height

    def moved_onto(self, other: "LineBand", reach: float) -> "LineBand":
        """Project this line onto `other`. An end within `reach` heights of the other's end snaps to it."""
        near = reach * other.height / other.length
        shares = (other._share_at(self.x0, self.y0), other._share_at(self.x1, self.y1))
        return other.part(
            *(0 if 0 < share < near else 1 if 1 - near < share < 1 else share for share in shares)
        )

    def _share_at(self, x: float, y: float) -> float:
        return ((x - self.x0) * (self.x1 - self.x0) + (y - self.y0) * (self.y1 - self.y0)) / self.length**2

    def shortened(self, heights: float) -> "LineBand":
        """Return the line cut to at most `heights` times its height."""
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
        document: Callable[[], "PdfiumDocument"],
        stack: ExitStack,
    ) -> None:
        self.analysis = analysis
        self.was_drawn = False
        """Some of its pixels were decoded or rendered."""
        self.drew_nothing = False
        """A place that holds images came out all one shade."""
        self._document, self._stack = document, stack

    @cached_property
    def canvas(self) -> Canvas:
        return self._stack.enter_context(
            open_canvas(self._document(), self.analysis.number, self.analysis.page.unit)
        )

    @property
    def spans(self) -> list[Span]:
        return self.analysis.located.spans if self.analysis.located else []

    def is_overlaid(self, box: Rect) -> bool:
        """Whether an annotation lies on this place, so that its images alone are not what a reader sees."""
        left, top, right, bottom = box
        overlays = self.analysis.overlays
        return any(x0 < right and x1 > left and y0 < bottom and y1 > top for x0, y0, x1, y1 in overlays)

    def draw_line(self, line: LineBand) -> Bitmap:
        self.was_drawn = True
        return self.canvas.draw(*line.upright())
