"""Pixels, and where they lie on the page."""

from typing import NamedTuple

from ocrtriage.detect.content.state import Transform
from ocrtriage.pdf.canvas import Grey

MAX_VIEW_PIXELS = 6_000_000


class View(NamedTuple):
    grey: Grey
    to_page: Transform
