"""Native text counts as found only if its words are, as they would be typed into a search box."""

import pytest
from pikepdf import Name
from support.pages import Pages
from support.prose import ENGLISH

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


def beside_prose(lines, **style):
    return Pages().text(ENGLISH[:4]).text(lines, at=(60, 300), **style)


def with_actual_text(reword):
    """Each line shows rightly, and says that it is something else."""
    pages = Pages()
    for row, line in enumerate(ENGLISH):
        said = ("\ufeff" + reword(line)).encode("utf-16-be").hex()
        pages.page.contents_add(f"/Span <</ActualText <{said}>>> BDC\n".encode())
        pages.text([line], at=(60, 70 + 17 * row)).page.contents_add(b"EMC\n")
    return pages


def mapped(table):
    return lambda char: table.get(char, char)


WRONG = {
    "spaces lost": lambda: with_actual_text(lambda line: line.replace(" ", "")),
    "spaces added": lambda: with_actual_text(" ".join),
    "backwards": lambda: with_actual_text(lambda line: line[::-1]),
    "nothing but a space": lambda: with_actual_text(lambda line: " "),
    "two letters swapped": lambda: Pages().text(extracts=mapped({"e": "a", "a": "e"})),
    "one letter lost": lambda: Pages().text(extracts=mapped({"r": "\x01"})),
    "every letter as a box": lambda: Pages().text(extracts=lambda char: "□" if char.isalpha() else char),
    "spaces as letters": lambda: Pages().text(extracts=mapped({" ": "x"})),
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
