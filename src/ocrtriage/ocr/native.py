"""A page's visible native text, as lines of words with their places and fonts."""

import ctypes
import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium

from ocrtriage.model.ocr import NativeMatch, Word, WrongRun
from ocrtriage.pdf.document import Part, PdfiumDocument

_UNITS = 1 << 20  # PDFium converts whole device units only
_LOST = "\ufffd"


class NativeWord(NamedTuple):
    word: Word
    run: WrongRun
    """Its characters and their box, should it prove wrong."""
    line: int
    angle: float
    font: int
    part: Part

    @property
    def has_lost_letters(self) -> bool:
        return any(
            char == _LOST or unicodedata.category(char) in ("Cc", "Co", "Cn") for char in self.word.text
        )


class _Character(NamedTuple):
    place: int
    text: str
    box: tuple[float, float, float, float]
    line: int
    word: int
    font: int


def text_pages(
    document: PdfiumDocument, number: int
) -> Iterator[tuple[Part, pdfium.PdfPage, pdfium.PdfTextPage, int]]:
    """The page's parts, each with its text and the count of characters before that."""
    first = 0
    for part, page in document.parts(number):
        text = page.get_textpage()
        yield part, page, text, first
        first += text.count_chars()


def native_words(document: PdfiumDocument, number: int) -> list[NativeWord]:
    """In the order in which the page extracts."""
    words = []
    for part, page, text, first in text_pages(document, number):
        for _, group in groupby(_characters(page, text, first), lambda char: (char.line, char.word)):
            chars = list(group)
            clockwise = math.degrees(pdfium.raw.FPDFText_GetCharAngle(text, chars[0].place - first))
            words.append(_word(chars, round(-clockwise - page.get_rotation(), 1) % 360, part))
    return words


def placing(page: pdfium.PdfPage) -> Callable[[float, float], tuple[float, float]]:
    """From the page's own coordinates to points from its top left corner, as it is shown."""
    x, y, (width, height) = ctypes.c_int(), ctypes.c_int(), page.get_size()

    def shown(own_x: float, own_y: float) -> tuple[float, float]:
        pdfium.raw.FPDF_PageToDevice(page, 0, 0, _UNITS, _UNITS, 0, own_x, own_y, x, y)
        return x.value * width / _UNITS, y.value * height / _UNITS

    return shown


def _characters(page: pdfium.PdfPage, text: pdfium.PdfTextPage, first: int) -> Iterator[_Character]:
    raw, (width, height), shown = pdfium.raw, page.get_size(), placing(page)
    line, word = first, 0
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        char = chr(code) if 0 < code <= 0x10FFFF else _LOST
        if char in " \xa0" or raw.FPDFText_IsGenerated(text, index) == 1:
            line, word = line + (char == "\n"), word + 1
            continue
        owner = raw.FPDFText_GetTextObject(text, index)
        if raw.FPDFTextObj_GetTextRenderMode(owner) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            continue
        corners = text.get_charbox(index)
        (left, right), (top, bottom) = map(sorted, zip(shown(*corners[:2]), shown(*corners[2:]), strict=True))
        hyphen = raw.FPDFText_IsHyphen(text, index) == 1  # PDFium joins the next line to it
        if right >= 0 and bottom >= 0 and left <= width and top <= height:
            font = ctypes.cast(raw.FPDFTextObj_GetFont(owner), ctypes.c_void_p).value or 0
            yield _Character(
                first + index, "-" if hyphen else char, (left, top, right, bottom), line, word, font
            )
        line += hyphen


def _word(chars: Sequence[_Character], angle: float, part: Part) -> NativeWord:
    lefts, tops, rights, bottoms = zip(*(char.box for char in chars), strict=True)
    left, top, right, bottom = (round(edge, 1) for edge in (min(lefts), min(tops), max(rights), max(bottoms)))
    sides = [round(right - left, 1), round(bottom - top, 1)][:: -1 if 45 < angle % 180 < 135 else 1]
    # PDFium gives a character past U+FFFF as two halves.
    text = "".join(char.text for char in chars).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    word = Word(
        text,
        1.0,
        round((left + right) / 2, 1),
        round((top + bottom) / 2, 1),
        sides[0],
        sides[1],
        # No extraction of a flagged page gives its stamps and notes, so their words count as added.
        None if part is Part.MARKUP else NativeMatch.VISIBLE,
    )
    run = WrongRun(chars[0].place, chars[-1].place + 1, (left, top, right, bottom))
    return NativeWord(word, run, chars[0].line, angle, chars[len(chars) // 2].font, part)
