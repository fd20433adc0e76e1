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
_FAMILIAR_SHARE, _WORDS_TO_BE_FAMILIAR = 0.55, 30
_MOST_WORDS_KNOWN = 200_000


class LayerChecker:
    """A layer is not read if it is mostly made of words from layers of the same file that passed."""

    def __init__(self, probe: Callable[[], Probe | None]) -> None:
        self._probe = probe
        self._known: set[str] = set()

    def check(self, sight: Sight, covered: Sequence[Covered], pixels: Pixels) -> None:
        probe = self._probe()
        if probe is None:
            pixels.layer_unchecked = True
            return
        text = sight.canvas.text()
        words = _WORD.findall(text.lower())
        familiar = sum(map(self._known.__contains__, words))
        if familiar >= _FAMILIAR_SHARE * max(len(words), _WORDS_TO_BE_FAMILIAR):
            return
        wanted = 3 if self._known and not sight.survey.odd_text else 6
        pixels.layer_words, pixels.layer_words_found = _read(sight, covered, text, probe, wanted)
        passed = pixels.layer_words_found >= max(0.85 * pixels.layer_words, 1)
        if passed and len(self._known) < _MOST_WORDS_KNOWN:
            self._known.update(words)


def _read(sight: Sight, covered: Sequence[Covered], text: str, probe: Probe, wanted: int) -> tuple[int, int]:
    """How many words were read, and how many of them the text has. Each that it lacks calls for more."""
    folded = fold(text)
    known_script = reads_script(probe.languages, script_of(text))
    cutter = LineCutter(sight)
    words = found = 0
    for step, place in enumerate(_spread_over(covered)):
        raw = probe.read(cutter.cut(_line_of(place), place.region))
        read = sure_words(raw[:-1] or raw)  # the last word may be cut in two
        if not known_script:
            read = [word for word in read if len(word) >= 5 and word.isalpha()]
        words += len(read)
        found += count_found(read, folded)
        lacking = words - found
        if words >= wanted + 6 * lacking or lacking >= 6 + found or (not known_script and step and not words):
            break
    return words, found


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
