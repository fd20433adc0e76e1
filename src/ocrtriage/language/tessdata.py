"""Find Tesseract's language data and its library."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ocrtriage.language.names import SCRIPTS

_SUFFIX = ".traineddata"
_UNDER_A_PREFIX = (
    "share/tessdata",  # Homebrew, conda, a build from source
    "share/tesseract-ocr/*/tessdata",  # Debian
    "share/tesseract/tessdata",  # Fedora
    "Library/share/tessdata",  # conda on Windows
)
_LIBRARIES = ("lib*/libtesseract.so.*", "lib/libtesseract*.dylib", "*tesseract*.dll", "bin/*tesseract*.dll")
_WINDOWS_INSTALLERS = {
    "PROGRAMFILES": "Tesseract-OCR/tessdata",
    "PROGRAMFILES(X86)": "Tesseract-OCR/tessdata",
    "LOCALAPPDATA": "Programs/Tesseract-OCR/tessdata",
}
_found_folders: dict[tuple[str | None, ...], list[Path]] = {}
"""The search takes as long as classifying a small file. What the folders hold is never remembered."""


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
    names = []
    for folder in _folders():
        names += (found := _names_in(str(folder)))
        if "script" in found:
            names += [f"script/{name}" for name in _names_in(f"{folder}/script")]
    return sorted({name.removesuffix(_SUFFIX) for name in names if name.endswith(_SUFFIX)})


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208  (this runs for every file, and a Path for each name is slow)
    except OSError:
        return []


def languages_of_installed_scripts() -> list[str]:
    """Return every language, installed or not, whose script some installed language has."""
    scripts = set(map(SCRIPTS.get, installed_languages()))
    return [language for language, script in SCRIPTS.items() if script in scripts]


def debian_packages(languages: Iterable[str]) -> str:
    """What to put after `apt install`."""
    return " ".join(f"tesseract-ocr-{re.sub('[_/]', '-', name).lower()}" for name in languages)


def library_paths() -> Iterator[str]:
    """Where the library may be: with the program or the data, or wherever the system's loader looks."""
    program = shutil.which("tesseract")
    for place in ([Path(program).resolve()] if program else []) + _search_folders():
        for prefix in place.parents[:2]:
            yield from (str(path) for pattern in _LIBRARIES for path in sorted(prefix.glob(pattern)))
    if sys.platform == "linux":
        yield from ("libtesseract.so.5", "libtesseract.so.4")


def _folders() -> list[Path]:
    """Return the data folders: those of TESSDATA_PREFIX, or else the cached result of a search."""
    if named := os.environ.get("TESSDATA_PREFIX"):
        return [Path(named), Path(named, "tessdata")]
    environment = tuple(map(os.environ.get, ("PATH", "CONDA_PREFIX", *_WINDOWS_INSTALLERS)))
    if not _found_folders.get(environment):
        _found_folders[environment] = _search_folders()
    return _found_folders[environment]


def _search_folders() -> list[Path]:
    """Return the `tessdata` folders that exist in the usual places, the program's own first."""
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
