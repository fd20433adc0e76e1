"""A page's visible native text, as lines of words with their places and fonts."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from ocrtriage.model.evidence import around
from ocrtriage.model.ocr import NativeMatch, OcrWord, WrongRun
from ocrtriage.pdf.document import PagePart, PdfiumDocument
from ocrtriage.pdf.geometry import Transform, apply
from ocrtriage.pdf.page_content import shown_box, tenths, to_shown

_LOST = "\ufffd"
_BREAK, _HYPHEN = _LINE_ENDS = "\0", "\uffff"
_UNCLEAR = re.compile(f"[\r\n\x02\ufffe{_BREAK}{_HYPHEN}]")
_WORD_OR_BREAK = re.compile(f"[^ \xa0{_BREAK}{_HYPHEN}]+{_HYPHEN}?|[{_BREAK}{_HYPHEN}]")


class NativeWord(NamedTuple):
    word: OcrWord
    run: WrongRun
    """Its character indices and their box, for use if it proves wrong."""
    line: int
    angle: float
    font: int
    part: PagePart

    @property
    def has_lost_letters(self) -> bool:
        return any(
            char == _LOST or unicodedata.category(char) in ("Cc", "Co", "Cn") for char in self.word.text
        )


class _ObjectStyle(NamedTuple):
    """What the characters of one text object share."""

    hidden: bool
    font: int
    angle: float


_Box = tuple[float, float, float, float]


def text_pages(
    document: PdfiumDocument, number: int
) -> Iterator[tuple[PagePart, pdfium.PdfPage, pdfium.PdfTextPage, int]]:
    """The page's parts, each with its text and the count of characters before that."""
    first = 0
    for part, page in document.parts(number):
        text = page.get_textpage()
        yield part, page, text, first
        first += text.count_chars()


def native_words(document: PdfiumDocument, number: int, *, unseen: bool = False) -> list[NativeWord]:
    """The page's words in extraction order. With `unseen`, also those that are invisible or off the page."""
    return [
        word
        for part, page, text, first in text_pages(document, number)
        for word in _PartReader(page, text, unseen).words(part, first)
    ]


def part_of(
    item: NativeWord, start: int, stop: int, page: pdfium.PdfPage, text: pdfium.PdfTextPage
) -> NativeWord:
    """Make a word of the characters `start` to `stop` of a word in the page's content."""
    first, last = item.run.start + start, item.run.start + stop
    box = _shown_box(to_shown(page), *around(map(text.get_charbox, range(first, last))))
    word = _word(item.word.text[start:stop], box, item.angle, item.word.native_match)
    return item._replace(word=word, run=WrongRun(first, last, box))


def placing(page: pdfium.PdfPage) -> Callable[[float, float], tuple[float, float]]:
    """A function from the page's own coordinates to points from its top left corner, as it is shown."""
    return partial(apply, to_shown(page))


class _PartReader:
    """Reads one page part's words. For speed, it asks PDFium about whole words where it can."""

    def __init__(self, page: pdfium.PdfPage, text: pdfium.PdfTextPage, unseen: bool) -> None:
        self._text, self._shown, self._unseen = text.raw, to_shown(page), unseen
        self._size, self._rotation = page.get_size(), page.get_rotation()
        self._edges = [ctypes.c_double() for _ in range(4)]
        self._styles: dict[bytes, _ObjectStyle] = {}

    def words(self, part: PagePart, first: int) -> Iterator[NativeWord]:
        """Yield the words. `first` is the count of characters in the page's earlier parts."""
        # No extraction of a flagged page gives its stamps and notes, so their words count as added.
        line, known = first, None if part is PagePart.MARKUP else NativeMatch.VISIBLE
        for match in _WORD_OR_BREAK.finditer(self._characters()):
            text, (start, stop) = match[0], match.span()
            ends_line = text[-1] in _LINE_ENDS
            if text == _BREAK:
                box = None
            elif box := self._whole(start, stop):
                style = self._style(start)
            elif seen := list(self._seen(start, text)):
                places, chars, boxes = zip(*seen, strict=True)
                box, text = around(boxes), "".join(chars)
                start, stop = places[0], places[-1] + 1
                style = self._style(places[len(places) // 2])._replace(angle=self._style(start).angle)
            if box and (self._unseen or not style.hidden):
                run = WrongRun(first + start, first + stop, box)
                word = _word(text, box, style.angle, NativeMatch.HIDDEN if style.hidden else known)
                yield NativeWord(word, run, line, style.angle, style.font, part)
            line += ends_line

    def _characters(self) -> str:
        """The text, one character for each of PDFium's indices, with line breaks and end hyphens marked."""
        # A wrong map may give any character, so PDFium is asked which are its own.
        text = self._text
        codes = map(raw.FPDFText_GetUnicode, repeat(text), range(raw.FPDFText_CountChars(text)))

        def told(match: re.Match[str]) -> str:
            if raw.FPDFText_IsGenerated(text, match.start()) == 1:
                return _BREAK if match[0] == "\n" else " "
            if raw.FPDFText_IsHyphen(text, match.start()) == 1:  # PDFium joins the next line to it
                return _HYPHEN
            return _LOST if match[0] in _LINE_ENDS else match[0]

        return _UNCLEAR.sub(told, "".join([chr(code) if code <= 0x10FFFF else _LOST for code in codes]))

    def _whole(self, start: int, stop: int) -> _Box | None:
        """The box of a word that one operator shows and that lies wholly on the page, or else None."""
        if raw.FPDFText_CountRects(self._text, start, stop - start) != 1:
            return None
        raw.FPDFText_GetRect(self._text, 0, *self._edges)
        left, top, right, bottom = box = self._box()
        return box if 0 <= left < right <= self._size[0] and 0 <= top < bottom <= self._size[1] else None

    def _seen(self, start: int, text: str) -> Iterator[tuple[int, str, _Box]]:
        """Yield the index, character and box of a word's visible characters, or with `unseen` of all."""
        (left, top, right, bottom), (width, height) = self._edges, self._size
        for index, char in enumerate(text, start):
            raw.FPDFText_GetCharBox(self._text, index, left, right, bottom, top)
            box = self._box()
            on_page = min(box[2:]) >= 0 and box[0] <= width and box[1] <= height
            if self._unseen or (on_page and not self._style(index).hidden):
                yield index, char, box

    def _box(self) -> _Box:
        """The box that PDFium last wrote to `_edges`, as the page is shown, to a tenth of a point."""
        left, top, right, bottom = self._edges
        return _shown_box(self._shown, left.value, bottom.value, right.value, top.value)

    def _style(self, index: int) -> _ObjectStyle:
        owner = raw.FPDFText_GetTextObject(self._text, index)
        if (address := bytes(owner)) not in self._styles:
            self._styles[address] = _ObjectStyle(
                raw.FPDFTextObj_GetTextRenderMode(owner) == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
                ctypes.cast(raw.FPDFTextObj_GetFont(owner), ctypes.c_void_p).value or 0,
                round(-math.degrees(raw.FPDFText_GetCharAngle(self._text, index)) - self._rotation, 1) % 360,
            )
        return self._styles[address]


def _shown_box(shown: Transform, *edges: float) -> _Box:
    left, top, right, bottom = shown_box(shown, *edges)
    return tenths(left), tenths(top), tenths(right), tenths(bottom)


def _word(text: str, box: _Box, angle: float, known: NativeMatch | None) -> OcrWord:
    """Make a `OcrWord` of native text, with a confidence of 1 and `known` as its native match."""
    if not text.isascii():  # PDFium gives a character past U+FFFF as two halves
        text = text.replace(_HYPHEN, "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    left, top, right, bottom = box
    wide, high = tenths(right - left), tenths(bottom - top)
    along, across = (high, wide) if 45 < angle % 180 < 135 else (wide, high)
    return OcrWord(text, 1.0, tenths((left + right) / 2), tenths((top + bottom) / 2), along, across, known)
