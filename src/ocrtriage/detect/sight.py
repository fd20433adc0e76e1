"""One page as L3 sees it. Each costly view of it is made when it is first asked for."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ocrtriage.detect.content.page import locate_text
from ocrtriage.detect.content.resources import Library
from ocrtriage.detect.content.text import Span
from ocrtriage.detect.survey import Survey
from ocrtriage.pdf.canvas import Canvas, Grey

if TYPE_CHECKING:
    from ocrtriage.pdf.document import Document

_LINE_PIXELS = 40
_LINE_LENGTH = 16  # in heights: the probe's time grows with it


class Line(NamedTuple):
    """The middle of a line of writing, in its reading direction, and the height that holds all of it."""

    x0: float
    y0: float
    x1: float
    y1: float
    height: float

    @property
    def length(self) -> float:
        return math.hypot(self.x1 - self.x0, self.y1 - self.y0)

    def shortened(self) -> "Line":
        share = min(1.0, _LINE_LENGTH * self.height / self.length)
        return self._replace(
            x1=self.x0 + share * (self.x1 - self.x0), y1=self.y0 + share * (self.y1 - self.y0)
        )


class Sight:
    def __init__(
        self, survey: Survey, library: Library, document: Callable[[], "Document"], stack: ExitStack
    ) -> None:
        self.survey = survey
        self._library, self._document, self._stack = library, document, stack

    @cached_property
    def canvas(self) -> Canvas:
        return Canvas(self._stack.enter_context(self._document().page(self.survey.number)))

    @cached_property
    def spans(self) -> list[Span]:
        return self.locate_text() if self.survey.evidence.chars else []

    def locate_text(self, *, across_fonts: bool = False) -> list[Span]:
        return locate_text(self.survey.page, self._library, across_fonts)

    def draw_line(self, line: Line) -> Grey:
        """The line, upright, at the size that the probe reads best."""
        scale, margin = _LINE_PIXELS / line.height, _LINE_PIXELS // 5
        across, down = scale * (line.x1 - line.x0) / line.length, scale * (line.y1 - line.y0) / line.length
        left = margin - across * line.x0 - down * line.y0
        top = _LINE_PIXELS / 2 + down * line.x0 - across * line.y0
        width = round(line.length * scale) + 2 * margin
        return self.canvas.draw((across, -down, down, across, left, top), width, _LINE_PIXELS)
