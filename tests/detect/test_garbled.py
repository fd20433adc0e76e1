"""Fonts whose text extracts as other than it shows, and odd text that is sound."""

import random
import string

import pytest
from pikepdf import Dictionary, Name
from support.pages import Pages
from support.prose import ENGLISH, LATIN, SCRIPTS

from ocrtriage import Reason

RNG = random.Random(1)
FIGURES = ["    ".join(f"{RNG.uniform(10, 99999):,.2f}" for _ in range(6)) for _ in range(12)]


def swapping(old, new):
    return lambda char: char.translate(str.maketrans(old, new))


def shuffled(letters, seed):
    return swapping(letters, "".join(random.Random(seed).sample(letters, len(letters))))


def shifted(by):
    return lambda char: char if char == " " else chr(ord(char) + by)


WRONG_MAPS = {
    "none": None,
    "shifted by one": shifted(1),
    "shifted into signs": shifted(-29),
    "shuffled": shuffled(string.ascii_lowercase, 1),
    "shuffled again": shuffled(string.ascii_lowercase, 2),
    "rot13": swapping(string.ascii_lowercase, string.ascii_lowercase[13:] + string.ascii_lowercase[:13]),
    "cyrillic": shifted(0x430 - ord("a")),
    "greek": shifted(0x3B1 - ord("a")),
    "ideographs": shifted(0x4E00),
    "accented": shifted(0x80),
    "dingbats": shifted(0x2700 - 0x20),
    "private use": shifted(0xF000),
    "replacement": lambda char: "\ufffd",
    "spaces": lambda char: " ",
    "question marks": lambda char: "?",
    "dots": lambda char: ".",
    "one letter": lambda char: "x",
    "digits": lambda char: str(ord(char) % 10) if char.isalpha() else char,
    "e lost": swapping("e", "\0"),
    "d lost": swapping("d", "\x01"),
    "e as a space": swapping("e", " "),
    "t and a as signs": swapping("ta", "-."),
}


@pytest.mark.parametrize("extracts", WRONG_MAPS.values(), ids=list(WRONG_MAPS))
def test_a_wrong_map_is_garbled(extracts):
    assert Pages().text(extracts=extracts).classify_page().reason is Reason.GARBLED_TEXT


@pytest.mark.parametrize("kind", ["none", "shuffled", "shifted by one", "cyrillic", "private use", "spaces"])
def test_one_line_in_a_broken_font_is_found_among_sound_ones(kind):
    pages = Pages().text(ENGLISH * 3).text(ENGLISH[3:4], at=(60, 600), extracts=WRONG_MAPS[kind])
    assert pages.classify_page().reason is Reason.GARBLED_TEXT


def test_figures_that_extract_as_other_figures_are_garbled():
    pages = Pages().text(FIGURES, extracts=shuffled(string.digits, 3))
    assert pages.classify_page().reason is Reason.GARBLED_TEXT


@pytest.mark.parametrize("script", ["cyrillic", "greek", "hebrew", "thai"])
@pytest.mark.parametrize("kind", ["none", "latin-1"])
def test_another_script_that_extracts_as_nonsense_needs_ocr(script, kind):
    font, line = SCRIPTS[script]
    as_latin_1 = lambda char: char if char.isascii() else chr(0xC0 + ord(char) % 64)  # noqa: E731
    pages = Pages().text([line] * 4, font=font, extracts=None if kind == "none" else as_latin_1)
    assert pages.classify_page().needs_ocr


def test_a_shuffled_map_is_settled_in_a_language_that_was_named():
    font, line = SCRIPTS["cyrillic"]
    pages = Pages().text([line] * 4, font=font, extracts=shuffled("абвгдежзийклмнопрстуфхцчшщыьэюя", 1))
    assert pages.classify_page(language="eng+rus").reason is Reason.GARBLED_TEXT


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_that_line_ocr_cannot_read_is_not_garbled(script):
    font, line = SCRIPTS[script]
    assert Pages().text([line] * 8, font=font).classify_page().reason is Reason.TEXT


SOUND = {name: [line] * 8 for name, line in LATIN.items()} | {
    "figures": FIGURES,
    "hashes": [RNG.randbytes(28).hex() for _ in range(12)],
    "keys": ["".join(RNG.choices(string.ascii_letters + string.digits + "+/", k=56)) for _ in range(12)],
    "protein": ["".join(RNG.choices("ACDEFGHIKLMNPQRSTVWY", k=50)) for _ in range(12)],
    "code": ["for (i = 0; i < n; ++i) { dst[i] = src[i] ^ k[i & 0xf]; }", "if (!p->nxt) return -1;"] * 5,
    "leaders": [f"{title} {'.' * 60} {page}" for page, title in enumerate(["Rent", "Keys", "Notice"] * 3)],
    "maths": ["∀x ∈ ℝ: f(x) = ∑ aₖ xᵏ ≤ ∫ g(t) dt ± ε", "∂u/∂t = α ∇²u + β (x − y)² ≈ λ √π"] * 5,
    "chess": ["1. e4 c5 2. Nf3 d6 3. d4 cxd4 4. Nxd4 Nf6 5. Nc3 g6 6. Be3 Bg7"] * 8,
    "tickers": ["MSFT NVDA TSM QCOM BRK JPM XOM CVX PFZ WMT KHC DHR TXN LMT"] * 8,
    "blanks to fill": ["Name: ______________________   Date: ____/____/______   ☐ Yes ☐ No"] * 8,
}


@pytest.mark.parametrize("lines", SOUND.values(), ids=list(SOUND))
def test_odd_text_that_extracts_as_it_shows_is_sound(lines):
    assert Pages().text(lines, 10, font="DejaVuSans").classify_page().reason is Reason.TEXT


def test_a_letter_that_extracts_as_a_line_break_is_garbled():
    pages = Pages()
    to_unicode = pages.pdf.make_stream(b"1 beginbfchar <64> <000d> endbfchar")
    font = pages.pdf.make_indirect(
        Dictionary(Subtype=Name.Type1, BaseFont=Name.Helvetica, ToUnicode=to_unicode)
    )
    name, shown = pages.page.add_resource(font, Name.Font), " ".join(f"({line}) '" for line in ENGLISH)
    assert (
        pages.draw(f"BT {name} 11 Tf 16 TL 60 700 Td {shown} ET").classify_page().reason
        is Reason.GARBLED_TEXT
    )


def test_a_lost_bullet_does_not_make_a_page_garbled():
    pages = Pages().text([f"• {line}" for line in ENGLISH], extracts=swapping("•", "\uf0b7"))
    assert pages.classify_page().reason is Reason.TEXT
