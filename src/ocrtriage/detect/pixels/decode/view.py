"""Pixels, and where they lie on the page."""

from typing import NamedTuple

from ocrtriage.pdf.canvas import Bitmap
from ocrtriage.pdf.geometry import Transform


class RegionView(NamedTuple):
    bitmap: Bitmap
    to_page: Transform
