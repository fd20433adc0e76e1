"""Read one line of pixels with Tesseract, in this process."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ocrtriage.detect.tessdata import find_data
from ocrtriage.pdf.canvas import Grey

_INVERT = bytes(range(255, -1, -1))


class Word(NamedTuple):
    text: str
    confidence: int
    """From 0 to 100."""


class Probe:
    def __init__(self, folder: str, languages: Sequence[str]) -> None:
        os.environ.setdefault("OMP_THREAD_LIMIT", "1")
        import tesserocr

        self.languages = languages
        self._api = tesserocr.PyTessBaseAPI(
            path=folder,
            lang="+".join(languages),
            psm=tesserocr.PSM.RAW_LINE,
            oem=tesserocr.OEM.LSTM_ONLY,
            variables={"tessedit_do_invert": "0", "debug_file": os.devnull},
        )

    def read(self, line: Grey) -> list[Word]:
        sample = sorted(line.pixels[::37])
        light_on_dark = sample[len(sample) // 2] * 2 < sample[0] + sample[-1]
        pixels = line.pixels.translate(_INVERT) if light_on_dark else line.pixels
        self._api.SetImageBytes(pixels, line.width, line.height, 1, line.width)
        words = self._api.GetUTF8Text().split()
        return [Word(*pair) for pair in zip(words, self._api.AllWordConfidences(), strict=False)]


def load_probe(language: str) -> Probe | None:
    """A probe for those of the languages that have data, if any does."""
    folder, present = find_data(language.split("+"))
    return _start(str(folder), tuple(present)) if folder else None


@lru_cache(maxsize=2)
def _start(folder: str, languages: tuple[str, ...]) -> Probe | None:
    try:
        return Probe(folder, languages)
    except ImportError:
        return None
