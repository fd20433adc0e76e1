"""Number a file's glyphs, so that a page's can be held and compared as a string."""

from ocrtriage.detect.fonts.cmap import REPLACEMENT, CodeMap
from ocrtriage.detect.fonts.font import Font

HIDDEN = "_"
"""Stands for every glyph that is not drawn."""

_FIRST_BLOCK, _BLOCKS = 0x100, 0x1000  # all that lies past the surrogates
FIRST_GLYPH = _FIRST_BLOCK << 8


class GlyphTable:
    """Each block of 256 codes of a font gets a block of 256 characters."""

    def __init__(self) -> None:
        self.blocks: list[tuple[Font, int]] = []
        """Each one's font and first code."""
        self._by_character: dict[Font, Font] = {}
        self._character_blocks: dict[tuple[Font, int], int] = {}
        self.overrun = False

    @property
    def size(self) -> int:
        return len(self.blocks) << 8

    @property
    def is_crowded(self) -> bool:
        return len(self.blocks) * 2 > _BLOCKS

    def add_block(self, font: Font, high: int) -> int:
        """Allot numbers to the font's 256 codes with this high byte, and return the first."""
        if len(self.blocks) < _BLOCKS:
            self.blocks.append((font, high << 8))
        else:
            self.overrun = True
        return (_FIRST_BLOCK + len(self.blocks) - 1) << 8

    def glyph(self, font: Font, char: str) -> str:
        """Return a stand-in glyph for a character that PDFium gave, whose code in the font is unknown."""
        if font not in self._by_character:
            self._by_character[font] = Font(
                (font.key, "by character"), None, CodeMap(), font.code_lengths, REPLACEMENT
            )
            self._by_character[font].certain = font.certain
        key = self._by_character[font], min(ord(char), 0xFFFF) >> 8
        if key not in self._character_blocks:
            self._character_blocks[key] = self.add_block(*key)
        return chr(self._character_blocks[key] | ord(char) & 255)

    def font(self, glyph: str) -> Font:
        return self.blocks[(ord(glyph) >> 8) - _FIRST_BLOCK][0]

    def code(self, glyph: str) -> int:
        return self.blocks[(ord(glyph) >> 8) - _FIRST_BLOCK][1] | ord(glyph) & 255

    def is_in_place(self, glyph: str) -> bool:
        return self.font(glyph).is_in_place(self.code(glyph))

    @staticmethod
    def block_of(glyph: str) -> list[str]:
        """The font's glyphs whose codes have the same high byte."""
        return [chr(ord(glyph) & ~255 | low) for low in range(256)]
