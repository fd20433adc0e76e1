"""RapidOCR's model for reading a line, in ONNX Runtime.

The package's own code is never imported: it downloads whatever it finds missing.
"""

import os
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from ocrtriage.errors import MissingExtraError
from ocrtriage.language.identify import UNLISTED
from ocrtriage.language.names import AUTO, LATIN, SCRIPTS
from ocrtriage.language.wordlist import word_list
from ocrtriage.model.ocr import Line, Word
from ocrtriage.ocr.engines import EngineError
from ocrtriage.ocr.local.choosing import choose
from ocrtriage.ocr.local.engine import EngineOutput, LocalEngine
from ocrtriage.ocr.local.mending import Draft
from ocrtriage.ocr.local.sideways import take_sideways
from ocrtriage.ocr.pixels.letters import Pixels
from ocrtriage.ocr.pixels.prepared import Prepared

_HEIGHT, _LEAST_WIDTH, _MOST_WIDTH = 48, 64, 6400
_WORD = re.compile("[\u3000-\u30ff\u3400-\u9fff]{1,2}|[^\\s\u3000-\u30ff\u3400-\u9fff]+")
_ALPHABET_SHARE = 0.9
_IDEOGRAPHIC = ("Han", "Japanese")


def find_model(folder: str | None) -> Path | None:
    """The one in a folder of the user's, or else the package's. None if the extra is not installed."""
    runtime, package = find_spec("onnxruntime"), find_spec("rapidocr")
    if folder:
        if not runtime:
            raise MissingExtraError("A RapidOCR model", "rapidocr")
        found = sorted(Path(folder).expanduser().glob("*rec*.onnx"))
        if len(found) != 1:
            raise EngineError(f"{folder} must hold one model named *rec*.onnx, and holds {len(found)}")
        return found[0]
    if not (runtime and package and package.origin):
        return None
    return max(Path(package.origin).with_name("models").glob("PP-OCR*_rec_*.onnx"), default=None)


class LineModel:
    def __init__(self, path: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # its errors have no base class of their own
            raise EngineError(f"{path} cannot be loaded: {error}") from None
        listed = self._session.get_modelmeta().custom_metadata_map.get("character")
        if not listed:
            raise EngineError(f"{path} does not list its characters. Use one of RapidOCR's ONNX models.")
        self._characters = ["", *listed.splitlines(), " "]
        self._alphabet = frozenset(self._characters)
        self._ideographs = np.array([bool(UNLISTED.match(char)) for char in self._characters])

    @staticmethod
    @cache
    def load(path: Path) -> "LineModel":
        return LineModel(path)

    def spells(self, languages: str) -> bool:
        """It reads other scripts as nonsense, and drops accents that it lacks, without a sign of doubt."""
        return all(_spells(self._alphabet, language) for language in languages.split("+"))

    def read_line(self, strip: Pixels, language: str | None) -> Line:
        height, width = strip.shape
        columns = min(_MOST_WIDTH, max(1, round(width * _HEIGHT / height)))
        batch = np.zeros((1, 3, _HEIGHT, max(_LEAST_WIDTH, columns)), np.float32)
        batch[..., :columns] = cv2.resize(strip, (columns, _HEIGHT)) / 127.5 - 1
        chances = self._session.run(None, {self._session.get_inputs()[0].name: batch})[0][0]
        if language and not any(SCRIPTS.get(name) in _IDEOGRAPHIC for name in language.split("+")):
            chances[:, self._ideographs] = 0  # or a dash becomes the Chinese for "one"
        # For each step along the line, a character or a blank. Repeats are one character.
        codes = chances.argmax(axis=1)
        steps = np.flatnonzero((codes != 0) & (np.diff(codes, prepend=0) != 0))
        text = "".join(self._characters[code][:1] for code in codes[steps])
        sureness = chances[steps, codes[steps]]
        places = (steps + 0.5) * batch.shape[3] / len(codes) * width / columns
        words = []
        for match in _WORD.finditer(text):
            left, right = places[match.start()] - height / 5, places[match.end() - 1] + height / 5
            confidence = _as_tesseract_would(float(sureness[slice(*match.span())].prod()))
            x, length = float(left + right) / 2, float(right - left)
            words.append(Word(match[0], confidence, x, height / 2, length, 0.7 * height))
        return Line(tuple(words), 0, language)


class RapidOcr(LocalEngine):
    name = "rapidocr"

    def __init__(self, language: str = AUTO, models: str | None = None) -> None:
        if not (path := find_model(models)):
            raise MissingExtraError("RapidOCR", "rapidocr")
        self._model, self._language = LineModel.load(path), None if language == AUTO else language
        if self._language and not self._model.spells(language):
            raise EngineError(f"{path.name} lacks letters of {language}. Use Tesseract, or another model.")

    def _read(self, page: Prepared, hint: str | None) -> EngineOutput:
        def read(strip: Pixels, _: object = None) -> Line:
            return self._model.read_line(strip, self._language)

        page = page.turned(2) if choose(page, page.rows, [AUTO], read).upside_down else page
        page, sideways = take_sideways(page, read)
        draft = Draft(page, (), self._language)
        draft.retry(draft.slots, lambda _, strip: read(strip))
        return EngineOutput(page.restored(draft.lines) + sideways, None, draft.dropped_words)


def _as_tesseract_would(chance: float) -> float:
    """One scale for both engines, so that their readings compare."""
    return 0.95 * chance


@cache
def _spells(alphabet: frozenset[str], language: str) -> bool:
    if not (words := word_list(language)):
        return SCRIPTS.get(language) in (LATIN, *_IDEOGRAPHIC)
    letters = set(filter(str.isalpha, words.alphabet))
    return len(letters & alphabet) >= _ALPHABET_SHARE * len(letters)
