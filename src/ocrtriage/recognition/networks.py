"""The networks that read a line: Tesseract's, one for each language, and PP-OCR's. All run in ONNX Runtime.

RapidOCR's own code is never imported, since it downloads whatever it finds missing.
"""

import os
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ocrtriage.errors import MissingExtraError, OcrtriageError
from ocrtriage.language.spelling import IDEOGRAPH
from ocrtriage.recognition.frames import Alphabet, Frames
from ocrtriage.recognition.marks import INK, Pixels
from ocrtriage.recognition.onnx_graph import onnx_model, properties, quantised
from ocrtriage.recognition.pictures import AREA, CUBIC, resized
from ocrtriage.recognition.traineddata import read_traineddata

_RECOGNISER, _DETECTOR = "PP-OCRv6_rec_small.onnx", "PP-OCRv6_det_small.onnx"
_MEASURED_RECOGNISER = 0x45276C35  # its CRC-32. What rounding costs another model is not known.
_LOADED = 32  # of Tesseract's networks
_TIGHT = 0.12  # of a line's height
_WIDEST, _PP_WIDEST = 100_000, 12_000  # pixels. PP-OCR's memory grows with the square.
_PP_HEIGHT, _PP_LEAST_WIDTH, _PP_BATCH_WIDTH = 48, 32, 320
_SAMPLE = "Quick brown fox, 20.75 JUMPS over"


class ModelError(OcrtriageError):
    """A model is missing or damaged."""


class LineNetwork(Protocol):
    alphabet: Alphabet

    def frames(self, strip: Pixels, left: float = 0) -> Frames:
        """Run the network on a level line, dark on light, whose first pixel lies at `left` along the line."""

    def frames_of_each(self, strips: Sequence[Pixels], lefts: Sequence[float]) -> list[Frames]:
        return list(map(self.frames, strips, lefts))


class PaddleModels(NamedTuple):
    recogniser: Path
    detector: Path | None


def find_paddle_models(folder: str | None) -> PaddleModels | None:
    """Find PP-OCR's recogniser in `folder`, or else in the `rapidocr` package. None if there is neither.

    The detector is always the package's.
    """
    package = find_spec("rapidocr")
    own = Path(package.origin).with_name("models") if package and package.origin else None
    detector = own / _DETECTOR if own and (own / _DETECTOR).is_file() else None
    if folder:
        found = sorted(Path(folder).expanduser().glob("*rec*.onnx"))
        if len(found) != 1:
            raise ModelError(f"{folder} must hold one model named *rec*.onnx, and holds {len(found)}")
        return PaddleModels(found[0], detector)
    if own and not (own / _RECOGNISER).is_file():
        raise MissingExtraError(f"Reading with {_RECOGNISER}, which {own} lacks,", "rapidocr")
    return PaddleModels(own / _RECOGNISER, detector) if own else None


def start_session(model: Path | bytes, name: Path) -> Any:
    """Load a model in ONNX Runtime, on one thread and with telemetry off. `name` is its source file."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # pages run side by side
    options.log_severity_level, options.enable_mem_pattern = 4, False  # no two lines are of one length
    options.enable_cpu_mem_arena = name.suffix == ".onnx"  # each of Tesseract's many would keep its own
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors have no base class of their own
        raise ModelError(f"{name} cannot be loaded: {error}") from None


class TesseractNetwork(LineNetwork):
    def __init__(self, path: Path) -> None:
        try:
            network, blank, characters = read_traineddata(path)
            model = onnx_model(network)
        except (OSError, ValueError) as error:
            raise ModelError(f"{path} cannot be loaded: {error}") from None
        self._session, self._height = start_session(model, path), network.inner[0].sizes[1]
        self._stride, self.alphabet = network.inner[2].sizes[0], Alphabet(characters, blank)

    @staticmethod
    @lru_cache(_LOADED)
    def load(path: Path) -> "TesseractNetwork":
        return TesseractNetwork(path)

    def frames(self, strip: Pixels, left: float = 0) -> Frames:
        # It was trained on tight crops, and makes up signs in a wide margin.
        if len(inked := np.flatnonzero(strip[len(strip) // 6 : len(strip) * 5 // 6 + 1].min(axis=0) < INK)):
            start, room = int(inked[0]), round(_TIGHT * len(strip))
            strip, left = strip[:, max(start - room, 0) : inked[-1] + room + 1], left + max(start - room, 0)
        line = _resized(strip, self._height, self._stride)
        shades = line[::2, ::2].ravel()
        darkest = min(float(np.partition(shades, len(shades) // 50)[len(shades) // 50]), 200)
        padded = np.ones((len(line) + 2, line.shape[1] + 2), np.float32)
        padded[1:-1, 1:-1] = (line - np.float32(darkest)) * (2 / (255 - darkest)) - 1
        probabilities = self._session.run(None, {"x": padded[None, None]})[0][:, 0]
        return Frames(probabilities, self.alphabet, left, self._stride * strip.shape[1] / line.shape[1])


class PaddleNetwork(LineNetwork):
    """PP-OCR's recogniser. Its alphabet is read at once, and its weights are loaded for the first line."""

    def __init__(self, path: Path, *, ideographs: bool) -> None:
        try:
            listed = properties(path.read_bytes()).get("character")
        except (OSError, ValueError) as error:
            raise ModelError(f"{path} cannot be loaded: {error}") from None
        if not listed:
            raise ModelError(f"{path} does not list its characters. Use one of RapidOCR's ONNX models.")
        characters = ["", *listed.splitlines(), " "]
        # Ideographs are left out unless asked for, or a dash becomes the Chinese for "one".
        kept = [at for at, text in enumerate(characters) if ideographs or not IDEOGRAPH.match(text)]
        self._path, self._columns = path, np.array(kept)
        self.alphabet = Alphabet({(label,): characters[at] for label, at in enumerate(kept)}, 0)

    @staticmethod
    @cache
    def load(path: Path, *, ideographs: bool) -> "PaddleNetwork":
        return PaddleNetwork(path, ideographs=ideographs)

    @cached_property
    def _session(self) -> Any:
        def run_on_sample(model: bytes, names: list[str]) -> Any:
            line = Image.new("L", (640, _PP_HEIGHT), 235)
            ImageDraw.Draw(line).text((8, 35), _SAMPLE, 30, anchor="ls", font_size=38)
            return start_session(model, path).run(names, {"x": _as_batch([np.asarray(line)], 640)})

        model = (path := self._path).read_bytes()
        if zlib.crc32(model) == _MEASURED_RECOGNISER:
            model = quantised(model, self._columns, run_on_sample)
        return start_session(model, path)

    def frames(self, strip: Pixels, left: float = 0) -> Frames:
        return self.frames_of_each([strip], [left])[0]

    def frames_of_each(self, strips: Sequence[Pixels], lefts: Sequence[float]) -> list[Frames]:
        """Run the network on each strip. Short ones of one width share a call, which saves a third."""
        lines, by_width = [_resized(strip, _PP_HEIGHT, 1, _PP_WIDEST) for strip in strips], defaultdict(list)
        for at, line in enumerate(lines):
            by_width[-(-max(_PP_LEAST_WIDTH, line.shape[1]) // 8) * 8].append(at)
        found = {}
        for width, places in by_width.items():
            for batch in np.array_split(places, min(len(places), -(-len(places) * width // _PP_BATCH_WIDTH))):
                for at, probabilities in zip(
                    batch, self._run([lines[at] for at in batch], width), strict=True
                ):
                    step = width / len(probabilities) * strips[at].shape[1] / lines[at].shape[1]
                    found[at] = Frames(probabilities, self.alphabet, lefts[at], step)
        return [found[at] for at in range(len(strips))]

    def _run(self, lines: Sequence[Pixels], width: int) -> Any:
        """Return a batch's probabilities, over only the labels in the alphabet."""
        [probabilities] = self._session.run(
            None, {self._session.get_inputs()[0].name: _as_batch(lines, width)}
        )
        if len(self._columns) < probabilities.shape[2]:
            probabilities = probabilities.take(self._columns, axis=2)
            probabilities /= probabilities.sum(axis=2, keepdims=True)
        return probabilities


def _as_batch(lines: Sequence[Pixels], width: int) -> NDArray[np.float32]:
    batch = np.zeros((len(lines), 3, _PP_HEIGHT, width), np.float32)
    for row, line in zip(batch, lines, strict=True):
        row[..., : line.shape[1]] = line / np.float32(127.5) - 1
    return batch


def _resized(strip: Pixels, height: int, least_width: int, widest: int = _WIDEST) -> Pixels:
    width = min(widest, max(least_width, round(strip.shape[1] * height / strip.shape[0])))
    return resized(strip, width, height, AREA if strip.shape[0] > height else CUBIC)
