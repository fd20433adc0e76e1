"""Find Tesseract's language data. The library that reads with it ships none."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

_UNDER_A_PREFIX = ("share/tessdata", "share/tesseract-ocr/*/tessdata", "share/tesseract/tessdata")


def find_data(languages: Sequence[str]) -> tuple[Path | None, list[str]]:
    """The folder that has the most of these languages, and those that it has."""
    best: tuple[Path | None, list[str]] = (None, [])
    for folder in _folders():
        present = [language for language in languages if (folder / f"{language}.traineddata").is_file()]
        if len(present) > len(best[1]):
            best = (folder, present)
    return best


def _folders() -> list[Path]:
    if named := os.environ.get("TESSDATA_PREFIX"):
        return [Path(named), Path(named, "tessdata")]
    prefixes = [Path(prefix) for prefix in (sys.prefix, "/usr", "/usr/local", "/opt/homebrew", "/opt/local")]
    if program := shutil.which("tesseract"):
        prefixes.insert(0, Path(program).parent.parent)
    return [
        folder
        for prefix in prefixes
        for pattern in _UNDER_A_PREFIX
        for folder in sorted(prefix.glob(pattern))
    ]
