"""A font for text that is there to be extracted, and not to be seen."""

from functools import cache
from io import BytesIO

from pikepdf import Dictionary, Name, Object, Pdf

from ocrtriage.pdf.to_unicode import to_unicode

ADVANCE = 0.5
"""Of every character, in ems."""
ASCENT, DESCENT = 0.79, 0.21
_UNITS = 1000
_NAME = Name.GlyphLessFont


class GlyphlessFont:
    """An invisible font that gives each character a code as it meets it. Call `font` last."""

    def __init__(self) -> None:
        self._codes: dict[str, str] = {}

    def encode(self, text: str) -> str:
        """Encode text as a string for a content stream."""
        return f"<{''.join(self._codes.setdefault(char, f'{len(self._codes) + 1:04x}') for char in text)}>"

    def font(self, pdf: Pdf, *, embedded: bool) -> Object:
        """Build the font's dictionary, for all the characters encoded so far."""
        metrics = Dictionary(
            Type=Name.FontDescriptor,
            FontName=_NAME,
            Flags=32,
            Ascent=round(ASCENT * _UNITS),
            Descent=-round(DESCENT * _UNITS),
            ItalicAngle=0,
            StemV=80,
        )
        glyphs = Dictionary(
            Type=Name.Font, Subtype=Name.CIDFontType2, BaseFont=_NAME, DW=round(ADVANCE * _UNITS)
        )
        if embedded:
            metrics.FontBBox = [0, metrics.Descent, glyphs.DW, metrics.Ascent]
            metrics.CapHeight, metrics.FontFile2 = metrics.Ascent, pdf.make_stream(_program())
            glyphs.CIDToGIDMap = pdf.make_stream(b"\0\1" * (len(self._codes) + 1))
            glyphs.CIDSystemInfo = Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0)
        glyphs.FontDescriptor = pdf.make_indirect(metrics)
        return Dictionary(
            Type=Name.Font,
            Subtype=Name.Type0,
            BaseFont=_NAME,
            Encoding=Name("/Identity-H"),
            DescendantFonts=[pdf.make_indirect(glyphs)],
            ToUnicode=pdf.make_stream(
                to_unicode({bytes.fromhex(code): char for char, code in self._codes.items()})
            ),
        )


@cache
def _program() -> bytes:
    """Build the TrueType file. Its one glyph is a box, because PDFium drops a character with no extent."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    right, top, bottom = (round(length * _UNITS) for length in (ADVANCE, ASCENT, -DESCENT))
    pen = TTGlyphPen(None)
    pen.moveTo((0, bottom))
    for corner in ((0, top), (right, top), (right, bottom)):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "box": pen.glyph()}
    builder = FontBuilder(_UNITS)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (right, 0)))
    builder.setupHorizontalHeader(ascent=top, descent=bottom)
    builder.setupPost()
    builder.save(file := BytesIO())
    return file.getvalue()
