"""Work out what a font's codes extract as, in the order in which PDFium looks."""

import re
from collections.abc import Hashable

from pikepdf import Array, Dictionary, Name, Object, Stream

from ocrtriage.detect import tuning
from ocrtriage.detect.fonts.built_in import built_in_encoding
from ocrtriage.detect.fonts.cmap import REPLACEMENT, CodeMap, read_code_lengths
from ocrtriage.detect.fonts.font import Font
from ocrtriage.detect.fonts.standard import standard_widths
from ocrtriage.detect.fonts.widths import Widths
from ocrtriage.pdf.copy_marks import BLANKED_FONT
from ocrtriage.pdf.objects import numbers, read_stream

_ONE_BYTE, _TWO_BYTES = b"\1" * 256, b"\2" * 256
_ONE_OR_TWO_BYTES = b"\1" * 128 + b"\2" * 128
_MIXED_WIDTH_CMAPS = ("RKSJ", "EUC", "B5", "GBK", "UHC")
_KNOWN_COLLECTIONS = (b"GB1", b"CNS1", b"Japan1", b"Korea1")
_AN_IDEOGRAPH = 0x4E00
# Spelling a name out costs more than comparing with it.
_TYPE_0, _TYPE_3, _TRUETYPE, _MAC_ROMAN = Name.Type0, Name.Type3, Name.TrueType, Name.MacRomanEncoding
_SYMBOL_FONTS, _IDENTITY_H = (Name.Symbol, Name.ZapfDingbats), Name("/Identity-H")
_PROGRAMS = ("/FontFile", "/FontFile2", "/FontFile3")
_STANDARD = re.compile(
    rb"/(Helvetica|Arial|Courier(New)?|Times(NewRoman)?|Symbol|ZapfDingbats)(PS)?"
    rb"([-,](Roman|(Bold)?(Italic|Oblique)?))?(MT)?"
)


def _table(codec: str) -> bytes:
    return bytes(range(256)).decode(codec, "replace").replace("\ufffd", "•").encode("utf-16-be")


_WINDOWS, _MAC = _table("cp1252"), _table("mac_roman")
_SYMBOLS = ("•" * 32 + " " + "•" * 223).encode("utf-16-be")
# A Type 1 program names its own glyphs, and TeX's put ligatures and Greek among the control codes.
_BUILT_IN = ("¤" * 32).encode("utf-16-be") + _WINDOWS[64:]
_COLLECTION_START = bytes(2) + _WINDOWS[64:254]  # each of them begins with ASCII


def read_font(key: Hashable, source: Object | None, programs: bool = False) -> Font:
    """Build a `Font` from its dictionary, or a default one from None.

    With `programs`, an embedded font's own encoding is read. Without, it is guessed.
    """
    if not isinstance(source, Dictionary):
        return Font(key, None, CodeMap(_WINDOWS), _ONE_BYTE)
    font = (
        _composite_font(key, source)
        if source.get("/Subtype") == _TYPE_0
        else _simple_font(key, source, programs)
    )
    if BLANKED_FONT in source:
        return Font(key, source, CodeMap(), font.code_lengths, ord(" "), font.vertical)
    to_unicode = source.get("/ToUnicode")
    if isinstance(to_unicode, Stream):
        data, damaged = read_stream(to_unicode)
        font.points.read_to_unicode(data)
        font.damaged |= damaged
        font.certain = font.certain and font.unmapped == 0 and not font.points.contradictions
        font.predictable = True
    return font


def has_whole_program(source: Object) -> bool:
    """Whether the embedded font, if any, decodes whole. PDFium drops characters of a damaged one."""
    descendant = _descendant(source)
    descriptor = (source if descendant is None else descendant).get("/FontDescriptor")
    programs = (descriptor.get(name) for name in _PROGRAMS) if isinstance(descriptor, Dictionary) else ()
    return not any(read_stream(program)[1] for program in programs if _is_coded(program))


def may_be_substituted(source: Object) -> bool:
    """Whether the font is neither embedded nor standard, so that PDFium may imitate it."""
    descendant, name = _descendant(source), source.get("/BaseFont")
    if descendant is None and isinstance(name, Name) and _STANDARD.fullmatch(name.unparse()):
        return False
    descriptor = (source if descendant is None else descendant).get("/FontDescriptor")
    embedded = isinstance(descriptor, Dictionary) and any(key in descriptor for key in _PROGRAMS)
    return not embedded and source.get("/Subtype") != _TYPE_3


def _is_coded(stream: object) -> bool:
    return isinstance(stream, Stream) and "/Filter" in stream


def _simple_font(key: Hashable, source: Object, programs: bool) -> Font:
    descriptor = source.get("/FontDescriptor")
    subtype = source.get("/Subtype")
    drawn = subtype == _TYPE_3
    embedded = isinstance(descriptor, Dictionary) and any(name in descriptor for name in _PROGRAMS)
    encoding, differences = source.get("/Encoding"), None
    if isinstance(encoding, Dictionary):
        differences = encoding.get("/Differences")
        encoding = encoding.get("/BaseEncoding")
    if drawn:  # PDFium gives the code itself, whatever the glyph is named
        table, differences = b"", None
    elif isinstance(encoding, Name):
        table = _MAC if encoding == _MAC_ROMAN else _WINDOWS
    elif source.get("/BaseFont") in _SYMBOL_FONTS:
        table = _SYMBOLS
    elif embedded and subtype == _TRUETYPE:
        table = b""
    else:
        table = _BUILT_IN
    font = Font(key, source, CodeMap(table), _ONE_BYTE)
    if programs and embedded and descriptor is not None and table is _BUILT_IN and "/ToUnicode" not in source:
        own = built_in_encoding(descriptor)
        font.points.read_differences(own or b"")
        font.predictable = own is not None
    if isinstance(differences, Array):
        font.points.read_differences(differences.unparse(True))
    font.certain = not embedded and not drawn and differences is None
    font.sized_by_widths = drawn
    if drawn:
        measure(font)
        box, matrix = numbers(source.get("/FontBBox"), 4), numbers(source.get("/FontMatrix"), 6)
        boxed = abs((box[2] - box[0]) * matrix[0]) if box and matrix else 0
        font.drawn_width = max(boxed, font.widths.widest if font.widths else 0)
    return font


def glyph_procedures(source: Object) -> dict[int, Object]:
    """A Type 3 font's drawings, by code."""
    encoding, procedures = source.get("/Encoding"), source.get("/CharProcs")
    differences = encoding.get("/Differences") if isinstance(encoding, Dictionary) else None
    if not isinstance(differences, Array) or not isinstance(procedures, Dictionary):
        return {}
    found: dict[int, Object] = {}
    code = 0
    for item in differences:
        if isinstance(item, Name):
            if isinstance(procedure := procedures.get(item), Stream):
                found[code] = procedure
            code += 1
        elif isinstance(item, int):
            code = item
    return found


def _composite_font(key: Hashable, source: Object) -> Font:
    encoding = source.get("/Encoding")
    name = encoding.unparse().decode("latin-1") if isinstance(encoding, Name) else ""
    descendant = _descendant(source)
    system = descendant.get("/CIDSystemInfo") if descendant is not None else None
    known = isinstance(system, Dictionary) and system.get_bytes("/Ordering") in _KNOWN_COLLECTIONS
    predefined = name != "" and not name.startswith("/Identity")
    if isinstance(encoding, Stream):
        lengths = read_code_lengths(read_stream(encoding)[0]) or _TWO_BYTES
    else:
        lengths = _ONE_OR_TWO_BYTES if any(part in name for part in _MIXED_WIDTH_CMAPS) else _TWO_BYTES
    unmapped = 0 if name.startswith("/Uni") else _AN_IDEOGRAPH if known or predefined else REPLACEMENT
    by_cid = _COLLECTION_START if known and not predefined else b""
    points = CodeMap(_WINDOWS[:256] if lengths is _ONE_OR_TWO_BYTES else by_cid)
    font = Font(key, source, points, lengths, unmapped, vertical=name.endswith(("-V", "/V")))
    # A TrueType program knows no collection, so nothing holds its glyphs to the one that is claimed.
    descriptor = descendant.get("/FontDescriptor") if descendant is not None else None
    font.certain = predefined or (
        known and not (isinstance(descriptor, Dictionary) and "/FontFile2" in descriptor)
    )
    font.predictable = unmapped != _AN_IDEOGRAPH
    font.damaged = descendant is None
    return font


def _descendant(source: Object) -> Object | None:
    found = source.get("/DescendantFonts")
    if isinstance(found, Array):
        found = found[0] if len(found) else None
    return found if isinstance(found, Dictionary) else None


def measure(font: Font) -> None:
    """Read the font's glyph widths into its `widths` and `space_width`."""
    font.widths = _widths_of(font.source) if font.source is not None else Widths(tuning.GUESSED_GLYPH_WIDTH)
    if (space := font.points.find(ord(" "))) >= 0:
        font.space_width = font.widths.get(space)


def _widths_of(source: Object) -> Widths:
    descendant = _descendant(source)
    if descendant is not None:
        widths = Widths(descendant.get_float("/DW", 1000.0, coerce=True) / 1000)
        encoding, listed = source.get("/Encoding"), descendant.get("/W")
        by_cid = encoding == _IDENTITY_H or isinstance(encoding, Stream)
        if by_cid and isinstance(listed, Array):
            widths.read(_resolved(listed), 0.001)
        return widths
    listed = source.get("/Widths")
    if not isinstance(listed, Array):
        name = source.get("/BaseFont")
        return standard_widths(name.unparse() if isinstance(name, Name) else b"")
    matrix = numbers(source.get("/FontMatrix"), 6)
    widths = Widths(tuning.GUESSED_GLYPH_WIDTH)
    first = b"%d" % source.get_int("/FirstChar", 0)
    widths.read(first + _resolved(listed), abs(matrix[0]) if matrix else 0.001)
    return widths


def _resolved(array: Array) -> bytes:
    """Serialise an array, with its indirect items written out in place."""
    written = array.unparse(True)
    if b" R" not in written:
        return written
    items = (item.unparse(True) if isinstance(item, Object) else str(item).encode() for item in array)
    return b"[" + b" ".join(items) + b"]"
