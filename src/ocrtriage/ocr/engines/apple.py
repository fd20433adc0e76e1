"""Apple's Vision framework."""

import sys
from collections.abc import Sequence
from importlib import import_module
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from ocrtriage.errors import MissingExtraError
from ocrtriage.language.identify import language_of
from ocrtriage.language.names import AUTO
from ocrtriage.language.spelling import is_right_to_left
from ocrtriage.model.ocr import OcrLine, OcrWord
from ocrtriage.ocr.engines import EngineError, PageError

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


# Vision rates a line 0.3, 0.5 or 1, and most right lines get 0.5. These put that on Tesseract's scale.
_CONFIDENCES = (0, 0.3, 0.5, 1), (0, 0.4, 0.9, 0.97)
_ACCURATE = 0


class AppleVision:
    name = "apple"

    def __init__(self, language: str = AUTO) -> None:
        try:
            self._vision, self._objc = import_module("Vision"), import_module("objc")
        except ImportError:
            if sys.platform == "darwin":
                raise MissingExtraError("Apple Vision", "apple") from None
            raise EngineError("Apple Vision runs only on macOS") from None
        self._language = None if language == AUTO else language
        # It reads Chinese only if that is named first.
        names = sorted(language.split("+") if self._language else (), key=lambda name: name[:3] != "chi")
        if unknown := [name for name in names if name not in _LOCALES]:
            raise EngineError(f"Apple Vision does not read {', '.join(unknown)}: use {', '.join(_LOCALES)}")
        self._locales = [_LOCALES[name] for name in names]
        supported, _ = self._request().supportedRecognitionLanguagesAndReturnError_(None)
        if lacking := [name for name in names if _LOCALES[name] not in supported]:
            raise EngineError(f"Apple Vision on this Mac does not read {', '.join(lacking)}.")

    def read(self, image: Image.Image) -> Sequence[OcrLine]:
        picture = BytesIO()
        image.save(picture, "PNG", compress_level=1)
        with self._objc.autorelease_pool():
            request = self._request()
            handler = self._vision.VNImageRequestHandler.alloc().initWithData_options_(
                picture.getvalue(), None
            )
            answer = handler.performRequests_error_([request], None)
            # Versions of PyObjC differ in whether they hand back the error.
            done, error = answer if isinstance(answer, tuple) else (answer, None)
            if error is not None or not done:
                raise PageError(f"Apple Vision failed: {error or 'it gave no cause'}")
            wholes = [_whole_line(found, image.size) for found in request.results() or ()]
        language = self._language or language_of(" ".join(whole.text for whole in wholes))
        return [_line(whole, language) for whole in wholes if whole.text]

    def _request(self) -> Any:
        request = self._vision.VNRecognizeTextRequest.alloc().init()
        request.setRecognitionLevel_(_ACCURATE)
        if self._locales:
            request.setRecognitionLanguages_(self._locales)
        elif hasattr(request, "setAutomaticallyDetectsLanguage_"):  # since macOS 13
            request.setAutomaticallyDetectsLanguage_(True)
        return request


def _whole_line(observation: Any, size: tuple[int, int]) -> OcrWord:
    """Convert a line that Vision found to one `OcrWord`, in pixels of an image of this `size`."""
    # Vision's boxes are shares of the image, from its bottom left corner.
    box = observation.boundingBox()
    return OcrWord(
        str(observation.text()).strip(),
        float(np.interp(observation.confidence(), *_CONFIDENCES)),
        (box.origin.x + box.size.width / 2) * size[0],
        (1 - box.origin.y - box.size.height / 2) * size[1],
        box.size.width * size[0],
        box.size.height * size[1],
    )


def _line(whole: OcrWord, language: str | None) -> OcrLine:
    """Split a line that is given as one `OcrWord` into words, dividing its box by their lengths."""
    vertical = len(whole.text) > 3 and whole.height > whole.width
    length, height = (whole.height, whole.width) if vertical else (whole.width, whole.height)
    step = length / len(whole.text)
    way = -1 if is_right_to_left(whole.text) else 1
    words, start = [], 0
    for text in whole.text.split(" "):
        offset = (start + len(text) / 2) * step - length / 2
        x, y = (whole.x, whole.y + offset) if vertical else (whole.x + way * offset, whole.y)
        if text:
            words.append(OcrWord(text, whole.confidence, x, y, len(text) * step, height))
        start += len(text) + 1
    return OcrLine(tuple(words), 270 if vertical else 0, language)
