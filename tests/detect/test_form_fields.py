"""Pages are drawn and extracted with their form fields, as a viewer shows them."""

import pytest
from pikepdf import Dictionary, Name
from PIL import ImageStat
from support.scans import LETTER, as_file, digital, scan, write_on
from support.small_pdfs import CASES

import ocrtriage
from ocrtriage import Reason
from ocrtriage.pdf.canvas import open_canvas
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.native_text import native_text

pytestmark = pytest.mark.filterwarnings("ignore:.*not reachable from /AcroForm")

BOX = [20, 10, 220, 30]
FIRST_LINE = [10, 81, 314, 103]  # of `scan()`
BLACK = {"MK": {"/BG": [0]}}
HIDDEN, NO_VIEW, PASSWORD = 2, 32, 1 << 13
FORMS = {"form": {}, "need_appearances": {"NeedAppearances": True}, "no_form": None}
each_form = pytest.mark.parametrize("form", FORMS)


def field(**entries):
    return {"Subtype": Name.Widget, "FT": Name.Tx, "T": "name", "DA": "/Helv 12 Tf 0 g", **entries}


def appearance(pdf, content):
    font = Dictionary(Subtype=Name.Type1, BaseFont=Name.Helvetica)
    resources = Dictionary(Font=Dictionary(F=font))
    return Dictionary(
        N=pdf.make_stream(content, Subtype=Name.Form, BBox=[0, 0, 200, 20], Resources=resources)
    )


def annotated(pdf, *annotations, form="form"):
    """An annotation's `shows` is the text of its appearance, and `draws` the whole of it."""
    made = []
    for annotation in annotations:
        entries = {"Rect": BOX, **annotation}
        if text := entries.pop("shows", None):
            entries["draws"] = f"BT /F 12 Tf 2 5 Td ({text}) Tj ET".encode()
        if content := entries.pop("draws", None):
            entries["AP"] = appearance(pdf, content)
        made.append(pdf.make_indirect(Dictionary(**entries)))
    pdf.pages[0].Annots = made
    if FORMS[form] is not None:
        pdf.Root.AcroForm = Dictionary(Fields=[each for each in made if "/FT" in each], **FORMS[form])
    return pdf


def darkness(pdf):
    """Of the middle of BOX, from 0 to 1: on the whole page, and on a canvas with and without text."""
    with PdfiumDocument(as_file(pdf)) as document:
        shades = [ImageStat.Stat(document.render(1, 72, grayscale=True).crop((25, 75, 215, 85))).mean[0]]
    with PdfiumDocument(as_file(pdf)) as document, open_canvas(document, 1) as canvas:
        for _ in range(2):
            pixels = canvas.draw((0, 1, 1, 0, -75, -25), 10, 190).pixels  # turned, as a line may be
            shades.append(sum(pixels) / len(pixels))
            canvas.hide_annotation_text()
    return [round(1 - shade / 255, 2) for shade in shades]


def words(pdf, **options):
    with PdfiumDocument(as_file(pdf)) as document:
        return native_text(document, 1, **options).split()


def classified(pdf):
    return ocrtriage.inspect(as_file(pdf).read(), isolate=False).page(1)


COVERS = {
    "text field": field(**BLACK),
    "with an appearance": field(**BLACK, draws=b"0 0 200 20 re f"),
    "with an empty /AP": field(**BLACK, AP={}),
    "without a name": field(**BLACK, T=""),
    "button": field(**BLACK, FT=Name.Btn, Ff=1 << 16),
    "signature": field(**BLACK, FT=Name.Sig),
    "square": {"Subtype": Name.Square, "IC": [0]},
    "polygon": {"Subtype": Name.Polygon, "IC": [0], "Vertices": [20, 10, 220, 10, 220, 30, 20, 30]},
    "line": {"Subtype": Name.Line, "C": [0], "L": [20, 20, 220, 20], "BS": {"/W": 16}},
}


@each_form
@pytest.mark.parametrize("cover", COVERS)
def test_a_black_annotation_is_drawn(cover, form):
    assert darkness(annotated(digital("A form"), COVERS[cover], form=form)) == [1, 1, 1]


@each_form
@pytest.mark.parametrize("flag", [HIDDEN, NO_VIEW])
@pytest.mark.parametrize("shows", [None, "Lovelace"])
def test_a_hidden_field_is_not_drawn_extracted_or_counted(flag, shows, form):
    pdf = annotated(digital("A form"), field(**BLACK, V="Lovelace", shows=shows, F=flag), form=form)
    assert (darkness(pdf), words(pdf), classified(pdf).evidence.form_fields) == ([0, 0, 0], ["A", "form"], 0)


@each_form
@pytest.mark.parametrize("shows", [None, "Lovelace"])
def test_a_value_is_drawn_and_extracted_once(shows, form):
    pdf = annotated(digital("A form"), field(V="Lovelace", shows=shows), form=form)
    whole, canvas, without_text = darkness(pdf)
    assert (whole > 0, canvas > 0, without_text) == (True, True, 0)
    assert words(pdf) == words(pdf, annotations=False) == ["A", "form", "Lovelace"]


def test_an_empty_field_gets_no_tint_and_no_script_runs():
    script = {"/S": Name.JavaScript, "/JS": "event.value = 'ran'; event.target.fillColor = color.black;"}
    pdf = annotated(digital("A form"), field(AA={"/F": script, "/C": script}), form="need_appearances")
    assert (darkness(pdf), words(pdf)) == ([0, 0, 0], ["A", "form"])


@each_form
@pytest.mark.parametrize("shows", [None, "sesame"])
@pytest.mark.parametrize("inherited", [False, True])
def test_a_password_is_masked(inherited, shows, form):
    pdf = digital("A form")
    secret = {"V": "sesame", "Ff": PASSWORD}
    if inherited:
        secret = {"Parent": pdf.make_indirect(Dictionary(FT=Name.Tx, T="group", **secret))}
    assert words(annotated(pdf, field(**secret, shows=shows), form=form)) == ["A", "form", "******"]


@pytest.mark.parametrize("form", ["form", "no_form"])
def test_markdown_has_no_password_and_no_hidden_value(archive, form):
    fields = [
        field(T="a", V="sesame", shows="sesame", Ff=PASSWORD),
        field(T="b", V="Babbage", shows="Babbage", F=NO_VIEW, Rect=[230, 10, 430, 30]),
        field(T="c", V="Lovelace", shows="Lovelace", Rect=[20, 70, 220, 90]),
    ]
    archive.add("form.pdf", annotated(digital("An application form"), *fields, form=form))
    archive.scan().run("export", "--format", "markdown", archive.root / "out")
    [markdown] = (path.read_text() for path in (archive.root / "out").rglob("*.md"))
    assert [markdown.count(word) for word in ("Lovelace", "sesame", "Babbage")] == [1, 0, 0]
    assert archive.find("lovelace") == [("form.pdf", 1)]
    assert not archive.catalog_holds("sesame")


def test_namesakes_keep_their_own_values_in_any_script():
    fields = field(V="Lovelace"), field(V="ლავლეისი", Rect=[230, 10, 430, 30])
    assert {"Lovelace", "ლავლეისი"} <= set(words(annotated(digital("A form"), *fields)))


def test_a_page_keeps_what_it_inherits_and_its_fields_beside_a_lost_one():
    pdf = annotated(digital("A form"), field(V="Lovelace", Rect=[700, 10, 890, 30]))
    pdf.pages[0].MediaBox = [0, 0, 900, 100]
    pdf.pages[0].Annots.append(Name("/Lost12"))
    pdf.Root.Pages.MediaBox = pdf.pages[0].MediaBox
    del pdf.pages[0].obj["/MediaBox"]
    file = as_file(pdf)
    file.getbuffer()[:] = file.getvalue().replace(b"/Lost12", b"999 0 R")
    with PdfiumDocument(file) as document:
        before = document.render(1, 72).tobytes()
        assert (
            native_text(document, 1).split() == native_text(document, 1).split() == ["A", "form", "Lovelace"]
        )
        assert document.render(1, 72).tobytes() == before


@pytest.mark.parametrize("rotate", [0, 90])
@pytest.mark.parametrize("left_open", [b"", b"3 0 0 3 200 0 cm q q 0 0 1 1 re W n"])
def test_a_value_is_extracted_where_it_is_drawn(rotate, left_open):
    pdf = annotated(digital("A form"), field(V="Lovelace"))
    pdf.pages[0].contents_add(left_open)
    pdf.pages[0].Rotate, pdf.pages[0].CropBox = rotate, [5, 5, 400, 95]
    with PdfiumDocument(as_file(pdf)) as document, open_canvas(document, 1) as canvas:
        assert canvas.text((5, 15, 25, 80) if rotate else (15, 65, 80, 85)) == "Lovelace"


def test_a_polygon_has_its_own_shape_and_opacity():
    triangle = COVERS["polygon"] | {"Vertices": [20, 10, 220, 10, 220, 30], "CA": 0.5}
    assert darkness(annotated(digital("A form"), triangle)) == pytest.approx([0.25] * 3, abs=0.03)


def test_the_first_stage_counts_the_fields_that_a_page_shows():
    others = {"Subtype": Name.Link}, COVERS["square"], field(Rect=[0, 0, 0, 0]), field(Rect=[-90, 0, -9, 9])
    pdf = annotated(digital("A form"), field(), field(shows="Ada"), COVERS["polygon"], *others)
    assert classified(pdf).evidence.form_fields == 3
    assert classified(scan()).evidence.form_fields == 0
    filled = ocrtriage.inspect(CASES / "acroform_filled.pdf", depth=2, isolate=False)
    assert filled.page(1).evidence.form_fields > 0


@pytest.mark.parametrize("cover", ["text field", "square"])
def test_writing_that_is_covered_needs_no_ocr(cover):
    def page(box):
        return classified(annotated(scan(LETTER[:1]), COVERS[cover] | {"Rect": box}))

    assert page([0, 0, 20, 8]).needs_ocr
    assert not page([0, 0, 324, 71]).needs_ocr


def test_a_value_on_a_picture_needs_no_ocr():
    pdf = write_on(scan([""] * 4), 1, "An application form")
    value = field(V="Countess of Lovelace, Ockham Park in Surrey", Rect=FIRST_LINE)
    assert classified(annotated(pdf, value)).reason is Reason.TEXT


def filled_scan():
    """The line with "harbour" is blacked out, and two fields are filled in."""
    fields = (
        field(**BLACK, T="cover", Rect=FIRST_LINE),
        field(T="first", V="Lovelace", Rect=[20, 106, 120, 126]),
        field(T="second", V="Babbage", shows="Babbage", Rect=[122, 106, 322, 126]),
    )
    return annotated(scan(), *fields)


def counts(text):
    return [text.count(word) for word in ("harbour", "lighthouse", "Lovelace", "Babbage")]


def test_a_name_under_a_black_field_is_in_neither_search_nor_the_copy(archive):
    archive.add("form.pdf", filled_scan())
    archive.add("plain.pdf", scan())
    archive.scan().run("ocr", "--output", archive.root / "copies")
    assert archive.find("harbour") == [("plain.pdf", 1)]
    assert archive.find("lighthouse", "lovelace", "babbage") == [("form.pdf", 1)]
    archive.run("export", "--format", "sidecars", "--text", archive.root / "texts")
    texts = [path.read_text() for path in (archive.root / "texts").glob("*.json")]
    assert sorted(map(counts, texts)) == [[0, 1, 1, 1], [1, 1, 0, 0]]
    with next((archive.root / "copies").rglob("form.pdf")).open("rb") as file, PdfiumDocument(file) as copy:
        assert counts(native_text(copy, 1)) == [0, 1, 1, 1]
