"""Find Tesseract's language data. The library that reads with it ships none."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from ocrtriage.language.names import SCRIPTS

_SUFFIX = ".traineddata"
_UNDER_A_PREFIX = (
    "share/tessdata",  # Homebrew, conda, a build from source
    "share/tesseract-ocr/*/tessdata",  # Debian
    "share/tesseract/tessdata",  # Fedora
    "Library/share/tessdata",  # conda on Windows
)
_WINDOWS_INSTALLERS = {
    "PROGRAMFILES": "Tesseract-OCR/tessdata",
    "PROGRAMFILES(X86)": "Tesseract-OCR/tessdata",
    "LOCALAPPDATA": "Programs/Tesseract-OCR/tessdata",
}


def find_data(languages: Sequence[str]) -> tuple[Path | None, list[str]]:
    """The folder that has the most of these languages, and those that it has."""
    best: tuple[Path | None, list[str]] = (None, [])
    for folder in _folders():
        present = [language for language in languages if (folder / f"{language}{_SUFFIX}").is_file()]
        if len(present) > len(best[1]):
            best = (folder, present)
    return best


def installed_languages() -> list[str]:
    """Tesseract's names for all the data that there is, `osd` and script models too."""
    files = (
        file.relative_to(folder)
        for folder in _folders()
        for pattern in (f"*{_SUFFIX}", f"script/*{_SUFFIX}")
        for file in folder.glob(pattern)
    )
    return sorted({file.as_posix().removesuffix(_SUFFIX) for file in files})


def languages_of_installed_scripts() -> list[str]:
    """Those whose script some installed language has, whether they are installed or not."""
    scripts = set(map(SCRIPTS.get, installed_languages()))
    return [language for language, script in SCRIPTS.items() if script in scripts]


def debian_packages(languages: Iterable[str]) -> str:
    """What to put after `apt install`."""
    return " ".join(f"tesseract-ocr-{re.sub('[_/]', '-', name).lower()}" for name in languages)


def _folders() -> list[Path]:
    if named := os.environ.get("TESSDATA_PREFIX"):
        return [Path(named), Path(named, "tessdata")]
    roots = (sys.prefix, os.environ.get("CONDA_PREFIX"), "/usr", "/usr/local", "/opt/homebrew", "/opt/local")
    prefixes = [Path(root) for root in roots if root]
    beside_the_program = []
    if program := shutil.which("tesseract"):
        prefixes.insert(0, Path(program).parent.parent)
        beside_the_program.append(Path(program).parent / "tessdata")
    folders = [
        *beside_the_program,
        *(found for prefix in prefixes for under in _UNDER_A_PREFIX for found in sorted(prefix.glob(under))),
        *(Path(os.environ[name], under) for name, under in _WINDOWS_INSTALLERS.items() if name in os.environ),
    ]
    return [folder for folder in dict.fromkeys(folders) if folder.is_dir()]
