"""A font, as far as the scanner needs it."""

from collections.abc import Hashable
from typing import Any

from ocrtriage.detect.fonts.cmap import CodeMap
from ocrtriage.detect.fonts.widths import Widths

_TRUETYPE_SHIFT = 29  # from a glyph's number to its character, in the order that most fonts keep


class Font:
    def __init__(
        self,
        key: Hashable,
        source: Any,
        points: CodeMap,
        code_lengths: bytes,
        unmapped: int = 0,
        vertical: bool = False,
    ) -> None:
        if len(code_lengths) != 256 or 0 in code_lengths:
            raise ValueError("every first byte needs a code length")
        self.key = key
        self.source = source
        """The font's dictionary."""
        self.points = points
        self.code_lengths = code_lengths
        self.unmapped = unmapped
        """What a code outside the map extracts as; 0 for the code itself, which is PDFium's last resort."""
        self.vertical = vertical
        self.certain = False
        """The glyph is chosen by the character that is extracted, so the two cannot differ."""
        self.damaged = False
        self.widths: Widths | None = None
        """Not read at depth 2."""
        self.sized_by_widths = False
        """Its units are arbitrary, so only its widths tell how large it is."""
        self.drawn_width = 0.0
        """In ems, of a Type 3 font's box or widest glyph."""
        self.space_width = 0.0
        """Of the glyph that extracts as a space, once the widths are read."""
        self.predictable = True
        """Otherwise PDFium maps its codes by tables that only it has."""
        self.blocks = [0] * 256
        """By a code's high byte, where the file's `GlyphTable` has it."""

    def point(self, code: int) -> int:
        return self.points.get(code) or self.unmapped or code

    def is_in_place(self, code: int) -> bool:
        """Whether the code is its character's usual one, by ASCII or by TrueType's glyph order.

        A wrong map seldom keeps to those.
        """
        point = self.point(code)
        if point > ord("~") or self.points.is_long(code):
            return False
        usual = code == point or code == point - _TRUETYPE_SHIFT
        if not ord("0") <= point <= ord("9"):
            return usual
        zero = code - (point - ord("0"))
        for digit in range(10):
            found = self.points.get(zero + digit)
            if found != ord("0") + digit and (found or not usual):
                return False
        return True
