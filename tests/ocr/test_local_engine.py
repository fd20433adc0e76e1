import math

import pytest
from support.scans import LETTER, as_file, illegible, picture, scan, write_on

from ocrtriage.model.ocr import NativeMatch, OcrStatus
from ocrtriage.ocr.engines import EngineError, open_engine
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.pdf.document import PdfiumDocument


def recognise(pdf, number=1):
    with PdfiumDocument(as_file(pdf)) as document:
        return recognise_page(document, number, open_engine(), dpi=200)


@pytest.mark.parametrize("turn", [0, 90, 180, 270, 8, -13, 186])
def test_a_turned_scan_is_read_and_its_words_lie_where_they_are_shown(turn):
    upright, image = picture(), picture(turn=turn)
    lines = open_engine().read(image)
    assert tuple(line.text for line in lines) == LETTER
    assert math.cos(math.radians(lines[1].angle - turn)) > 0.999

    first = lines[0].words[0]
    x, y = 92 - upright.width / 2, 112 - upright.height / 2
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    expected = image.width / 2 + x * cos + y * sin, image.height / 2 - x * sin + y * cos
    assert math.dist((first.x, first.y), expected) < 8
    assert first.width > first.height


def test_a_missing_language_is_named_with_its_package():
    with pytest.raises(EngineError, match=r"no data for xx_yy .* tesseract-ocr-xx-yy"):
        open_engine("tesseract", "eng+xx_yy")


def test_a_clean_scan_is_verified():
    ocr_result = recognise(scan())
    assert (ocr_result.outcome, ocr_result.text) == (OcrStatus.VERIFIED, "\n".join(LETTER))
    assert ocr_result.confidence > 0.9


@pytest.mark.parametrize("rotate", [0, 90])
def test_the_words_of_a_stamp_are_known_as_the_pages_own(rotate):
    pdf = write_on(scan(), 1, "Filed with the harbour board", size=11)
    pdf.pages[0].Rotate = rotate
    pdf.pages[0].CropBox = [4, 2, 320, 125]
    own = [word.text for word in recognise(pdf).words if word.native_match is NativeMatch.VISIBLE]
    assert own == ["Filed", "with", "the", "harbour", "board"]


def test_a_stamp_on_a_blank_sheet_is_empty():
    assert recognise(write_on(scan(()), 1, "Filed with the court", size=11)).outcome is OcrStatus.EMPTY


def test_a_crisp_stamp_does_not_vouch_for_an_illegible_scan():
    pdf = illegible()
    write_on(pdf, 1, "Filed with the harbour board in open session by the clerk", size=11)
    assert recognise(pdf).outcome is OcrStatus.LOW_CONFIDENCE


def test_a_page_that_cannot_be_loaded_fails_with_its_cause():
    ocr_result = recognise(scan(), 2)
    assert (ocr_result.outcome, ocr_result.error) == (OcrStatus.FAILED, "page 2 cannot be loaded")
