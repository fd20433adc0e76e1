"""A word of an earlier OCR layer goes only on evidence against that word."""

import pytest

from ocrtriage.model.ocr import NativeMatch, OcrLine, OcrWord, WrongRun
from ocrtriage.ocr.native import NativeWord
from ocrtriage.ocr.searchable_pdf.old_layer import surviving_lines
from ocrtriage.pdf.document import PagePart


def words(text, y=20, confidence=0.96, match=None):
    return [OcrWord(word, confidence, 30 + 60 * at, y, 50, 10, match) for at, word in enumerate(text.split())]


def survivors(old_lines, read, confidence=0.96):
    old = [
        NativeWord(
            word, WrongRun(100 * row + at, 100 * row + at + 1, (0, 0, 0, 0)), row, 0, 0, PagePart.CONTENT
        )
        for row, text in enumerate(old_lines)
        for at, word in enumerate(words(text, 20 + 30 * row, 1, NativeMatch.HIDDEN))
    ]
    lines = surviving_lines(old, [OcrLine(tuple(words(read, confidence=confidence)), language="eng")])
    return " ".join(line.text for line in lines)


@pytest.mark.parametrize(
    ("old", "read", "kept"),
    [
        ("signed by Hamer", "signed by Harner", "Hamer"),
        ("signed by Dorn", "signed by Dom", "Dorn"),
        ("a modern house", "a modem house", "modern"),
        ("the sum 577.09", "the sum 377.09", "577.09"),
        ("case BC1-0317", "case BCl-0317", "BC1-0317"),
        ("signed by Renée", "signed by Renee", "Renée"),
        ("the harhonr board", "the harbour board", ""),
        ("the h4rbour board", "the harbour board", ""),
        ("the Qzxwv board", "the harbour board", ""),
        ("The Harbour, board", "the harbour board.", ""),
    ],
)
def test_what_a_sure_reading_disproves(old, read, kept):
    assert survivors([old], read) == kept


def test_an_unsure_reading_disproves_nothing():
    assert survivors(["the harhonr board"], "the harbour board", confidence=0.7) == "harhonr"


def test_a_line_on_which_nothing_was_read_stays_whole():
    assert survivors(["the board", "paid to the Hargreaves"], "the board") == "paid to the Hargreaves"


@pytest.mark.parametrize(
    "old", ["____Hargreaves____", "***4,250.00***", "AB_12_7", "P<GBR<<ALICE<<<", "R&D#4"]
)
def test_a_word_among_signs_is_no_noise(old):
    assert survivors(["the board", f"{old} ~}}j{{"], "the board") == old


def test_a_broken_word_keeps_both_halves():
    assert survivors(["signed by Har- greaves"], "signed by Har- Greaues") == "Har- greaves"
