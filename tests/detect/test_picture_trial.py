"""Rows of ink beside real text are tried before they flag a page, and a few short ones before they pass."""

import random

import pytest
from PIL import ImageDraw, ImageFilter
from support.pages import Pages
from support.pictures import grainy, handwrite, pixels, rule, sheet, snippet, write
from support.prose import ENGLISH, SCRIPTS

from ocrtriage import Reason

STAMP = ["Case 12-3456 Document 7 Filed 2 January 2020 Page 1 of 9"] * 2


def test_a_tiled_pattern_is_not_writing():
    image = sheet((480, 160))
    draw = ImageDraw.Draw(image)
    for y in range(30, image.height - 30, 70):
        for x in range(20, image.width - 30, 22):
            draw.line([(x, y), (x + 14, y), (x + 7, y), (x + 7, y + 20), (x + 14, y + 14)], fill=0, width=3)
    page = Pages().text().picture(image, at=(60, 400)).classify_page()
    assert page.evidence.pixels.dismissed_letters > 90
    assert page.reason is Reason.TEXT


@pytest.mark.parametrize("seed", range(4))
def test_handwriting_stands_though_it_cannot_be_read(seed):
    note = handwrite(sheet((480, 80)), 2, (10, 25), seed=seed)
    assert Pages().text().picture(note, at=(60, 400)).classify_page().reason is Reason.IMAGE_TEXT


@pytest.mark.parametrize("script", ["cyrillic", "hebrew", "thai"])
def test_another_script_stands_though_it_cannot_be_read(script):
    font, line = SCRIPTS[script]
    picture = snippet([line] * 2, font=font)
    assert Pages().text().picture(picture, at=(60, 400)).classify_page().reason is Reason.IMAGE_TEXT


@pytest.mark.parametrize(("pictured", "reason"), [(ENGLISH[0], Reason.TEXT), (ENGLISH[7], Reason.IMAGE_TEXT)])
def test_a_picture_may_repeat_the_text_that_lies_on_it(pictured, reason):
    picture = write(sheet((520, 200)), [pictured], at=(10, 160))
    assert Pages().picture(picture, at=(50, 60)).text(ENGLISH[:4]).classify_page().reason is reason


def test_three_short_lines_under_a_stamp_are_found():
    cover = write(sheet(), ["Second annex", "Sworn lease", "Part two"], size=24, at=(60, 200))
    assert Pages().picture(cover).text(STAMP, at=(60, 10)).classify_page().reason.needs_ocr


@pytest.mark.parametrize(("paper", "ink"), [(70, 40), (30, 15)])
def test_a_dark_photo_of_a_form_is_found(paper, ink):
    form = write(rule(sheet(paper=paper), ink=ink), [line[:25] for line in ENGLISH], ink=ink, leading=2.2)
    photo = grainy(form.rotate(3, fillcolor=10).filter(ImageFilter.GaussianBlur(1)), 0.02)
    assert Pages().picture(photo).text(STAMP, at=(60, 10)).classify_page().reason.needs_ocr


def test_junk_over_handwriting_spoils_a_layer():
    rng = random.Random(1)
    junk = [
        " ".join("".join(rng.choices("wvmnzxq~", k=rng.randint(2, 6))) for _ in range(14)) for _ in range(3)
    ]
    form = write(sheet(), ENGLISH)
    pages = Pages()
    for row in range(len(junk)):
        handwrite(form, 1, (70, 420 + 40 * row), seed=row)
    pages.picture(form).text(mode=3)
    for row, line in enumerate(junk):
        pages.text([line], size=13, at=(66, 410 + 40 * row), mode=3)
    page = pages.classify_page()
    assert page.evidence.pixels.junk_letters >= 50
    assert page.reason is Reason.BAD_OCR_LAYER


def test_capitals_in_comb_boxes_are_writing():
    form = sheet((480, 160))
    draw, step = ImageDraw.Draw(form), pixels(14)
    for row, line in enumerate(ENGLISH[:5]):
        top = pixels(10 + 28 * row)
        for at, char in enumerate(line.upper()[:32]):
            draw.rectangle(
                (pixels(10) + at * step, top, pixels(10) + (at + 1) * step, top + pixels(16)), outline=0
            )
            write(form, [char], at=(13 + at * step / pixels(1000) * 1000, 12 + 28 * row))
    assert Pages().text().picture(form, at=(60, 400)).classify_page().reason is Reason.IMAGE_TEXT


@pytest.mark.parametrize(("lines", "count", "flagged"), [(1, 2, 2), (1, 4, 0), (3, 4, 4)])
def test_a_picture_on_every_page_is_a_logo_unless_it_holds_a_paragraph(lines, count, flagged):
    motto = write(sheet((400, 60)), [line[:55] for line in ENGLISH[:lines]], at=(5, 5))
    pages = Pages().text().picture(motto, (60, 300))
    shared = pages.page.Resources, pages.page.Contents
    for _ in range(count - 1):
        pages.new_page().page.Resources, pages.page.Contents = shared
    assert len(pages.classify().pages_needing_ocr) == flagged
