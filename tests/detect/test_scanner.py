"""The content scanner, against pikepdf's parser and against bytes that are no content at all."""

import pikepdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pikepdf import Dictionary, Name

from ocrtriage.detect.content.page import scan_page
from ocrtriage.detect.content.resources import ResourceCache
from ocrtriage.detect.fonts.cmap import CodeMap
from ocrtriage.detect.fonts.widths import Widths
from ocrtriage.pdf.lexer import Lexer
from ocrtriage.pdf.page_tree import read_page

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
SIDE = 1e6
HELVETICA = Dictionary(
    Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica, Encoding=Name.WinAnsiEncoding
)


def page_of(*parts, box=(-SIDE, -SIDE, SIDE, SIDE)):
    pdf = pikepdf.new()
    page = pdf.add_blank_page().obj
    image = pdf.make_stream(b"\0" * 64, Subtype=Name.Image, Width=8, Height=8)
    page.Resources = Dictionary(Font=Dictionary(F=HELVETICA), XObject=Dictionary(I=image))
    page.MediaBox, page.Contents = box, [pdf.make_stream(part) for part in parts]
    return pdf, page


def scan(page):
    return scan_page(read_page((page, {})), ResourceCache())


def literal(text):
    escaped = {"(": rb"\(", ")": rb"\051", "\\": rb"\\", "a": rb"\141", "b": b"\\\r\nb", "c": rb"\c"}
    return b"(" + b"".join(escaped.get(char, char.encode()) for char in text) + b")"


WORDS = st.text("abcdeEI %/<>[]()\\019", max_size=12)
STRINGS = st.one_of(
    WORDS.map(literal),
    WORDS.map(lambda text: b"<" + text.encode().hex(" ", 2).encode() + b">"),
    st.just(b"(a (nested) Tj pair)"),
)
NUMBERS = st.sampled_from([b"1", b"-1", b"+2", b".5", b"-.25", b"3.", b"0", b"001.50"])
KERNS = st.sampled_from([b"-20", b"35.5", b"-1200", b"2000"])


def operation(name, *operands):
    return st.tuples(*operands).map(lambda given: b" ".join([*given, name]))


OPERATIONS = st.one_of(
    operation(b"Tj", STRINGS),
    operation(b"'", STRINGS),
    operation(b'"', NUMBERS, NUMBERS, STRINGS),
    operation(b"TJ", st.lists(STRINGS | KERNS, max_size=40).map(lambda items: b"[%s]" % b" ".join(items))),
    operation(b"Tr", st.sampled_from([b"0", b"2", b"3", b"7"])),
    operation(b"Td", NUMBERS, NUMBERS),
    operation(b"cm", st.just(b"1 0 0 1"), NUMBERS, NUMBERS),
    st.sampled_from([
        b"q", b"Q", b"BT", b"ET", b"T*", b"/I Do", b"/#49 Do", b"2 0 0 .5 0 0 cm", b"0 1 -1 0 0 0 cm",
        b"% (not shown) Tj\n", b"/Span <</ActualText (x) /A [1 (y)]>> BDC", b"EMC", b"[3 1] 0 d",
        b"BI /W 4 /H 2 /BPC 8 /CS /G ID (a) Tj\xff\xff\nEI", b"BI/W 9/H 1/IM true ID \xf0\x0f EI",
    ]),
)  # fmt: skip


def as_pikepdf_reads(page):
    """Characters, hidden ones, and each image's matrix."""
    chars = hidden = 0
    matrix, mode, saved, images = pikepdf.Matrix(), 0, [], []
    for operands, operator in pikepdf.parse_content_stream(page):
        match str(operator):
            case "q":
                saved.append((matrix, mode))
            case "Q" if saved:
                matrix, mode = saved.pop()
            case "cm":
                matrix = pikepdf.Matrix(*map(float, operands)) @ matrix
            case "Tr":
                mode = operands[0]
            case "Do" | "INLINE IMAGE":
                a, b, c, d, e, f = matrix.shorthand
                images += [a, -b, c, -d, e + SIDE, SIDE - f]
            case "Tj" | "'" | '"' | "TJ":
                shown = operands[-1] if str(operator) == "TJ" else operands[-1:]
                count = sum(
                    len(bytes(item).replace(b" ", b"")) for item in shown if isinstance(item, pikepdf.String)
                )
                chars, hidden = chars + count, hidden + count * (mode in (3, 7))
    return chars, hidden, images


@seeded
@given(
    st.lists(OPERATIONS, max_size=20), st.sampled_from([b" ", b"\n", b"\r\n", b"\t\f"]), st.integers(0, 20)
)
def test_it_reads_what_pikepdf_reads(operations, blank, split):
    _pdf, page = page_of(blank.join([b"/F 9 Tf", *operations[:split]]), blank.join(operations[split:]))
    chars, hidden, images = as_pikepdf_reads(page)
    found = scan(page)
    assert (found.text.total.chars, found.text.hidden.chars, found.damaged) == (chars, hidden, False)
    assert [value for placed in found.images for value in placed.matrix] == pytest.approx(images, abs=1e-6)


DEBRIS = st.lists(
    st.binary(max_size=8)
    | OPERATIONS
    | st.sampled_from([b"(", b"<", b"[", b"\\", b"BI", b"ID", b"9" * 400, b"-"]),
    max_size=30,
).map(b" ".join)


@seeded
@given(DEBRIS)
def test_no_bytes_break_it(data):
    _pdf, page = page_of(data)
    assert 0 <= scan(page).text.total.chars <= len(data)
    assert len(scan_page(read_page((page, {})), ResourceCache(), transcribe=True).text.spans) <= len(data)
    lexer, tokens = Lexer(data), 0
    while lexer.read():
        tokens += 1
    assert tokens <= lexer.position == len(data)


@seeded
@given(st.sampled_from([b"beginbfchar ", b"beginbfrange <00> ", b"[1 "]), DEBRIS)
def test_no_bytes_break_the_font_readers(start, data):
    points, widths = CodeMap(), Widths(0.5)
    points.read_to_unicode(start + data)
    points.read_differences(start + data)
    widths.read(start + data, 0.001)
    assert points.size <= 0x10000
    assert widths.get(0x10000) == 0.5


def test_a_map_gives_characters_ranges_and_lists():
    points = CodeMap()
    points.read_to_unicode(
        b"1 beginbfchar <01> <00660069> endbfchar "
        b"2 beginbfrange <0010> <0012> <0410> <20><21>[<0078><0079>] endbfrange"
    )
    assert [points.get(code) for code in (1, 2, 0x10, 0x12, 0x20, 0x21)] == [*map(ord, "f\0АВxy")]


def test_widths_come_as_lists_and_ranges():
    widths = Widths(1.0)
    widths.read(b"[ 3 [ 250 500 ] 10 12 750 ]", 0.001)
    assert [widths.get(code) for code in (2, 3, 4, 5, 10, 12, 13)] == [1, 0.25, 0.5, 1, 0.75, 0.75, 1]


def test_text_and_images_off_the_page_do_not_count():
    content = b"BT /F 9 Tf 900 900 Td (far away) Tj ET q 400 0 0 100 -200 0 cm /I Do Q 9 0 0 9 700 0 cm /I Do"
    _pdf, page = page_of(content, box=(0, 0, 600, 800))
    found = scan(page)
    assert (found.text.total.chars, [placed.box for placed in found.images]) == (0, [(0, 700, 200, 800)])


@pytest.mark.parametrize("name", [b"/\x82\xa0", b"/#82#a0"])
def test_a_name_need_not_be_utf_8(name):
    _pdf, page = page_of(name + b" Do")
    page.Resources.XObject[pikepdf.Object.parse(b"/#82#a0")] = page.Resources.XObject.I
    assert len(scan(page).images) == 1


def test_a_form_that_calls_itself_ends():
    pdf, page = page_of(b"/X Do")
    form = pdf.make_stream(b"/X Do /X Do", Subtype=Name.Form, BBox=[0, 0, 9, 9])
    page.Resources.XObject.X = form
    assert scan(page).overrun


def test_a_pattern_with_a_billion_tiles_is_not_drawn():
    pdf, page = page_of(b"/Pattern cs /P scn 0 0 600 800 re f")
    tile = pdf.make_stream(b"600 0 0 800 0 0 cm /I Do", BBox=[0, 0, 600, 800], XStep=0.000001, YStep=800)
    page.Resources.Pattern = Dictionary(P=tile)
    assert scan(page).overrun


def test_forms_that_double_at_each_level_end():
    pdf, page = page_of(b"/X Do")
    form = pdf.make_stream(b" " * 100_000, Subtype=Name.Form)
    for _ in range(30):
        resources = Dictionary(XObject=Dictionary(X=form))
        form = pdf.make_stream(b"/X Do /X Do", Subtype=Name.Form, Resources=resources)
    page.Resources.XObject.X = form
    assert scan(page).overrun
