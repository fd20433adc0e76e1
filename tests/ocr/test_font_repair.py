import json
import string
import subprocess

import pikepdf
import pytest
from pikepdf import Dictionary, Name
from support.scans import LETTER, as_file
from support.small_pdfs import CASES

import ocrtriage
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.to_unicode import to_unicode

GARBLED = ["font_wrong_letters", "font_private_use", "font_identity_no_tounicode", "font_type3_meaningless"]


def drawn(path, page):
    with path.open("rb") as file, PdfiumDocument(file) as document:
        return document.render(page, 100).tobytes()


@pytest.mark.parametrize("name", GARBLED)
def test_a_garbled_font_is_repaired_and_its_copy_draws_the_same(archive, name):
    archive.add_cases(name)
    archive.scan().run("ocr", "--output", archive.root / "copies")
    original, copy = CASES / f"{name}.pdf", archive.root / f"copies/{name}.pdf"
    repaired = [page for page in ocrtriage.extract(original, catalog=archive.catalog).pages if page.needs_ocr]
    assert {(page.text_source, page.outcome) for page in repaired} == {("repaired", "verified")}
    assert ocrtriage.inspect(copy).verdict == "SKIP"
    assert copy.stat().st_size < 1.1 * original.stat().st_size + 20_000
    poppler = subprocess.check_output(["pdftotext", copy, "-"], text=True).split()
    for page in repaired:
        assert drawn(copy, page.number) == drawn(original, page.number)
        assert page.text.split().count("the") > 2
        assert set(page.text.split()) <= set(poppler)


def shifted(char):
    return char if char == " " else chr(ord(char) + 1)


def font_with(pdf, name, mapping, chars=string.printable[:95]):
    cmap = pdf.make_stream(to_unicode({char.encode(): mapping(char) for char in set(chars)}))
    return pdf.make_indirect(
        Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name(name), ToUnicode=cmap)
    )


def garbled_page(more=""):
    """The letter in font /G, whose map is wrong, and then more operators."""
    pdf = pikepdf.new()
    page = pdf.add_blank_page()
    page.Resources = Dictionary(Font=Dictionary(G=font_with(pdf, "/Helvetica", shifted)))
    lines = "".join(f"({line}) ' " for line in LETTER)
    page.Contents = pdf.make_stream(f"BT /G 11 Tf 14 TL 40 760 Td {lines} ET {more}".encode())
    return pdf


def copied(archive, pdf):
    """The copy's text by PDFium and by Poppler."""
    archive.add("a.pdf", pdf)
    archive.scan().run("ocr", "--output", archive.root / "copies")
    with (copy := archive.root / "copies/a.pdf").open("rb") as file, PdfiumDocument(file) as document:
        return document.text(1), subprocess.check_output(["pdftotext", copy, "-"], encoding="utf-8")


def test_letters_of_a_font_that_this_machine_lacks_are_not_taken_for_spaces():
    chinese = "港口委员会星期一开会"
    pdf = garbled_page(f"BT /C 12 Tf 40 600 Td <{chinese.encode('utf-16-be').hex()}> Tj ET")
    name = Name("/STSong-Light")
    glyphs = Dictionary(
        Subtype=Name.CIDFontType0,
        BaseFont=name,
        CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="GB1", Supplement=2),
        FontDescriptor=Dictionary(FontName=name, Flags=6),
    )
    pdf.pages[0].Resources.Font.C = Dictionary(
        Type=Name.Font,
        Subtype=Name.Type0,
        BaseFont=name,
        Encoding=Name("/UniGB-UCS2-H"),
        DescendantFonts=[glyphs],
    )
    text = ocrtriage.extract(as_file(pdf)).text
    assert chinese in text
    assert LETTER[0] in text


def test_a_space_that_is_shown_alone_is_repaired_too(archive):
    """PDFium drops it, and so only Poppler shows what it extracts as."""
    pdf = garbled_page("BT /G 11 Tf 40 600 Td (harbour) Tj /S 11 Tf ( ) Tj ET")
    pdf.pages[0].Resources.Font.S = font_with(pdf, "/Times-Roman", lambda char: "á", " ")
    assert copied(archive, pdf)[1].split() == [*" ".join(LETTER).split(), "harbour"]


def test_the_cells_of_a_table_with_wide_gaps_stay_apart_and_whole(archive):
    rows = [("harbour", f"{row % 9 + 1},{860 + row}", f"{row % 7 + 1},{266 + row}") for row in range(40)]
    cells = (
        f"BT /G 11 Tf {x} {690 - 12 * row} Td {shown} ET "
        for row, (name, *figures) in enumerate(rows)
        for x, shown in zip(
            (40, 400, 560), [f"({name}) Tj", *(f"({f[0]}) Tj ({f[1:]}) Tj" for f in figures)], strict=True
        )
    )
    in_copy, _ = copied(archive, garbled_page("".join(cells)))
    stored = ocrtriage.extract(archive.folder / "a.pdf", catalog=archive.catalog).page(1)
    assert stored.text_source == "repaired"
    for text in (in_copy, stored.text):
        assert [line.strip() for line in text.splitlines()[-len(rows) :]] == list(map(" ".join, rows))


def test_words_set_too_tightly_are_parted_at_their_gaps(archive):
    original = CASES.parent / "fixtures/faults/digital_words_glued.pdf"
    texts = copied(archive, original.read_bytes())
    page = ocrtriage.extract(original, catalog=archive.catalog).page(1)
    assert (page.text_source, page.outcome) == ("repaired", "verified")
    for text in (page.text, *texts):
        assert "It is clear that this boiler has examined the public workshop on 11/16/2007." in text
        assert "had not joined the" in text


def test_explain_shows_the_map_briefly_and_in_full_as_json(archive):
    pdf = garbled_page()
    pdf.pages[0].Resources.Font.G.BaseFont = Name("/Helvetica\x1b[2J")
    path = archive.add("a.pdf", pdf)
    assert "Repaired fonts" not in archive.scan().run("explain", path).stdout
    archive.run("ocr")
    [font] = json.loads(archive.run("explain", path, "--json").stdout)["repaired_fonts"]
    assert (font["source"], font["pages"]) == ("glyph_names", [1])
    assert font["map"] == {char.encode().hex(): char for char in " ".join(LETTER)}
    assert archive.run("explain", path).stdout.partition("whole maps):\n")[2].splitlines()[:2] == [
        f"  Helvetica#1b#5b2J, page 1: {len(font['map'])} codes, told by its glyph names",
        "    4d -> M, 54 -> T, 61 -> a, 62 -> b, 63 -> c, 64 -> d, 65 -> e, 66 -> f, ...",
    ]


def test_a_file_too_long_for_one_repair_job_is_repaired_whole():
    pdf = garbled_page()
    pdf.pages.extend([pdf.pages[0]] * 33)
    pages = ocrtriage.extract(as_file(pdf)).pages
    assert [(page.text_source, page.text.split()) for page in pages] == [
        ("repaired", " ".join(LETTER).split())
    ] * 34
