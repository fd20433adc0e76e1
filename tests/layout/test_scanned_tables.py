import pytest
from PIL import Image, ImageDraw, ImageFont
from support.languages import as_pdf

import ocrtriage

CELLS = [
    ("Item", "Ordered", "Amount"),
    ("Pumps", "3", "220.00"),
    ("Valves", "", "767.00"),
    ("Motors", "18", "838.00"),
]


def ruled(frame):
    image = Image.new("L", (900, 480), 255)
    pen, font = ImageDraw.Draw(image), ImageFont.truetype("DejaVuSans.ttf", 28)
    pen.text((60, 30), "Goods delivered under the agreement", 0, font)
    for row, cells in enumerate(CELLS):
        for column, cell in enumerate(cells):
            pen.text((190 + 260 * column, 145 + 70 * row), cell, 0, font, "mm")
    for step in range(not frame, 4 + frame):
        pen.line((60, 110 + 70 * step, 840, 110 + 70 * step), 0, 3)
    for step in range(not frame, 3 + frame):
        pen.line((60 + 260 * step, 110, 60 + 260 * step, 390), 0, 3)
    pen.text((60, 420), "Signed for the harbour board", 0, font)
    return image


@pytest.mark.parametrize(("turn", "frame"), [(0, True), (2, False), (90, True), (180, True), (270, True)])
def test_a_scanned_ruled_table_is_one_table_without_its_rules(turn, frame):
    image = ruled(frame).rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    assert ocrtriage.extract(as_pdf(image), isolate=False).markdown.split("\n\n") == [
        "Goods delivered under the agreement",
        "| Item | Ordered | Amount |\n|---|---|---|\n| Pumps | 3 | 220.00 |\n| Valves |  | 767.00 |\n"
        "| Motors | 18 | 838.00 |",
        "Signed for the harbour board\n",
    ]


def test_figures_that_touch_the_rules_of_a_small_table_stay_apart():
    image = Image.new("L", (700, 300), 255)
    pen, font = ImageDraw.Draw(image), ImageFont.truetype("DejaVuSans.ttf", 28)
    pen.text((30, 20), "The prices that the board agreed", 0, font)
    for row, cells in enumerate([("Price", "Total"), ("25.95", "610.4"), ("22.23", "963.8")]):
        for column, cell in enumerate(cells):
            pen.rectangle((40 + 88 * column, 90 + 40 * row, 128 + 88 * column, 130 + 40 * row), None, 0, 1)
            pen.text((84 + 88 * column, 110 + 40 * row), cell, 0, font, "mm")
    assert "| 25.95 | 610.4 |\n| 22.23 | 963.8 |" in ocrtriage.extract(as_pdf(image), isolate=False).markdown
