"""Images, and where a page puts them. A page can have a hundred thousand."""

from collections.abc import Hashable
from typing import Any

from ocrtriage.pdf.geometry import Rect, Transform


class ImageInfo:
    def __init__(self, key: Hashable, width: int, height: int, stream: Any) -> None:
        self.key, self.width, self.height = key, width, height
        self.stream = stream
        """None for an inline image."""


class Placement:
    def __init__(self, image: ImageInfo, box: Rect, matrix: Transform | None) -> None:
        self.image = image
        self.box = box
        """The part that the clip and the page leave."""
        self.matrix = matrix
        """From the unit square to the page. None where a pattern or a mask shows the image."""
