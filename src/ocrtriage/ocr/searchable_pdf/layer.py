"""Recognised lines as the operators of an invisible text layer."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from statistics import median

from pikepdf import Matrix, Name, Rectangle

from ocrtriage.model.ocr import Line, Word
from ocrtriage.pdf.glyphless import ADVANCE, ASCENT, GlyphlessFont

_CLIMB_KEPT, _CLIMB_LEVELLED = 0.3, 1.2  # of a line, in font sizes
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
    left, right = start(words[0]), start(words[-1]) + words[-1].width
    turn = math.radians(_levelling(line.angle, right - left, size))
    ex, ey = dx * math.cos(turn) + dy * math.sin(turn), dy * math.cos(turn) - dx * math.sin(turn)
    centre_x, centre_y = (left + right) / 2 * dx - usual * dy, (left + right) / 2 * dy + usual * dx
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
        along, off_line = start(word) - (left + right) / 2, middle(word) - usual
        across = (off_line if abs(off_line) >= size / 2 else 0) + (ASCENT - 0.5) * size
        x, y = centre_x + along * ex - across * ey, centre_y + along * ey + across * ex
        yield (
            f"{ex:.5f} {ey:.5f} {ey:.5f} {-ex:.5f} {x:.2f} {y:.2f} Tm"
            f" {100 * max(width, 1) / (len(text) * ADVANCE * size):.1f} Tz {font.encode(text + space)} Tj"
        )
    yield "ET"


def _levelling(angle: float, length: float, size: float) -> float:
    """Degrees to turn a line by. Poppler breaks up one that climbs half its size, and mixes the pieces.

    A steeper line is left as it is, since its words would no longer lie on their pictures.
    """
    skew = (angle + 45) % 90 - 45
    climb = abs(math.sin(math.radians(skew))) * length / size
    return skew * (_CLIMB_KEPT / climb - 1) if _CLIMB_KEPT < climb <= _CLIMB_LEVELLED else 0


def _in_visual_order(word: str) -> str:
    """Extractors expect Arabic and Hebrew as they stand from left to right, and turn them round."""
    if not any(unicodedata.bidirectional(char) in ("R", "AL") for char in word):
        return word
    return _LEFT_TO_RIGHT_RUN.sub(lambda run: run[0][::-1], word)[::-1]
