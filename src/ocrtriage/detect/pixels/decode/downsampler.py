"""Shrink black-and-white images onto one grey picture, in time that grows with their edges, not their pixels.

Compiled without bounds checks: `place` keeps the window inside the output, and clamps each edge to it.
"""

from array import array

from ocrtriage.detect.tuning import OVERPRINT_GRAY

UNIT = 128
"""Steps in a pixel, across and down."""


class BilevelDownsampler:
    """Sums bilevel rows into a grey picture. Each cell holds the change in ink from the one to its left."""

    def __init__(self, width: int, height: int) -> None:
        if width < 1 or height < 1:
            raise ValueError("the output needs pixels")
        self.width, self.height = width, height
        self._cells = array("i", [0]) * ((width + 2) * height)
        self.place((0, 0, 1, 1), (0, 0, width, height), False)

    def place(self, fit: tuple[float, ...], window: tuple[float, ...], inverted: bool) -> None:
        """Put the next image's first pixel at `fit[:2]`, with pixels of size `fit[2:]`, inside a window."""
        self._x, self._y, self._across, self._down = [UNIT * value for value in fit]
        self._left, self._right = [round(UNIT * min(max(0, edge), self.width)) for edge in window[0::2]]
        self._top, self._bottom = [round(UNIT * min(max(0, edge), self.height)) for edge in window[1::2]]
        self._inverted = inverted

    def add_row(self, y: int, changes: "array[int]", count: int, width: int) -> None:
        """Add an image's row, given as the columns where it turns from white to black and back."""
        one = _clamp(self._y + y * self._down, self._top, self._bottom)
        other = _clamp(self._y + (y + 1) * self._down, self._top, self._bottom)
        top, bottom = min(one, other), max(one, other)
        while top < bottom:
            row = top // UNIT
            weight = min(bottom, (row + 1) * UNIT) - top
            top += weight
            start = row * (self.width + 2)
            if self._across < 0:
                weight = -weight
            if self._inverted:
                self._add_edge(start, 0, weight)
                weight = -weight
            for index in range(count):
                self._add_edge(start, changes[index], weight)
                weight = -weight
            if (count & 1) != self._inverted:
                self._add_edge(start, width, weight)

    def _add_edge(self, start: int, column: int, weight: int) -> None:
        x = _clamp(self._x + column * self._across, self._left, self._right)
        self._cells[start + x // UNIT] += weight * (UNIT - x % UNIT)
        self._cells[start + x // UNIT + 1] += weight * (x % UNIT)

    def add_bits(self, bits: bytes, width: int, height: int) -> None:
        """Add an image of packed rows, in which 0 is black."""
        stride = (width + 7) // 8
        if width < 1 or len(bits) < stride * height:
            raise ValueError("the bits do not fill the image")
        changes = array("i", [0]) * width
        for y in range(height):
            count, ground = 0, 255
            for index in range(stride):
                byte = bits[y * stride + index]
                if byte != ground:
                    for bit in range(min(8, width - 8 * index)):
                        if (byte ^ ground) & (128 >> bit):
                            changes[count] = 8 * index + bit
                            count += 1
                            ground ^= 255
            self.add_row(y, changes, count, width)

    def to_bytes(self) -> bytes:
        """Return the grey pixels. Ink upon ink turns lighter, so that writing on a solid ground shows."""
        owner = bytearray(self.width * self.height)
        pixels, cells, width = owner, self._cells, self.width
        for y in range(self.height):
            ink = 0
            for x in range(width):
                ink += cells[y * (width + 2) + x]
                level = ink >> 6
                pixels[y * width + x] = 255 - level if level <= 255 else min(level - 256, OVERPRINT_GRAY)
        return bytes(owner)


def _clamp(value: float, low: int, high: int) -> int:
    if not value > low:
        return low
    if value >= high:
        return high
    return int(value)
