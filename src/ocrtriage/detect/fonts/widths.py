"""How wide a font's glyphs are."""

from array import array

from ocrtriage.detect.tuning import MAX_WIDTH_WRITES
from ocrtriage.pdf.lexer import Lexer


class Widths:
    """A font's glyph widths in ems, by code."""

    def __init__(self, default: float) -> None:
        self.default = default
        self.widest = 0.0
        """Of those that are listed."""
        self._size = 0
        self._known = array("f", [0])
        self._writes_left = MAX_WIDTH_WRITES

    def get(self, code: int) -> float:
        return self._known[code] if code < self._size else self.default

    def read(self, data: bytes, unit: float) -> int:
        """Store runs of `first [width ...]` and `first last width`, scaled to ems by `unit`. Returns 0."""
        lexer = Lexer(data)
        first = last = -1
        listing = False
        while self._writes_left > 0 and (kind := lexer.read()):
            if kind == ord("[") or kind == ord("]"):
                listing = kind == ord("[") and first >= 0
                first, last = first if listing else -1, -1
            elif kind != ord("0"):
                first += listing
            elif listing:
                self._put(first, lexer.number * unit)
                first += 1
            elif last >= 0:
                for code in range(first, last + 1):
                    self._put(code, lexer.number * unit)
                first = last = -1
            elif first >= 0:
                last = _code(lexer.number)
            else:
                first = _code(lexer.number)
        return 0

    def _put(self, code: int, width: float) -> int:
        """Store one code's width, growing the table as needed. Returns 0."""
        self._writes_left -= 1
        if code > 0xFFFF:
            return 0
        if code >= self._size:
            size = min(max(2 * code, 256), 0x10000)
            grown = array("f", [self.default]) * size
            grown[: self._size] = self._known[: self._size]
            self._known, self._size = grown, size
        self._known[code] = width
        self.widest = max(self.widest, width)
        return 0


def _code(number: float) -> int:
    return int(min(max(number, 0.0), 65535.0))
