"""Where the lines of a level page are: by its rows of marks, or by PP-OCR's detector."""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ocrtriage.recognition.components import Components, least_rectangle
from ocrtriage.recognition.marks import INK, Box, Boxes, Pixels, runs_of
from ocrtriage.recognition.networks import start_session
from ocrtriage.recognition.pictures import resized, warped

_STRIDE = 32  # the detector takes sides that are multiples of this
_LETTER_PIXELS, _LEAST_SIDE, _MOST_PIXELS = 8.0, 960, 2_500_000  # in the picture that it is given
_VALLEY, _LOWEST_ROW, MARGIN = 0.2, 0.45, 0.17  # of a row's usual ink; of a letter's height; of a row's
_BLANK = 1.5  # letter heights that are kept around ink
_LIKE_HEIGHTS, _OUT_OF_LINE = 1.4, 0.15
_ON_A_LINE, _SURE_LINE, _GROWTH = 0.3, 0.5, 1.6


class LineBox(NamedTuple):
    """Around a line's ink, in pixels."""

    x: float
    y: float
    """Its centre."""
    length: float
    height: float
    angle: float = 0
    """Degrees anticlockwise from upright."""

    @classmethod
    def around(cls, box: Box) -> "LineBox":
        return cls((box.left + box.right) / 2, (box.top + box.bottom) / 2, box.width, box.height)

    @property
    def direction(self) -> tuple[float, float]:
        return math.cos(math.radians(self.angle)), -math.sin(math.radians(self.angle))

    def turned(self, degrees: float) -> "LineBox":
        """The same place, read in another direction."""
        sides = (self.height, self.length) if degrees % 180 else (self.length, self.height)
        return LineBox(self.x, self.y, *sides, (self.angle + degrees) % 360)

    def part(self, start: float, end: float) -> "LineBox":
        """Return the part from `start` to `end`, in pixels along the line."""
        (dx, dy), shift = self.direction, (start + end - self.length) / 2
        return self._replace(x=self.x + shift * dx, y=self.y + shift * dy, length=end - start)

    def within(self, part: Box) -> "LineBox":
        """Convert a box in this line's `strip` to a `LineBox` on the page."""
        (dx, dy), down = self.direction, (part.top + part.bottom - round(self.height)) / 2
        box = self.part(part.left, part.right)
        return box._replace(x=box.x - down * dy, y=box.y + down * dx, height=part.height)

    def padded(self) -> "LineBox":
        """Return the box with the margin around its ink that the networks expect."""
        return self._replace(length=self.length + 0.8 * self.height, height=self.height * (1 + 2 * MARGIN))

    def strip(self, pixels: Pixels) -> Pixels:
        """Cut the line out of the page's pixels, level and upright."""
        (dx, dy), width, height = self.direction, max(round(self.length), 1), max(round(self.height), 1)
        x, y = self.x - (width * dx - height * dy) / 2, self.y - (width * dy + height * dx) / 2
        x, y = round(x + (dx - dy - 1) / 2), round(y + (dy + dx - 1) / 2)  # whole pixels need no blurring
        return warped(pixels, np.array([[dx, -dy, x], [dy, dx, y]]), width, height)

    def on_ink(self, ink: Pixels, start: float, end: float) -> "LineBox | None":
        """Return the tight box of the ink from `start` to `end`, or None. `ink` is a mask of its `strip`."""
        first, part = max(round(start), 0), ink[:, max(round(start), 0) : max(round(end), 0)]
        if not len(columns := np.flatnonzero(part[len(ink) // 5 : -(len(ink) // 5) or None].any(axis=0))):
            return None
        bands = runs_of(part.any(axis=1))
        # What reaches in from the next line ends at the strip's edge.
        own = bands[
            (bands[:, 1] > len(ink) // 5) & (bands[:, 0] < len(ink) - len(ink) // 5)
            | (bands[:, 0] > 0) & (bands[:, 1] < len(ink))
        ]
        return self.within(
            Box(first + int(columns[0]), int(own[0, 0]), first + int(columns[-1]) + 1, int(own[-1, 1]))
        )

    def rows(self, pixels: Pixels, letter_height: float) -> list["LineBox"]:
        """The rows of ink within it. The detector takes dense lines, or a column of figures, for one line."""
        ink = self.strip(pixels) < INK
        profile, rows = ink.sum(axis=1), []
        level = _VALLEY * np.median(profile[profile > 0]) if profile.any() else 0
        bands = runs_of(profile > level)
        usual = np.median(np.diff(bands)) if len(bands) else 0
        for top, bottom in bands.tolist():
            if bottom - top >= max(_LOWEST_ROW * letter_height, 0.6 * usual):
                left, right = np.flatnonzero(ink[top:bottom].any(axis=0))[[0, -1]].tolist()
                rows.append(self.within(Box(left, top - 1, right + 1, bottom + 1)).padded())
        return rows


def joined_where_touching(boxes: Sequence[LineBox]) -> list[LineBox]:
    """Merge overlapping pieces of one line, since each would read the other's edge.

    All boxes must run about the same way.
    """
    dx, dy = boxes[0]._replace(angle=90 * round(boxes[0].angle / 90)).direction if boxes else (1, 0)
    lines: list[LineBox] = []
    ends = np.empty(len(boxes))  # how far along the page each line reaches
    for box in sorted(boxes, key=lambda box: box.x * dx + box.y * dy - box.length / 2):
        start = box.x * dx + box.y * dy - box.length / 2
        reaching = np.flatnonzero(ends[: len(lines)] > start).tolist()
        at = next((at for at in reaching if _is_in_line(lines[at], box)), len(lines))
        whole = _around_both(lines[at], box) if at < len(lines) else box
        lines[at : at + 1], ends[at] = [whole], whole.x * dx + whole.y * dy + whole.length / 2
    return lines


def _around_both(*boxes: LineBox) -> LineBox:
    """Return the box around two, along the longer one, whose slope is surer."""
    other, line = sorted(boxes, key=lambda box: box.length)
    middle = _offset(line, other)[0] + line.length / 2
    whole = line.part(min(0, middle - other.length / 2), max(line.length, middle + other.length / 2))
    return whole._replace(height=max(line.height, other.height))


def _offset(line: LineBox, other: LineBox) -> tuple[float, float]:
    """The offset from one line's centre to the other's: along the first, and across it."""
    (dx, dy), x, y = line.direction, other.x - line.x, other.y - line.y
    return x * dx + y * dy, y * dx - x * dy


def _is_in_line(line: LineBox, other: LineBox) -> bool:
    low, high = sorted((line.height, other.height))
    return (
        abs(line.x - other.x) + abs(line.y - other.y) < line.length + other.length
        and high < _LIKE_HEIGHTS * low
        and abs(_offset(line, other)[1]) < _OUT_OF_LINE * high
        and abs((line.angle - other.angle + 180) % 360 - 180) < 2
    )


class LineDetector:
    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def _session(self) -> Any:
        return start_session(self._path, self._path)

    @staticmethod
    @cache
    def load(path: Path) -> "LineDetector":
        return LineDetector(path)

    def find(self, grey: Pixels, marks: Boxes, letter_height: float) -> list[LineBox]:
        """Find the page's lines with PP-OCR's detector.

        Angles are from -45 to 45, so a line that runs up or down is higher than it is long.
        """
        # Letters that run together make the usual one seem larger than it is.
        scale = max(_LETTER_PIXELS / letter_height, min(0.7, _LEAST_SIDE / max(grey.shape)))
        scale = min(scale, math.sqrt(_MOST_PIXELS / grey.size))
        size = [max(1, round(side * scale / _STRIDE)) * _STRIDE for side in grey.shape[::-1]]
        stretch = np.array(grey.shape[::-1]) / size
        # Its time goes by the area, so bands that are far from any ink but specks are cut out.
        inked = marks[(marks[:, 2:] - marks[:, :2]).max(axis=1) >= _LOWEST_ROW * letter_height]
        near = (inked + _BLANK * letter_height * np.array([-1, -1, 1, 1])) / np.tile(stretch, 2)
        columns, rows = (_covered(near[:, axis::2], size[axis]) for axis in (0, 1))
        small = resized(grey, *size)[rows][:, columns] / np.float32(127.5) - 1
        chances = self._session.run(None, {"x": np.stack([small] * 3)[None]})[0][0, 0]
        cores, found = Components(marked := chances > _ON_A_LINE), []
        for label, part in enumerate(map(Box._make, cores.boxes().tolist())):
            if min(part.width, part.height) >= 2 and part.of(chances)[part.of(marked)].mean() >= _SURE_LINE:
                x, y = cores.hull(label).T
                found.append(_grown((np.column_stack([columns[x], rows[y]]) + 0.5) * stretch, stretch.mean()))
        return found


def _covered(spans: Boxes, size: int) -> Boxes:
    """The places that the spans cover, and as many of the nearest others as fill the last stride."""
    is_near, places = np.zeros(size, bool), np.arange(size)
    for start, end in spans.clip(0).astype(int).tolist():
        is_near[start : end + 1] = True
    before = np.maximum.accumulate(np.where(is_near, places, -size))
    after = np.minimum.accumulate(np.where(is_near, places, 2 * size)[::-1])[::-1]
    distances = np.minimum(places - before, after - places)
    count = -(-max(int(is_near.sum()), 1) // _STRIDE) * _STRIDE
    return np.sort(np.argsort(distances, kind="stable")[:count])


def _grown(points: Pixels, pixel: float) -> LineBox:
    """Return a line's box from the hull of its core, which is all that the detector marks.

    `pixel` is the size of one of the detector's pixels on the page.
    """
    x, y, length, height, slope = least_rectangle(points)
    quarters = round(slope / 90)
    length, height = (height, length) if quarters % 2 else (length, height)
    if max(length, height) < 3 * min(length, height):  # the slope of a short one says nothing
        (x, y), (length, height) = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0)
        slope = 90 * quarters
    length, height = length + pixel, height + pixel
    growth = _GROWTH * length * height / (length + height)
    return LineBox(
        float(x), float(y), float(length + growth), float(height + growth), float(90 * quarters - slope)
    )
