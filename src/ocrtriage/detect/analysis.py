"""L1 and L2 on one page: all the evidence that needs no pixels."""

from collections.abc import Sequence
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.detect.content.page import scan_page
from ocrtriage.detect.content.resources import ResourceCache
from ocrtriage.detect.content.text import Span, TextTracker
from ocrtriage.detect.fonts.doubts import Doubt, find_suspects, is_lost, is_unlike_language
from ocrtriage.detect.fonts.glyph_table import GlyphTable
from ocrtriage.detect.regions import Region, covered_share, find_regions
from ocrtriage.detect.words.word_test import WordTest, weigh
from ocrtriage.model.evidence import Box, Evidence
from ocrtriage.pdf.copy_marks import has_unverified_layer
from ocrtriage.pdf.geometry import Rect
from ocrtriage.pdf.overlays import find_overlays
from ocrtriage.pdf.page_tree import PageObject


class LocatedText(NamedTuple):
    """A page's transcript, and where it shows."""

    text: str
    glyphs: str
    table: GlyphTable
    spans: list[Span]
    places: Sequence[float]


class PageAnalysis(NamedTuple):
    number: int
    page: PageObject
    evidence: Evidence
    regions: list[Region]
    odd_text: bool
    """The page's text as a whole, hidden or not, is unlike language."""
    overlays: list[Rect]
    """Where annotations are drawn over the page."""
    unforeseen: bool
    """Only PDFium can tell what its text extracts as."""
    images_in_text: bool
    located: LocatedText | None
    """Kept, where there is room, so that the pixel stage need not scan the page again."""


def analyse_page(
    number: int, page: PageObject, resource_cache: ResourceCache, word_test: WordTest | None
) -> PageAnalysis:
    """The word test is for when pixels can settle its doubts."""
    scan = scan_page(page, resource_cache, transcribe=word_test is not None)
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
        if suspect.doubt is Doubt.LOST:
            evidence.lost_chars += suspect.chars
        else:
            evidence.doubtful_chars += suspect.chars
    unforeseen, located = False, locate(text) if word_test else None
    if word_test and located and evidence.chars > evidence.hidden_chars:
        unforeseen = text.is_unforeseen()
        if unforeseen:
            evidence.unproven_chars = evidence.chars - evidence.hidden_chars
        else:
            lexicon = word_test.lexicon_for(located.text)
            doubts = word_test.doubts(number, located.text, located.glyphs, located.table, lexicon)
            evidence.unproven_chars, evidence.unproven_word_chars = weigh(doubts, located.text)
    if not scan.images and not scan.paths.groups:
        return PageAnalysis(number, page, evidence, [], False, overlays, unforeseen, False, located)
    regions = find_regions(scan.images, scan.paths.groups)
    evidence.image_area = round(covered_share(scan.images, page.width, page.height), 4)
    evidence.pictures = tuple(as_shares(region.box, page) for region in regions[: tuning.MAX_PICTURES_KEPT])
    evidence.outline_shapes = sum(region.shapes for region in regions)
    odd_text = is_lost(text.total) or is_unlike_language(text.total)
    return PageAnalysis(
        number, page, evidence, regions, odd_text, overlays, unforeseen, scan.images_in_text, located
    )


def locate(tracker: TextTracker) -> LocatedText:
    assert tracker.transcript is not None
    return LocatedText(
        *tracker.transcript.strings(), tracker.transcript.table, tracker.spans, tracker.places()
    )


def as_shares(box: Rect, page: PageObject) -> Box:
    sizes = (page.width, page.height) * 2
    left, top, right, bottom = (
        round(min(max(edge / size, 0.0), 1.0), 3) for edge, size in zip(box, sizes, strict=True)
    )
    return left, top, right, bottom
