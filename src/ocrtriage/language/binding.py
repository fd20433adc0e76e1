"""The installed Tesseract as a library, in this process, through its C interface."""

import ctypes
import os
import weakref
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_float, c_int, c_void_p
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from ocrtriage.errors import OcrtriageError
from ocrtriage.language.tessdata import debian_packages, find_data, installed_languages, library_paths

Layout = Literal["SINGLE_LINE", "RAW_LINE", "OSD_ONLY"]
_LAYOUTS = {"OSD_ONLY": 0, "SINGLE_LINE": 7, "RAW_LINE": 13}
_LSTM_ONLY, _ANY_ENGINE = 1, 3
# Each function's result, and its arguments after the handle. Text that we must free comes as an address.
_FUNCTIONS = {
    "Delete": (None,),
    "Init2": (c_int, c_char_p, c_char_p, c_int),
    "SetVariable": (c_int, c_char_p, c_char_p),
    "SetPageSegMode": (None, c_int),
    "SetImage": (None, c_char_p, c_int, c_int, c_int, c_int),
    "SetSourceResolution": (None, c_int),
    "Recognize": (c_int, c_void_p),
    "GetTsvText": (c_void_p, c_int),
    "GetUTF8Text": (c_void_p,),
    "DetectOrientationScript": (c_int, POINTER(c_int), POINTER(c_float), POINTER(c_char_p), POINTER(c_float)),
    "Clear": (None,),
}


class TessdataError(OcrtriageError):
    """Tesseract, or its data for a language, is missing or damaged."""


class Orientation(NamedTuple):
    turn: int
    """Degrees anticlockwise that would set the image upright."""
    confidence: float
    script: str
    script_confidence: float


def data_file(language: str) -> Path:
    """Return the path of a language's `.traineddata`. Raises TessdataError if it is not installed."""
    return _folder_with([language]) / f"{language}.traineddata"


def _folder_with(languages: Sequence[str]) -> Path:
    """Return a folder that has all these languages, or raise TessdataError with how to install them."""
    folder, present = find_data(languages)
    if (missing := [name for name in languages if name not in present]) or not folder:
        raise TessdataError(
            f"Tesseract has no data for {', '.join(missing)}{f' in {folder}' if folder else ''} (it has "
            f"{', '.join(installed_languages()) or 'none'}). Install it: apt install "
            f"{debian_packages(missing)}, or brew install tesseract tesseract-lang"
        )
    return folder


@cache
def library() -> ctypes.CDLL | None:
    """Load libtesseract and declare its functions. None if it is not installed, though its data may be."""
    # Pages run side by side, and Tesseract's own threads only burn time.
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")
    for path in library_paths():
        try:
            found = ctypes.CDLL(path)
            for name, (result, *arguments) in _FUNCTIONS.items():
                function = getattr(found, f"TessBaseAPI{name}")
                function.restype, function.argtypes = result, [c_void_p, *arguments]
        except (OSError, AttributeError):  # not there, for another processor, or too old
            continue
        found.TessBaseAPICreate.restype = c_void_p
        found.TessDeleteText.restype, found.TessDeleteText.argtypes = None, [c_void_p]
        return found
    return None


class TessApi:
    """Tesseract with some languages loaded. Show it an image, then ask about that."""

    def __init__(self, languages: Sequence[str], layout: Layout, **variables: str) -> None:
        folder, names = _folder_with(languages), "+".join(languages)
        if (found := library()) is None:
            raise TessdataError(
                "Tesseract's library, libtesseract, was not found. Install it: apt install tesseract-ocr, "
                "or brew install tesseract. On Windows, put Tesseract's folder on the PATH"
            )
        self._library, self._handle = found, found.TessBaseAPICreate()
        weakref.finalize(self, found.TessBaseAPIDelete, self._handle)
        self._set(debug_file=os.devnull)
        engine = _ANY_ENGINE if layout == "OSD_ONLY" else _LSTM_ONLY
        if found.TessBaseAPIInit2(self._handle, os.fsencode(folder), names.encode(), engine):
            raise TessdataError(f"Tesseract cannot load {names} from {folder}")
        self._set(**variables)
        found.TessBaseAPISetPageSegMode(self._handle, _LAYOUTS[layout])

    def _set(self, **variables: str) -> None:
        for name, value in variables.items():
            self._library.TessBaseAPISetVariable(self._handle, name.encode(), value.encode())

    def show(self, pixels: bytes, width: int, height: int, dpi: float | None = None) -> None:
        """Set the image that the next call reads. `pixels` are grey, a byte each."""
        if len(pixels) != width * height:
            raise ValueError("the pixels do not fill the image")
        self._library.TessBaseAPISetImage(self._handle, pixels, width, height, 1, width)
        if dpi:
            self._library.TessBaseAPISetSourceResolution(self._handle, max(70, round(dpi)))  # it refuses less

    def table(self, layout: Layout) -> tuple[str, str] | None:
        """OCR the image, and return Tesseract's TSV of words and their spaced text. None if it fails."""
        api, handle = self._library, self._handle
        api.TessBaseAPISetPageSegMode(handle, _LAYOUTS[layout])
        try:
            if api.TessBaseAPIRecognize(handle, None):
                return None
            table, text = api.TessBaseAPIGetTsvText(handle, 0), api.TessBaseAPIGetUTF8Text(handle)
            return self._text(table), self._text(text)
        finally:
            api.TessBaseAPIClear(handle)

    def _text(self, address: int | None) -> str:
        """Decode a string that Tesseract allocated, and free it."""
        text = ctypes.string_at(address) if address else b""
        self._library.TessDeleteText(address)
        return text.decode(errors="replace")

    def orientation(self) -> Orientation | None:
        """Detect the image's rotation and script. None if Tesseract cannot tell."""
        turn, confidence, script, script_confidence = c_int(), c_float(), c_char_p(), c_float()
        found = self._library.TessBaseAPIDetectOrientationScript(
            self._handle, turn, confidence, script, script_confidence
        )
        name = (script.value or b"").decode()
        self._library.TessBaseAPIClear(self._handle)
        return Orientation(turn.value, confidence.value, name, script_confidence.value) if found else None
