"""Which lines `review` and `explain` list first, and what they say that those extract as."""

from io import BytesIO

import pytest
from support.pages import Pages

from ocrtriage.detect.markings import Mark, Marking
from ocrtriage.jobs.compare import differences
from ocrtriage.jobs.marked_lines import ink_rows, split_lines
from ocrtriage.jobs.placed_text import place_lines, text_at
from ocrtriage.model.evidence import around
from ocrtriage.pdf.canvas import open_canvas
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.native_text import native_text

TEXT = [
    "Rainfall, by catchment; see the notes below.",
    "In the north, it rose . . . by a half - or more.",
    "Cathedral Peak 1516 (C80) 50",
]


@pytest.fixture(scope="module")
def lines():
    pdf = BytesIO(bytes(Pages().text(TEXT)))
    with PdfiumDocument(pdf, ()) as document, open_canvas(document, 1) as canvas:
        return place_lines(native_text(document, 1).split("\n"), canvas)


def marking(kind, *boxes):
    return Marking(kind, boxes, "", "", "")


def texts(lines):
    return [" ".join(word for word, _ in line.words) for line in lines]


def marked(line):
    return [word for word, has_failed in line.words if has_failed]


def test_a_line_with_a_wrong_word_comes_first_with_that_word_marked(lines):
    wrong = lines[2].words[3].box
    failed, others = split_lines(lines, [wrong])
    assert (texts(failed), texts(others)) == (TEXT[2:], TEXT[:2])
    assert (marked(failed[0]), failed[0].wrong_words) == (["(C80)"], [wrong])
    assert not any(map(marked, others))


def test_a_word_that_extracts_in_pieces_gets_one_mark(lines):
    [line], _ = split_lines(lines, [around(word.box for word in lines[2].words[:2])])
    assert (marked(line), texts([line])) == (["Cathedral Peak"], TEXT[2:])


def test_a_tall_box_marks_only_the_line_that_fills_it(lines):
    left, top, right, _ = lines[1].words[2].box
    box = left, top, right, (lines[2].box[1] + 2 * lines[2].box[3]) / 3
    failed, _ = split_lines(lines, [box])
    assert len(failed) == 1


def test_a_wrong_word_on_no_line_is_listed_by_itself(lines):
    wrong = 0.1, 0.9, 0.2, 0.92
    [alone], others = split_lines(lines, [wrong])
    assert (alone.words, alone.box, alone.wrong_words, texts(others)) == ([], wrong, [wrong], TEXT)


def test_a_row_extracts_with_its_punctuation_and_without_its_neighbours(lines):
    assert [text_at(lines, line.box) for line in lines] == TEXT
    assert text_at(lines, around(word.box for word in lines[0].words[1:3])) == "by catchment;"


def test_ink_is_shown_with_whatever_extracts_there(lines):
    ink = ink_rows(lines, [marking(Mark.INK, (0.1, 0.9, 0.5, 0.92), lines[0].box)], Mark.INK)
    assert [row.extracted for row in ink.rows] == [TEXT[0], ""]


def test_a_word_that_extracts_where_it_stands_is_no_difference(lines):
    repeat = [("Rainfall,", True), ("by", False)], lines[0].box
    misread = [("Peak", True), ("(+80)", True)], lines[2].box
    [found] = differences([repeat, misread], lines)
    assert (found.words, found.extracted) == ([("Peak", False), ("(+80)", True)], TEXT[2])
