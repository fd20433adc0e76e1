"""A page's evidence as a reviewer gets it: in words, and as boxes."""

import re

import pytest
from support import scans

from ocrtriage.detect.describe import describe, reason_in_words
from ocrtriage.detect.markings import markings
from ocrtriage.model.evidence import CrossCheck, Evidence, FontCheck, Pixels
from ocrtriage.model.results import PageResult, Reason
from ocrtriage.pdf.canvas import open_canvas
from ocrtriage.pdf.document import PdfiumDocument

LOGO, PARAGRAPH = (0.1, 0.02, 0.3, 0.06), (0.1, 0.5, 0.9, 0.52)


def ones(record):
    return {name: 1 for name, kind in record.__annotations__.items() if kind is int}


@pytest.mark.parametrize("fonts", [None, FontCheck(**ones(FontCheck))])
@pytest.mark.parametrize("pixels", [Pixels(**ones(Pixels)), Pixels(marks=1)])
def test_one_of_a_thing_is_singular(fonts, pixels):
    evidence = Evidence(
        **ones(Evidence), fonts=fonts, pixels=pixels, cross_check=CrossCheck(**ones(CrossCheck))
    )
    facts = describe(PageResult(1, Reason.UNCERTAIN, evidence=evidence))
    assert "1 drawn shape could be a letter" in facts
    assert [fact for fact in facts if re.search(r"\b1 (are|\w+ were|\w\w+s)\b", fact)] == []


@pytest.mark.parametrize(
    ("reason", "rows", "expected"),
    [
        (Reason.TEXT, [LOGO], {"minor-ink": (LOGO,)}),
        (Reason.GARBLED_TEXT, [LOGO], {"minor-ink": (LOGO,)}),
        (Reason.SCANNED, [LOGO], {"ink": (LOGO,)}),
        (Reason.IMAGE_TEXT, [LOGO, PARAGRAPH], {"ink": (PARAGRAPH,), "minor-ink": (LOGO,)}),
    ],
)
def test_only_ink_that_flags_the_page_is_red(reason, rows, expected):
    page = PageResult(1, reason, evidence=Evidence(pictures=(LOGO, PARAGRAPH)))
    found = {marking.kind: marking.boxes for marking in markings(page, (612, 792), (), rows)}
    assert found == expected | {"picture": (LOGO, PARAGRAPH)}


def test_a_layer_that_nothing_bore_out_is_not_green():
    evidence = Evidence(chars=90, hidden_chars=90, pixels=Pixels(covered_letters=90))
    for reason, kind in ((Reason.UNCERTAIN, "doubtful-text"), (Reason.GOOD_OCR_LAYER, "text")):
        assert markings(PageResult(1, reason, evidence=evidence), (612, 792), [PARAGRAPH], ())[0].kind == kind


def test_green_is_neither_off_the_page_nor_all_around_a_slanted_watermark():
    boxes = [PARAGRAPH, (0.2, 0.3, 0.8, 0.7), (0.1, 1.1, 0.9, 1.12)]
    assert markings(PageResult(1, Reason.SCANNED), (612, 792), boxes, ())[0].boxes == (PARAGRAPH,)


def test_no_more_characters_are_wrong_than_there_are():
    page = PageResult(1, Reason.GARBLED_TEXT, evidence=Evidence(chars=13, fonts=FontCheck(garbled_chars=24)))
    assert describe(page)[1].startswith("13 are in a font")


def test_the_counts_never_add_up_to_more_than_the_page_has():
    fonts, pixels = (
        FontCheck(garbled_chars=70, misspelt_chars=70),
        Pixels(loose_letters=30, covered_letters=270),
    )
    facts = describe(
        PageResult(1, Reason.GARBLED_TEXT, evidence=Evidence(chars=100, fonts=fonts, pixels=pixels))
    )
    assert [fact.split()[0] for fact in facts[:3]] == ["100", "70", "30"]
    assert facts[-1] == "text was found over about 90% of the ink that was examined"


@pytest.mark.parametrize("reason", [Reason.GARBLED_TEXT, Reason.BAD_OCR_LAYER, Reason.TEXT])
def test_known_wrong_words_are_all_that_is_painted_and_no_fact_denies_them(reason):
    evidence = Evidence(chars=90, fonts=FontCheck(), wrong_words=(LOGO,))
    page = PageResult(1, reason, evidence=evidence)
    [marking] = markings(page, (612, 792), [LOGO, PARAGRAPH], ())
    assert (marking.kind, marking.boxes) == ("wrong-word", (LOGO,))
    assert describe(page) == ["90 characters"]


@pytest.mark.parametrize("reason", [Reason.BAD_OCR_LAYER, Reason.GOOD_OCR_LAYER])
@pytest.mark.parametrize(("image_area", "is_scan"), [(0.07, False), (1, True)])
def test_only_a_page_that_is_largely_an_image_is_called_a_scan(reason, image_area, is_scan):
    evidence = Evidence(chars=900, image_area=image_area, pixels=Pixels(**ones(Pixels)))
    page = PageResult(1, reason, evidence=evidence)
    assert ("scan" in " ".join([reason_in_words(page), *describe(page)])) is is_scan


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ([(0.1, 0.5, 0.4, 0.52), (0.45, 0.5, 0.9, 0.52)], "unmatched-ink"),
        ([(0.1, 0.5, 0.2, 0.52)], "ink"),
        ([(0.1, 0.518, 0.9, 0.54)], "ink"),
    ],
)
def test_a_row_along_which_text_extracts_is_not_shown_as_having_none(text, kind):
    found = markings(PageResult(1, Reason.IMAGE_TEXT), (612, 792), text, [PARAGRAPH])
    assert [marking.kind for marking in found] == ["text", kind]


def test_a_line_that_repeats_is_placed_each_time():
    pdf = scans.write_on(scans.digital("Paid in full"), 1, "Paid in full", at=(300, 10))
    with PdfiumDocument(scans.as_file(pdf)) as document, open_canvas(document, 1) as canvas:
        first, absent, second = canvas.boxes_of(["Paid in full", "Overdue", "Paid in full"])
    assert (first[0], first[3]) == pytest.approx((0.02, 0.5), abs=0.01)
    assert (second[0], second[3]) == pytest.approx((0.6, 0.9), abs=0.01)
    assert absent is None
