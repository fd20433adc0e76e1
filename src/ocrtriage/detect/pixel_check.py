"""L3 for pictures: weigh the rows of ink on a page against the text that lies on them."""

import math
from collections.abc import Hashable
from typing import NamedTuple

from ocrtriage.detect.agreement import count_found, fold, reads_script, script_of, sure_words
from ocrtriage.detect.content.text import Span
from ocrtriage.detect.ink.cover import cover
from ocrtriage.detect.ink.rows import Ink, Row
from ocrtriage.detect.probe import Probe
from ocrtriage.detect.regions import Region
from ocrtriage.detect.sight import Line, Sight
from ocrtriage.detect.survey import as_shares
from ocrtriage.detect.views import ink_in
from ocrtriage.evidence import Box, Pixels

_ROWS_KEPT = 30
_REGIONS_REMEMBERED = 256
_BUSY = 0.06
_LAYER_LINES = 8


class Look(NamedTuple):
    pixels: Pixels
    covered: list[tuple[Row, Span]]


class PixelChecker:
    """A picture that stands in the same place on many pages is looked at once."""

    def __init__(self) -> None:
        self._seen: dict[Hashable, Ink] = {}

    def look(self, sight: Sight) -> Look:
        pixels, covered, loose_rows = Pixels(), [], []
        outlined = 0
        for region in sight.survey.regions or [
            Region((0, 0, sight.survey.page.width, sight.survey.page.height), shapes=1)
        ]:
            ink = self._ink_in(region, sight)
            pixels.marks += ink.marks
            pixels.pictorial |= ink.toned_share > _BUSY or bool(region.shapes)
            for row in ink.rows:
                loose, longest, span = cover(row, sight.spans)
                pixels.loose_letters += loose
                pixels.covered_letters += row.letters - loose
                pixels.longest_loose_row = max(pixels.longest_loose_row, longest)
                outlined += (
                    loose
                    if region.shapes * 4 > sum(row.letters for row in ink.rows[:1]) and not region.images
                    else 0
                )
                if span is not None and loose * 4 < row.letters:
                    covered.append((row, span))
                elif loose:
                    loose_rows.append(row)
        pixels.outlined = outlined * 2 > pixels.loose_letters
        loose_rows.sort(key=lambda row: -row.letters)
        pixels.loose_rows = tuple(_box_of(row, sight) for row in loose_rows[:_ROWS_KEPT])
        return Look(pixels, covered)

    def _ink_in(self, region: Region, sight: Sight) -> Ink:
        key = (
            region.box,
            region.shapes,
            tuple((placed.image.key, placed.matrix) for placed in region.images),
        )
        if key not in self._seen:
            if len(self._seen) >= _REGIONS_REMEMBERED:
                self._seen.clear()
            self._seen[key] = ink_in(region, sight)
        return self._seen[key]


def read_layer(sight: Sight, covered: list[tuple[Row, Span]], probe: Probe) -> tuple[int, int]:
    """Read rows from all over the page: how many words, and how many of them its text has."""
    text = sight.canvas.text()
    folded = fold(text)
    known_script = reads_script(probe.languages, script_of(text))
    longest = sorted(covered, key=lambda pair: -pair[0].letters)[: max(len(covered) // 2, _LAYER_LINES)]
    longest.sort(key=lambda pair: pair[0].y0)
    words = found = 0
    for step, place in enumerate(
        dict.fromkeys(int(len(longest) * ((0.3 + 0.382 * n) % 1)) for n in range(_LAYER_LINES))
        if longest
        else ()
    ):
        raw = probe.read(sight.draw_line(_line_of(*longest[place])))
        read = sure_words(raw[:-1] or raw)
        if not known_script:
            read = [word for word in read if len(word) >= 5 and word.isalpha()]
        words += len(read)
        found += count_found(read, folded)
        if (
            words >= 6 + 6 * (words - found)
            or (words - found >= 6 + found)
            or (not known_script and step >= 1 and not words)
        ):
            break
    return words, found


def _line_of(row: Row, span: Span) -> Line:
    """The text that lies on a row says which way it reads."""
    backwards = (row.x1 - row.x0) * (span.x1 - span.x0) + (row.y1 - row.y0) * (span.y1 - span.y0) < 0
    ends = (row.x1, row.y1, row.x0, row.y0) if backwards else (row.x0, row.y0, row.x1, row.y1)
    return Line(*ends, 1.75 * row.height).shortened()


def _box_of(row: Row, sight: Sight) -> Box:
    length = math.hypot(row.x1 - row.x0, row.y1 - row.y0) or 1
    across, down = (0.7 * row.height * abs(run) / length for run in (row.y1 - row.y0, row.x1 - row.x0))
    (left, right), (top, bottom) = sorted((row.x0, row.x1)), sorted((row.y0, row.y1))
    return as_shares((left - across, top - down, right + across, bottom + down), sight.survey.page)
