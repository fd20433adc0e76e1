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
from ocrtriage.detect.pixels import raster
from ocrtriage.detect.words import word_test
from ocrtriage.language.binding import TessApi
from ocrtriage.pdf.page_tree import read_page

LOST = {"lines": [*ENGLISH] * 2, "extracts": lambda char: chr(0xE000 + ord(char)) if char.isalpha() else char}
NAMES = ["The table holds each tableEntry, and the stream holds each streamHeader of a tableSection."] * 4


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
    scans, again = calls(analysis, "scan_page"), calls(raster, "scan_page")
    searches = calls(word_test, "misshapen_words")
    assert Pages().text(extracts=swapped).classify_page().reason is Reason.GARBLED_TEXT
    assert (len(scans), len(again), len(searches)) == (1, 0, 1)


@pytest.mark.parametrize(("module", "limit"), [(tuning, "MAX_CHARS_HELD"), (resources, "_CACHE_BYTES")])
def test_pages_whose_text_there_is_no_room_to_keep_are_scanned_again(calls, monkeypatch, module, limit):
    pages, again = file_of({"extracts": swapped}, {}), calls(raster, "scan_page")
    monkeypatch.setattr(module, limit, 0)
    assert [page.reason for page in pages.classify().pages] == [Reason.GARBLED_TEXT, Reason.TEXT]
    assert len(again) == 1


def test_a_line_that_is_drawn_again_is_read_once_and_counts_on_each_page(calls):
    reads = calls(TessApi, "words")
    Pages().text(extracts=swapped).classify()
    alone = len(reads)
    pages = file_of(*[{"extracts": swapped}] * 3).classify().pages
    assert len(reads) == 2 * alone > 0
    assert {page.reason for page in pages} == {Reason.GARBLED_TEXT}


def test_three_lost_pages_condemn_those_like_them_and_no_other(calls):
    drawn = calls(raster.PageRaster, "draw_line")
    pages = file_of(*[LOST] * 5, {}, LOST | {"lines": ENGLISH[:2]}).classify().pages
    assert [page.number for page in pages if page.reason is not Reason.GARBLED_TEXT] == [6]
    unread = {page.number for page in pages if page.evidence.fonts and page.evidence.fonts.like_neighbours}
    assert unread == {3, 5}
    assert {page.analysis.number for page, _ in drawn} == {1, 2, 4, 7}
    assert "other such pages" in describe(pages[2])[-1]


def test_a_lost_page_that_passes_spares_the_rest_from_being_condemned():
    ornaments = LOST | {"lines": ["a b c d e f g h i j k l m n o p q r s t"] * 30}
    pages = file_of(ornaments, *[LOST] * 5).classify().pages
    assert pages[0].evidence.lost_chars >= tuning.LOST_PAGE_MIN_CHARS
    assert pages[0].reason is not Reason.GARBLED_TEXT
    assert not any(page.evidence.fonts.like_neighbours for page in pages)


def test_a_name_that_was_read_is_not_read_again_and_clears_no_other_word(calls):
    drawn = calls(raster.PageRaster, "draw_line")
    pages = Pages().text(NAMES)
    shared = pages.page.Resources, pages.page.Contents
    pages.new_page().page.Resources, pages.page.Contents = shared
    said = " ".join(line.replace(" ", "") for line in ENGLISH[:2]).encode()
    pages.new_page().text(NAMES).page.contents_add(b"/Span <</ActualText (%b)>> BDC\n" % said)
    pages.text([" ".join(ENGLISH[:2])], size=6, at=(30, 300)).page.contents_add(b"EMC\n")
    first, second, third = pages.classify().pages
    assert (first.reason, second.reason, third.reason) == (Reason.TEXT, Reason.TEXT, Reason.GARBLED_TEXT)
    assert {page.analysis.number for page, _ in drawn} == {1, 3}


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
