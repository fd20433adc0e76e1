"""A font, as far as the scanner needs it."""

from collections.abc import Hashable
from typing import Any

from ocrtriage.detect.fonts.cmap import CodeMap
from ocrtriage.detect.fonts.widths import Widths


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
        self.corroborated = True
        """The digits stand where fonts usually have them."""
        self.damaged = False
        self.widths: Widths | None = None
        """Read only for the pages whose text must be located exactly."""
        self.sized_by_widths = False
        """Its units are arbitrary, so only its widths tell how large it is."""

    def point(self, code: int) -> int:
        return self.points.get(code) or self.unmapped or code
