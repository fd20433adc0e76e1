import pytest
from msgspec.structs import replace

from ocrtriage.model.evidence import Evidence
from ocrtriage.model.ocr import NativeMatch, OcrLine, OcrResult, OcrStatus, OcrWord
from ocrtriage.model.results import PageResult, Reason, TextSource
from ocrtriage.text.best import best_text, searchable_text


def read(*lines, outcome=OcrStatus.VERIFIED):
    """Words marked with * are ones that the page's own text has too."""

    def word(text, x, y):
        return OcrWord(text.lstrip("*"), 0.9, x, y, 30, 8, NativeMatch.VISIBLE if text[0] == "*" else None)

    lines = tuple(
        OcrLine(tuple(word(text, 90 + 34 * at, 90 + 14 * row) for at, text in enumerate(line.split())))
        for row, line in enumerate(lines)
    )
    return OcrResult(page=1, engine="tesseract", outcome=outcome, lines=lines)


@pytest.mark.parametrize("ocr_result", [None, OcrResult.failed(1, "tesseract", "x"), read("*Own *text")])
def test_own_text_stands_when_ocr_adds_nothing(ocr_result):
    assert best_text("Own text", PageResult(1, Reason.UNCERTAIN), ocr_result) == ("Own text", TextSource.OWN)


def test_a_bare_scan_gets_the_recognised_text():
    assert best_text(" \n", PageResult(1, Reason.SCANNED), read("Dear Sir", "Yours")) == (
        "Dear Sir\nYours",
        TextSource.OCR,
    )


def test_a_stamp_appears_once_and_as_the_page_spells_it():
    text = best_text("BATES 0012", PageResult(1, Reason.SCANNED), read("Dear Sir", "*BATES *OO12"))
    assert text == ("Dear Sir\nBATES 0012", TextSource.MERGED)


def test_pictured_text_goes_between_the_lines_around_it():
    ocr_result = read("*See *the *table", "Total 4,512", "*the *end")
    assert best_text("See the table\nthe end", PageResult(1, Reason.IMAGE_TEXT), ocr_result).text == (
        "See the table\nTotal 4,512\nthe end"
    )


def test_a_pictured_line_that_repeats_own_words_elsewhere_is_kept():
    ocr_result = read("*Total *4,512", "Total 4,513")
    assert (
        best_text("Total 4,512", PageResult(1, Reason.IMAGE_TEXT), ocr_result).text
        == "Total 4,512\nTotal 4,513"
    )


@pytest.mark.parametrize("reason", [Reason.GARBLED_TEXT, Reason.BAD_OCR_LAYER])
def test_wrong_own_text_gives_way_only_to_a_verified_reading(reason):
    assert best_text("Efbs Tjs", PageResult(1, reason), read("Dear Sir")) == ("Dear Sir", TextSource.OCR)
    poor = read("Dcar Sir", outcome=OcrStatus.LOW_CONFIDENCE)
    assert best_text("Efbs Tjs", PageResult(1, reason), poor) == ("Dcar Sir\nEfbs Tjs", TextSource.MERGED)


def test_a_phrase_is_searchable_as_it_was_read_and_as_it_was_laid_out():
    page, first_below = PageResult(1, Reason.SCANNED), read("Dear Sir", "Yours truly")
    first_below = replace(first_below, lines=first_below.lines[::-1])
    assert best_text("", page, first_below).text == "Dear Sir\nYours truly"
    assert "truly\nDear" in searchable_text("", page, first_below).text


def test_spaces_between_chinese_words_are_dropped():
    assert best_text("", PageResult(1, Reason.SCANNED), read("年度 报告 2024 年")).text == "年度报告 2024 年"


@pytest.mark.parametrize(("lost", "source"), [(7, TextSource.OCR), (2, TextSource.MERGED)])
def test_a_doubtful_reading_replaces_only_text_that_is_mostly_garbled(lost, source):
    page = PageResult(1, Reason.GARBLED_TEXT, evidence=Evidence(chars=7, lost_chars=lost))
    poor = read("Dcar Sir", outcome=OcrStatus.LOW_CONFIDENCE)
    assert best_text("Efbs Tjs", page, poor).source is source
    assert {"Dcar", "Efbs"} <= set(searchable_text("Efbs Tjs", page, poor).text.split())
