"""L3 for an earlier OCR layer: read some of the rows that it lies on, and look their words up in it."""

import re
from collections.abc import Callable, Iterator, Sequence

from ocrtriage.detect.agreement import count_found, fold, reads_script, script_of, sure_words
from ocrtriage.detect.pixel_check import Covered
from ocrtriage.detect.probe import Probe
from ocrtriage.detect.sight import Line, Sight
from ocrtriage.detect.views import LineCutter
from ocrtriage.evidence import Pixels

_MOST_LINES = 8
_WORD = re.compile(r"\S{3,}")
_HAS_LETTERS = re.compile(r"[A-Za-z].*[A-Za-z]")
# A change of case, a digit or a stray sign in the middle of a word.
_ODD_JOINT = re.compile(r"[a-z][A-Z\d]|\d[A-Za-z]{3}|[A-Z]{2}[a-z]{2}|\w[,;!*^~|{}<>«»]+[A-Za-z]|\w[{}^~|«»]")
_STRAY_SIGNS = re.compile(r"(?<=[A-Za-z])[*^~|{}<>«»]+(?=[A-Za-z])")
_USUAL_ODDITY, _MOST_USUAL_ODDITY = 0.04, 0.15
_FEW_WORDS, _SOME_WORDS, _MANY_WORDS = 3, 6, 18
_FAMILIAR_SHARE, _WORDS_TO_BE_FAMILIAR = 0.45, 30
_MOST_WORDS_KNOWN = 200_000


class LayerChecker:
    """A layer is not read if it is mostly made of words from layers of the same file that passed."""

    def __init__(self, probe: Callable[[], Probe | None]) -> None:
        self._probe = probe
        self._usual_oddity = _USUAL_ODDITY
        self._known: set[str] = set()

    def check(self, sight: Sight, covered: Sequence[Covered], pixels: Pixels) -> None:
        probe = self._probe()
        if probe is None:
            pixels.layer_unchecked = True
            return
        text = sight.canvas.text()
        words = _WORD.findall(text.lower())
        pixels.layer_oddity = _oddity(text)
        odd = pixels.layer_oddity > self._usual_oddity or sight.survey.odd_text
        familiar = sum(map(self._known.__contains__, words))
        if not odd and familiar >= _FAMILIAR_SHARE * max(len(words), _WORDS_TO_BE_FAMILIAR):
            return
        wanted = _MANY_WORDS if odd else _FEW_WORDS if self._known else _SOME_WORDS
        _read(sight, text, covered, probe, wanted, pixels)
        passed = pixels.layer_words_found >= max(0.85 * pixels.layer_words, pixels.layer_words_unsure, 1)
        if passed and len(self._known) < _MOST_WORDS_KNOWN:
            self._known.update(words)
        if pixels.layer_words_found >= max(pixels.layer_words, _MANY_WORDS):  # odd, but rightly so
            self._usual_oddity = max(self._usual_oddity, min(1.5 * pixels.layer_oddity, _MOST_USUAL_ODDITY))


def _oddity(text: str) -> float:
    words = list(filter(_HAS_LETTERS.search, _WORD.findall(text)))
    odd = sum(1 for word in words if _ODD_JOINT.search(word))
    return round(max(odd - 1, 0) / max(len(words), 10), 3)  # one proves nothing


def _read(
    sight: Sight, text: str, covered: Sequence[Covered], probe: Probe, wanted: int, pixels: Pixels
) -> None:
    """Count the words read, and those of them that the text has. Each slip calls for more."""
    folded = fold(_STRAY_SIGNS.sub("þ", text))  # they part a word for those who search it
    known_script = reads_script(probe.languages, script_of(text))
    cutter = LineCutter(sight)
    for step, place in enumerate(_spread_over(covered)):
        read = probe.read(cutter.cut(_line_of(place), place.region))
        read = read[:-1] or read  # the last word may be cut in two
        sure = sure_words(read)
        if known_script:
            pixels.layer_words_unsure += sum(len(fold(word.text)) >= 3 for word in read) - len(sure)
        else:
            sure = [word for word in sure if len(word) >= 5 and word.isalpha()]
        pixels.layer_words += len(sure)
        pixels.layer_words_found += count_found(sure, folded)
        if _has_read_enough(pixels, wanted, step + 1) or (
            not known_script and step and not pixels.layer_words
        ):
            break


def _has_read_enough(pixels: Pixels, wanted: int, lines: int) -> bool:
    lacking = pixels.layer_words - pixels.layer_words_found
    clearly_bad = lacking >= 4 + pixels.layer_words_found // 2
    illegible = pixels.layer_words_unsure >= 8 + 2 * pixels.layer_words
    if clearly_bad or illegible or (not lacking and lines >= wanted):
        return True
    return pixels.layer_words >= wanted + 5 * lacking + pixels.layer_words_unsure // 2


def _spread_over(covered: Sequence[Covered]) -> Iterator[Covered]:
    """Long rows from all over the page."""
    longest = sorted(covered, key=lambda place: -place.row.letters)
    half = longest[0].row.letters // 2 if longest else 0
    longest = [
        place for index, place in enumerate(longest) if place.row.letters >= half or index < _MOST_LINES
    ]
    longest.sort(key=lambda place: place.row.y0)
    steps = range(_MOST_LINES if longest else 0)
    for index in dict.fromkeys(int(len(longest) * ((0.3 + 0.382 * step) % 1)) for step in steps):
        yield longest[index]


def _line_of(place: Covered) -> Line:
    """The text that lies on a row says which way it reads."""
    row, span, _ = place
    backwards = (row.x1 - row.x0) * (span.x1 - span.x0) + (row.y1 - row.y0) * (span.y1 - span.y0) < 0
    ends = (row.x1, row.y1, row.x0, row.y0) if backwards else (row.x0, row.y0, row.x1, row.y1)
    return Line(*ends, 1.75 * row.height).shortened()
