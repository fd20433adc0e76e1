"""The drawn lines of an upright page."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from ocrtriage.layout.spans import Frame
from ocrtriage.model.layout import Rule

NEAR = 2.5  # points


class Stroke(NamedTuple):
    at: float
    """Its y if it runs across, and its x if it runs down."""
    start: float
    end: float


class Rules(NamedTuple):
    """Each list is sorted."""

    across: list[Stroke]
    down: list[Stroke]

    def across_between(self, top: float, bottom: float) -> list[Stroke]:
        return between(self.across, top, bottom)


def between(strokes: list[Stroke], low: float, high: float) -> list[Stroke]:
    return strokes[bisect_left(strokes, (low,)) : bisect_right(strokes, (high,))]


def upright_rules(rules: Iterable[Rule], frame: Frame) -> Rules:
    """Turn rules into the frame's coordinates, sort them into across and down, and join their pieces."""
    across, down = [], []
    for x0, y0, x1, y1 in rules:
        (x0, y0), (x1, y1) = frame.point(x0, y0), frame.point(x1, y1)
        if abs(x1 - x0) > abs(y1 - y0):
            across.append(((y0 + y1) / 2, x0, x1) if x0 < x1 else ((y0 + y1) / 2, x1, x0))
        else:
            down.append(((x0 + x1) / 2, y0, y1) if y0 < y1 else ((x0 + x1) / 2, y1, y0))
    return Rules(_joined(across), _joined(down))


def _joined(pieces: list[tuple[float, float, float]]) -> list[Stroke]:
    """Join pieces that touch on one line into strokes. Most programs draw a table's rules cell by cell."""
    levels: dict[float, list[tuple[float, float]]] = {}
    level = None
    for at, start, end in sorted(pieces):
        if level is None or at - level > NEAR:
            level = at
        levels.setdefault(level, []).append((start, end))
    strokes = []
    for at, stretches in levels.items():
        stretches.sort()
        first, last = stretches[0]
        for start, end in stretches:
            if start > last + NEAR:
                strokes.append(Stroke(at, first, last))
                first = start
            if end > last:
                last = end
        strokes.append(Stroke(at, first, last))
    return strokes
