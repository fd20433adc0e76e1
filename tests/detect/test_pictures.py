"""Text in pictures and outlines, and pictures that hold none."""

from itertools import pairwise

import pytest
from pikepdf import Array, Name
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from support import pictures
from support.pages import Pages
from support.pictures import grainy, handwrite, photo, rule, sheet, snippet, write
from support.prose import ENGLISH, SCRIPTS

from ocrtriage import Reason

BELOW = (60, 400)


def bilevel(image):
    return image.convert("1", dither=Image.Dither.NONE)


def dusk(size):
    return photo(size).point(lambda level: level * 2 // 5)


def each(makers):
    return pytest.mark.parametrize("make", makers.values(), ids=list(makers))


@pytest.mark.parametrize("script", SCRIPTS)
def test_one_pictured_line_is_found_in_any_script(script):
    font, line = SCRIPTS[script]
    assert (
        Pages().text().picture(snippet([line], font=font), BELOW).classify_page().reason is Reason.IMAGE_TEXT
    )
    assert Pages().picture(write(sheet(), [line], font=font)).classify_page().reason is Reason.SCANNED


@pytest.mark.parametrize("degrees", [2, 5, 13, 25, 45, 67, 90, 135, 180, 270])
def test_text_is_found_at_any_angle(degrees):
    turned = snippet(ENGLISH[:1]).rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    assert Pages().text().picture(turned, (60, 250)).classify_page().reason is Reason.IMAGE_TEXT


@each({
    "handwriting": lambda: handwrite(sheet()),
    "a handwritten line": lambda: handwrite(sheet(), 1),
    "handwriting on ruled paper": lambda: handwrite(rule(sheet(), 30), 3),
    "handwriting on squared paper": lambda: handwrite(rule(sheet(), 14, 14, 180), 3),
    "pencil": lambda: grainy(handwrite(sheet(paper=240), ink=165)),
    "faint": lambda: grainy(write(sheet(paper=235), ENGLISH, ink=195), 0.04),
    "light on dark": lambda: write(sheet(paper=25), ENGLISH, ink=230),
    "red on blue": lambda: write(sheet(paper=(30, 60, 200)), ENGLISH, ink=(255, 70, 70)),
    "blurred": lambda: write(sheet(), ENGLISH).filter(ImageFilter.GaussianBlur(2.5)),
    "small print": lambda: write(sheet(), ENGLISH[:2], 5),
    "poster": lambda: write(sheet(), ["CLOSED FOR", "REPAIRS", "UNTIL MAY"], 72, font="DejaVuSans-Bold"),
    "divider": lambda: write(sheet(), ["Exhibit 12: bank statements"], 16, at=(180, 380)),
    "last line of a letter": lambda: write(sheet(), ["and returned by Friday."], at=(60, 700)),
    "on a photo": lambda: write(dusk(pictures.PAGE), ENGLISH, 13, ink=255),
    "specked": lambda: pictures.speckle(write(sheet(), ENGLISH[:3]), 20_000),
    "underlined": lambda: rule(write(sheet(), ENGLISH[:3], 12), 18, None, 0, (60, 82, 520, 120)),
})  # fmt: skip
def test_a_hard_scan_is_found(make):
    assert Pages().picture(make()).classify_page().reason is Reason.SCANNED


@each({
    "plain": lambda: bilevel(write(sheet(), ENGLISH[:2], at=(60, 600))),
    "negative": lambda: bilevel(write(sheet(paper=0), ENGLISH[:2], ink=255)),
    "dithered ground": lambda: write(sheet(paper=200), ENGLISH).convert("1"),
    "darker dither": lambda: write(sheet(paper=165), ENGLISH, 13).convert("1"),
})  # fmt: skip
@pytest.mark.parametrize("codec", ["fax", "flate"])
def test_a_black_and_white_scan_is_found(make, codec):
    assert Pages().picture(make(), codec=codec).classify_page().reason is Reason.SCANNED


@each({
    "table": pictures.table,
    "small table": lambda: pictures.table(4, 4),
    "short line": lambda: snippet(["Amount due by 30 June: $1,250.00"]),
    "cropped to the ink": lambda: (line := snippet(ENGLISH[:1])).crop(ImageOps.invert(line).getbbox()),
    "two lines, cropped": lambda: (two := snippet(ENGLISH[:2])).crop(ImageOps.invert(two).getbbox()),
    "heading": lambda: snippet(["Notice of termination of the lease"], 24),
    "address": lambda: snippet(["Harbour Lettings Ltd", "14 Quay Street", "Portsmouth PO1 2AB", "Hampshire"]),
    "terminal": lambda: snippet(ENGLISH[:2], 8, paper=20, ink=200, font="DejaVuSansMono"),
    "handwritten note": lambda: handwrite(sheet((480, 80)), 2, (10, 25)),
    "caption in a photo": lambda: write(dusk((480, 200)), ENGLISH[:1], ink=255, at=(9, 170)),
})  # fmt: skip
def test_pictured_text_is_found_beside_real_text(make):
    assert Pages().text().picture(make(), BELOW).classify_page().reason is Reason.IMAGE_TEXT


@pytest.mark.parametrize("dpi", [60, 72, 96])
def test_a_screenshot_is_found(dpi):
    shot = snippet(ENGLISH[:2], 10, font="DejaVuSans", dpi=dpi)
    assert Pages().text().picture(shot, BELOW, "flate", dpi).classify_page().reason is Reason.IMAGE_TEXT


def test_a_scan_that_is_shrunk_to_a_thumbnail_is_found():
    shrunk = Pages().text().picture(write(sheet(), ENGLISH * 3), (60, 300), dpi=700)
    assert shrunk.classify_page().reason is Reason.IMAGE_TEXT


@pytest.mark.parametrize(("ground", "ink"), [(1, 0), (0.1, 255)])
def test_text_that_only_a_mask_holds_is_found(ground, ink):
    pages = Pages().text().draw(f"{ground} g 50 350 500 50 re f")
    mask = ImageOps.invert(snippet(ENGLISH[:1]))
    pages.picture(Image.new("L", mask.size, ink), BELOW, "flate", SMask=pages.image(mask, "flate"))
    assert pages.classify_page().reason is Reason.IMAGE_TEXT


def test_text_that_only_a_palette_shows_is_found():
    indexes = bilevel(snippet(ENGLISH[:1])).convert("L").point(lambda level: level // 255)
    space = Array([Name.Indexed, Name.DeviceRGB, 1, b"\0\0\0\xff\xff\xff"])
    assert Pages().text().picture(indexes, BELOW, "flate", ColorSpace=space).classify_page().needs_ocr


def test_a_watermark_does_not_account_for_the_scan_beneath():
    pages = Pages().picture(write(sheet(), ENGLISH[:3], at=(60, 380)))
    assert pages.text(["CONFIDENTIAL COPY"] * 6, 48, (20, 250)).classify_page().needs_ocr


def test_a_blank_sheet_among_scans_is_not_condemned_with_them():
    pages = Pages()
    for number in range(1, 8):
        pages.picture(bilevel(write(sheet(), ENGLISH if number != 3 else [])), codec="fax").new_page()
    assert pages.classify().pages_needing_ocr == (1, 2, 4, 5, 6, 7)


def test_blank_sheets_do_not_clear_the_scan_among_them():
    pages = Pages()
    for number in range(1, 8):
        pages.picture(bilevel(write(sheet(), ENGLISH[:1] if number == 3 else [])), codec="fax").new_page()
    assert pages.classify().pages_needing_ocr == (3,)


@pytest.mark.parametrize("script", ["latin", "cyrillic", "hebrew", "thai", "tamil"])
def test_one_line_of_outlines_is_found(script):
    font, line = SCRIPTS[script]
    assert Pages().text().outlines([line], font=font).classify_page().reason is Reason.VECTOR_TEXT


@each({
    "stroked": lambda: Pages().text().outlines(ENGLISH[:1], 12, paint="S"),
    "light on dark": lambda: Pages().draw("0 0 612 792 re f").outlines(ENGLISH[:1], paint="1 g f"),
    "capitals": lambda: Pages().text().outlines(["THE FINAL NOTICE TAKES EFFECT IN MAY"], font="DejaVuSans"),
    "figures": lambda: Pages().text().outlines(["1,204.50      88,317.00      415.25      9,962.10"] * 4),
    "title page": lambda: Pages().outlines(["Annual report", "and accounts"], 40),
})  # fmt: skip
def test_other_outlines_are_found(make):
    assert make().classify_page().reason is Reason.VECTOR_TEXT


def test_every_letter_that_a_plotter_draws_counts():
    def letter_z(left, top):
        corners = [(left, top), (left + 6, top), (left, 400), (left + 6, 400)]
        return "".join("{} {} m {} {} l S ".format(*start, *end) for start, end in pairwise(corners))

    letters = "".join(letter_z(60 + 9 * place, 407 + place % 2 * 3) for place in range(40))
    assert Pages().text().draw(letters).classify_page(depth=2).evidence.outline_shapes == 40


@each({
    "white": sheet,
    "grainy": lambda: grainy(sheet(paper=235), 0.12),
    "punched and specked": lambda: pictures.punch(pictures.speckle(sheet(paper=245))),
    "ruled": lambda: rule(sheet()),
    "squared": lambda: rule(sheet(), 14, 14),
    "show-through": lambda: pictures.show_through(ENGLISH),
    "page number": lambda: write(sheet(), ["- 14 -"], at=(290, 740)),
    "black": lambda: grainy(sheet(paper=15)),
    "shaded": lambda: Image.linear_gradient("L").resize(sheet().size),
    "photo": lambda: photo(pictures.PAGE),
    "another photo": lambda: photo(pictures.PAGE, 7),
})  # fmt: skip
def test_a_sheet_with_no_writing_needs_no_ocr(make):
    assert Pages().picture(make()).classify_page().reason in (Reason.BLANK, Reason.PICTURE)


@each({
    "photo": photo,
    "a word on a photo": lambda: write(photo(seed=2), ["Harbour"], 30, ink=255),
    "logo": pictures.logo,
    "barcode": pictures.barcode,
    "matrix code": pictures.matrix_code,
    "chart": pictures.chart,
    "signature": lambda: handwrite(sheet((180, 50)), 1, (10, 30), 110),
})  # fmt: skip
def test_a_picture_beside_real_text_needs_no_ocr(make):
    assert Pages().text().picture(make(), BELOW).classify_page().reason is Reason.TEXT


def test_a_masthead_needs_no_ocr_but_a_pictured_footer_does():
    masthead = snippet(["Harbour Quarterly, free online"], 8)
    assert Pages().text().picture(masthead, (60, 20)).classify_page().reason is Reason.TEXT
    assert Pages().text().picture(masthead, BELOW).classify_page().reason is Reason.IMAGE_TEXT
    assert (
        Pages().text().picture(snippet(ENGLISH[:1], 8), (60, 760)).classify_page().reason is Reason.IMAGE_TEXT
    )


def test_doodles_with_a_thick_pen_are_no_writing():
    image = sheet()
    for step in range(20):
        x, y = 60 + 430 * (step % 4), 60 + 400 * (step // 4) + 170 * (step % 2)
        ImageDraw.Draw(image).arc((x, y, x + 150, y + 130), 40 * step, 40 * step + 290, 60, width=20)
    assert not Pages().picture(image).classify_page().needs_ocr


def test_real_text_over_a_background_needs_no_ocr():
    assert Pages().picture(photo(pictures.PAGE)).text().classify_page().reason is Reason.TEXT
