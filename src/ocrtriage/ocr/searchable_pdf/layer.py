"""Recognised lines as the operators of an invisible text layer."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from statistics import median

from pikepdf import Matrix, Name, Rectangle

from ocrtriage.model.ocr import Line, Word
from ocrtriage.pdf.glyphless import ADVANCE, ASCENT, GlyphlessFont

_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_LEFT_TO_RIGHT_RUN = re.compile(r"[\dA-Za-z]+(?:[.,:/-][\dA-Za-z]+)*")


def layer(lines: Iterable[Line], box: Rectangle, rotation: int, font: GlyphlessFont, name: Name) -> bytes:
    """`box` is the part of the page that is shown, and `rotation` its /Rotate."""
    shown = "\n".join(operator for line in lines for operator in _line(line, font, name))
    return b"q %s cm\n%s\nQ\n" % (_shown_to_page(box, rotation).encode(), shown.encode())


def _shown_to_page(box: Rectangle, rotation: int) -> Matrix:
    """From points right of and below the top left corner that a reader sees."""
    return {
        0: Matrix(1, 0, 0, -1, box.llx, box.ury),
        90: Matrix(0, 1, 1, 0, box.llx, box.lly),
        180: Matrix(-1, 0, 0, 1, box.urx, box.lly),
        270: Matrix(0, -1, -1, 0, box.urx, box.ury),
    }[rotation]


def _line(line: Line, font: GlyphlessFont, name: Name) -> Iterator[str]:
    """Its words share a size and a baseline, or extractors would break it up."""
    dx, dy = line.direction

    def start(word: Word) -> float:
        return word.x * dx + word.y * dy - word.width / 2

    def middle(word: Word) -> float:
        return word.y * dx - word.x * dy

    words = sorted((word for word in line.words if word.text), key=start)
    if not words:
        return
    size = max(sorted(word.height for word in words)[len(words) * 3 // 4], 1)
    usual = median(map(middle, words))
    yield f"BT 3 Tr {name} {size:.2f} Tf"
    for word, following in zip_longest(words, words[1:]):
        text, width, space = _in_visual_order(word.text), word.width, " "
        if following is None:
            space = ""
        elif (
            _UNSPACED.match(word.text[-1] + following.text[0])
            and start(following) - start(word) < width + size
        ):
            width, space = start(following) - start(word), ""
        along = start(word)
        across = (usual if abs(middle(word) - usual) < size / 2 else middle(word)) + (ASCENT - 0.5) * size
        x, y = along * dx - across * dy, along * dy + across * dx
        yield (
            f"{dx:.5f} {dy:.5f} {dy:.5f} {-dx:.5f} {x:.2f} {y:.2f} Tm"
            f" {100 * max(width, 1) / (len(text) * ADVANCE * size):.1f} Tz {font.encode(text + space)} Tj"
        )
    yield "ET"


def _in_visual_order(word: str) -> str:
    """Extractors expect Arabic and Hebrew as they stand from left to right, and turn them round."""
    if not any(unicodedata.bidirectional(char) in ("R", "AL") for char in word):
        return word
    return _LEFT_TO_RIGHT_RUN.sub(lambda run: run[0][::-1], word)[::-1]
