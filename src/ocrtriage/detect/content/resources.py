"""What a content stream's names stand for. Each object is read once a file."""

import math
import re
from collections.abc import Hashable
from copy import copy
from functools import lru_cache
from typing import TypeVar, cast

from pikepdf import Array, Dictionary, Name, Object, Stream

from ocrtriage.detect.content.placement import ImageInfo
from ocrtriage.detect.fonts.font import Font
from ocrtriage.detect.fonts.glyph_table import GlyphTable
from ocrtriage.detect.fonts.reader import glyph_procedures, has_whole_program, may_be_substituted, read_font
from ocrtriage.pdf.geometry import Transform
from ocrtriage.pdf.objects import numbers, read_stream

IDENTITY: Transform = (1, 0, 0, 1, 0, 0)
_CACHE_BYTES = 48 << 20
_BYTES_PER_ENTRY = 16 << 10
_BYTES_PER_IMAGE = 256
_COMPONENTS = {b"/RGB": 3, b"/DeviceRGB": 3, b"/CMYK": 4, b"/DeviceCMYK": 4}
_INLINE_ENTRY = re.compile(rb"/(\w+)\s*(/?[\w.]+|[\[<])")

T = TypeVar("T")


class FormXObject:
    """A form, a pattern's tile, a Type 3 glyph or an annotation's appearance."""

    def __init__(self, stream: Object, resource_cache: "ResourceCache") -> None:
        self.content, self.damaged = read_stream(stream)
        self.matrix = _matrix(stream.get("/Matrix"))
        self.box = numbers(stream.get("/BBox"), 4)
        self.stream = stream
        own = stream.get("/Resources")
        self.resources = resource_cache.resources(own) if isinstance(own, Dictionary) else None
        resource_cache.spend(len(self.content))

    def tile_step(self) -> float:
        """The smaller of a pattern's /XStep and /YStep. Infinite if neither is set."""
        steps = [self.stream.get_float(key, 0.0, coerce=True) for key in ("/XStep", "/YStep")]
        return min([abs(step) or math.inf for step in steps])


class Type3Glyphs(dict[int, FormXObject | None]):
    """What a Type 3 font draws for each code. Each is read when it is first asked for."""

    def __init__(self, font: Object, resource_cache: "ResourceCache") -> None:
        self._procedures, self._resource_cache = glyph_procedures(font), resource_cache
        self._matrix, own = _matrix(font.get("/FontMatrix")), font.get("/Resources")
        self._resources = None if own is None else resource_cache.resources(own)
        self.sizes: dict[int, float] = {}
        """In ems, of those that have drawn images."""

    def __missing__(self, code: int) -> FormXObject | None:
        form = self._resource_cache.form(self._procedures.get(code))
        if form is not None:
            form = copy(form)  # fonts of several sizes may share the stream
            form.matrix, form.resources = self._matrix, form.resources or self._resources
        self[code] = form
        return form


def _matrix(array: object) -> Transform:
    return cast("Transform", numbers(array, 6) or IDENTITY)


class ResourceCache:
    """A file's fonts, forms and images."""

    def __init__(self, repaired: bool = False, check_programs: bool = False) -> None:
        self._check_programs = check_programs
        self.repaired = repaired
        """The file was repaired, so what is missing was probably lost rather than never there."""
        self.has_substitute_font = False
        self.page_resources: Resources | None = None
        self._resources: dict[Hashable, Resources] = {}
        self._fonts: dict[Hashable, Font] = {}
        self._forms: dict[Hashable, FormXObject] = {}
        self._images: dict[Hashable, ImageInfo] = {}
        self._glyphs: dict[Hashable, Type3Glyphs] = {}
        self._bytes = 0
        self.glyph_table = GlyphTable()

    def spend(self, size: int) -> None:
        """Count `size` more bytes towards the cache's limit."""
        self._bytes += size

    def clear(self) -> None:
        """Empty the cache. Its entries point back here, and would otherwise wait for the collector."""
        for kept in (self._resources, self._fonts, self._forms, self._images, self._glyphs):
            kept.clear()
        self.page_resources, self._bytes, self.glyph_table = None, 0, GlyphTable()

    def start_page(self, source: object) -> "Resources":
        """Return a page's resources and make them current. A cache that is too full is emptied first."""
        if self._bytes > _CACHE_BYTES or self.glyph_table.is_crowded:
            self.clear()
        self.page_resources = self.resources(source)
        return self.page_resources

    def resources(self, source: object) -> "Resources":
        """Return the cached `Resources` for a dictionary. Equal direct dictionaries share one."""
        if not isinstance(source, Dictionary):
            return Resources(None, self)
        key = _key_of(source)
        return self._resources.get(key) or self._keep(self._resources, key, Resources(source, self))

    def font(self, source: object) -> Font:
        if not isinstance(source, Dictionary):
            font = read_font(None, None)
            font.damaged = self.repaired
            return font
        key = _key_of(source)
        return self._fonts.get(key) or self._keep(self._fonts, key, self._read_font(key, source))

    def _read_font(self, key: Hashable, source: Object) -> Font:
        font = read_font(key, source, self._check_programs)
        self.has_substitute_font |= may_be_substituted(source)
        if (self._check_programs or self.repaired) and not has_whole_program(source):
            font.damaged = True
        return font

    def form(self, stream: object) -> FormXObject | None:
        if not isinstance(stream, Stream):
            return None
        key = stream.objgen
        return self._forms.get(key) or self._keep(self._forms, key, FormXObject(stream, self))

    def xobject(self, stream: object) -> ImageInfo | FormXObject | None:
        if not isinstance(stream, Stream):
            return None
        key = stream.objgen
        image = self._images.get(key)
        if image is None and stream.get("/Subtype") == "/Image":
            image = self._images[key] = _image(key, stream)
            self._bytes += _BYTES_PER_IMAGE
        return image or self.form(stream)

    def glyphs(self, font: Font) -> Type3Glyphs:
        if font not in self._glyphs:
            self._glyphs[font] = Type3Glyphs(font.source, self)
        return self._glyphs[font]

    def _keep(self, kept: dict[Hashable, T], key: Hashable, value: T) -> T:
        kept[key] = value
        self._bytes += _BYTES_PER_ENTRY
        return value


def _key_of(source: Object) -> Hashable:
    """A cache key: the object's number and generation, or a direct object's bytes."""
    number = source.objgen
    return number if number[0] else source.unparse()


class Resources:
    def __init__(self, source: Object | None, resource_cache: ResourceCache) -> None:
        self.fonts: dict[bytes, Font] = {}
        self.xobjects: dict[bytes, ImageInfo | FormXObject | None] = {}
        self._source = source
        self._resource_cache = resource_cache
        self._categories: dict[str, Object | None] = {}
        self._parameters: dict[bytes, tuple[Font | None, float, FormXObject | None]] = {}

    def font(self, name: bytes) -> Font:
        font = self.fonts[name] = self._resource_cache.font(self._find("/Font", name))
        return font

    def xobject(self, name: bytes) -> ImageInfo | FormXObject | None:
        found = self.xobjects[name] = self._resource_cache.xobject(self._find("/XObject", name))
        return found

    def pattern(self, name: bytes) -> FormXObject | None:
        """Return the named pattern's tile, or None for a gradient."""
        return self._resource_cache.form(self._find("/Pattern", name))

    def has_actual_text(self, name: bytes) -> bool:
        found = self._find("/Properties", name)
        return isinstance(found, Dictionary) and "/ActualText" in found

    def glyphs(self, font: Font) -> Type3Glyphs:
        return self._resource_cache.glyphs(font)

    def parameters(self, name: bytes) -> tuple[Font | None, float, FormXObject | None]:
        """The font, font size and soft mask that `gs` sets."""
        if name not in self._parameters:
            font, size, mask = None, 0.0, None
            found = self._find("/ExtGState", name)
            if isinstance(found, Dictionary):
                choice, soft_mask = found.get("/Font"), found.get("/SMask")
                if isinstance(choice, Array) and len(choice) == 2:
                    font, size = (
                        self._resource_cache.font(choice[0]),
                        (numbers(Array([choice[1]]), 1) or (0.0,))[0],
                    )
                if isinstance(soft_mask, Dictionary):
                    mask = self._resource_cache.form(soft_mask.get("/G"))
            self._parameters[name] = font, size, mask
        return self._parameters[name]

    def _find(self, category: str, name: bytes) -> Object | None:
        """Look a name up in a category such as /Font. If the category is absent, in the page's."""
        if category not in self._categories:
            found = None if self._source is None else self._source.get(category)
            self._categories[category] = found if isinstance(found, Dictionary) else None
        entries = self._categories[category]
        if entries is not None:
            return entries.get(_as_key(name)) if len(name) > 1 and 0 not in name else None
        page = self._resource_cache.page_resources  # readers let a form borrow its page's
        return page._find(category, name) if page is not None and page is not self else None


NO_RESOURCES = Resources(None, ResourceCache())


def _as_key(name: bytes) -> str | Name:
    """Convert a raw name to a pikepdf key. pikepdf takes only UTF-8 text, and many names are not."""
    return name.decode() if name.isascii() else cast("Name", Object.parse(b"/#" + name[1:].hex("#").encode()))


def _image(key: Hashable, stream: Object) -> ImageInfo:
    width, height = stream.get_int("/Width", 0, coerce=True), stream.get_int("/Height", 0, coerce=True)
    mask = stream.get("/SMask", stream.get("/Mask"))
    if isinstance(mask, Stream):  # it can be sharper than its image, and hold all the text
        width, height = max(width, mask.get_int("/Width", 0)), max(height, mask.get_int("/Height", 0))
    return ImageInfo(key, width, height, stream)


@lru_cache(maxsize=256)
def inline_image(header: bytes) -> tuple[int, int, int]:
    """An inline image's width and height, and the least number of bytes that its data takes."""
    entries = dict(_INLINE_ENTRY.findall(header))

    def count(short: bytes, long: bytes) -> int:
        word = entries.get(short) or entries.get(long) or b""
        return int(word) if word.isdigit() and len(word) < 7 else 1

    width, height = count(b"W", b"Width"), count(b"H", b"Height")
    if b"F" in entries or b"Filter" in entries:
        return width, height, 0
    components = _COMPONENTS.get(entries.get(b"CS") or entries.get(b"ColorSpace") or b"", 1)
    bits = min(count(b"BPC", b"BitsPerComponent"), 16)
    return width, height, (width * components * bits + 7) // 8 * height
