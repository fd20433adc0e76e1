"""Read one line of pixels with Tesseract, in this process."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.language.binding import TessApi
from ocrtriage.language.names import named_languages
from ocrtriage.language.tessdata import find_data
from ocrtriage.pdf.canvas import Bitmap

_INVERT = bytes(range(255, -1, -1))


class LineWord(NamedTuple):
    text: str
    confidence: int
    """From 0 to 100."""


class LineOcr:
    def __init__(self, languages: Sequence[str]) -> None:
        self.languages = languages
        self._api = TessApi(languages, "RAW_LINE", tessedit_do_invert="0")

    def read(self, line: Bitmap) -> list[LineWord]:
        sample = sorted(line.pixels[:: tuning.POLARITY_STEP])
        light_on_dark = sample[len(sample) // 2] * 2 < sample[0] + sample[-1]
        pixels = line.pixels.translate(_INVERT) if light_on_dark else line.pixels
        self._api.show(pixels, line.width, line.height)
        return [LineWord(*pair) for pair in self._api.words()]


def load_line_ocr(language: str) -> LineOcr | None:
    """A reader for those of the languages that have data, if any does."""
    folder, present = find_data(named_languages(language))
    return _start(tuple(present)) if folder else None


@lru_cache(maxsize=2)
def _start(languages: tuple[str, ...]) -> LineOcr:
    return LineOcr(languages)
