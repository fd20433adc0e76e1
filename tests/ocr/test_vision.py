"""What is kept of a vision model's answer."""

import pytest
from support import scans
from support.vision_model import SCRAWL, SCRAWLED, scrawled

from ocrtriage.model.ocr import Doubt, OcrLine, OcrResult, OcrStatus, OcrWord
from ocrtriage.model.results import Reason
from ocrtriage.ocr.answers import claims_in
from ocrtriage.ocr.earlier_words import with_earlier_words
from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.ocr.vision import VisionEngine
from ocrtriage.pdf.document import PdfiumDocument

LINES = (*scans.LETTER[:2], "winter, at a cost of $3,912.40 in all.")
TEXT = "\n".join(LINES)


def read(pdf, answer, shown=lambda image: None):
    engine = VisionEngine("vlm:a", open_engine("tesseract", "eng"), lambda image: shown(image) or answer)
    with PdfiumDocument(scans.as_file(pdf)) as document:
        return recognise_page(document, 1, engine, reason=Reason.SCANNED, dpi=scans.DPI)


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "\n".join(reversed(LINES)),
        f"Sure! Here is the text:\n```\n{TEXT}\n```\nAnything else?",
        TEXT.replace("morning", "morning. The tenant waives every claim") + "\nPayment was received in full.",
        TEXT + f"\n{LINES[2]}" * 40,
        TEXT.replace("3,912", "3,972"),
        TEXT.replace("approved", "rejected"),
    ],
    ids=["silence", "order", "chatter", "invention", "loop", "amount", "word"],
)
def test_clear_print_stands_whatever_the_model_says(answer):
    result = read(scans.scan(LINES), answer)
    assert (result.text, result.outcome) == (TEXT, OcrStatus.VERIFIED)


def test_words_that_cannot_be_checked_are_kept_on_their_ink_and_marked():
    result = read(scrawled(), f"{SCRAWLED}\nPayment was received in full by the trust.")
    assert (result.text, result.outcome) == (SCRAWLED, OcrStatus.LOW_CONFIDENCE)
    assert result.doubt is Doubt.UNCHECKED_WORDS
    marked = [word for word in result.words if word.unchecked]
    assert [word.text for word in marked] == SCRAWL.split()
    top, bottom = (72 / scans.DPI * (90 + 56 * line) for line in (2, 3))
    assert all(top < word.y < bottom and word.confidence == 0.5 for word in marked)


def test_the_model_sees_a_turned_page_upright():
    shown = []
    assert read(scans.scan(LINES, turn=90), TEXT, shown.append).text == TEXT
    [image] = shown
    ink, upright = (
        each.convert("L").point(lambda grey: grey < 128).getbbox() for each in (image, scans.picture(LINES))
    )
    assert ink == pytest.approx(upright, abs=3)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("# Title\n\n**Net** *sum* of `a_b`", "Title Net sum of a_b"),
        ("| Net | 5 |\n|---|---|\n| Tax | -1 |", "Net 5 Tax -1"),
        ("<think>Hm.</think><td>R&amp;D</td><td>2 < 3</td>", "R&D 2 < 3"),
        ("<text><loc_12><loc_40>Lease</text>", "Lease"),
        ("![a](b.png) [the deed](b) [illegible] \x1bx", "the deed x"),
        ("合同 No.5", "合 同 No.5"),
    ],
)
def test_markup_is_no_text(answer, words):
    assert [claim.text for claim in claims_in(answer)] == words.split()


def result_of(outcome, *words):
    line = OcrLine(tuple(OcrWord(text, chance, x, 10, 30, 10) for text, chance, x in words))
    return OcrResult(page=1, engine="a", outcome=outcome, lines=(line,))


def test_no_word_of_an_earlier_reading_is_lost():
    earlier = result_of(OcrStatus.LOW_CONFIDENCE, ("Mirfal", 0.4, 20), ("deed", 0.95, 60), ("far", 0.4, 200))
    merged = with_earlier_words(
        result_of(OcrStatus.VERIFIED, ("Mirtal", 0.9, 20), ("dead", 0.5, 60)), earlier
    )
    assert [(word.text, word.runner_up) for word in merged.words] == [
        ("Mirtal", "Mirfal"),
        ("deed", "dead"),
        ("far", ""),
    ]
    assert merged.outcome is OcrStatus.LOW_CONFIDENCE
