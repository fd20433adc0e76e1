"""What OCR spares itself, counted in readings."""

from collections import OrderedDict

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont
from support.scans import LETTER, as_file, picture, scan, write_on

from ocrtriage.model.ocr import Line, Word
from ocrtriage.model.results import Reason
from ocrtriage.ocr.engines.tesseract import Tesseract
from ocrtriage.ocr.local.mending import Draft
from ocrtriage.ocr.pixels.prepared import Prepared, prepare
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.pdf.document import PdfiumDocument


class Counting(Tesseract):
    pages = 0

    def _read(self, page, hint):
        self.pages += 1
        return super()._read(page, hint)


def test_a_letterhead_is_read_once_and_each_page_keeps_its_own_text():
    pdf, engine, seen = scan(LETTER[:1], LETTER[:1], LETTER[1:2]), Counting("eng"), OrderedDict()
    for number, word in enumerate(("alpha", "beta", "gamma"), 1):
        write_on(pdf, number, word)
    with PdfiumDocument(as_file(pdf)) as document:
        results = [
            recognise_page(document, n, engine, reason=Reason.IMAGE_TEXT, seen=seen) for n in (1, 2, 3)
        ]
        recognise_page(document, 1, other := Counting("eng"), reason=Reason.IMAGE_TEXT, seen=seen)
    assert (engine.pages, other.pages) == (2, 1)
    assert [sorted(line.text for line in result.lines) for result in results] == [
        [LETTER[0], "alpha"],
        [LETTER[0], "beta"],
        [LETTER[1], "gamma"],
    ]


def first_pass(lines):
    """A prepared page, and Tesseract's lines as they lie on it."""
    page = prepare(np.asarray(picture(lines)))
    return page, Tesseract("eng", second_engine=False).read(Image.fromarray(page.pixels))


def answering(text, confidence, widths):
    def read(slot, strip):
        height, width = strip.shape
        widths.append(width)
        return Line((Word(text, confidence, width / 2, height / 2, 0.9 * width, 0.7 * height),), 0, "eng")

    return read


def test_a_second_try_reads_only_the_doubtful_cell():
    page, [line] = first_pass(["The board        harbour        morning"])
    words = [
        replace(word, confidence=0.3, text="hxrbour")
        if word.text == "harbour"
        else replace(word, confidence=0.96)
        for word in line.words
    ]
    draft, widths = Draft(page, [Line(tuple(words), 0, "eng")], "eng"), []
    draft.retry(draft.doubtful(), answering("harbour", 0.95, widths), whole=False)
    assert [line.text for line in draft.lines] == ["The board harbour morning"]
    assert widths == [pytest.approx(words[2].width, abs=1.5 * page.height)]


@pytest.mark.parametrize(("confidence", "all_read"), [(0.7, False), (0.95, True)])
def test_a_reader_that_never_does_well_is_given_up(confidence, all_read):
    pixels, widths = np.full((3000, 1300), 255, np.uint8), []
    lines = [
        Line(tuple(Word("x", 0.1, 60 * x + 60, 60 * y + 60, 20, 20) for x in range(20)), 0, "eng")
        for y in range(48)
    ]
    cells = np.array([(w.x - 10, w.y - 10, w.x + 10, w.y + 10) for line in lines for w in line.words])
    for left, top, right, bottom in cells:
        pixels[top:bottom, left:right] = 0
    draft = Draft(Prepared(pixels, cells, 20, np.eye(3), np.zeros(pixels.shape, bool)), lines, "eng")
    draft.retry(draft.doubtful(), answering("42", confidence, widths))
    assert len(widths) == 960 if all_read else len(widths) < 400


def test_foreign_names_keep_their_accents():
    image = Image.new("L", (1500, 330), 255)
    font = ImageFont.truetype("DejaVuSerif.ttf", 34)
    lines = (*LETTER[:2], "The letter was signed by Håkansson and Núñez on Monday")
    for index, line in enumerate(lines):
        ImageDraw.Draw(image).text((60, 40 + 60 * index), line, font=font, fill=0)
    assert tuple(line.text for line in Tesseract("eng").read(image)) == lines
