"""Tesseract, with the page set upright and straight for it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ocrtriage.language.binding import Layout, TessApi, TessdataError
from ocrtriage.language.tessdata import installed_languages
from ocrtriage.model.ocr import Line, Word
from ocrtriage.ocr.engines import EngineError, PageError
from ocrtriage.ocr.quality import doubtful_share, sure_characters
from ocrtriage.ocr.straighten import read_turned, skew_of

if TYPE_CHECKING:
    from PIL.Image import Image

_WORD_LEVEL = "5"
_MAX_SIDE = 32_000  # Tesseract keeps coordinates in 16 bits
# Text that is the wrong way up reads as doubtful words, so a page with few of them is upright.
_DOUBTFUL_SHARE = 0.4
_SURE_ORIENTATION = 2.0


class Tesseract:
    name = "tesseract"

    def __init__(self, language: str = "eng") -> None:
        self._reader = _start(language, "AUTO")

    def read(self, image: "Image") -> Sequence[Line]:
        skew = skew_of(image)
        best = read_turned(self._read, image, skew, _MAX_SIDE)
        if doubtful_share(best) > _DOUBTFUL_SHARE:
            for turn in self._turns_to_try(image, found_text=bool(best)):
                turned = read_turned(self._read, image, skew + turn, _MAX_SIDE)
                best = max(best, turned, key=sure_characters)
                if doubtful_share(best) <= _DOUBTFUL_SHARE:
                    break
        return best

    def _turns_to_try(self, image: "Image", *, found_text: bool) -> Sequence[int]:
        if self._compass and max(image.size) <= _MAX_SIDE:
            orientation = _shown(self._compass, image).orientation()
            if orientation and orientation.confidence >= _SURE_ORIENTATION:
                return [orientation.turn] if orientation.turn else []
        return (180, 90, 270) if found_text else (90,)

    def _read(self, image: "Image") -> list[Line]:
        table = _shown(self._reader, image).table()
        if table is None:
            raise PageError("Tesseract could not read the page")
        return list(lines_in_table(table))

    @cached_property
    def _compass(self) -> TessApi | None:
        return _start("osd", "OSD_ONLY") if "osd" in installed_languages() else None


def _start(language: str, layout: Layout) -> TessApi:
    try:
        return TessApi(language.split("+"), layout)
    except TessdataError as error:
        raise EngineError(str(error)) from None


def _shown(api: TessApi, image: "Image") -> TessApi:
    api.show(image.tobytes(), image.width, image.height, float(image.info["dpi"][0]))
    return api


def lines_in_table(table: str) -> Iterator[Line]:
    lines: defaultdict[tuple[str, ...], list[Word]] = defaultdict(list)
    for row in table.split("\n"):
        cells = row.split("\t")
        if cells[0] == _WORD_LEVEL and (text := cells[11].strip()):
            left, top, width, height, confidence = map(float, cells[6:11])
            word = Word(text, confidence / 100, left + width / 2, top + height / 2, width, height)
            lines[tuple(cells[2:5])].append(word)
    return map(_line, lines.values())


def _line(words: list[Word]) -> Line:
    """Tesseract reads some vertical lines by itself, and only the boxes tell."""
    first, last = words[0], words[-1]
    across, down = last.x - first.x, last.y - first.y
    lone_and_tall = len(words) == 1 and len(first.text) > 3 and first.height > 1.5 * first.width
    if abs(down) > abs(across) or lone_and_tall:
        turned = tuple(Word(w.text, w.confidence, w.x, w.y, w.height, w.width) for w in words)
        return Line(turned, 90 if down < 0 else 270)
    # The centres of a short line's words say more about its letters than about its slope.
    long = abs(across) > 20 * max(word.height for word in words)
    return Line(tuple(words), -math.degrees(math.atan(down / across)) if long else 0.0)
