"""Read one line of pixels with Tesseract, in this process."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from ocrtriage.detect import tuning
from ocrtriage.language.binding import TessApi
from ocrtriage.language.identify import likeliest_language
from ocrtriage.language.names import AUTO, ENGLISH, LATIN, SCRIPTS, named_languages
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


LineOcrFor = Callable[[str], LineOcr | None]
"""Gives the reader for a page, by the text that it extracts as."""


def load_line_ocr(setting: str, installed: Collection[str], text: str) -> LineOcr | None:
    """A reader for the named languages that have data, or else for the text's. None if there is none."""
    wanted = named_languages(setting)
    if setting == AUTO:
        own = likeliest_language(text, installed)
        # A wrong map may give letters of another script than the page shows.
        wanted = [own] if SCRIPTS[own] == LATIN else [own, ENGLISH]
    present = tuple(language for language in wanted if language in installed)
    return _start(present) if present else None


@lru_cache(maxsize=4)
def _start(languages: tuple[str, ...]) -> LineOcr:
    return LineOcr(languages)
