"""Candidate maps that cost no OCR: what a font says of itself, and the encodings that fonts often have."""

import logging
import unicodedata
from collections.abc import Iterator, Sequence
from io import BytesIO

from fontTools.agl import toUnicode
from pikepdf import Array, Dictionary, Name, Object, Stream

from ocrtriage.model.ocr import MapSource
from ocrtriage.ocr.font_repair.font_objects import glyph_owner
from ocrtriage.ocr.font_repair.glyphs import CandidateMap
from ocrtriage.ocr.font_repair.specimen import extracted
from ocrtriage.pdf.objects import read_stream

_CODECS = (
    *("cp1252", "mac_roman", "cp1250", "iso8859_2", "cp1257", "cp1254"),
    *("cp1251", "koi8_u", "cp866", "mac_cyrillic", "cp1253", "cp1255", "cp874"),
)
_IDENTITY = (Name("/Identity-H"), Name("/Identity-V"))

logging.getLogger("fontTools").setLevel(logging.CRITICAL)  # it remarks on every flaw of a subset font


def sources_for(font: Object, codes: Sequence[bytes]) -> list[CandidateMap]:
    """List the candidate maps for these codes of a font. The first is what they extract as now."""
    native, unmapped = extracted(font, codes)
    names, table = _from_program(font, codes)
    if font.get(Name.Subtype) in (Name.Type1, Name.MMType1) or Name.Encoding in font:
        # For want of a name PDFium gives the code itself.
        simple = {code: text for code, text in unmapped.items() if len(code) == 1}
        names = names | (simple or {c: t for c, t in unmapped.items() if t != chr(int.from_bytes(c[-2:]))})
    accounts = [
        (MapSource.OWN_MAP, native),
        (MapSource.GLYPH_NAMES, names | _differences(font)),
        (MapSource.CMAP_TABLE, table),
        *((MapSource.ENCODING, texts) for texts in _encodings(codes)),
    ]
    return [
        CandidateMap(kind, {c: _plain(t) for c, t in texts.items() if is_text(t)}) for kind, texts in accounts
    ]


def is_text(text: str) -> bool:
    lost = (unicodedata.category(char) in ("Cc", "Co", "Cn", "Cs") or char == "\ufffd" for char in text)
    return bool(text) and not any(lost)


def _plain(text: str) -> str:
    """Ligatures, and Arabic's joined forms, as they are typed."""
    return unicodedata.normalize("NFKC", text) if "\ufb00" <= text[0] <= "\ufefc" else text


def _differences(font: Object) -> dict[bytes, str]:
    """Map codes to text by the glyph names in /Differences. PDFium knows no names such as `t_i`."""
    encoding = font.get(Name.Encoding)
    listed = encoding.get(Name.Differences) if isinstance(encoding, Dictionary) else None
    texts, code = {}, 0
    for item in listed if isinstance(listed, Array) else ():
        if isinstance(item, int):
            code = item
        elif isinstance(item, Name) and 0 <= code < 256:
            if is_text(text := toUnicode(item.unparse().decode("latin-1")[1:])):
                texts[bytes([code])] = text
            code += 1
    return texts


def _from_program(font: Object, codes: Sequence[bytes]) -> tuple[dict[bytes, str], dict[bytes, str]]:
    """Two maps from an embedded TrueType or OpenType program: by its glyph names, and by its cmap table."""
    from fontTools.ttLib import TTFont

    owner = glyph_owner(font)
    descriptor = owner.get(Name.FontDescriptor)
    if not isinstance(descriptor, Dictionary) or (
        owner is not font and font.get(Name.Encoding) not in _IDENTITY
    ):
        return {}, {}
    try:
        program = TTFont(BytesIO(read_stream(descriptor.get("/FontFile2", descriptor.get("/FontFile3")))[0]))
        order, tables = program.getGlyphOrder(), program["cmap"].tables if "cmap" in program else []
        if owner is font:
            by_code = {
                point & 0xFF: name for t in tables if not t.isUnicode() for point, name in t.cmap.items()
            }
            glyphs = {code: by_code.get(code[0], "") for code in codes}
        else:
            glyphs = {code: order[at] for code in codes if (at := _glyph_index(owner, code)) < len(order)}
        points = sorted((item for t in tables if t.isUnicode() for item in t.cmap.items()), reverse=True)
    except Exception:  # fontTools raises all kinds on a damaged or missing program
        return {}, {}
    chars = {name: chr(point) for point, name in points if point <= 0x10FFFF and is_text(chr(point))}
    named = {code: toUnicode(name) for code, name in glyphs.items() if name not in chars}
    return named, {code: chars.get(name) or named[code] for code, name in glyphs.items()}


def _glyph_index(descendant: Object, code: bytes) -> int:
    table, number = descendant.get(Name.CIDToGIDMap), int.from_bytes(code)
    return int.from_bytes(read_stream(table)[0][2 * number :][:2]) if isinstance(table, Stream) else number


def _encodings(codes: Sequence[bytes]) -> Iterator[dict[bytes, str]]:
    """Yield the codes' text in each common 8-bit encoding, and in the standard Macintosh glyph order."""
    from fontTools.ttLib.standardGlyphOrder import standardGlyphOrder

    small = {code: number for code in codes if (number := int.from_bytes(code)) < 256}
    for codec in _CODECS:
        yield {code: bytes([number]).decode(codec, "replace") for code, number in small.items()}
    yield {code: toUnicode(standardGlyphOrder[number]) for code, number in small.items()}
