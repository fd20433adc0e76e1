import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.layouts import TABLE
from support.typeset import Sheet

from ocrtriage.language.terms import terms_of
from ocrtriage.layout.page import lay_out
from ocrtriage.layout.recognised import placed_words, rules_of
from ocrtriage.model import ocr
from ocrtriage.model.layout import PageContent, PlacedWord, Rule, Word
from ocrtriage.model.results import TextSource
from ocrtriage.text.markdown.blocks import markdown_of

TEXTS = (
    "Total:",
    "12",
    "3",
    "4.50",
    "$",
    "•",
    "1.",
    "....",
    ".",
    "☐",
    "A",
    "word",
    "Heading",
    "שלום",
    "合同",
    "|",
    "*",
)
PLACES = st.integers(0, 24)
WORDS = st.tuples(
    st.sampled_from(TEXTS),
    PLACES,
    PLACES,
    st.sampled_from((6, 10, 10, 10, 20)),
    st.sampled_from((0, 0, 0, 0, 3, 90)),
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(WORDS, max_size=70), st.sets(PLACES, max_size=5), st.sets(PLACES, max_size=5))
def test_every_word_is_in_the_tree_once_and_in_the_markdown(drawn, xs, ys):
    words = [
        PlacedWord(
            Word(text, (20 * x, 12 * y, 20 * x + 4 * len(text), 12 * y + size)),
            angle,
            4 * len(text),
            size / 2,
            size,
            y,
        )
        for text, x, y, size, angle in drawn
    ]
    rules = [Rule(20 * x - 1, 0, 20 * x - 1, 25 * x) for x in xs] + [
        Rule(0, 12 * y - 1, 40 * y, 12 * y - 1) for y in ys
    ]
    layout = lay_out(PageContent(500, 300, words, rules))
    assert sorted(map(id, layout.words)) == sorted(id(placed.word) for placed in words)
    assert sorted(terms_of(markdown_of(layout))) == sorted(terms_of(" ".join(text for text, *_ in drawn)))


@pytest.mark.parametrize(
    ("turn", "box"), [(0, (72, 92, 100, 100)), (90, (692, 72, 700, 100)), (180, (512, 692, 540, 700))]
)
def test_a_box_is_where_the_word_is_shown(turn, box):
    sheet = Sheet().write("Berth", 72, 100)
    sheet.page.Rotate = turn
    [word] = sheet.layout.words
    assert word.box == pytest.approx(box, abs=3)
    assert (sheet.layout.width, sheet.layout.height) == ((792, 612) if turn == 90 else (612, 792))


def test_what_lies_off_the_page_is_left_out():
    assert Sheet().write("Inside", 72, 200).write("Outside", 700, 200).markdown == "Inside"


def recognised(rows, angle=0, step=120, grids=()):
    """The tree of lines as an engine gives them for a page that is turned anticlockwise."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))

    def word(text, x, y):
        return ocr.OcrWord(text, 0.9, 600 + x * cos + y * sin, 600 + y * cos - x * sin, 30, 8)

    lines = [
        ocr.OcrLine(
            tuple(word(text, step * across, 16 * down) for across, text in enumerate(row)), angle % 360
        )
        for down, row in enumerate(rows)
    ]
    return lay_out(PageContent(1200, 1200, placed_words(lines, TextSource.OWN), list(rules_of(grids))))


@pytest.mark.parametrize("angle", [0, -6, 90, 180, 270])
def test_a_recognised_table_is_a_table_at_any_angle(angle):
    layout = recognised([*TABLE, ("Čajka", "Юг", "75")], angle)
    assert markdown_of(layout).endswith("| Marlin | East | 430 |\n| Čajka | Юг | 75 |")
    assert {(word.confidence, word.source) for word in layout.words} == {(0.9, "ocr")}


@pytest.mark.parametrize("step", [-34, -120])
def test_recognised_hebrew_keeps_its_order(step):
    assert recognised([("שלום", "עולם"), ("בוקר", "טוב")], step=step).text == "שלום עולם\nבוקר טוב"


def test_recognised_chinese_gains_no_spaces():
    assert recognised([("租赁", "合同", "2024")], step=32).text == "租赁合同 2024"


def test_unruled_rows_of_figures_are_parted_and_wrapped_words_are_not():
    grids = [ocr.Grid(570, 592, 0, (0, 100, 200), (0, 16, 400))]
    figures = recognised([("A", "B"), ("Pumps", "3"), ("Valves", "8")], grids=grids)
    assert markdown_of(figures).endswith("| Pumps | 3 |\n| Valves | 8 |")
    wrapped = recognised([("A", "B"), ("Steel", "sent"), ("pumps", "late")], grids=grids)
    assert markdown_of(wrapped).endswith("| Steel pumps | sent late |")


def test_latin_words_in_a_hebrew_line_keep_their_order():
    places = [("שלום", 400), ("Harbour", 332), ("Board", 366), ("עולם", 298), ("בוקר", 264), ("טובים", 230)]
    line = ocr.OcrLine(tuple(ocr.OcrWord(text, 0.9, x, 200, 30, 8) for text, x in places))
    layout = lay_out(PageContent(600, 800, placed_words([line], TextSource.OWN)))
    assert layout.text.split() == [text for text, _ in places]
