"""Only words that a reader sees are added, to a copy or to the catalog."""

import subprocess
from io import BytesIO

import pikepdf
import pytest
from msgspec.structs import replace
from PIL import ImageChops, ImageDraw
from support.scans import DPI, LETTER, as_file, picture, write_on
from support.small_pdfs import CASES

import ocrtriage
from ocrtriage.model.ocr import FontMap, MapSource, OcrLine, OcrResult, OcrStatus, OcrWord
from ocrtriage.model.results import Reason
from ocrtriage.ocr import recognise
from ocrtriage.ocr.engines import open_engine
from ocrtriage.ocr.font_repair.font_objects import FontObjects, set_map
from ocrtriage.ocr.native import native_words
from ocrtriage.ocr.searchable_pdf.write import write_copy
from ocrtriage.ocr.visibility import without_covered_words
from ocrtriage.ocr.weaving import lines_of
from ocrtriage.pdf.document import PdfiumDocument

HARM = CASES.parent / "fixtures/harm"


def all_text(content):
    """Also what lies off the page."""
    with PdfiumDocument(BytesIO(content)) as document:
        pages = range(1, len(document) + 1)
        own = [item.word.text for number in pages for item in native_words(document, number, unseen=True)]
    return " ".join([*own, subprocess.check_output(["pdftotext", "-", "-"], input=content).decode()])


def test_covered_words_reach_neither_a_copy_nor_a_search(archive):
    secrets = {"by_marker": "Margaret", "by_squares": "Margaret", "garbled": "mentioned"}
    for name in secrets:
        archive.add(f"{name}.pdf", (HARM / f"covered_{name}.pdf").read_bytes())
    archive.scan().run("ocr", "--output", archive.root / "out")
    for name, secret in secrets.items():
        text = all_text((archive.root / f"out/{name}.pdf").read_bytes())
        assert secret not in text and "Thornton" not in text and "Lumpelfal" not in text
        assert ("archive explained this" if name == "garbled" else "The witness is") in text
        assert archive.find(secret) == []


@pytest.mark.parametrize("name", ["by_marker", "by_squares"])
def test_a_stored_reading_that_has_covered_words_does_not_pass_them_on(name, monkeypatch):
    source = BytesIO((HARM / f"covered_{name}.pdf").read_bytes())
    monkeypatch.setattr(recognise, "without_covered_words", lambda _, __, lines, **___: lines)
    read = recognise.recognise_page(PdfiumDocument(source), 1, open_engine(), reason=Reason.SCANNED)
    assert "Margaret" in read.text
    write_copy(source, "0" * 64, [(Reason.SCANNED, read)], copy := BytesIO())
    assert "Margaret" not in (text := all_text(copy.getvalue())) and "witness" in text


@pytest.mark.parametrize("look", ["highlighted", "white on black", "dim"])
def test_words_that_can_be_seen_are_not_taken_for_covered(look):
    image = picture()
    band = image.point(lambda _: 255)
    ImageDraw.Draw(band).rectangle((40, 140, 860, 196), 150 if look == "highlighted" else 0)
    if look == "dim":
        image = image.point(lambda level: 8 + level // 6)
    else:
        image = (
            ImageChops.multiply(image, band)
            if look == "highlighted"
            else ImageChops.invert(ImageChops.difference(image, band))
        )
    image.save(file := BytesIO(), "PDF", resolution=DPI, quality=90)
    assert LETTER[1] in ocrtriage.extract(file.getvalue()).text


@pytest.mark.parametrize("style", [b"1 Tr 1 0 0 RG 1.5 w", b"/Half gs"])
def test_words_under_an_outlined_or_translucent_watermark_are_read(style):
    picture().point(lambda level: 110 + level * 0.57).save(
        file := BytesIO(), "PDF", resolution=DPI, quality=90
    )
    pdf = write_on(pikepdf.open(file), 1, "")
    page = pdf.pages[0]
    page.Resources.ExtGState = pikepdf.Dictionary(Half=pikepdf.Dictionary(ca=0.5))
    [font] = page.Resources.Font.keys()
    page.contents_add(b"%s BT %s 44 Tf 1 .2 -.2 1 10 30 Tm (CONFIDENTIAL) Tj ET" % (style, font.encode()))
    read = recognise.recognise_page(PdfiumDocument(as_file(pdf)), 1, open_engine(), reason=Reason.SCANNED)
    assert set(" ".join(LETTER).split()) <= set(read.text.split())


@pytest.mark.parametrize(("paper", "ink", "is_seen"), [(55, 35, False), (40, 15, False), (48, 0, True)])
def test_dark_print_is_added_only_if_it_has_contrast(paper, ink, is_seen):
    image, box = picture(), (0, 250, 900, 364)
    image.paste(image.crop(box).point(lambda level: ink + (paper - ink) * level / 255), box)
    image.save(file := BytesIO(), "PDF", resolution=DPI, quality=90)
    line = OcrLine((OcrWord("budget", 0.9, 88, 101.5, 40, 12),))
    assert without_covered_words(PdfiumDocument(file), 1, [line], read_without_text=False) == [line] * is_seen


def garbled(*pages):
    """A file whose one font extracts wrongly, and a reading that gives the first page the right map."""
    pdf = pikepdf.new()
    font = pdf.make_indirect(
        pikepdf.Dictionary(
            Type=pikepdf.Name.Font, Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica
        )
    )
    right = {bytes([code]): chr(code) for code in range(33, 127)}
    for content in pages:
        page = pdf.add_blank_page(page_size=(400, 200))
        page.Resources.Font = pikepdf.Dictionary(F=font)
        page.CropBox = [0, 40, 400, 200]
        page.Contents = pdf.make_stream(b"BT /F 14 Tf 20 170 Td (The harbour board) Tj ET " + content)
    with PdfiumDocument(as_file(pdf)) as sound:
        lines = tuple(lines_of(native_words(sound, 1)))
    set_map(pdf, font, {code: chr(0x100 + code[0]) for code in right})
    with pikepdf.open(source := as_file(pdf)) as saved:
        key = FontObjects().key(saved.pages[0].Resources.Font.F)
    maps = (FontMap(key, "", MapSource.SHAPES, {code.hex(): text for code, text in right.items()}),)
    read = OcrResult(
        page=1, engine="", outcome=OcrStatus.VERIFIED, lines=lines, font_maps=maps, repaired=True
    )
    return source, read


SHOWN = b"BT /F 14 Tf 20 120 Td (paid by Thornton today) Tj ET "
CONCEALED = {
    "black box": SHOWN + b"67 116 60 17 re f",
    "white box": SHOWN + b"1 g 67 116 60 17 re f",
    "black on black": b"67 116 60 17 re f " + SHOWN,
    "part of a word": SHOWN.replace(b"by Th", b"by:Th") + b"68 116 59 17 re f",
    "white text": b"BT /F 14 Tf 20 120 Td (paid by ) Tj 1 g (Thornton) Tj 0 g ( today) Tj ET",
    "invisible": b"BT /F 14 Tf 20 120 Td (paid by ) Tj 3 Tr (Thornton) Tj 0 Tr ( today) Tj ET",
    "cropped off": b"BT /F 14 Tf 20 120 Td (paid by today) Tj 0 -105 Td (Thornton) Tj ET",
    "clipped": b"0 0 67 200 re 127 0 200 200 re W n " + SHOWN,
}


@pytest.mark.parametrize("way", CONCEALED)
@pytest.mark.parametrize("page", [1, 2])
def test_a_new_map_spells_out_no_concealed_word_on_any_page_of_its_font(way, page):
    source, read = garbled(*[b""] * (page - 1), CONCEALED[way])
    write_copy(source, "0" * 64, [(Reason.GARBLED_TEXT, read)], copy := BytesIO())
    text = all_text(copy.getvalue())
    assert not any(part in text for part in ("Tho", "orn", "ton"))
    assert all(word in PdfiumDocument(copy).text(page) for word in ("harbour", "paid", "today"))


def test_text_that_is_light_or_shaded_gets_its_map():
    content = (
        b"0.1 g 10 110 200 30 re f 1 g " + SHOWN + b"0.8 g BT /F 5 Tf 20 80 Td (small pale print.) Tj ET"
    )
    source, read = garbled(content)
    write_copy(source, "0" * 64, [(Reason.GARBLED_TEXT, replace(read, lines=()))], copy := BytesIO())
    assert PdfiumDocument(copy).text(1).split() == " ".join(line.text for line in read.lines).split()
