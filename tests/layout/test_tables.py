import pytest
from support.typeset import WRAPPED, Sheet, invoice

GOODS = [
    ("Item", "Count", "Amount"),
    ("Pumps", "3", "220.00"),
    ("Valves", "", "767.00"),
    ("Motors", "18", "8.00"),
]
TABLE = "| Item | Count | Amount |\n|---|---|---|\n"
TABLE += "| Pumps | 3 | 220.00 |\n| Valves |  | 767.00 |\n| Motors | 18 | 8.00 |"


def test_an_invoice_has_two_addresses_a_table_and_labels_beside_their_amounts():
    assert invoice().blocks == [
        ("heading", "Invoice"),
        ("paragraph", "Harbour Supplies Ltd\n14 Quay Street\nFalmouth TR11 3HH"),
        ("paragraph", "Marlin Freight Co\n220 Dock Road\nBristol BS1 6XN"),
        ("table", "Item Count Amount\nPumps 3 9,400.00\nValves 12 1,000.29"),
        ("field", "Subtotal: $10,400.29"),
        ("field", "Tax: $2,080.06"),
        ("field", "Total: $12,480.35"),
    ]


def test_a_table_is_the_same_with_rules_with_some_and_without():
    def sheet():
        return Sheet().cells(GOODS, (80, 200, 320), 213)

    assert sheet().markdown == TABLE
    assert sheet().grid((72, 190, 310, 430), range(200, 273, 18)).markdown == TABLE
    assert sheet().grid((72, 190, 310, 430), (200, 218, 272)).markdown == TABLE
    assert sheet().grid((72, 190, 430), range(200, 273, 18)).markdown == TABLE


def test_two_columns_of_names_are_a_table_and_not_two_boxes():
    rows = [("Vessel name", "Home port"), ("Aurora Star", "New Haven"), ("Petrel Bay", "Port Ellen")]
    assert [kind for kind, _ in Sheet().cells(rows, (72, 300), 200).blocks] == ["table"]


PARTIES = ("Plaintiff John Henry", "Smith and Acme Marine", "Insurance Company")
COURT = ("Appeal from the Circuit", "Court of Harbour County", "Judge Jones presiding")


@pytest.mark.parametrize(("step", "lines"), [(14, 3), (28, 2)])
def test_two_texts_that_are_drawn_in_turn_are_no_table(step, lines):
    layout = Sheet().lines(PARTIES, 72, 200, step).lines(COURT[:lines], 340, 200, step).layout
    assert layout.text == "\n".join(PARTIES + COURT[:lines])


@pytest.mark.parametrize("mark", ")§:")
def test_a_caption_is_read_down_each_side_of_its_divider(mark):
    sheet = Sheet().write(mark, 300, 186)
    for at, (party, court) in enumerate(zip(PARTIES, COURT, strict=True)):
        sheet.write(party, 72, 200 + 14 * at).write(f"{mark} {court}", 300, 200 + 14 * at)
    text = sheet.write(mark, 300, 242).layout.text
    assert text.replace(mark, "").split() == " ".join(PARTIES + COURT).split()
    assert text.count(mark) == 5


def test_signs_in_a_column_of_a_table_are_no_divider():
    rows = [(f"Rule {at}", f"§ {at + 10}") for at in range(6)]
    assert Sheet().cells(rows, (72, 300), 200).layout.text == "\n".join(map(" ".join, rows))


@pytest.mark.parametrize(
    ("beside", "is_column"),
    [
        (("Port", "Leith", "Hull", "Dover"), True),
        (("1", "2", "3", "4"), False),
        ((WRAPPED[0][:28],) * 4, False),
    ],
)
def test_names_beside_a_ruled_table_are_its_first_column(beside, is_column):
    sheet = Sheet().grid((250, 350, 450), (200, 218, 236, 254, 272)).lines(beside, 72, 213, 18)
    sheet.cells([("Cod", "Hake"), ("12", "7"), ("30", "9"), ("4", "15")], (260, 360), 213, 18)
    assert (f"| {beside[1]} | 12 | 7 |" in sheet.markdown) == is_column
    assert "| 12 | 7 |" in sheet.markdown


def test_cells_span_where_rules_are_missing():
    sheet = Sheet().grid((72, 190, 430), (200, 236, 254)).rule(190, 218, 430, 218).rule(310, 218, 310, 254)
    sheet.write("Port", 80, 222).write("Tonnes landed", 270, 213)
    sheet.cells([("", "2023", "2024"), ("Hull", "12", "15")], (80, 200, 320), 231)
    [table] = sheet.layout.blocks
    assert [(c.text, c.row, c.column, c.row_span, c.column_span) for c in table.cells[:4]] == [
        ("Port", 0, 0, 2, 1),
        ("Tonnes landed", 0, 1, 1, 2),
        ("2023", 1, 1, 1, 1),
        ("2024", 1, 2, 1, 1),
    ]


def test_a_wrapped_cell_without_rules_stays_in_its_row():
    rows = [
        ("Item", "Note", "Cost"),
        ("Pumps", "sent by sea and", "220"),
        ("", "then by rail", ""),
        ("Valves", "late", "7"),
    ]
    assert (
        "| Pumps | sent by sea and then by rail | 220 |\n| Valves |"
        in Sheet().cells(rows, (72, 200, 400), 200, 14).markdown
    )


def test_dot_leaders_part_cells():
    lines = [
        f"{name}{'.' * (40 - len(name))}{count}"
        for name, count in (("Wheat", 120), ("Spring barley", 845), ("Oats", 310))
    ]
    [table] = Sheet().lines(lines, 72, 200, font="M").layout.blocks
    assert [[cell.text.rstrip(".") for cell in row] for row in table.rows] == [
        ["Wheat", "120"],
        ["Spring barley", "845"],
        ["Oats", "310"],
    ]


def test_clipped_overflow_does_not_stick_to_the_next_cell():
    sheet = Sheet().grid((72, 170, 300), (200, 218, 236)).write("Office", 76, 213).write("Votes", 174, 213)
    sheet.draw("q 72 556 98 18 re W n").write("County Road Commissioner", 76, 231).draw("Q").write(
        "4471", 174, 231
    )
    assert sheet.markdown.endswith("| County Road Commissioner | 4471 |")


def test_a_turned_head_is_in_its_cell():
    sheet = Sheet().grid((72, 170, 200, 230), (140, 200, 218, 236)).write("Ward", 76, 195)
    sheet.write("Ayes", 188, 195, turn="0 1 -1 0").write("Noes", 218, 195, turn="0 1 -1 0")
    sheet.cells([("North", "12", "7"), ("South", "9", "14")], (76, 176, 206), 213)
    assert sheet.markdown.startswith("| Ward | Ayes | Noes |\n|---|---|---|\n| North | 12 | 7 |")


def test_a_frame_around_prose_is_no_table():
    assert [kind for kind, _ in Sheet().grid((60, 560), (100, 170)).lines(WRAPPED, 72, 120).blocks] == [
        "paragraph"
    ]


def test_a_cell_stays_text():
    sheet = (
        Sheet().grid((72, 170, 300), (200, 218, 236)).cells([("|a|b", "<b>"), ("x\\|", "*")], (76, 176), 213)
    )
    assert sheet.markdown == "| \\|a\\|b | \\<b> |\n|---|---|\n| x\\\\\\| | \\* |"
