"""Sound native words are never replaced by a reading of their pixels."""

import json

import pikepdf
import pytest
from support.scans import LETTER, as_file, scan, write_on

import ocrtriage
from ocrtriage.model.evidence import Evidence
from ocrtriage.model.ocr import OcrStatus
from ocrtriage.model.results import PageResult, Reason
from ocrtriage.ocr.engines.tesseract import Tesseract
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.pdf.document import PdfiumDocument
from ocrtriage.text.best import TextSource, best_text

SOUND = "Signed by Ramón Müller for the harbour board"
SHOWN = "The council paid 4512 and 2154 for the new roof"


def write_wrongly(pdf, text, at, mapping):
    page = pdf.pages[0]
    pairs = "".join(f"<{ord(char):02x}> <{ord(mapping(char)):04x}>\n" for char in set(text))
    cmap = f"1 begincodespacerange <00> <ff> endcodespacerange {len(set(text))} beginbfchar {pairs} endbfchar"
    name = pikepdf.Name
    font = pikepdf.Dictionary(
        Type=name.Font,
        Subtype=name.Type1,
        BaseFont=name("/Times-Roman"),
        ToUnicode=pdf.make_stream(cmap.encode()),
    )
    key = page.add_resource(pdf.make_indirect(font), name.Font)
    page.contents_add(f"BT {key} 12 Tf {at[0]} {at[1]} Td ({text}) Tj ET".encode())


def write_soundly(pdf, at):
    write_on(pdf, 1, SOUND, at=at, size=11)
    for font in pdf.pages[0].Resources.Font.values():
        if font.BaseFont == "/Helvetica":
            font.Encoding = pikepdf.Name.WinAnsiEncoding


def read(pdf, reason, engine=None):
    with PdfiumDocument(as_file(pdf)) as document:
        ocr_result = recognise_page(document, 1, engine or Tesseract("eng"), reason=reason)
        own = document.text(1)
    return ocr_result, own, best_text(own, PageResult(1, reason, 1, 3, Evidence()), ocr_result)


@pytest.mark.parametrize(
    ("mapping", "wrong_words"),
    [
        (lambda char: char if char == " " else chr(ord(char) + 1), 10),
        (lambda char: char if char == " " else chr(0xE000 + ord(char)), 10),
        (lambda char: {"1": "7", "2": "8", "4": "9", "5": "3"}.get(char, char), 2),
    ],
    ids=["shifted", "private use", "digits only"],
)
def test_only_the_wrong_runs_of_a_page_are_replaced(mapping, wrong_words):
    pdf = pikepdf.new()
    pdf.add_blank_page(page_size=(320, 90))
    write_soundly(pdf, (20, 60))
    write_wrongly(pdf, SHOWN, (20, 35), mapping)
    ocr_result, own, best = read(pdf, Reason.GARBLED_TEXT)
    assert SHOWN not in own
    assert best == (f"{SOUND}\n{SHOWN}", TextSource.MERGED)
    assert len(ocr_result.wrong_runs) == wrong_words
    assert min(run.start for run in ocr_result.wrong_runs) > len(SOUND)


@pytest.mark.parametrize("rotate", [0, 90])
def test_beside_sound_text_only_the_picture_is_read(rotate):
    class Watched(Tesseract):
        def read_prepared(self, page, hint):
            self.reading = super().read_prepared(page, hint)
            return self.reading

    pdf, engine = scan(), Watched("eng")
    write_soundly(pdf, (20, 112))
    pdf.pages[0].Rotate = rotate
    ocr_result, _, best = read(pdf, Reason.IMAGE_TEXT, engine)
    assert tuple(line.text for line in engine.reading.lines) == LETTER
    assert ocr_result.outcome is OcrStatus.VERIFIED
    assert best.text.split("\n") == [SOUND, *LETTER]
    assert ocr_result.lines[0].angle == -rotate % 360


def test_sound_words_and_field_values_survive_in_every_output(archive):
    pdf = pikepdf.new()
    page = pdf.add_blank_page(page_size=(320, 110))
    write_soundly(pdf, (20, 80))
    write_wrongly(pdf, SHOWN, (20, 55), lambda char: char if char == " " else chr(0xE000 + ord(char)))
    name = pikepdf.Name
    field = pikepdf.Dictionary(
        Subtype=name.Widget,
        FT=name.Tx,
        T="who",
        V="Þórðarson",
        Rect=[20, 15, 200, 35],
        DA="/Helv 11 Tf 0 g",
        F=4,
    )
    page.Annots = pikepdf.Array([pdf.make_indirect(field)])
    pdf.Root.AcroForm = pikepdf.Dictionary(Fields=page.Annots)
    path = archive.add("a.pdf", pdf)
    archive.scan().run("ocr", "--output", archive.root / "copies")
    document = ocrtriage.extract(path)
    copy = ocrtriage.extract(archive.root / "copies/a.pdf", ocr=False)
    exported = archive.run("export", "--format", "bulk", "-").stdout.splitlines()[1]
    for text in (document.text, document.markdown, copy.text, json.loads(exported)["text"]):
        assert {*SOUND.split(), *SHOWN.split(), "Þórðarson"} <= set(text.split())
        assert "\ue054" not in text
    assert archive.find("Ramón", "council") == [("a.pdf", 1)]
