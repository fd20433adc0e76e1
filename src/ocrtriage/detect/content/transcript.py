"""A page's text as PDFium will give it, spaces and all, with the glyph behind each character.

Compiled without bounds checks: `_put` makes room before it writes.
"""

import sys
from array import array

from ocrtriage.detect.fonts.characters import CharClass
from ocrtriage.detect.fonts.cmap import REPLACEMENT
from ocrtriage.detect.fonts.font import Font
from ocrtriage.detect.fonts.glyph_table import GlyphTable
from ocrtriage.detect.tuning import BLANK_MAX_WIDTH, LINE_MAX_RISE, MAX_PAGE_CHARS, OVERPRINT_REACH

_BLANK, _LOST = CharClass.BLANK, CharClass.LOST
_REPLACEMENT = REPLACEMENT
_UTF_32 = f"utf-32-{sys.byteorder[0]}e"


class Transcript:
    """Builds a page's text, predicting PDFium's spaces. Positions are in points, and widths in ems."""

    def __init__(self, table: GlyphTable) -> None:
        self.table = table
        self.length = 0
        self.overrun = False
        self.right_to_left = 0
        """Letters, which PDFium puts in an order of its own."""
        self._capacity = 0
        self._point_store, self._glyph_store = array("I"), array("I")
        self._last_glyph = 0
        self._last_width = self._last_em = self._x = self._y = self._em_x = self._em_y = 0.0

    def strings(self) -> tuple[str, str]:
        """The text and its glyphs, of equal length. A space that PDFium adds is one in both."""
        return (
            self._point_store[: self.length].tobytes().decode(_UTF_32, "replace"),
            self._glyph_store[: self.length].tobytes().decode(_UTF_32, "replace"),
        )

    def begin(self, font: Font, code: int, width: float, x: float, y: float, joined: bool) -> bool:
        """Start a string at (x, y), adding the space or line break that PDFium would put before it.

        Returns False if its first glyph is the last one again, printed over for boldness. `joined` says that
        only kerning separates it from the last string.
        """
        square = self._em_x * self._em_x + self._em_y * self._em_y
        if not square > 0:
            self._part(ord("\n"))
            return True
        along = ((x - self._x) * self._em_x + (y - self._y) * self._em_y) / square
        across = ((x - self._x) * self._em_y - (y - self._y) * self._em_x) / square
        if abs(across) > LINE_MAX_RISE * self._last_em:
            self._part(ord("\n"))
        elif joined:
            if along >= self.least_space(font, width):
                self._part(ord(" "))
        elif abs(along + self._last_width) < OVERPRINT_REACH * self._last_width:
            return self._glyph(font, code) != self._last_glyph
        else:
            widest = max(width, self._last_width)
            least = widest / (2 if widest < 0.4 else 4 if widest < 0.7 else 5 if widest < 0.8 else 6)
            back = 2 * self._last_width + (width if _is_right_to_left(font.point(code)) else 0)
            if along > least or along < -least - back:
                self._part(ord(" "))
        return True

    def least_space(self, font: Font, width: float) -> float:
        """The gap inside a string from which PDFium puts a space before a glyph of this width."""
        if 0 < font.space_width <= 1 / 3.0:
            return font.space_width / 2
        return width / (2 if width < 0.3 else 4 if width < 0.5 else 5 if width < 0.7 else 6)

    def end(self, x: float, y: float, em_x: float, em_y: float) -> None:
        """Record where the string's last glyph ends, and the vector of one em along its line."""
        self._x, self._y, self._em_x, self._em_y = x, y, em_x, em_y

    def add(self, font: Font, code: int, kind: int, width: float, hidden: bool) -> int:
        """Append the characters that a code extracts as. `kind` is their `CharClass`. Returns 0."""
        point = font.point(code)
        glyph = self._last_glyph = self._glyph(font, code)
        self._last_width = width
        self._last_em = max(2 * width, self._last_em / 2) if font.sized_by_widths else 1.0
        if hidden:
            glyph = ord("_")
        if kind == _BLANK and not _is_joiner(point):
            doubted = point < ord(" ") or (point == ord(" ") and font.points.spaces > 1)
            if not doubted or code == ord(" ") or width <= BLANK_MAX_WIDTH:
                length = self.length
                self._part(ord(" "))
                if self.length > length and code != ord(" ") and not hidden:  # it may show a narrow letter
                    self._glyphs[length] = glyph
                return 0
            kind = _LOST
        self.right_to_left += _is_right_to_left(point)
        if kind == _LOST:
            return self._put(_REPLACEMENT, glyph)
        if font.points.is_long(code):
            for char in font.points.longer[code]:
                self._put(ord(char), glyph)
            return 0
        return self._put(point, glyph)

    def add_space(self) -> int:
        return self._part(ord(" "))

    def _glyph(self, font: Font, code: int) -> int:
        """Return the code's number in the glyph table, adding its block if that is new."""
        high = code >> 8 & 255
        if font.blocks[high] == 0:
            font.blocks[high] = self.table.add_block(font, high)
        return font.blocks[high] | code & 255

    def _part(self, blank: int) -> int:
        """Append a space or a line break, unless one is there. A break replaces a space. Returns 0."""
        if self.length == 0:
            return 0
        last = self._points[self.length - 1]
        if last == ord("\n") or last == blank:
            return 0
        if last == ord(" "):
            self.length -= 1
        return self._put(blank, blank)

    def _put(self, point: int, glyph: int) -> int:
        """Append one character and its glyph, or set `overrun` if the page is full. Returns 0."""
        if self.length >= self._capacity:
            if self.length >= MAX_PAGE_CHARS:
                self.overrun = True
                return 0
            more = array("I", [0]) * max(self._capacity, 4096)
            self._point_store, self._glyph_store = self._point_store + more, self._glyph_store + more
            self._points, self._glyphs = self._point_store, self._glyph_store
            self._capacity = len(self._point_store)
        self._points[self.length], self._glyphs[self.length] = point, glyph
        self.length += 1
        return 0


def _is_right_to_left(point: int) -> bool:
    return 0x5D0 <= point < 0x900 or 0xFB1D <= point < 0xFE00 or 0xFE70 <= point < 0xFEFD


def _is_joiner(point: int) -> bool:
    return point == 0xAD or point == 0x200C or point == 0x200D
