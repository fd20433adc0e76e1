from io import BytesIO

import pytest
from support.typeset import WRAPPED, Sheet, pleading, with_layer_off

from ocrtriage.text.layouts import PageReader
from ocrtriage.text.reordering import unpacked

PARAGRAPH = " ".join(WRAPPED)


def test_paragraphs_are_parted_by_space_or_by_an_indent():
    spaced = Sheet().lines(WRAPPED, 72, 120).lines(WRAPPED, 72, 176)
    indented = Sheet().lines(WRAPPED, 72, 120).write(WRAPPED[0], 90, 162).lines(WRAPPED[1:], 72, 176)
    assert spaced.markdown == indented.markdown == f"{PARAGRAPH}\n\n{PARAGRAPH}"


def test_headings_by_size_weight_and_position():
    sheet = Sheet().write("Lease", 72, 110, 20).write("Repairs", 72, 150, 14).lines(WRAPPED, 72, 172)
    sheet.write("Notice", 72, 230, font="B").lines(WRAPPED, 72, 244)
    sheet.write("2.1 Access to the roof", 72, 305).lines(WRAPPED, 72, 326)
    assert [line for line in sheet.markdown.split("\n\n") if line != PARAGRAPH] == [
        "# Lease",
        "## Repairs",
        "### Notice",
        "### 2.1 Access to the roof",
    ]


@pytest.mark.parametrize("line", ["• Dredge the channel", "Clerk@example.org", "Dear Sir,", "12,480.35"])
def test_what_is_large_and_bold_and_still_no_heading(line):
    assert "heading" not in dict(Sheet().write(line, 72, 120, 15, "B").lines(WRAPPED, 72, 150).blocks)


def test_lists_nest_and_their_items_wrap():
    sheet = Sheet().write("1.", 72, 120).lines(WRAPPED, 92, 120).write("•", 92, 162).write("Roof", 110, 162)
    sheet.write("•", 92, 176).write("Walls", 110, 176).write("2.", 72, 190).write("Rent", 92, 190)
    assert sheet.markdown == f"1. {PARAGRAPH}\n   - Roof\n   - Walls\n2. Rent"


def test_columns_are_read_one_after_the_other_between_what_spans_them():
    sheet = Sheet().write("A report on the state of the quays of the old harbour", 100, 110, 18)
    for at in range(8):
        for x, side in ((72, "west"), (240, "middle"), (408, "east")):
            sheet.write(f"and the {side} quay was sound", x, 150 + 14 * at)
    layout = sheet.lines(WRAPPED, 72, 290).layout
    sides = [
        word.text for word in layout.words if word.text in ("report", "west", "middle", "east", "tenant")
    ]
    assert sides == ["report", *["west"] * 8, *["middle"] * 8, *["east"] * 8, "tenant"]
    assert layout.has_columns


def test_a_word_is_never_parted_by_emphasis_or_a_line_end():
    sheet = Sheet().write(
        "The notice was signed by the clerk of the harbour board, who is a third-party Mc", 72, 120
    )
    sheet.write("Allister", 452.2, 120, font="B").write(
        "and who has since then been asked to give up his part in the agree-", 72, 134
    )
    markdown = sheet.write("ment with the", 72, 148).write("owners", 142, 148, font="I").markdown
    assert "third-party McAllister and" in markdown
    assert markdown.endswith("agreement with the *owners*")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("# of ships", r"\# of ships"),
        ("a *b* `c`", r"a \*b\* \`c\`"),
        ("---", r"\---"),
        ("1990. A year", r"1990\. A year"),
        ("R&amp;D ~~x~~", r"R\&amp;D \~\~x\~\~"),
        ("[a](http://example.org) ![b](c)", r"[a]\(http://example.org) ![b]\(c)"),
        ("<b> <https://example.org> <1@example.org> <5", r"\<b> \<https://example.org> \<1@example.org> <5"),
        ("+", r"\+"),
        (":- | -:", r"\:- | -:"),
        ("• 1. first", r"- 1\. first"),
    ],
)
def test_words_do_not_act_as_markup(text, shown):
    assert Sheet().write(text, 72, 200).markdown == shown


@pytest.mark.parametrize("numbers_first", [False, True])
def test_what_stands_around_legal_text_has_blocks_of_its_own(numbers_first):
    sheet = pleading(numbers_first)
    assert [kind for kind, _ in sheet.blocks] == [
        "court_header",
        "paragraph",
        "footer",
        "bates_number",
        "line_numbers",
    ]
    assert "the implied warranty of fitness" in sheet.markdown
    assert sheet.markdown.endswith(f"<!-- Line numbers: {' '.join(map(str, range(1, 25)))} -->")


def test_a_typed_transcript_has_its_numbers_in_its_lines():
    lines = [f"{number:2} and then we went down to the dock and saw it" for number in range(1, 26)]
    assert [kind for kind, _ in Sheet().lines(lines, 72, 100, 24, font="M").blocks] == [
        "paragraph",
        "line_numbers",
    ]


def test_the_first_column_of_a_table_is_not_line_numbers():
    rows = [(str(rank), f"Ward {chr(64 + rank)}", str(900 - 7 * rank)) for rank in range(1, 21)]
    assert [kind for kind, _ in Sheet().cells(rows, (72, 130, 300), 120).blocks] == ["table"]


@pytest.mark.parametrize("as_form", [False, True])
def test_a_layer_that_is_off_is_in_the_tree_and_not_in_the_markdown(as_form):
    sheet = with_layer_off(as_form)
    assert sheet.blocks[-1] == ("hidden", "Der Mieter zahlt")
    assert sheet.markdown == PARAGRAPH


def test_columns_under_figures_are_still_columns():
    sheet = Sheet().cells([(str(100 * at), str(7 * at)) for at in range(14)], (80, 340), 100, 14)
    for at in range(6):
        for x, side in ((72, "west"), (322, "east")):
            sheet.write(f"and on that day the {side} quay was found sound", x, 340 + 14 * at)
    assert [word.text for word in sheet.layout.words if word.text in ("west", "east")] == ["west"] * 6 + [
        "east"
    ] * 6


def test_a_footnote_does_not_stand_between_the_halves_of_a_word():
    west = ["and so the west quay was found to be sound"] * 5 + [
        "and so the west quay was part of the agree-"
    ]
    east = ["ment that the east quay was to be sold off"] + ["and so the east quay was found to be sound"] * 5
    sheet = Sheet().lines(west, 72, 200).lines(east, 322, 200).write("1 See the deed of sale.", 72, 300, 8)
    assert "the agreement that" in sheet.markdown
    assert sheet.markdown.endswith("1 See the deed of sale.")


def test_a_heading_keeps_its_last_hash():
    assert Sheet().write("Order #", 72, 110, 20).lines(WRAPPED, 72, 150).markdown.startswith("# Order \\#\n")


def test_a_formula_does_not_stand_between_the_halves_of_a_word():
    sheet = Sheet().write("and it is the polynomial of the least degree that is satis-", 72, 200)
    sheet.write("fied by the root of", 72, 222).write("2", 200, 211)
    assert "is satisfied " in sheet.markdown
    assert "is satis-\nfied\n" in sheet.layout.text


def test_the_word_list_decides_where_the_file_has_another_half_than_the_layout():
    sheet = Sheet()
    for at in range(6):
        sheet.write("ment that the west quay was part of the agree-", 72, 200 + 14 * at)
        sheet.write("and so the east quay was found to be sound", 322, 200 + 14 * at)
    assert sheet.markdown.count("the agreement that") == 5


def test_a_hyphen_joins_no_word_to_a_heading():
    sheet = Sheet().lines([*WRAPPED[:2], "by other meth-"], 72, 120).write("Repairs", 72, 190, 16)
    assert sheet.layout.text.endswith("meth-\n\nRepairs")


def test_a_broken_word_passes_on_no_emphasis():
    sheet = Sheet().lines([WRAPPED[0], f"{WRAPPED[1][:-8]} agree-"], 72, 120).write("ment", 72, 148, font="I")
    assert sheet.markdown.startswith("The tenant")


@pytest.mark.parametrize("spacing", [14, 22, 60])
def test_evenly_wide_gaps_part_no_phrase(spacing):
    lines = ("breach of the implied warranty", "of fitness for a purpose", "is here claimed by us")
    sheet = Sheet().draw(f"{spacing} Tw").lines(lines, 72, 200)
    assert sheet.blocks == [("paragraph", "\n".join(lines))]


def test_columns_of_glyphs_beside_a_page_number_are_lines():
    lines = ("東京都千代田区に本店を置く株式会社は", "日本国憲法の前文に定める原則に従って", "契約を履行する")
    glyphs = [(c, 400 - 20 * n, 100 + 11 * at) for n, line in enumerate(lines) for at, c in enumerate(line)]
    sheet = Sheet().write("- 12 -", 280, 760).glyphs(glyphs)
    assert sheet.markdown == "".join(lines) + "\n\n\\- 12 -"


def test_a_raised_mark_stays_in_its_line():
    sheet = (
        Sheet().write("It runs on Java", 72, 200).write("TM", 150, 193, 6).write("and elsewhere", 164, 200)
    )
    assert sheet.blocks == [("paragraph", "It runs on Java TM and elsewhere")]


def test_the_text_of_a_page_that_is_upside_down_starts_at_its_first_line():
    sheet = Sheet().draw("-1 0 0 -1 612 792 cm").lines(WRAPPED[::-1], 72, 300, -14)
    with PageReader(BytesIO(sheet.data), ()) as reader:
        assert unpacked(reader.text(1))[0] == "\n".join(WRAPPED)
