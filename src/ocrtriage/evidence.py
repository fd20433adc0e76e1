"""What the layers find on a page.

Catalogs keep these records as JSON, so every field has a default and no field changes its meaning.
"""

from msgspec import Struct

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the page's width and height as a reader sees it."""


class Evidence(Struct, kw_only=True, omit_defaults=True):
    chars: int = 0
    """Characters on the page that extraction gives back, blanks aside."""
    image_area: float = 0.0
    """Share of the page that images cover."""
