"""The settings that can change a verdict."""

from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Thresholds(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The numbers that the rules compare evidence with."""

    text_chars: Count = 80
    """Sound characters from which a page counts as a text page."""
    scan_chars: Count = 20
    """A page-sized image with fewer characters than this is a bare scan."""
    scan_area: Share = 0.85
    """Share of the page from which images count as page-sized."""
    picture_area: Share = 0.30
    """Below this share, images are pictures on a page rather than the page itself."""


class DetectionSettings(Thresholds, frozen=True, kw_only=True):
    """Thresholds, and how far the detector goes."""

    depth: Annotated[int, Meta(ge=2, le=3)] = 3
    language: Annotated[str, Meta(pattern=r"^[\w/]+(\+[\w/]+)*$")] = "eng"
    """Tesseract's names, joined by `+`."""
    cross_check: bool = False
