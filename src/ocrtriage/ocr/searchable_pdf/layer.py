"""Recognised lines as the operators of an invisible text layer."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from pikepdf import Matrix, Name, Rectangle

from ocrtriage.language.spelling import reordered
from ocrtriage.model.layout import UNSPACED
from ocrtriage.model.ocr import OcrLine, OcrWord
from ocrtriage.pdf.glyphless import ADVANCE, ASCENT, GlyphlessFont

_CLIMB_KEPT, _CLIMB_LEVELLED = 0.3, 1.2  # of a line, in font sizes
_STEEPEST_STAIR = 12  # degrees
_LEAST_GAP, _NARROWEST = 0.2, 0.15  # between words, and of a character, in font sizes
_UNSPACED = re.compile(f"[{UNSPACED}]{{2}}")


def layer(lines: Iterable[OcrLine], box: Rectangle, rotation: int, font: GlyphlessFont, name: Name) -> bytes:
    """Build the content stream that shows these lines invisibly.

    `box` is the part of the page that is shown, and `rotation` its /Rotate.
    """
    shown = "\n".join(operator for line in lines for operator in _line(line, font, name))
    return b"q %s cm\n%s\nQ\n" % (_shown_to_page(box, rotation).encode(), shown.encode())


def _shown_to_page(box: Rectangle, rotation: int) -> Matrix:
    """The matrix from points right of and below the top left corner that a reader sees, to page space."""
    return {
        0: Matrix(1, 0, 0, -1, box.llx, box.ury),
        90: Matrix(0, 1, 1, 0, box.llx, box.lly),
        180: Matrix(-1, 0, 0, 1, box.urx, box.lly),
        270: Matrix(0, -1, -1, 0, box.urx, box.ury),
    }[rotation]


def _line(line: OcrLine, font: GlyphlessFont, name: Name) -> Iterator[str]:
    """Yield a line's text operators.

    Its words share a size and a baseline, or extractors would break it up.
    """
    dx, dy = line.direction

    def start(word: OcrWord) -> float:
        return word.x * dx + word.y * dy - word.width / 2

    def middle(word: OcrWord) -> float:
        return word.y * dx - word.x * dy

    words = sorted((word for word in line.words if word.text), key=start)
    if not words:
        return
    size = sorted(word.height for word in words)[len(words) * 3 // 4] or 1
    usual = median(map(middle, words))
    left, right = start(words[0]), start(words[-1]) + words[-1].width
    line_angle, word_angle = _levelled(line.angle, right - left, size)
    (ex, ey), (ux, uy) = _direction(line_angle), _direction(word_angle)
    centre_x, centre_y = (left + right) / 2 * dx - usual * dy, (left + right) / 2 * dy + usual * dx
    # With the size in the matrix, PDFium takes no step of under an em for a new line.
    yield f"BT 3 Tr {name} 1 Tf"
    for word, (begin, width, space) in zip(words, _spans(words, list(map(start, words)), size), strict=True):
        text, off_line = reordered(word.text), middle(word) - usual
        along, across = begin + (width - left - right) / 2, off_line if abs(off_line) >= size / 2 else 0
        x = centre_x + along * ex - across * ey - width / 2 * ux - (ASCENT - 0.5) * size * uy
        y = centre_y + along * ey + across * ex - width / 2 * uy + (ASCENT - 0.5) * size * ux
        matrix = " ".join(f"{entry:.3f}" for entry in (size * ux, size * uy, size * uy, -size * ux, x, y))
        stretch = 100 * width / (len(text) * ADVANCE * size)
        yield f"{matrix} Tm {stretch:.1f} Tz {font.encode(text + space)} Tj"
    yield "ET"


def _spans(
    words: Sequence[OcrWord], starts: Sequence[float], size: float
) -> Iterator[tuple[float, float, str]]:
    """Yield each word's start, width and trailing space, leaving gaps: Poppler joins words that touch.

    The last has a space too, since PDFium may give no line break on a page that is turned.
    """
    free = -math.inf
    for word, start, following, next_start in zip(
        words, starts, [*words[1:], None], [*starts[1:], math.inf], strict=True
    ):
        begin, end, gap = max(start, free), start + word.width, _LEAST_GAP * size
        if following and _UNSPACED.match(word.text[-1] + following.text[0]) and next_start < end + size:
            end, gap = next_start, 0
        width = max(min(end, next_start - gap) - begin, _NARROWEST * size * len(word.text))
        free = begin + width + gap
        yield begin, width, " " if gap else ""


def _levelled(angle: float, length: float, size: float) -> tuple[float, float]:
    """The angle to set a line at, and that of each of its words.

    Poppler breaks up a line that climbs half its size, even within words, and mixes the pieces. A line too
    steep to be levelled, because its words would leave their pictures, becomes a stair of level words.
    """
    skew = (angle + 45) % 90 - 45
    climb = abs(math.sin(math.radians(skew))) * length / size
    if climb > _CLIMB_LEVELLED:
        return angle, angle - skew if abs(skew) <= _STEEPEST_STAIR else angle
    return angle - skew * (1 - _CLIMB_KEPT / max(climb, _CLIMB_KEPT)), angle - skew


def _direction(angle: float) -> tuple[float, float]:
    return OcrLine((), angle).direction
