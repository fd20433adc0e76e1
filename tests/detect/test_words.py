"""Native text counts as found only if its words are, as they would be typed into a search box."""

import pytest
from fontTools.ttLib import TTFont
from pikepdf import Dictionary, Name
from PIL import Image, ImageDraw, ImageFont
from support.pages import Pages
from support.pictures import font_path
from support.prose import ENGLISH, SCRIPTS

from ocrtriage import Reason, inspect

FIGURES = [
    f"{17 * row + 2031}.{row * 37 % 100:02}   {913 * row + 48207}   {6571 - 83 * row}" for row in range(12)
]
CODE = [
    "def parse_config(path, *, strict=False):",
    "    cfg = json.loads(Path(path).read_text())",
    "    if not isinstance(cfg['maxRetryCount'], int): raise TypeError(cfg)",
    "    return {k.lower(): v for k, v in cfg.items() if v is not None}",
] * 3
NAMES = ["Oyelaran Adebisi, Krzysztof Wojtyczka, Thandeka Mabhena, Siddharth Venkataraghavan"] * 4
MONGOLIAN = [
    "Түрээслэгч байрыг бүрэн бүтэн байлгаж, үүссэн хохирлыг өмчлөгчид мэдэгдэнэ.",
    "Төлбөрийг сар бүрийн эхний өдөр төлөх бөгөөд үлдэгдлийг дүүргийн шүүх тогтооно.",
    "Гэрээнд өөрчлөлт оруулах бүрд зөвшөөрөл өгөх үүрэгтэй, түүнийг бүртгүүлнэ.",
]
FINNISH = [
    "Vuokralainen sitoutuu pitämään huoneiston hyvässä kunnossa ja ilmoittamaan",
    "välittömästi kaikista vahingoista. Sopimus päättyy ilman erillistä irtisanomista",
    "määräajan päättyessä, ja avaimet täytyy jättää isännöitsijälle viimeisenä päivänä.",
    "Lämmitys, sähkö ja käyttövesi sisältyvät vuokraan, mutta pysäköinti ei sisälly.",
]


def beside_prose(lines, **style):
    return Pages().text(ENGLISH[:4]).text(lines, at=(60, 300), **style)


def with_actual_text(reword, matrix="1 0 0 1 0 0"):
    """Each line shows rightly, and says that it is something else."""
    pages = Pages()
    pages.page.contents_add(f"{matrix} cm\n".encode())
    for row, line in enumerate(ENGLISH):
        said = ("\ufeff" + reword(line)).encode("utf-16-be").hex()
        pages.page.contents_add(f"/Span <</ActualText <{said}>>> BDC\n".encode())
        pages.text([line], at=(60, 70 + 17 * row)).page.contents_add(b"EMC\n")
    return pages


def glued_cells():
    """The digits claim to be wider than they are, so PDFium sees no gap between two cells."""
    pages = Pages().text(ENGLISH[:3])
    font = Dictionary(Subtype=Name.Type1, BaseFont=Name.Helvetica, FirstChar=48, Widths=[1556] * 10)
    name = pages.page.add_resource(font, Name.Font)
    cells = ((str(2031 + 17 * row), str(48207 + 913 * row)) for row in range(12))
    rows = (f"[({') 1000 ('.join([*a[:-1], a[-1] + b[0], *b[1:]])})] TJ T*" for a, b in cells)
    return pages.draw(f"BT {name} 10 Tf 16 TL 60 500 Td {' '.join(rows)} ET")


def bitmap_text(lines, box=48):
    """A Type 3 font as old TeX drivers set it, with codes of its own and tiny widths."""
    pages, face = Pages(), ImageFont.truetype(font_path("DejaVuSerif"), 40)
    codes = {char: 78 + at for at, char in enumerate(sorted(set("".join(lines)) - {" "}))}
    drawings = Dictionary()
    for char, code in codes.items():
        ImageDraw.Draw(mask := Image.new("1", (48, 48), 1)).text((0, 0), char, 0, face)
        head = b"4 0 0 -10 48 38 d1 48 0 0 48 0 -10 cm BI /IM true /W 48 /H 48 /F /AHx ID "
        drawings[f"/g{code}"] = pages.pdf.make_stream(head + mask.tobytes().hex().encode() + b"> EI")
    font = Dictionary(
        Subtype=Name.Type3, FontBBox=[0, -10, box, 38], FontMatrix=[0.025, 0, 0, 0.025, 0, 0],
        CharProcs=drawings, FirstChar=78, LastChar=77 + len(codes), Widths=[4] * len(codes),
        Encoding=Dictionary(Differences=[78, *(Name(f"/g{code}") for code in codes.values())]),
    )  # fmt: skip
    name = pages.page.add_resource(pages.pdf.make_indirect(font), Name.Font)
    for row, line in enumerate(lines):
        shown = (
            f"<{codes[char]:02x}> {100 - 25 * face.getlength(char)}" if char in codes else "-320"
            for char in line
        )
        pages.draw(f"BT {name} 11 Tf 60 {700 - 17 * row} Td [{' '.join(shown)}] TJ ET")
    return pages


def mapped(table):
    return lambda char: table.get(char, char)


WRONG = {
    "spaces lost": lambda: with_actual_text(lambda line: line.replace(" ", "")),
    "spaces added": lambda: with_actual_text(" ".join),
    "backwards": lambda: with_actual_text(lambda line: line[::-1]),
    "backwards, on a tilted page": lambda: with_actual_text(lambda line: line[::-1], "1 .012 -.012 1 0 0"),
    "nothing but a space": lambda: with_actual_text(lambda line: " "),
    "two letters swapped": lambda: Pages().text(extracts=mapped({"e": "a", "a": "e"})),
    "one letter lost": lambda: Pages().text(extracts=mapped({"r": "\x01"})),
    "every letter as a box": lambda: Pages().text(extracts=lambda char: "□" if char.isalpha() else char),
    "spaces as letters": lambda: Pages().text(extracts=mapped({" ": "x"})),
    "spaces as a control character": lambda: Pages().text(extracts=mapped({" ": "\x03"})),
    "a letter as a zero-width space": lambda: Pages().text(extracts=mapped({"e": "\u200b"})),
    "a narrow letter as a zero-width space": lambda: Pages().text(extracts=mapped({"i": "\u200b"})),
    "every letter as a zero-width space": lambda: Pages().text(
        extracts=lambda c: "\u200b" if c.isalpha() else c
    ),
    "other letters, each apart": lambda: Pages().text(
        extracts=lambda c: f"{chr(ord(c) - 18)} " if c.islower() else c
    ),
    "cells that run together": glued_cells,
    "accents dropped, in a language that has no data": lambda: Pages().text(
        FINNISH, extracts=mapped({"ä": "a", "ö": "o"})
    ),
    "digits wrong": lambda: beside_prose(
        FIGURES, extracts=mapped(dict(zip("0123456789", "7340928165", strict=True)))
    ),
    "digits lost": lambda: beside_prose(FIGURES, extracts=lambda char: "\ue000" if char.isdigit() else char),
    "accents apart": lambda: Pages().text(
        ["Über größere Häuser hören wir früh, während Bürger für schöne Plätze kämpfen müssen."] * 6,
        extracts=mapped({"ä": "¨a", "ö": "¨o", "ü": "¨u", "Ü": "¨U"}),
    ),
}
SOUND = {
    "the same text said again": lambda: with_actual_text(str),
    "a language that has no data": lambda: Pages().text(FINNISH),
    "dot leaders": lambda: Pages().text(
        [f"{n:>2}· · · · {line.replace(' ', '·', 2)}" for n, line in enumerate(ENGLISH)]
    ),
    "the same text said again, on its side": lambda: with_actual_text(str, "0 1 -1 0 850 0"),
    "Cyrillic letters that no network has": lambda: Pages().text(MONGOLIAN, font="DejaVuSans"),
    "figures": lambda: beside_prose(FIGURES),
    "code": lambda: beside_prose(CODE, font="DejaVuSansMono"),
    "names": lambda: beside_prose(NAMES),
}


@pytest.mark.parametrize("name", WRONG)
def test_words_that_a_search_would_miss_are_garbled(name):
    assert WRONG[name]().classify_page().reason is Reason.GARBLED_TEXT


@pytest.mark.parametrize("name", SOUND)
def test_text_that_no_word_list_has_is_still_text(name):
    assert SOUND[name]().classify_page().reason is Reason.TEXT


def test_a_sound_page_does_not_clear_the_next():
    pages = Pages().text().new_page().text(extracts=mapped({"e": "a", "a": "e"}))
    assert [page.reason for page in pages.classify().pages] == [Reason.TEXT, Reason.GARBLED_TEXT]


def test_a_broken_token_in_a_font_is_damage():
    pages = Pages().text()
    next(iter(pages.page.Resources.Font.values())).DescendantFonts[0].Marker = Name.Unbroken
    data = bytes(pages)
    assert b"/Marker /Unbroken" in data
    page = inspect(data.replace(b"/Marker /Unbroken", b"/Marker ?Unbroken"), isolate=False).pages[0]
    assert page.reason is Reason.UNREADABLE


def test_bitmap_letters_that_extract_apart_as_their_codes_are_flagged():
    assert bitmap_text(ENGLISH[:5]).classify_page().needs_ocr


def test_a_font_that_is_wrong_on_one_page_is_wrong_on_all():
    """The later pages hold nothing that a network can read as a word."""
    pages = Pages().text([*ENGLISH, "", "dd ddd"], extracts=mapped({"d": "ð"}))
    font, resources = next(iter(pages.page.Resources.Font.keys())), pages.page.Resources
    codes = "".join(
        f"{TTFont(font_path('DejaVuSerif')).getGlyphID(name):04x}" for name in ("d", "a", "space")
    )
    for _ in range(3):
        pages.new_page().page.Resources = resources
        pages.draw(f"BT {font} 11 Tf 60 500 Td <{codes * 30}> Tj ET")
    assert [page.reason for page in pages.classify().pages] == [Reason.GARBLED_TEXT] * 4


def test_bitmap_letters_are_no_pictures_however_large_their_font_claims_to_be():
    page = bitmap_text(ENGLISH[:5], box=1000).classify_page()
    assert (page.needs_ocr, page.evidence.image_area) == (True, 0)


def lost(char):
    return char if char.isascii() else "\ufffd"


GREEK = SCRIPTS["greek"][1].split()
GREEK_PHRASES = [" ".join((GREEK * 2)[row % len(GREEK) :][:3])[:22] for row in range(16)]
UNREADABLE = {
    "the second half of each line": lambda: Pages().text(
        [f"{line[:30]} / {phrase}" for line, phrase in zip(ENGLISH * 2, GREEK_PHRASES, strict=True)],
        extracts=lost,
    ),
    "short lines beside prose": lambda: beside_prose(GREEK_PHRASES, extracts=lost),
    "letters as digits": lambda: Pages().text(
        [" ".join(GREEK)] * 10, extracts=lambda char: char if char == " " else str(ord(char) % 10)
    ),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_words_that_no_reading_bears_out_do_not_pass(name):
    """Their text does not show their script, so the wrong network reads them."""
    assert UNREADABLE[name]().classify_page().needs_ocr


def test_english_is_checked_whichever_language_is_named():
    page = Pages().text(extracts=mapped({"e": "a", "a": "e"})).classify_page(language="rus")
    assert page.reason is Reason.GARBLED_TEXT
