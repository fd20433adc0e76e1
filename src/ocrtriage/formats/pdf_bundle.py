"""A file whose PDFs must be cut out of it to be read."""

from functools import partial
from typing import BinaryIO

from ocrtriage.formats.archives.staging import open_slice
from ocrtriage.formats.file_types import HEADER_WITHIN_BYTES
from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.parts import Part
from ocrtriage.formats.pdf_bounds import parts_around, pdf_spans


def is_bundle(file: BinaryIO) -> bool:
    """Whether the file holds several PDFs, or one that starts too late for a reader to open it."""
    spans = pdf_spans(file)
    return len(spans) > 1 or spans[0].start > HEADER_WITHIN_BYTES


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    spans = pdf_spans(file)
    pdfs = [
        Part(f"part-{number}.pdf", partial(open_slice, file, start, end - start), end - start)
        for number, (start, end) in enumerate(spans, 1)
    ]
    return Inside([*pdfs, *parts_around(file, spans)])
