"""Sound native words are never replaced by a reading of their pixels."""

import json

import pikepdf
import pytest
from msgspec.structs import replace
from pikepdf import Name
from support.scans import LETTER, as_file, scan, write_on

import ocrtriage
from ocrtriage.layout.page import lay_out
from ocrtriage.layout.recognised import placed_words
from ocrtriage.model.evidence import Evidence
from ocrtriage.model.layout import PageContent
from ocrtriage.model.ocr import NativeMatch, OcrLine, OcrStatus, OcrWord, WrongRun
from ocrtriage.model.results import PageResult, Reason
from ocrtriage.ocr.local.engine import LocalEngine
from ocrtriage.ocr.native import NativeWord
from ocrtriage.ocr.recognise import recognise_page
from ocrtriage.ocr.weaving import merge_corrections
from ocrtriage.ocr.wrong_text import compare
from ocrtriage.pdf.document import PagePart, PdfiumDocument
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
        ocr_result = recognise_page(document, 1, engine or LocalEngine("tesseract", "eng"), reason=reason)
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
    class Watched(LocalEngine):
        def read_prepared(self, *given):
            self.reading = super().read_prepared(*given)
            return self.reading

    pdf, engine = scan(), Watched("tesseract", "eng")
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


def page_with(sound):
    """One sound line beside a garbled one, as OCR reads them in English."""

    def words(text, y):
        return [OcrWord(word, 0.95, 30 + 60 * at, y, 50, 10) for at, word in enumerate(text.split())]

    def native(text, line, start):
        for at, word in enumerate(words(text, 20 * line)):
            box = (word.x - 25, word.y - 5, word.x + 25, word.y + 5)
            own = replace(word, confidence=1.0, native_match=NativeMatch.VISIBLE)
            yield NativeWord(own, WrongRun(start + at, start + at + 1, box), line, 0, line, PagePart.CONTENT)

    own = [*native(sound[0], 1, 0), *native("Uif dpvodjm qbje", 2, 50)]
    read = [
        OcrLine(tuple(words(text, 20 * line)), 0, "eng")
        for line, text in ((1, sound[1]), (2, "The council paid"))
    ]
    return [line.text for line in merge_corrections(own, read, compare(own, read))]


@pytest.mark.parametrize(
    "sound",
    [
        ("ΚΑΤΑ ВЕТЕР МОСКВА", "KATA BETEP MOCKBA"),
        ("совет порта собрался утром", "coBeT nopta cobpanca yTpom"),
    ],
)
def test_sound_words_in_another_script_outlast_an_english_reading(sound):
    assert page_with(sound) == [sound[0], "The council paid"]


def test_a_note_keeps_its_own_spelling():
    pdf, note = scan(), "Approved by Ramón Ibáñez Ångström"
    helvetica = pikepdf.Dictionary(
        Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica, Encoding=Name.WinAnsiEncoding
    )
    look = pdf.make_stream(
        f"BT /F 11 Tf 2 5 Td ({note}) Tj ET".encode("cp1252"),
        Subtype=Name.Form,
        BBox=[0, 0, 220, 18],
        Resources={"/Font": {"/F": helvetica}},
    )
    pdf.pages[0].Annots = [
        pdf.make_indirect({"/Subtype": Name.FreeText, "/Rect": [20, 2, 240, 20], "/AP": {"/N": look}})
    ]
    assert ocrtriage.extract(as_file(pdf), isolate=False).page(1).text.split("\n") == [*LETTER, note]


def test_markdown_keeps_lone_letters_and_the_real_spaces_of_unspaced_scripts():
    def line(text, y, **native):
        return OcrLine(
            tuple(
                OcrWord(w, 1, 30 + 27 * at, y, 11 * len(w), 11, **native) for at, w in enumerate(text.split())
            )
        )

    lines = [
        line("дом и сад", 20),
        line("山田 太郎", 60, native_match=NativeMatch.VISIBLE),
        line("港 の 灯台", 100),
    ]
    assert lay_out(PageContent(200, 200, placed_words(lines, TextSource.OWN))).text.split() == [
        "дом",
        "и",
        "сад",
        "山田",
        "太郎",
        "港の灯台",
    ]


def test_a_short_hindi_word_with_a_wrong_vowel_sign_is_replaced():
    pairs = [
        ("सहमहत", "समिति"),
        ("सरकनरर", "सरकारी"),
        ("हकतनबल", "किताबों"),
        ("यलजनन", "योजना"),
        ("नम", "ने"),
        ("पर", "पर"),
    ]
    native, read = [], []
    for index, (own, shown) in enumerate(pairs):
        run = WrongRun(index, index + 1, (50 * index, 0, 50 * index + 40, 10))
        word = OcrWord(own, 1, 50 * index + 20, 5, 40, 10, NativeMatch.VISIBLE)
        native.append(NativeWord(word, run, 0, 0, 1, PagePart.CONTENT))
        read.append(replace(word, text=shown, confidence=0.95, native_match=None))
    lines = [OcrLine(tuple(read), 0, "hin")]
    assert merge_corrections(native, lines, compare(native, lines))[0].text.split() == [
        shown for _, shown in pairs
    ]
