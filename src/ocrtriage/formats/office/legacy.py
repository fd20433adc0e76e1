"""DOC, XLS and PPT."""

from typing import BinaryIO

from ocrtriage.formats.compound import compound_parts
from ocrtriage.formats.inside import Contents, Inside, UnpackContext
from ocrtriage.formats.office.tika import read_document

_PAGE_STARTS = {"application/vnd.ms-excel": "page", "application/vnd.ms-powerpoint": "slide"}


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    def read() -> Contents:
        file.seek(0)
        return read_document(file.read(), _PAGE_STARTS.get(context.media_type))

    return Inside(compound_parts(file), read)
