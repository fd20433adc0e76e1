"""Documents that are ZIPs inside: DOCX, XLSX, PPTX, OpenDocument and EPUB."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from ocrtriage.formats.archives import zips
from ocrtriage.formats.content import BLOCK_BYTES
from ocrtriage.formats.file_types import RefusalError
from ocrtriage.formats.inside import Contents, Inside, UnpackContext
from ocrtriage.formats.office.opc import Package
from ocrtriage.formats.office.open_document import read_paged
from ocrtriage.formats.office.outlines import outline_of, with_outline
from ocrtriage.formats.office.slides import read_slides
from ocrtriage.formats.office.tika import read_document
from ocrtriage.formats.parts import Part, damage_refused, locked_document
from ocrtriage.formats.registry import OOXML, OPEN_DOCUMENT

_EMBEDDED = re.compile(
    r"(^|/)(media|embeddings|Pictures)/|^Object[^/]*$|\.(png|jpe?g|tiff?|gif|bmp|webp|heic|pdf|mht)$",
    re.IGNORECASE,
)
_PREVIEW = re.compile(r"(docProps|Thumbnails)/|.*\.rels$")
# aFChunk is a whole file of any kind, which Word merges in when it opens the document.
_TO_A_FILE = ("afchunk", "image", "package", "oleobject")
_PAGED = tuple(OPEN_DOCUMENT + kind for kind in ("presentation", "spreadsheet", "graphics"))


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    parts = Package(zips.look_inside(file, context).parts)
    context.check_size(sum(part.size for part in parts.values()))
    if manifest := parts.get("META-INF/manifest.xml"):
        with manifest.open() as entry:
            if b"encryption-data" in entry.read(1 << 20):
                raise locked_document()

    def read() -> Contents:
        if context.media_type.startswith(_PAGED):
            return read_paged(parts, has_sheets="spreadsheet" in context.media_type)
        kind = context.media_type.removeprefix(OOXML)
        if kind == "presentationml.presentation":
            return read_slides(parts)
        file.seek(0)
        data = file.read()
        if kind == "spreadsheetml.sheet":
            return read_document(data, "sheet", embedded=False)
        contents = read_document(data)
        if kind == "wordprocessingml.document" and (outline := outline_of(data, "docx")):
            return contents._replace(pages=[with_outline(contents.pages[0], outline)])
        return contents

    return Inside(_members(parts), read)


def _members(parts: Package) -> Iterator[Part]:
    """Yield a document's pictures and embedded files, and each damaged part, which Tika would pass over."""
    links = (link for name in parts if name.endswith(".rels") for link in parts.relationships(name))
    related = {link.target for link in links if link.kind in _TO_A_FILE}
    for name, part in parts.items():
        if name in related or (not _PREVIEW.match(name) and (_EMBEDDED.search(name) or not _is_sound(part))):
            yield part


def _is_sound(part: Part) -> bool:
    """Whether the part can be unpacked to its end without an error."""
    try:
        with damage_refused("the part"), part.open() as stream:
            while stream.read(BLOCK_BYTES):
                pass
    except RefusalError:
        return False
    return True
