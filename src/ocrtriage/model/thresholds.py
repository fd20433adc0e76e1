"""The settings that can change a verdict."""

from typing import Annotated

from msgspec import Meta, Struct

TEXT_STAGE, AREA_STAGE, PIXEL_STAGE = 1, 2, 3
"""The detector's stages, L1 to L3, as `depth` and a page's `layer` number them."""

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
    garbled_chars: Count = 16
    """Characters in lines that extract wrongly which make a page garbled."""
    misspelt_chars: Count = 48
    """Characters in words that extract wrongly, wherever they stand, which do the same."""
    line_letters: Count = 26
    """Letters in one pictured row that make it a line of text, beside real text."""
    phrase_letters: Count = 50
    """Letters in pictured rows of several words that do the same."""
    picture_letters: Count = 90
    """Letters in all pictured rows that make them text however short each is, beside real text."""
    scan_letters: Count = 10
    """Letters in pictured rows that make a page with no text of its own a scan."""
    scan_marks: Count = 12
    """Pen-like marks that do the same."""
    layer_gap: Share = 0.17
    """Share of a scan's letters that an OCR layer may leave out."""
    layer_letters: Count = 150
    """Letters left out that make an OCR layer bad, however full the page."""
    layer_agreement: Share = 0.98
    """Share of a scan's letters that its OCR layer must have in right words, once a line's worth is wrong."""
    layer_oddity: Share = 0.25
    """Share of malformed words that makes an OCR layer bad, where the scan is too hard to check it by."""
    extractor_agreement: Share = 0.8
    """With the cross-check, the share of letters that the two extractors must have in common."""


class DetectionSettings(Thresholds, frozen=True, kw_only=True):
    """Thresholds, and how far the detector goes."""

    depth: Annotated[int, Meta(ge=AREA_STAGE, le=PIXEL_STAGE)] = PIXEL_STAGE
    language: Annotated[str, Meta(pattern=r"^[\w/]+(\+[\w/]+)*$")] = "auto"
    """`auto`, or Tesseract's names joined by `+`."""
    cross_check: bool = False
