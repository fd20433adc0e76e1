"""L1 and L2 on one page: all the evidence that needs no pixels."""

from array import array
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.content.page import scan_page
from ocrtriage.detect.content.resources import ResourceCache
from ocrtriage.detect.content.text import Span, TextTracker
from ocrtriage.detect.fonts.doubts import FontDoubt, find_suspects
from ocrtriage.detect.fonts.glyph_table import GlyphTable
from ocrtriage.detect.regions import Region, covered_share, find_regions
from ocrtriage.model.evidence import Box, Evidence
from ocrtriage.pdf.copy_marks import has_unverified_layer
from ocrtriage.pdf.geometry import Rect
from ocrtriage.pdf.overlays import find_overlays
from ocrtriage.pdf.page_tree import PageObject


class LocatedText(NamedTuple):
    """A page's text, the glyph behind each character, and their positions (see `TextTracker.places`)."""

    text: str
    glyphs: str
    table: GlyphTable
    spans: list[Span]
    places: "array[float]"


class PageAnalysis(NamedTuple):
    number: int
    page: PageObject
    evidence: Evidence
    regions: list[Region]
    overlays: list[Rect]
    """Where annotations are drawn over the page."""
    unforeseen: bool
    """Only PDFium can tell what its text extracts as."""
    images_in_text: bool
    located: LocatedText | None
    """None at depth 2."""


def analyse_page(
    number: int, page: PageObject, resource_cache: ResourceCache, *, transcribe: bool
) -> PageAnalysis:
    """Scan a page's content and collect its evidence on text and pictures, without rendering.

    `transcribe` also records the text and its positions, for the word test and the pixel stage.
    """
    scan = scan_page(page, resource_cache, transcribe=transcribe)
    text = scan.text
    overlays, form_fields = find_overlays(page)
    evidence = Evidence(
        chars=text.total.chars,
        hidden_chars=text.hidden.chars,
        path_segments=scan.paths.segments,
        form_fields=form_fields,
        unverified_layer=has_unverified_layer(page.source, text.hidden.chars),
        damaged=scan.damaged,
        overrun=scan.overrun,
    )
    for suspect in find_suspects(text.fonts, text.scattered, text.total.chars):
        if suspect.doubt is FontDoubt.LOST:
            evidence.lost_chars += suspect.chars
        else:
            evidence.doubtful_chars += suspect.chars
    unforeseen, located = text.is_unforeseen(), locate(text) if transcribe else None
    if not scan.images and not scan.paths.groups:
        return PageAnalysis(number, page, evidence, [], overlays, unforeseen, False, located)
    regions = find_regions(scan.images, scan.paths.groups)
    evidence.image_area = round(covered_share(scan.images, page.width, page.height), 4)
    evidence.pictures = tuple(as_shares(region.box, page) for region in regions[: tuning.MAX_PICTURES_KEPT])
    evidence.outline_shapes = sum(region.shapes for region in regions)
    return PageAnalysis(number, page, evidence, regions, overlays, unforeseen, scan.images_in_text, located)


def locate(tracker: TextTracker) -> LocatedText:
    assert tracker.transcript is not None
    return LocatedText(
        *tracker.transcript.strings(), tracker.transcript.table, tracker.spans, tracker.places()
    )


def as_shares(box: Rect, page: PageObject) -> Box:
    """Convert a box in points to fractions of the page's size, clamped to 0..1."""
    sizes = (page.width, page.height) * 2
    left, top, right, bottom = (
        round(min(max(edge / size, 0.0), 1.0), 3) for edge, size in zip(box, sizes, strict=True)
    )
    return left, top, right, bottom
