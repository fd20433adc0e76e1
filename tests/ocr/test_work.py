"""What OCR spares itself, counted in readings."""

import hashlib
from collections import OrderedDict
from types import SimpleNamespace

import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from support.languages import TEXTS, as_pdf, sheet
from support.scans import LETTER, as_file, picture, scan, table, write_on

from ocrtriage.jobs.recognise import RecogniseJob, run
from ocrtriage.model.locations import Location
from ocrtriage.model.ocr import OcrConfig
from ocrtriage.model.results import Reason
from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.local import line_reader
from ocrtriage.ocr.local.engine import LocalEngine
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.recognition.lines import LineDetector
from ocrtriage.recognition.networks import PaddleNetwork
from ocrtriage.workers.base import KeptOpen


class Counting(LocalEngine):
    pages = 0

    def read_prepared(self, *given):
        self.pages += 1
        return super().read_prepared(*given)


def test_a_letterhead_is_read_once_and_each_page_keeps_its_own_text():
    pdf, engine, seen = scan(LETTER[:1], LETTER[:1], LETTER[1:2]), Counting("tesseract", "eng"), OrderedDict()
    for number, word in enumerate(("alpha", "beta", "gamma"), 1):
        write_on(pdf, number, word)
    with PdfiumDocument(as_file(pdf)) as document:
        results = [
            recognise_page(document, n, engine, reason=Reason.IMAGE_TEXT, seen=seen) for n in (1, 2, 3)
        ]
        recognise_page(
            document, 1, other := Counting("tesseract", "eng"), reason=Reason.IMAGE_TEXT, seen=seen
        )
    assert (engine.pages, other.pages) == (2, 1)
    assert [sorted(line.text for line in result.lines) for result in results] == [
        [LETTER[0], "alpha"],
        [LETTER[0], "beta"],
        [LETTER[1], "gamma"],
    ]


@pytest.fixture
def asked(monkeypatch):
    """The length, in its own heights, of each strip that PP-OCR reads; and how often its detector runs."""
    lengths, frames_of_each, find = [], PaddleNetwork.frames_of_each, LineDetector.find

    def counted(network, strips, lefts):
        lengths.extend(strip.shape[1] / len(strip) for strip in strips)
        return frames_of_each(network, strips, lefts)

    monkeypatch.setattr(PaddleNetwork, "frames_of_each", counted)
    monkeypatch.setattr(LineDetector, "find", lambda *given: (lengths.append("detector"), find(*given))[1])
    return lengths


def test_clean_prose_needs_neither_the_detector_nor_the_second_network(asked):
    assert tuple(line.text for line in open_engine().read(picture())) == LETTER
    assert "detector" not in asked and sum(asked) < 8


def test_the_second_network_gets_only_the_doubtful_words(asked):
    lines = (*LETTER[:3], "that the budget 4B7X-Q would barely cover them.")
    assert tuple(line.text for line in open_engine().read(picture(lines))) == lines
    assert 2 < sum(asked) < 14


def test_the_second_network_stops_once_a_tables_figures_stand(asked, monkeypatch):
    rows = [[str(100 + (37 * (8 * row + column)) % 900) for column in range(8)] for row in range(12)]
    image = table(rows, 130).filter(ImageFilter.GaussianBlur(1.3))
    monkeypatch.setattr(line_reader, "_DOUBTFUL_FIGURE", 1)
    monkeypatch.setattr(line_reader, "_ROUND", 16)
    assert [line.text.split() for line in open_engine().read(image)] == rows
    assert 16 <= len(asked) < 60


def test_a_worker_tries_first_the_language_of_the_folder(archive, monkeypatch):
    hints, read = [], LocalEngine.read_prepared
    monkeypatch.setattr(
        LocalEngine,
        "read_prepared",
        lambda engine, page, hint, *rest: (hints.append(hint), read(engine, page, hint, *rest))[1],
    )
    context = SimpleNamespace(passwords=(), s3=None, kept=KeptOpen(), heartbeat=lambda: None, ask=None)
    for name, language in (("de/a.pdf", "deu"), ("de/b.pdf", "deu"), ("other/c.pdf", "eng")):
        content = as_pdf(sheet([*TEXTS[language], name])).getvalue()
        place = Location(bytes(archive.add(name, content)))
        job = RecogniseJob(
            hashlib.sha256(content).hexdigest(), (place,), (1,), OcrConfig(), {1: Reason.SCANNED}, {}
        )
        assert run(job, context).pages[0].result.language == language
    assert hints == [None, "deu", None]


def test_foreign_names_keep_their_accents():
    image = Image.new("L", (1500, 330), 255)
    font = ImageFont.truetype("DejaVuSerif.ttf", 34)
    lines = (*LETTER[:2], "The letter was signed by Håkansson and Núñez on Monday")
    for index, line in enumerate(lines):
        ImageDraw.Draw(image).text((60, 40 + 60 * index), line, font=font, fill=0)
    assert tuple(line.text for line in open_engine("tesseract", "eng").read(image)) == lines
