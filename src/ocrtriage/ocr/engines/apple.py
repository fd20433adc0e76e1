"""Apple's Vision framework, through ocrmac."""

import sys
from collections.abc import Sequence
from importlib import import_module

from PIL import Image

from ocrtriage.errors import MissingExtraError
from ocrtriage.model.ocr import Line, Word
from ocrtriage.ocr.engines import EngineError

_LOCALES = {
    "ara": "ar-SA",
    "ces": "cs-CZ",
    "chi_sim": "zh-Hans",
    "chi_tra": "zh-Hant",
    "dan": "da-DK",
    "deu": "de-DE",
    "eng": "en-US",
    "fra": "fr-FR",
    "ind": "id-ID",
    "ita": "it-IT",
    "jpn": "ja-JP",
    "kor": "ko-KR",
    "nld": "nl-NL",
    "nor": "no-NO",
    "pol": "pl-PL",
    "por": "pt-BR",
    "ron": "ro-RO",
    "rus": "ru-RU",
    "spa": "es-ES",
    "swe": "sv-SE",
    "tha": "th-TH",
    "tur": "tr-TR",
    "ukr": "uk-UA",
    "vie": "vi-VT",
}


class AppleVision:
    name = "apple"

    def __init__(self, language: str = "eng") -> None:
        try:
            self._ocr = import_module("ocrmac.ocrmac").OCR
        except ImportError:
            if sys.platform == "darwin":
                raise MissingExtraError("Apple Vision", "apple") from None
            raise EngineError("Apple Vision runs only on macOS") from None
        names = language.split("+")
        if unknown := [name for name in names if name not in _LOCALES]:
            raise EngineError(f"Apple Vision does not read {', '.join(unknown)}: use {', '.join(_LOCALES)}")
        self._locales = [_LOCALES[name] for name in names]
        try:
            # Which languages there are depends on the version of macOS, and only a reading tells.
            self.read(Image.new("L", (64, 64), 255))
        except ValueError as error:
            raise EngineError(f"Apple Vision on this Mac does not read {language}. {error}") from None

    def read(self, image: Image.Image) -> Sequence[Line]:
        found = self._ocr(image, recognition_level="accurate", language_preference=self._locales).recognize()
        # Vision's boxes are shares of the image, from its bottom left corner.
        return [
            _line(
                Word(
                    str(text).strip(),
                    confidence,
                    (left + width / 2) * image.width,
                    (1 - bottom - height / 2) * image.height,
                    width * image.width,
                    height * image.height,
                )
            )
            for text, confidence, (left, bottom, width, height) in found
            if text.strip()
        ]


def _line(whole: Word) -> Line:
    """ocrmac gives a box only for the whole line, so its words share the box by their lengths."""
    vertical = len(whole.text) > 3 and whole.height > whole.width
    length, height = (whole.height, whole.width) if vertical else (whole.width, whole.height)
    step = length / len(whole.text)
    words, start = [], 0
    for text in whole.text.split(" "):
        offset = (start + len(text) / 2) * step - length / 2
        x, y = (whole.x, whole.y + offset) if vertical else (whole.x + offset, whole.y)
        if text:
            words.append(Word(text, whole.confidence, x, y, len(text) * step, height))
        start += len(text) + 1
    return Line(tuple(words), 270 if vertical else 0)
