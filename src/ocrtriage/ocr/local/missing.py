"""Name the data that a page needs, where none that is installed reads its script."""

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from ocrtriage.language.binding import TessApi, library
from ocrtriage.language.identify import language_of
from ocrtriage.language.names import SCRIPT_DATA, languages_in
from ocrtriage.language.tessdata import find_data
from ocrtriage.ocr.local.line_reader import ReadLine, legibility
from ocrtriage.recognition.prepared import Prepared

_ILLEGIBLE, _SURE_SCRIPT, _SCRIPT_LINES = 0.4, 1.0, 8
_DPI_A_LETTER_PIXEL = 11  # what the letters' size would mean if they were of 11 points
_SCRIPT_NAMES = {"Korean": "Hangul", "Hiragana": "Japanese", "Katakana": "Japanese"}
_SIMPLIFIED, _TRADITIONAL = "chi_sim", "chi_tra"


def missing_language(page: Prepared, lines: Sequence[ReadLine], installed: Collection[str]) -> str | None:
    """Name the Tesseract data that the page needs and lacks. None if there is none, or it cannot be told."""
    # That is the commonest language of the illegible lines' script, or the data that tells scripts.
    chinese = " ".join(line.text for line in lines if line.language == _SIMPLIFIED)
    if _TRADITIONAL not in installed and chinese and language_of(chinese) == _TRADITIONAL:
        return _TRADITIONAL
    long = [line for line in lines if line.is_long]
    illegible = [line for line in long if legibility([line]) < _ILLEGIBLE]
    if len(illegible) < max(1, min(2, len(long))):
        return None
    is_most = 2 * len(illegible) > len(long)
    if not find_data([SCRIPT_DATA])[0]:
        return SCRIPT_DATA if is_most else None
    if library() is None:
        return None
    strips = [line.box.strip(page.pixels) for line in illegible[:_SCRIPT_LINES]]
    width = max(strip.shape[1] for strip in strips)
    sheet = np.vstack([np.pad(s, ((8, 8), (0, width - s.shape[1])), constant_values=255) for s in strips])
    _script_finder().show(sheet.tobytes(), width, len(sheet), _DPI_A_LETTER_PIXEL * page.height)
    found = _script_finder().orientation()
    # Damaged lines of a legible page look like some script too.
    if not found or found.script_confidence < _SURE_SCRIPT * (1 if len(strips) > 4 and is_most else 2.5):
        return None
    languages = languages_in(_SCRIPT_NAMES.get(found.script, found.script))
    return languages[0] if languages and set(languages).isdisjoint(installed) else None


@cache
def _script_finder() -> TessApi:
    return TessApi([SCRIPT_DATA], "OSD_ONLY")
