"""Documents keep their pages, their structure and their properties."""

import base64
import sys
import zipfile
from io import BytesIO

import office_oxide
import pikepdf
import pytest
from PIL import Image
from support.containers import docx, saved, scanned_image, zipped
from support.looking import held, look, opened, words
from support.scans import as_file
from support.small_pdfs import text_pdf

import ocrtriage
from ocrtriage.model.properties import Properties
from ocrtriage.text.markdown.documents import document_page

STRUCTURE = "# Lease\n\n- one\n  - inner\n- two\n\n| Team | Cups |\n| --- | --- |\n| Blues | 1 |"


def pages(data):
    return ocrtriage.extract(data, ocr=False, isolate=False).pages


def rewritten(package, **changes):
    archive = zipfile.ZipFile(BytesIO(package))
    return zipped(*({name: archive.read(name) for name in archive.namelist()} | changes).items())


@pytest.mark.parametrize("package", ["iscc_tika", "office_oxide"])
def test_half_of_the_extra_does_not_give_half_of_the_text(package, monkeypatch, tmp_path):
    office_oxide.create_from_markdown(STRUCTURE, "docx", tmp_path / "a.docx")
    monkeypatch.setitem(sys.modules, package, None)
    result = look((tmp_path / "a.docx").read_bytes())
    assert (result.verdict, "the tika extra" in result.error.message) == ("UNSUPPORTED", True)


def test_a_slide_is_a_page_in_the_order_of_the_show():
    deck = office_oxide.PptxWriter()
    for number in range(1, 13):
        slide = deck.add_slide()
        if number != 3:
            deck.set_slide_title(slide, f"Topic {number}")
            deck.add_slide_text(slide, "The same words")
    found = pages(deck.to_bytes())
    assert [page.text.partition("\n")[0] for page in found] == [f"Topic {n}" * (n != 3) for n in range(1, 13)]
    assert (found[10].markdown.strip(), found[2].reason) == ("## Topic 11\n\nThe same words", "blank")


def test_a_slide_has_the_comments_of_powerpoint_365():
    deck = office_oxide.PptxWriter()
    deck.set_slide_title(deck.add_slide(), "Topic")
    data, name = deck.to_bytes(), "ppt/slides/_rels/slide1.xml.rels"
    kind = b"http://schemas.microsoft.com/office/2018/10/relationships/comments"
    link = b'<Relationship Id="c" Type="%s" Target="../comments/m.xml"/></Relationships>' % kind
    changes = {
        name: zipfile.ZipFile(BytesIO(data)).read(name).replace(b"</Relationships>", link),
        "ppt/comments/m.xml": b"<cmLst><cm><txBody><p><t>Ask </t><t>legal</t></p></txBody></cm></cmLst>",
    }
    assert words(rewritten(data, **changes)) == "Topic\nAsk legal"


def test_a_sheet_is_a_page_with_a_table():
    book = office_oxide.XlsxWriter()
    for name in ("East", "West"):
        sheet = book.add_sheet(name)
        for row, cells in enumerate([("Team", "City", "Cups"), ("Blues", None, 1)]):
            for column, value in enumerate(cells):
                book.set_cell(sheet, row, column, value)
    _, west = pages(book.to_bytes())
    assert west.markdown.strip() == "# West\n\n| Team | City | Cups |\n| --- | --- | --- |\n| Blues |  | 1 |"


def open_document(kind, body, masters=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{"drawing" if name == "draw" else name}:1.0"'
        for name in ("office", "text", "table", "draw", "style")
    )
    content = f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>"
    mimetype = ("mimetype", f"application/vnd.oasis.opendocument.{kind}")
    masters = f"<office:master-styles>{masters}</office:master-styles>"
    styles = ("styles.xml", f"<office:document-styles {spaces}>{masters}</office:document-styles>")
    return zipped(mimetype, ("content.xml", content), styles, method=zipfile.ZIP_STORED)


def test_open_document_has_the_same_pages():
    slide = (
        "<draw:page><draw:frame><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame></draw:page>"
    )
    deck = open_document("presentation", slide.format("quince") + "<draw:page/>" + slide.format("medlar"))
    assert [page.text for page in pages(deck)] == ["quince", "", "medlar"]
    row = "<table:table-row><table:table-cell><text:p>1</text:p></table:table-cell></table:table-row>"
    sheets = "".join(f'<table:table table:name="{name}">{row}</table:table>' for name in ("East", "West"))
    assert [page.text for page in pages(open_document("spreadsheet", sheets))] == ["East\n1", "West\n1"]


def test_a_sheet_has_the_footer_that_it_shows_and_no_other():
    footer = "<style:footer><text:p>{0} <text:sheet-name>???</text:sheet-name></text:p></style:footer>"
    master = f'<style:master-page style:name="{{0}}">{footer}</style:master-page>'
    sheet = '<style:style style:master-page-name="Draft"/><table:table table:name="East"></table:table>'
    [page] = pages(open_document("spreadsheet", sheet, master.format("Draft") + master.format("Report")))
    assert page.text == "East\nDraft"


def test_word_and_html_keep_headings_lists_and_tables(tmp_path):
    office_oxide.create_from_markdown(STRUCTURE, "docx", tmp_path / "a.docx")
    html = (
        "<html><body><h1>Lease</h1><ul><li>one<ul><li>inner</li></ul></li><li>two</li></ul><script>x()</script>"
        "<table><tr><td>Team</td><td>Cups</td></tr><tr><td>Blues</td><td>1</td></tr></table>"
    )
    for data in ((tmp_path / "a.docx").read_bytes(), html.encode()):
        [page] = pages(data)
        assert page.markdown.replace("**", "").split() == STRUCTURE.split() and "\n  - inner" in page.markdown
        assert words(data).endswith("Team\tCups\nBlues\t1")


def test_a_line_that_the_outline_lacks_is_still_in_the_markdown():
    page = document_page(1, "Sales\nrate", "<p>S<b>ales</b> by quarter</p>")
    assert page.markdown == "S**ales** by quarter\n\nrate"


def test_a_pages_markup_cannot_act_in_its_markdown():
    [page] = pages(b'<html><img src="http://x/a.png">&lt;script&gt; <a href="javascript:x()">here</a>')
    assert page.markdown.strip() == r"\<script> [here]\(javascript:x())"


def test_html_is_read_in_the_character_set_that_it_names():
    assert words('<html><meta charset="koi8-r"><p>Да</p>'.encode("koi8-r")) == "Да"


def test_text_that_only_mentions_a_tag_stays_text():
    assert words(b"Write to <clerk@example.org> about <img>") == "Write to <clerk@example.org> about <img>"


@pytest.mark.parametrize("target", ["chunk.htm", "/word/chunk.htm"])
def test_a_scan_in_a_file_that_word_merges_in_is_found(target):
    chunk = b'<html><img src="data:image/png;base64,%s">' % base64.b64encode(scanned_image())
    name = "word/_rels/document.xml.rels"
    relations = zipfile.ZipFile(BytesIO(plain := docx("Words", b""))).read(name)
    relations = relations.replace(b'/image"', b'/aFChunk"').replace(b"media/image1.png", target.encode())
    types = zipfile.ZipFile(BytesIO(plain)).read("[Content_Types].xml")
    types = types.replace(b'"png" ContentType="image/png"/>', b'"png" ContentType="image/png"/>' + HTML_TYPE)
    result = look(
        rewritten(plain, **{name: relations, "word/chunk.htm": chunk, "[Content_Types].xml": types})
    )
    assert (result.verdict, held(result)["word/chunk.htm"]) == ("PARTIAL", "OCR_REQUIRED")


HTML_TYPE = b'<Default Extension="htm" ContentType="text/html"/>'


def test_every_kind_gives_its_title_and_date():
    pdf = pikepdf.open(BytesIO(text_pdf()))
    pdf.docinfo.Title, pdf.docinfo.CreationDate = "Lease", "D:20240101100000+01'00'"
    exif = Image.Exif()
    exif[0x010D], exif[0x0132] = "Lease", "2024:01:01 10:00:00"
    rtf = rb"{\rtf1{\info{\title Lease}{\creatim\yr0\mo0\dy0}}Words}"
    assert [
        opened(data).properties(())
        for data in (
            as_file(pdf).getvalue(),
            saved(Image.new("L", (9, 9)), "JPEG", exif=exif),
            rtf,
            b"<html><title>Lease</title>",
            zipped(),
        )
    ] == [
        Properties(title="Lease", date="2024-01-01T10:00:00+01:00"),
        Properties(title="Lease", date="2024-01-01T10:00:00"),
        Properties(title="Lease"),
        Properties(title="Lease"),
        Properties(),
    ]


def test_a_pdf_without_an_information_dictionary_gives_them_from_xmp():
    pdf = pikepdf.open(BytesIO(text_pdf()))
    with pdf.open_metadata(update_docinfo=False) as xmp:
        xmp["dc:title"], xmp["xmp:CreateDate"] = "Lease", "2024-01-01T10:00:00Z"
    found = opened(as_file(pdf).getvalue()).properties(())
    assert found == Properties(title="Lease", date="2024-01-01T10:00:00+00:00")


@pytest.mark.parametrize(
    ("rows", "markdown"),
    [
        ("<tr><td>Cups<tr><td>Blues<td>1", "| Cups | |\n| --- | --- |\n| Blues | 1 |"),
        ("<tr><td rowspan=2>a<td>b<tr><td>c", "| a | b |\n| --- | --- |\n|  | c |"),
        ("<tr><td>a|b<td>c<tr><td>1<td>2", "| a\\|b | c |\n| --- | --- |\n| 1 | 2 |"),
        ("<tr><td><h1>Lease</h1><td><ul><li>one</ul>", "# Lease\n\n- one"),
        ("<tr><td>Menu<td><table><tr><td>a<td>b</table>", "Menu\n\n| a | b |\n| --- | --- |"),
    ],
    ids=["title row", "merged", "bar", "layout", "nested"],
)
def test_every_cell_stays_in_its_column(rows, markdown):
    [page] = pages(f"<html><table>{rows}</table>".encode())
    assert page.markdown.strip().replace("  ", " ") == markdown.replace("  ", " ")


def test_a_document_that_is_damaged_or_cut_short_is_never_skip():
    archive = zipfile.ZipFile(BytesIO(docx("Words")))
    parts = [(name, archive.read(name)) for name in archive.namelist()]
    parts = [(name, data.replace(b"</Types>", HTML_TYPE + b"</Types>")) for name, data in parts]
    data = zipped(*parts, ("word/notes.htm", "quince"), method=zipfile.ZIP_STORED)
    assert look(data).verdict == "SKIP"
    assert held(look(data.replace(b"quince", b"medlar"))) == {"word/notes.htm": "CORRUPT"}
    rtf = rb"{\rtf1 Words \{ {\*\blob\bin2 }}} {\b and more}}"
    assert [look(data).verdict for data in (rtf, rtf[:-1], rtf[:-9])] == ["SKIP", "PARTIAL", "PARTIAL"]


def test_a_stray_control_character_leaves_text_readable():
    assert words(b"The quince\0 and the medlar").endswith("the medlar")
