"""One file, packed by gzip, bzip2 or xz. If that is a tar archive, its members are this file's."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from ocrtriage.formats.archives.staging import Staging
from ocrtriage.formats.archives.tar import tar_parts
from ocrtriage.formats.content import BLOCK_BYTES
from ocrtriage.formats.file_types import has_pdf_header
from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.parts import LOST, Part
from ocrtriage.formats.registry import format_by_signature

_OPENERS: dict[str, Callable[[BinaryIO], Any]] = {
    "application/gzip": gzip.open,
    "application/x-bzip2": bz2.open,
    "application/x-xz": lzma.open,
}
# The flags say that a name follows the header at once.
_GZIP_NAME = re.compile(rb"\x1f\x8b\x08[\x08-\x0b\x18-\x1b].{6}([^\0]+)\0", re.DOTALL)


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    return Inside(_parts(file, context))


def _parts(file: BinaryIO, context: UnpackContext) -> Iterator[Part]:
    """Unpack the stream, and yield it as one part or as a tar archive's members, and then any damage."""
    named, staging, damage = _GZIP_NAME.match(file.read(1024)), Staging(context), None
    file.seek(0)
    try:
        with _OPENERS[context.media_type](file) as stream:
            while block := stream.read1(BLOCK_BYTES):
                staging.write(block)
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        damage = error
    whole = staging.finish("content")
    head = whole.open().read(1024)
    if (inner := format_by_signature(head)) and inner.media_type == "application/x-tar":
        for part in tar_parts(staging.file, context):
            damage = None if part.name == LOST else damage
            yield part
    elif whole.size or not damage:
        unnamed = "content" + ".pdf" * has_pdf_header(head)
        yield whole._replace(name=named[1].decode(errors="surrogateescape") if named else unnamed)
    if damage:
        yield Part.lost(f"the file is damaged or cut short: {damage}")
