import subprocess
from io import BytesIO

import pikepdf
import pytest
from pikepdf import Dictionary, Name
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageStat
from support.scans import LETTER, as_file, digital, joined, scan, write_on
from support.small_pdfs import CASES

from ocrtriage.model.ocr import NativeMatch, OcrLine, OcrResult, OcrStatus, OcrWord
from ocrtriage.model.results import Reason
from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.native_match import mark_native_matches, native_glyphs
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.ocr.searchable_pdf.checks import gives_words
from ocrtriage.ocr.searchable_pdf.write import CopyRefusedError, write_copy
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.pdf.native_text import native_text

WORDS = " ".join(LETTER).split()
JUNK = "q~x} w{k= ~j%y p>z| x^v} {kq} z=w~ ~vj~ q}x< =wk= z>q%"


@pytest.fixture
def copy_of(tmp_path):
    def copy_of(pdf, reason=Reason.SCANNED, page=1, **save_options):
        """The copy, once it is seen to look like its original and to have the words where they are shown."""
        source = as_file(pdf, **save_options)
        with PdfiumDocument(source) as original, (tmp_path / "copy.pdf").open("w+b") as target:
            ocr_result = recognise_page(original, page, open_engine(), dpi=200)
            write_copy(source, "0" * 64, [(reason, ocr_result)], target)
            with PdfiumDocument(target) as copy:
                before, after = (d.render(page, 200, grayscale=True).reduce(8) for d in (original, copy))
                assert ImageStat.Stat(ImageChops.difference(before, after)).mean[0] < 2
                lines = mark_native_matches(ocr_result.lines, native_glyphs(copy, page))
                assert [word.text for line in lines for word in line.words if not word.native_match] == []
                return pikepdf.open(tmp_path / "copy.pdf"), copy.text(page).split()

    return copy_of


@pytest.mark.parametrize(
    ("turn", "rotate"), [(0, 0), (90, 90), (90, 0), (180, 0), (0, 90), (7, 0), (-4, 270)]
)
def test_words_lie_on_their_pictures_however_the_page_is_turned_and_cropped(copy_of, turn, rotate):
    pdf = scan(turn=turn)
    page = pdf.pages[0]
    page.Rotate, page.CropBox = rotate, [12, 8, page.mediabox[2] - 3, page.mediabox[3] - 5]
    assert sorted(copy_of(pdf)[1]) == sorted(WORDS)


def test_a_stamp_stays_and_is_not_doubled(copy_of):
    _, words = copy_of(write_on(scan(), 1, "Exhibit seventeen", size=11))
    assert words == [*WORDS, "Exhibit", "seventeen"]


def test_hidden_text_goes_from_forms_too_and_visible_text_stays_where_it_was(copy_of):
    pdf = write_on(scan(), 1, "Exhibit", size=11)
    page = pdf.pages[0]
    [font] = page.Resources.Font.keys()
    hidden = f"BT {font} 9 Tf 12 TL 20 80 Td 3 Tr ({JUNK}) ' 0 Tr 50 -60 Td (seventeen) Tj ET".encode()
    form = pdf.make_stream(hidden, Subtype=Name.Form, BBox=page.mediabox)
    page.contents_add(b"%s Do" % page.add_resource(form, Name.XObject).unparse())
    assert sorted(copy_of(pdf, Reason.BAD_OCR_LAYER)[1]) == sorted([*WORDS, "Exhibit", "seventeen"])


@pytest.mark.parametrize("text", ["שלום עולם", "مرحبا بالعالم", "港 の 灯台", "A 1 𝒳 é"])
def test_every_script_comes_back_as_it_was_read(text):
    words = text.split()
    step = -1 if text[0] in "שم" else 1
    lefts = range(60, 60 + 45 * len(words), 45)[::step]
    line = OcrLine(tuple(OcrWord(word, 1, x, 40, 40, 12) for word, x in zip(words, lefts, strict=True)))
    read = OcrResult(page=1, engine="", outcome=OcrStatus.VERIFIED, lines=(line,))
    write_copy(as_file(scan()), "0" * 64, [(Reason.SCANNED, read)], copy := BytesIO())
    assert sorted(PdfiumDocument(copy).text(1).split()) == sorted(["港の灯台"] if "港" in text else words)


def test_a_bad_hidden_layer_is_replaced_and_the_picture_kept(copy_of):
    pdf = write_on(write_on(scan(), 1, JUNK, at=(20, 60), mode=3), 1, "Exhibit seventeen", size=11)
    copy, words = copy_of(pdf, Reason.BAD_OCR_LAYER)
    assert words == [*WORDS, "Exhibit", "seventeen"]
    assert copy.pages[0].Resources.XObject.image.read_raw_bytes() == (
        pdf.pages[0].Resources.XObject.image.read_raw_bytes()
    )


@pytest.mark.parametrize("reason", [Reason.BAD_OCR_LAYER, Reason.GARBLED_TEXT])
def test_wrong_text_under_the_picture_is_replaced(copy_of, reason):
    pdf = scan()
    page = pdf.pages[0]
    picture = page.Contents.read_bytes()
    write_on(pdf, 1, JUNK, at=(20, 60))
    page.contents_add(picture)
    page.Rotate, page.CropBox = 90, [12, 8, 320, 125]
    assert sorted(copy_of(pdf, reason)[1]) == sorted(WORDS)


def test_other_pages_metadata_and_encryption_are_kept(copy_of):
    pdf = joined(digital("The cover"), scan())
    pdf.docinfo.Title = "Minutes"
    locks = pikepdf.Encryption(owner="keeper", user="", allow=pikepdf.Permissions(print_highres=False))
    copy, _ = copy_of(pdf, page=2, encryption=locks)
    assert (copy.is_encrypted, copy.allow.print_highres, copy.docinfo.Title) == (True, False, "Minutes")
    assert pikepdf.open(copy.filename, password="keeper").owner_password_matched
    contents = (pikepdf.unparse_content_stream(pikepdf.parse_content_stream(p.pages[0])) for p in (pdf, copy))
    assert len(set(contents)) == 1


def with_field(pdf, **entries):
    field = pdf.make_indirect(Dictionary(Subtype=Name.Widget, T="field", Rect=[0, 0, 0, 0], **entries))
    pdf.pages[0].Annots, pdf.Root.AcroForm = [field], Dictionary(Fields=[field])
    return pdf


@pytest.mark.parametrize("reason", [Reason.SCANNED, Reason.BAD_OCR_LAYER, Reason.GARBLED_TEXT])
def test_form_fields_stay_in_every_mode(copy_of, reason):
    copy, _ = copy_of(with_field(scan(), FT=Name.Tx, V="Ada"), reason)
    assert copy.Root.AcroForm.Fields[0].objgen == copy.pages[0].Annots[0].objgen
    assert copy.pages[0].Annots[0].V == "Ada"


def test_a_signed_file_is_refused_but_not_one_with_an_empty_signature_field(copy_of):
    assert copy_of(with_field(scan(), FT=Name.Sig))[1] == WORDS
    with pytest.raises(CopyRefusedError, match="signature"):
        copy_of(with_field(scan(), FT=Name.Sig, V=Dictionary(ByteRange=[0, 1, 2, 3], Contents=b"0")))


@pytest.mark.parametrize("reason", [Reason.SCANNED, Reason.GARBLED_TEXT])
def test_tags_stay(copy_of, reason):
    pdf = scan()
    pdf.Root.StructTreeRoot = Dictionary(K=Dictionary(S=Name.Figure, Pg=pdf.pages[0].obj, K=0))
    copy, _ = copy_of(pdf, reason)
    assert copy.Root.StructTreeRoot.K.Pg.objgen == copy.pages[0].objgen


def poppler_words(path):
    return subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8").split()


def wide_scan(turn):
    """Lines as long as a letter's, and so with as much to climb."""
    image = Image.new("L", (1650, 300), 255)
    for index in range(4):
        line = " ".join(LETTER[index % 2 * 2 :][:2])
        ImageDraw.Draw(image).text((60, 60 + 44 * index), line, font=ImageFont.load_default(32), fill=0)
    image.rotate(turn, Image.Resampling.BICUBIC, True, fillcolor=255).save(
        file := BytesIO(), "PDF", resolution=200
    )
    return pikepdf.open(file)


@pytest.mark.parametrize("turn", [0.6, -1])
def test_poppler_reads_a_slightly_skewed_scan_in_order(copy_of, turn):
    copy, words = copy_of(wide_scan(turn))
    assert words == poppler_words(copy.filename) == WORDS * 2


def test_poppler_gets_whole_words_from_a_steep_scan(copy_of):
    copy, words = copy_of(wide_scan(3))
    assert words == WORDS * 2
    assert sorted(poppler_words(copy.filename)) == sorted(words)


def reading(*lines, outcome=OcrStatus.VERIFIED):
    return OcrResult(page=1, engine="", outcome=outcome, lines=lines)


def test_words_whose_boxes_overlap_stay_apart(tmp_path):
    texts = ["under", "the", "market", "a", "roof"]
    line = OcrLine(tuple(OcrWord(text, 0.9, 60 + 28 * index, 40, 34, 12) for index, text in enumerate(texts)))
    with (tmp_path / "copy.pdf").open("w+b") as copy:
        write_copy(as_file(scan()), "0" * 64, [(Reason.SCANNED, reading(line))], copy)
    assert poppler_words(tmp_path / "copy.pdf") == texts


def test_lines_that_run_up_the_page_stay_apart(copy_of):
    assert copy_of(scan(turn=90))[1] == WORDS
    pdf = digital("")
    pdf.pages[0].MediaBox = [0, 0, 500, 400]
    [font] = pdf.pages[0].Resources.Font.keys()
    lines = "".join(f"({line}) ' " for line in LETTER)
    pdf.pages[0].Contents = pdf.make_stream(f"BT {font} 10 Tf 14 TL 0 1 -1 0 50 50 Tm {lines} ET".encode())
    assert native_text(PdfiumDocument(as_file(pdf)), 1).splitlines() == list(LETTER)


def test_a_page_that_is_measured_in_inches_gives_its_words(copy_of):
    pdf = scan()
    page = pdf.pages[0]
    page.MediaBox, page.UserUnit = [edge / 72 for edge in page.mediabox], 72
    page.contents_add(b"0.0138889 0 0 0.0138889 0 0 cm\n", prepend=True)
    with PdfiumDocument(source := as_file(pdf)) as original:
        read = recognise_page(original, 1, open_engine(), dpi=150)
    write_copy(source, "0" * 64, [(Reason.SCANNED, read)], copy := BytesIO())
    assert subprocess.check_output(["pdftotext", "-", "-"], input=copy.getvalue()).decode().split() == WORDS


def test_a_scan_that_a_type_3_glyph_draws_is_read():
    content = (CASES.parent / "fixtures/faults/type3_scan_glyph.pdf").read_bytes()
    read = recognise_page(PdfiumDocument(BytesIO(content)), 1, open_engine(), reason=Reason.SCANNED, dpi=150)
    assert len(list(read.words)) > 100


def test_a_copy_must_give_its_layer_whole_and_not_ocrs_spelling_of_native_words():
    copy = PdfiumDocument(as_file(digital("Morin Heights neverknow flood zones")))

    def line(text, **fields):
        return OcrLine(tuple(OcrWord(word, 0.6, 0, 0, 1, 1, **fields) for word in text.split()))

    misread, sound = line("Mofin Helghts flaod", native_match=NativeMatch.VISIBLE), line("flood zones")
    assert gives_words(copy, reading(misread, sound), [sound])
    assert not gives_words(copy, reading(glued := line("never know flood zones")), [glued])


def test_silenced_text_keeps_its_place_among_the_tags(copy_of):
    pdf = scan()
    page = pdf.pages[0]
    picture = page.Contents.read_bytes()
    page.contents_add(b"/P <</MCID 7 /ActualText (j}n~k)>> BDC ")
    write_on(pdf, 1, JUNK, at=(20, 60))
    page.contents_add(b" EMC " + picture)
    copy, words = copy_of(pdf, Reason.GARBLED_TEXT)
    [span] = pikepdf.parse_content_stream(copy.pages[0], "BDC")
    assert (words, dict(span.operands[1])) == (WORDS, {"/MCID": 7})


def test_an_old_layer_that_tags_point_into_stays():
    pdf = write_on(scan(), 1, JUNK, at=(20, 8), mode=3)
    pdf.pages[0].StructParents = 0
    read = reading(OcrLine((OcrWord("harbour", 0.96, 60, 40, 40, 12),)))
    write_copy(as_file(pdf), "0" * 64, [(Reason.BAD_OCR_LAYER, read)], copy := BytesIO())
    assert PdfiumDocument(copy).text(1).split() == ["harbour", *JUNK.split()]
