"""Pixels, and where they lie on the page."""

from typing import NamedTuple

from ocrtriage.detect.content.state import Transform
from ocrtriage.pdf.canvas import Grey


class View(NamedTuple):
    grey: Grey
    to_page: Transform
