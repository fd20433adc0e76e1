import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont
from support import pictures
from support.languages import TEXTS, as_pdf, sheet, stacked
from support.scans import LETTER, table

import ocrtriage
from ocrtriage.model.ocr import Doubt, OcrLine, OcrStatus, OcrWord
from ocrtriage.ocr.engines import EngineError, open_engine
from ocrtriage.ocr.local import models
from ocrtriage.ocr.local.choosing import choose
from ocrtriage.ocr.local.engine import LocalEngine
from ocrtriage.ocr.quality import assess, with_chances
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.recognition.lines import LineBox

TOP, BOTTOM = LETTER[:2], LETTER[2:]


def without_the_extra(language="eng"):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(models, "find_paddle_models", lambda folder: None)
        return LocalEngine("tesseract", language)


def read(image, dpi=200, engine=None):
    with PdfiumDocument(as_pdf(image, dpi)) as document:
        return recognise_page(document, 1, engine or open_engine("tesseract", "eng"))


def shadowed():
    page = sheet(LETTER)
    light = Image.linear_gradient("L").rotate(90).resize(page.size).point(lambda v: min(255, 60 + v * 1.3))
    return ImageChops.multiply(page, light.convert("RGB"))


PAGES = {
    "shadow": shadowed,
    "highlighter": lambda: stacked(sheet(TOP), sheet(BOTTOM, ground="#ff5aa8")),
    "coloured print": lambda: stacked(sheet(TOP), sheet(BOTTOM, ink="#e8a000")),
    "light on dark": lambda: stacked(sheet(TOP, ground="#999"), sheet(BOTTOM, "white", "#204070")),
    "two directions": lambda: stacked(sheet(LETTER[:3]), sheet(LETTER[3:]).rotate(90, expand=True)),
}


@pytest.mark.parametrize("kind", PAGES)
@pytest.mark.parametrize("has_extra", [True, False])
def test_every_word_of_a_hard_page_is_read(kind, has_extra):
    ocr_result = read(PAGES[kind](), engine=None if has_extra else without_the_extra())
    assert (ocr_result.text, ocr_result.outcome) == ("\n".join(LETTER), OcrStatus.VERIFIED)


@pytest.mark.parametrize("dpi", [7, 14400])
def test_a_scan_reads_the_same_whatever_size_its_page_claims(dpi):
    ocr_result = read(sheet(LETTER), dpi)
    assert ocr_result.text == "\n".join(LETTER)
    assert ocr_result.lines[0].words[0].x == pytest.approx(66 * 72 / dpi, rel=0.2)


def test_a_ruled_and_shaded_table_gives_its_cells_and_no_rules():
    rows = [("Article", "Units", "Price"), ("Engine", "22", "16.39"), ("Pipeline", "16", "87.90")]
    page = Image.new("L", (860, 280), 255)
    pen = ImageDraw.Draw(page)
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            left, top = 40 + 260 * column, 50 + 56 * row
            pen.rectangle((left, top, left + 260, top + 56), 170 if row == 1 else 255, 0, 2)
            pen.text((left + 8, top + 12), cell, 0, ImageFont.truetype("DejaVuSans.ttf", 28))
    assert sorted(read(page).text.split()) == sorted(cell for cells in rows for cell in cells)


def test_the_short_sides_of_framed_cells_are_no_letters():
    cells = [[" ".join(line.split()[at : at + 2]) for at in (0, 2, 4)] for line in LETTER[:3]]
    pen = ImageDraw.Draw(image := Image.new("L", (1100, 280), 255))
    pen.rectangle((40, 40, 1047, 191), outline=0, width=2)
    for row, texts in enumerate(cells):
        for column, text in enumerate(texts):
            left, top = 47 + 333 * column, 47 + 48 * row
            pen.rectangle((left, top, left + 326, top + 41), outline=0, width=2)
            pen.text((left + 8, top + 2), text, font=ImageFont.load_default(30), fill=0)
    assert [line.text for line in read(image).lines] == [" ".join(row) for row in cells]


def test_words_that_touch_a_rule_above_and_below_are_read():
    """Below the prose, where they and their rules are one mark."""
    pen = ImageDraw.Draw(image := Image.new("L", (1000, 560), 255))
    for index, line in enumerate(LETTER):
        pen.text((60, 40 + 48 * index), line, font=ImageFont.load_default(30), fill=0)
    font = ImageFont.load_default(38)
    pitch = 2 - font.getbbox("H", anchor="ls")[1]
    for row in range(5):
        pen.text(
            (90 + 300 * (row % 2), 330 + pitch * (row + 1)), "Helmut Total", font=font, fill=0, anchor="ls"
        )
        pen.rectangle((60, 330 + pitch * row, 900, 331 + pitch * (row + 1)), outline=0, width=2)
    assert [line.text for line in read(image).lines][4:] == ["Helmut Total"] * 5


def test_a_cells_wrapped_lines_stay_together():
    rows = [("Name of", "Harbour", "Port of"), ("vessel", "", "registry"), ("Owner", "Miller", "Dover")]
    pen = ImageDraw.Draw(image := table(rows, 260))
    for top, bottom in ((32, 136), (136, 186)):
        for left in (30, 290, 550):
            pen.rectangle((left, top, left + 260, bottom), outline=0, width=2)
    assert " ".join(read(image).text.split()) == "Name of vessel Harbour Port of registry Owner Miller Dover"


def test_a_narrow_space_between_a_figure_and_a_letter_is_kept():
    rows = [(f"Part {row + 20}", str(row + 42)) for row in range(6)]
    pen, font = ImageDraw.Draw(image := table(rows, 260)), ImageFont.truetype("DejaVuSans.ttf", 28)
    for row in range(6):
        pen.text((300 + font.getlength("42") + (5 if row % 2 else 0), 40 + 50 * row), "B", 0, font)
    assert [line.text.split(" ", 2)[2] for line in read(image).lines] == [
        "42B",
        "43 B",
        "44B",
        "45 B",
        "46B",
        "47 B",
    ]


@pytest.mark.parametrize("has_extra", [True, False])
def test_a_minus_sign_far_from_its_figure_is_kept(has_extra):
    rows = [
        ("Harbour dues", "", "318.40"),
        ("Pilot refund", "            -", "75.25"),
        ("Crane hire", "", "96.10"),
    ]
    ocr_result = read(table(rows, 220), engine=None if has_extra else without_the_extra())
    assert ocr_result.text == "Harbour dues 318.40\nPilot refund - 75.25\nCrane hire 96.10"


def test_a_row_of_narrow_cells_is_no_boxed_word():
    figures = ["44", "48", "40", "88", "84", "80", "46"]
    pen = ImageDraw.Draw(image := sheet([*LETTER, "", ""]))
    for at, figure in enumerate(figures):
        pen.rectangle((60 + 42 * at, 240, 102 + 42 * at, 282), outline="black", width=2)
        for step, digit in enumerate(figure):  # so close that they touch
            pen.text(
                (65 + 42 * at + 14 * step, 245), digit, "black", ImageFont.truetype("DejaVuSans.ttf", 26)
            )
    assert read(image).lines[-1].text.split() == figures


def test_lone_characters_do_not_turn_a_page_that_reads_poorly():
    image = pictures.handwrite(pictures.sheet(), lines=4)
    pictures.write(image, list("ABEFGKLPRT"), at=(300, 400), leading=3)
    scribbles = [LineBox(780, pictures.pixels(116 + 30 * row), 1200, 70) for row in range(4)]
    letters = [LineBox(845, pictures.pixels(407 + 33 * row), 44, 40) for row in range(10)]
    pixels = np.asarray(image)
    reader = LocalEngine("tesseract", "eng")._reader(pixels, pixels)
    assert choose([scribbles, letters], ["eng"], reader)[1:3] == (0, False)


def test_a_table_on_its_side_is_turned_though_its_headings_stand_upright():
    names = [
        "Spearfish North",
        "Deadwood East",
        "Whitewood West",
        "Valley South",
        "Harbour Ward",
        "Market Square",
    ]
    rows = [[str(100 + (37 * (6 * row + column)) % 900) for column in range(6)] for row in range(9)]
    image = Image.new("L", (900, 900), 255)
    image.paste(table(rows, 130).rotate(-90, expand=True), (330, 0))
    for at, name in enumerate(names):
        ImageDraw.Draw(image).text((40, 50 + 130 * at), name, 0, ImageFont.truetype("DejaVuSans.ttf", 28))
    assert sorted(line.text for line in read(image).lines) == sorted([*map(" ".join, rows), *names])


def test_a_number_stamped_down_the_margin_stays_whole():
    image, stamp = sheet([*LETTER, *[""] * 4]), Image.new("L", (260, 50), 255)
    for at, digit in enumerate("83772145"):
        ImageDraw.Draw(stamp).text((10 + 27 * at, 2), digit, 0, ImageFont.truetype("DejaVuSans.ttf", 38))
    image.paste(stamp.rotate(-90, expand=True), (820, 150))
    assert read(image).text == "\n".join([*LETTER, "83772145"])


def test_rapidocr_reads_a_page_by_itself():
    ocr_result = read(sheet(LETTER).rotate(180), engine=open_engine("rapidocr"))
    assert (ocr_result.engine, ocr_result.text) == ("rapidocr", "\n".join(LETTER))


def test_rapidocr_does_not_verify_a_script_that_it_lacks():
    assert read(sheet(TEXTS["rus"]), engine=open_engine("rapidocr")).outcome is not OcrStatus.VERIFIED
    with pytest.raises(EngineError, match="lacks letters of ell"):
        open_engine("rapidocr", "deu+ell")


def test_the_second_engine_mends_what_tesseract_misreads():
    page = sheet(LETTER)
    for top in range(48, page.height, 46):
        ImageDraw.Draw(page).line((0, top, page.width, top), "white", 3)  # a scanner's dead row

    def right(engine):
        return len(set(read(page, engine=engine).text.split()) & set(" ".join(LETTER).split()))

    assert right(None) > right(without_the_extra())


def test_a_model_comes_from_the_users_folder_or_the_error_says_why(tmp_path):
    with pytest.raises(EngineError, match=r"one model named \*rec\*\.onnx, and holds 0"):
        LocalEngine("rapidocr", models=str(tmp_path))
    (tmp_path / "own_rec.onnx").write_text("not a model")
    with pytest.raises(EngineError, match=r"own_rec\.onnx cannot be loaded"):
        LocalEngine("rapidocr", models=str(tmp_path))


@pytest.mark.parametrize(
    ("text", "confidence", "unread", "doubt"),
    [
        ("the board met on Monday", 0.95, 0, None),
        ("the board met on Monday", 0.88, 0, None),
        ("tbe hoarcl rnet on Mondav", 0.88, 0, Doubt.UNSURE_WORDS),
        ("the board met on Monday", 0.65, 0, Doubt.UNSURE_WORDS),
        ("the board met on Monday", 0.95, 60, Doubt.UNREAD_WRITING),
    ],
)
def test_verified_rests_on_confidence_words_and_unread_ink(text, confidence, unread, doubt):
    line = OcrLine(tuple(OcrWord(word, confidence, 0, 0, 1, 1) for word in text.split()), 0, "eng")
    ocr_result = assess(1, "apple", with_chances([line]), 0.6, unread)
    assert (ocr_result.doubt, ocr_result.outcome is OcrStatus.VERIFIED) == (doubt, doubt is None)


def test_handwriting_on_a_printed_form_is_left_in_doubt_and_a_signature_is_not():
    def line(text, confidence):
        return OcrLine(tuple(OcrWord(word, confidence, 0, 0, 1, 1) for word in text.split()), 0, "eng")

    printed = [line("the board met on Monday", 0.96)] * 100
    scrawl = line("Jlm Smrtb Clmsfreet", 0.2)
    assert assess(1, "tesseract", [*printed, scrawl], 0.6, 0).outcome is OcrStatus.VERIFIED
    assert assess(1, "tesseract", [*printed, *[scrawl] * 5], 0.6, 0).doubt is Doubt.UNREAD_WRITING


def test_dot_leaders_are_neither_words_nor_unread_writing():
    entries = ("Making a claim", "Your cover", "General conditions", "Contact the board")
    image = sheet(entries)
    for row in range(len(entries)):
        for x in range(330, 800, 10):
            ImageDraw.Draw(image).ellipse((x, 52 + 46 * row, x + 4, 56 + 46 * row), "black")
    page = ocrtriage.extract(as_pdf(image), isolate=False).page(1)
    assert (page.text, page.outcome) == ("\n".join(entries), "verified")


def test_small_print_is_not_taken_for_dots():
    image, small = sheet([*LETTER, "", ""]), "the tenant owes some money on one unsecured account " * 2
    ImageDraw.Draw(image).text((40, 250), small, "black", ImageFont.truetype("DejaVuSans.ttf", 12))
    assert read(image).text.count("unsecured account") == 2


@pytest.mark.parametrize(("lines", "doubt"), [(4, Doubt.UNREAD_WRITING), (40, None)])
def test_a_few_unread_words_spoil_only_a_short_page(lines, doubt):
    line = OcrLine(
        tuple(OcrWord(word, 0.98, 0, 0, 1, 1) for word in ["the", "board", "met", "on", "Monday"]), 0, "eng"
    )
    assert assess(1, "tesseract", [line] * lines, 0.6, 20).doubt is doubt
