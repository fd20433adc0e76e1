"""L1 and L2 on one page: all the evidence that needs no pixels."""

from typing import NamedTuple

from ocrtriage.detect.content.font import Font
from ocrtriage.detect.content.page import scan_page
from ocrtriage.detect.content.resources import Library
from ocrtriage.detect.content.state import Rect
from ocrtriage.detect.content.text import TextTracker
from ocrtriage.detect.doubts import Doubt, doubts_on, is_lost, is_unlike_language
from ocrtriage.detect.page_tree import Page
from ocrtriage.detect.regions import Region, covered_share, find_regions
from ocrtriage.evidence import Box, Evidence

_PICTURES_KEPT = 12


class Survey(NamedTuple):
    page: Page
    evidence: Evidence
    text: TextTracker
    doubts: dict[Font, Doubt]
    regions: list[Region]


def survey_page(page: Page, library: Library) -> Survey:
    scan = scan_page(page, library)
    text = scan.text
    doubts = doubts_on(text)
    evidence = Evidence(
        chars=text.total.chars,
        hidden_chars=text.hidden_chars,
        path_segments=scan.paths.segments,
        damaged=scan.damaged,
        overrun=scan.overrun,
    )
    for font, doubt in doubts.items():
        if doubt is Doubt.LOST:
            evidence.lost_chars += text.fonts[font].chars
        elif doubt is Doubt.UNLIKE_LANGUAGE:
            evidence.doubtful_chars += text.fonts[font].chars
        else:
            evidence.unproven_chars += text.fonts[font].chars
    scattered = text.scattered
    if scattered.chars * 2 > evidence.chars:  # the fonts change too often to be judged one by one
        if is_lost(scattered) and scattered.lost * 5 > scattered.chars:
            evidence.lost_chars += scattered.chars
        elif is_unlike_language(scattered):
            evidence.doubtful_chars += scattered.chars
    regions = []
    if scan.images or scan.paths.groups:
        regions = find_regions(scan.images, scan.paths.groups)
        boxes = [placed.box for placed in scan.images]
        evidence.image_area = round(covered_share(boxes, page.width, page.height), 4)
        evidence.pictures = tuple(as_shares(region.box, page) for region in regions[:_PICTURES_KEPT])
        evidence.outline_shapes = sum(region.shapes for region in regions)
    return Survey(page, evidence, text, doubts, regions)


def as_shares(box: Rect, page: Page) -> Box:
    left, top, right, bottom = (
        round(min(max(edge / size, 0.0), 1.0), 3)
        for edge, size in zip(box, (page.width, page.height) * 2, strict=True)
    )
    return left, top, right, bottom
