"""Tell apart what OCR confuses: by a glyph's height, and by the words that each choice would make."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

from ocrtriage.language.identify import is_word
from ocrtriage.language.spelling import folded, without_accents
from ocrtriage.ocr.font_repair.glyphs import FontGlyph, Shape

_CHOICES = {char: group for group in ("lI1", "Oo0", "Оо0", "Зз3") for char in group}
# Their capitals differ only in size.
_ONE_FORM = "cosuvwxzвгджзиклмнопстхцчшщъыьэюя"
_SHORT = "acemnorsuvwxzавгежзиклмнопстхчшъыьэюя"
_ON_THE_LINE = frozenset("abcdehiklmnorstuvwxABCDEFGHIKLMNOPRSTUVWXZ")
_FIGURE = re.compile(r"\d[\d.,:/-]*\d")


class Heights(NamedTuple):
    """Of a font's short letters and its capitals. 0 where too few are known."""

    short: float
    capital: float
    tall: float


def alike(one: str, other: str) -> bool:
    """Whether OCR may read either text as the other. Case is ignored, for the sake of small capitals."""
    return one == other or one.lower() == other.lower() or folded(one) == folded(other)


def is_letters(text: str) -> bool:
    """Whether the text is all letters, digits and combining marks, and not empty."""
    return bool(text) and all(unicodedata.category(char)[0] in "LMN" for char in text)


def choices(text: str) -> list[str]:
    """What a glyph that was read as this may be."""
    cases = text.swapcase() if len(text) == 1 and without_accents(text).lower() in _ONE_FORM else ""
    return list(dict.fromkeys((text, *_CHOICES.get(text, ""), *cases)))


def heights_of(read: Iterable[tuple[str, Shape]], tall: float) -> Heights:
    """Measure a font's x-height and cap height from its glyphs' shapes, each with what OCR read it as."""
    pairs = [(text, shape.top) for text, shape in read if len(text) == 1]
    short = [top for text, top in pairs if text in _SHORT]
    capitals = [top for text, top in pairs if text.isupper() and text.lower() not in _ONE_FORM]
    x_height, cap_height = (median(tops) if len(tops) >= 3 else 0 for tops in (short, capitals))
    return Heights(x_height, cap_height, tall)


def fits(text: str, shape: Shape, heights: Heights) -> bool:
    """Whether a glyph of this shape has the size for `text`."""
    # Data that lacks an accented letter reads it as the bare one, and only the height betrays that.
    if len(text) != 1:
        return shape.right - shape.left > 0.25 * len(text) * heights.tall or not text.isascii()
    bare, descends = without_accents(text), shape.bottom < -0.15 * heights.tall
    if text in _ON_THE_LINE and descends:
        return False
    if text in _SHORT:
        limit = 1.2 * heights.short or 0.9 * heights.capital or 2 * heights.tall
        return 0.4 * heights.tall < shape.top < limit
    if len(bare) == 1 and bare in _SHORT and heights.short:
        return descends or shape.top > 1.1 * heights.short
    if text.isupper() and bare == text:
        return 1.12 * heights.short < shape.top < (1.14 * heights.capital or 2 * heights.tall)
    return not text.isalnum() or not text.isascii() or shape.top > 0.4 * heights.tall


def sense(word: str, languages: Sequence[str]) -> int:
    """Count a word's parts that are words or figures, less those that mix cases, or letters with digits."""
    score = len(_FIGURE.findall(word))
    for part in "".join(char if is_letters(char) else " " for char in word).split():
        if not any(map(str.isdigit, part)) and (
            part.removesuffix("s").isupper() or part[1:] == part[1:].lower()
        ):
            score += bool(is_word(part, languages))
        elif not part.isdigit():
            score -= 1
    return score


def same_shape(one: FontGlyph, other: FontGlyph) -> bool:
    near = 0.03 * one.font.tall
    return all(abs(a - b) <= near for a, b in zip(one.shape or (), other.shape or (), strict=True))
