"""The fonts that pages use: how to know one again, which of its codes are shown, and how to give it a map."""

import hashlib
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping

from pikepdf import Array, Dictionary, Name, Object, Page, Pdf, Stream

from ocrtriage.detect.fonts.reader import read_font
from ocrtriage.model.ocr import FontMap
from ocrtriage.pdf.objects import read_stream
from ocrtriage.pdf.shown_text import shown_text
from ocrtriage.pdf.to_unicode import to_unicode

_DEEPEST_OBJECT = 12
_PROGRAMS = ("/FontFile", "/FontFile2", "/FontFile3")
# They say nothing of what is drawn, or change when a font is copied.
_NOT_DRAWN = {"/Length", "/Name", "/Parent", "/Font"}


class FontObjects:
    """Identifies one open file's fonts by a digest. Identical fonts, as in joined files, have one key."""

    def __init__(self) -> None:
        self._digests: dict[tuple[int, int], bytes] = {}
        self._splitters: dict[str, re.Pattern[bytes]] = {}
        self._last: tuple[Object | None, str] = None, ""

    def key(self, font: Object) -> str:
        if font is not self._last[0]:
            self._last = font, self._digest(font, 0).hex()
        return self._last[1]

    def shown_codes(self, page: Page) -> dict[str, tuple[Object, Counter[bytes]]]:
        """By key: each font that the page's visible text is in, and how often it shows each code."""
        found: dict[str, tuple[Object, Counter[bytes]]] = {}
        for show in shown_text(page):
            if show.font is not None and not show.hidden:
                counts = found.setdefault(self.key(show.font), (show.font, Counter()))[1]
                counts.update(self.codes(show.font, show.codes))
        return found

    def codes(self, font: Object, shown: bytes) -> list[bytes]:
        """Split a shown string into the font's character codes."""
        if (key := self.key(font)) not in self._splitters:
            lengths = read_font(key, font).code_lengths
            firsts = {n: bytes(b for b in range(256) if lengths[b] == n) for n in set(lengths)}
            options = (b"[%s].{%d}" % (re.escape(first), length - 1) for length, first in firsts.items())
            self._splitters[key] = re.compile(b"|".join(options), re.DOTALL)
        return self._splitters[key].findall(shown)

    def _digest(self, item: object, depth: int) -> bytes:
        """Hash an object and what it refers to, leaving out keys that do not affect drawing."""
        if not isinstance(item, Dictionary | Array | Stream):
            return (item.unparse(True) if isinstance(item, Object) else repr(item).encode()) + b" "
        if item.is_indirect and item.objgen in self._digests:
            return self._digests[item.objgen]
        if depth > _DEEPEST_OBJECT:
            return b""
        if item.is_indirect:
            self._digests[item.objgen] = b""  # it may refer to itself
        digest = hashlib.blake2b(item.read_raw_bytes() if isinstance(item, Stream) else b"", digest_size=12)
        if not isinstance(item, Array):
            for key in sorted(item.keys() - _NOT_DRAWN):
                digest.update(key.encode(errors="replace") + self._digest(item[key], depth + 1))
        elif b" R" in (written := item.unparse(True)):
            digest.update(b"".join(self._digest(part, depth + 1) for part in item))
        else:
            digest.update(written)
        if item.is_indirect:
            self._digests[item.objgen] = digest.digest()
        return digest.digest()


def font_name(font: Object) -> str:
    name = font.get(Name.BaseFont, font.get(Name.Subtype))
    return name.unparse().decode("latin-1")[1:] if isinstance(name, Name) else ""


def glyph_owner(font: Object) -> Object:
    """The dictionary that describes the font's glyphs: its descendant CIDFont, or else the font itself."""
    descendants = font.get(Name.DescendantFonts)
    first = descendants[0] if isinstance(descendants, Array) and len(descendants) else None
    return first if isinstance(first, Dictionary) else font


def has_own_glyphs(font: Object) -> bool:
    """Whether the font is embedded or Type 3. Otherwise each machine draws it with a substitute."""
    descriptor = glyph_owner(font).get(Name.FontDescriptor)
    embedded = isinstance(descriptor, Dictionary) and any(key in descriptor for key in _PROGRAMS)
    return embedded or font.get(Name.Subtype) == Name.Type3


def pages_with_fonts(pages: Mapping[int, Page], keys: Container[str]) -> list[int]:
    objects = FontObjects()
    return [n for n, page in pages.items() if any(key in keys for key, _ in fonts_by_key([page], objects))]


def fonts_by_key(pages: Iterable[Page], objects: FontObjects | None = None) -> list[tuple[str, Object]]:
    """The fonts that the pages name, in their forms too. All are keyed before the caller changes one."""
    objects, seen = objects or FontObjects(), set()
    found: list[tuple[str, Object]] = []
    pending = [page.resources for page in pages]
    while pending:
        resources = pending.pop()
        for kind in (Name.Font, Name.XObject):
            group = resources.get(kind)
            for item in group.values() if isinstance(group, Dictionary) else ():
                if not isinstance(item, Dictionary | Stream) or item.objgen in seen:
                    continue
                if item.is_indirect:
                    seen.add(item.objgen)
                if kind == Name.Font:
                    found.append((objects.key(item), item))
                elif isinstance(inner := item.get(Name.Resources), Dictionary):
                    pending.append(inner)
    return found


def apply_maps(pdf: Pdf, pages: Iterable[Page], maps: Iterable[FontMap]) -> None:
    """Give the pages' fonts these maps. Codes that they leave out extract as before."""
    texts: dict[str, dict[bytes, str]] = {}
    for font_map in maps:
        known = texts.setdefault(font_map.font, {})
        known.update((bytes.fromhex(code), text) for code, text in font_map.texts.items())
    for key, font in fonts_by_key(pages) if texts else ():
        if key in texts:
            set_map(pdf, font, texts[key], read_stream(font.get(Name.ToUnicode))[0])


def set_map(pdf: Pdf, font: Object, texts: Mapping[bytes, str], old: bytes = b"") -> None:
    """Replace the font's /ToUnicode with `texts`, on top of the `old` CMap if one is given."""
    font.ToUnicode = pdf.make_stream(to_unicode(texts, old))
