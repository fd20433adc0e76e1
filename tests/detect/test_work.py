"""Nothing is done twice for one file. Work is counted, never timed."""

import pytest
from pikepdf import Dictionary, Name
from support.pages import Pages
from support.prose import ENGLISH

from ocrtriage import Reason
from ocrtriage.detect import analysis, tuning
from ocrtriage.detect.content import resources
from ocrtriage.detect.content.page import scan_page
from ocrtriage.detect.describe import describe
from ocrtriage.detect.page_checker import PageChecker
from ocrtriage.detect.pixels import line_reader, raster
from ocrtriage.detect.pixels.font_check import FontChecker
from ocrtriage.detect.words import word_test
from ocrtriage.model.evidence import FontCheck
from ocrtriage.pdf.page_tree import read_page
from ocrtriage.recognition.networks import TesseractNetwork

LOST = {"lines": [*ENGLISH] * 2, "extracts": lambda char: chr(0xE000 + ord(char)) if char.isalpha() else char}
CODES = ["QXZ4817 WVK9035 JYH2648 ZQX7159 KVW3082"] * 6


@pytest.fixture
def calls(monkeypatch):
    """Starts to list the calls of a function."""

    def watch(owner, name):
        made, real = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args, **named: made.append(args) or real(*args, **named))
        return made

    return watch


def swapped(char):
    return {"e": "a", "a": "e"}.get(char, char)


def file_of(*styles):
    """Each page has a font of its own, so no finding on a glyph serves another."""
    pages = Pages().text(**styles[0])
    for style in styles[1:]:
        pages.new_page().text(**style)
    return pages


def test_a_page_in_doubt_is_scanned_and_searched_for_misshapen_words_once(calls):
    scans = calls(analysis, "scan_page")
    searches = calls(word_test, "misshapen_words")
    assert Pages().text(extracts=swapped).classify_page().reason is Reason.GARBLED_TEXT
    assert (len(scans), len(searches)) == (1, 1)


@pytest.mark.parametrize(("module", "limit"), [(tuning, "MAX_ITEMS_HELD"), (resources, "_CACHE_BYTES")])
def test_pages_for_which_there_is_no_room_are_checked_apart(calls, monkeypatch, module, limit):
    pages, batches = file_of({"extracts": swapped}, {}), calls(PageChecker, "check")
    monkeypatch.setattr(module, limit, 0)
    assert [page.reason for page in pages.classify().pages] == [Reason.GARBLED_TEXT, Reason.TEXT]
    assert [len(batch) for _, batch in batches] == [1, 1]


def test_a_line_that_is_drawn_again_is_read_once_and_counts_on_each_page(calls):
    line_reader._frames.cache_clear()
    reads = calls(TesseractNetwork, "frames")
    Pages().text(extracts=swapped).classify()
    alone = len(reads)
    pages = file_of(*[{"extracts": swapped}] * 3).classify().pages
    assert len(reads) == alone > 0
    assert {page.reason for page in pages} == {Reason.GARBLED_TEXT}


def with_a_copy(pages):
    shared = pages.page.Resources, pages.page.Contents
    pages.new_page().page.Resources, pages.page.Contents = shared
    return pages


@pytest.mark.parametrize(("extracts", "reason"), [(swapped, Reason.GARBLED_TEXT), (str, Reason.TEXT)])
def test_a_glyph_that_was_read_is_not_read_again_on_another_page(calls, extracts, reason):
    drawn = calls(raster.PageRaster, "draw_line")
    pages = with_a_copy(Pages().text(ENGLISH if extracts is swapped else CODES, extracts=extracts))
    assert [page.reason for page in pages.classify().pages] == [reason] * 2
    assert {page.analysis.number for page, _ in drawn} == {1}


def test_three_lost_pages_condemn_those_like_them_and_no_other(calls):
    drawn = calls(raster.PageRaster, "draw_line")
    pages = file_of(*[LOST] * 5, {}, LOST | {"lines": ENGLISH[:2]}).classify().pages
    assert [page.number for page in pages if page.reason is not Reason.GARBLED_TEXT] == [6]
    unread = {page.number for page in pages if page.evidence.fonts and page.evidence.fonts.like_neighbours}
    assert unread == {3, 5}
    assert {page.analysis.number for page, _ in drawn} == {1, 2, 4, 7}
    assert "other such pages" in describe(pages[2])[-1]


def test_a_lost_page_that_passes_spares_the_rest_from_being_condemned(monkeypatch):
    read = FontChecker._read
    monkeypatch.setattr(
        FontChecker,
        "_read",
        lambda self, page, *rest: FontCheck() if page.analysis.number == 1 else read(self, page, *rest),
    )
    pages = file_of(*[LOST] * 6).classify().pages
    assert [page.reason for page in pages] == [Reason.TEXT, *[Reason.GARBLED_TEXT] * 5]
    assert not any(page.evidence.fonts.like_neighbours for page in pages)


def test_type_3_fonts_that_share_a_drawing_each_keep_their_own_size(calls):
    pages, read = Pages(), calls(resources, "read_stream")
    drawing = pages.pdf.make_stream(b"0 0 d0 BI /W 1 /H 1 /BPC 8 /CS /G ID x EI")
    fonts = {
        name: Dictionary(
            Subtype=Name.Type3, FontBBox=[0, 0, 1, 1], FontMatrix=[size, 0, 0, size, 0, 0],
            Encoding=Dictionary(Differences=[97, Name.a]), CharProcs=Dictionary(a=drawing),
        )
        for name, size in (("A", 1), ("B", 2))
    }  # fmt: skip
    pages.page.Resources = Dictionary(Font=Dictionary(**fonts))
    pages.draw("BT /A 120 Tf (a) Tj /B 120 Tf (a) Tj /A 120 Tf (a) Tj ET")
    images = scan_page(read_page((pages.page.obj, {})), resources.ResourceCache()).images
    assert [placed.matrix[0] for placed in images] == [120, 240, 120]
    assert len(read) == 1
