from ocrtriage.recognition.reading_order import Placed, in_reading_order


def order(*cells):
    """Each is a text, its left edge and its row."""
    lines = [Placed(left, left + 6 * len(text), 14 * row, 12, text, 0) for text, left, row in cells]
    return [" ".join(line.text for line in row) for row in in_reading_order(lines[::-1])]


def prose(name, left, rows):
    return [(f"{name} column has line {row}", left, row) for row in rows]


def test_columns_of_prose_are_read_down_between_what_spans_them():
    title, end = (
        ("A title that spans both of the columns", 20, 0),
        ("and a last line that spans them as well", 0, 6),
    )
    cells = [title, *prose("first", 0, range(1, 5)), *prose("other", 160, range(1, 5)), end]
    assert order(*cells) == [text for text, _, _ in cells]


def test_a_table_is_read_across():
    cells = [
        cell for row in range(5) for cell in (("Harbour Holdings Limited", 0, row), (f"-{row}.50", 200, row))
    ]
    assert order(*cells) == [f"Harbour Holdings Limited -{row}.50" for row in range(5)]


def test_line_numbers_stay_out_of_the_text():
    cells = [*prose("the", 40, range(1, 20)), *((str(row), 0, row) for row in range(1, 20))]
    assert order(*cells) == [text for text, _, _ in cells]


def test_a_wrapped_cell_between_rules_is_read_whole():
    cells = [("Harbour", 0, 0), ("Holdings", 0, 1), ("12.50", 200, 0)]
    lines = [Placed(left, left + 48, 14 * row, 12, text, 0, (0, 1)) for text, left, row in cells]
    assert [line for row in in_reading_order(lines[::-1]) for line in row] == lines


def test_a_page_without_lines_has_no_rows():
    assert order() == []
