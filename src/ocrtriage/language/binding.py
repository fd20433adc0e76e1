"""Tesseract as a library, in this process."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ocrtriage.errors import OcrtriageError
from ocrtriage.language.tessdata import debian_packages, find_data, installed_languages

Layout = Literal["SINGLE_LINE", "RAW_LINE", "OSD_ONLY"]
_ORIENTATION_KEYS = ("orient_deg", "orient_conf", "script_name", "script_conf")


class TessdataError(OcrtriageError):
    """The data for a language is missing or damaged."""


class Orientation(NamedTuple):
    turn: int
    """Degrees anticlockwise that would set the image upright."""
    confidence: float
    script: str
    script_confidence: float


def data_file(language: str) -> Path:
    return _folder_with([language]) / f"{language}.traineddata"


def _folder_with(languages: Sequence[str]) -> Path:
    folder, present = find_data(languages)
    if (missing := [name for name in languages if name not in present]) or not folder:
        raise TessdataError(
            f"Tesseract has no data for {', '.join(missing)}{f' in {folder}' if folder else ''} (it has "
            f"{', '.join(installed_languages()) or 'none'}). Install it: apt install "
            f"{debian_packages(missing)}, or brew install tesseract tesseract-lang"
        )
    return folder


class TessApi:
    """Tesseract with some languages loaded. Show it an image, then ask about that."""

    def __init__(self, languages: Sequence[str], layout: Layout, **variables: str) -> None:
        folder = _folder_with(languages)
        # Pages run side by side, and Tesseract's own threads only burn time.
        os.environ.setdefault("OMP_THREAD_LIMIT", "1")
        import tesserocr

        self._layouts = tesserocr.PSM
        try:
            self._api: Any = tesserocr.PyTessBaseAPI(
                path=str(folder),
                lang="+".join(languages),
                psm=getattr(tesserocr.PSM, layout),
                oem=tesserocr.OEM.DEFAULT if layout == "OSD_ONLY" else tesserocr.OEM.LSTM_ONLY,
                variables={"debug_file": os.devnull, **variables},
            )
        except RuntimeError:
            raise TessdataError(f"Tesseract cannot load {'+'.join(languages)} from {folder}") from None

    def show(self, pixels: bytes, width: int, height: int, dpi: float | None = None) -> None:
        """`pixels` are grey, a byte each."""
        self._api.SetImageBytes(pixels, width, height, 1, width)
        if dpi:
            self._api.SetSourceResolution(max(70, round(dpi)))  # Tesseract refuses less

    def table(self, layout: Layout) -> tuple[str, str] | None:
        """Tesseract's tab-separated table of words, and their text with its spacing. None if it fails."""
        self._api.SetPageSegMode(getattr(self._layouts, layout))
        try:
            return (self._api.GetTSVText(0), self._api.GetUTF8Text()) if self._api.Recognize() else None
        finally:
            self._api.Clear()

    def orientation(self) -> Orientation | None:
        found = self._api.DetectOrientationScript()
        self._api.Clear()
        return Orientation(*(found[key] for key in _ORIENTATION_KEYS)) if found else None
