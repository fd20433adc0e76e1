"""SVG, and the single-file XML formats of Word and OpenDocument."""

from typing import BinaryIO

from ocrtriage.formats.html import decoded_html
from ocrtriage.formats.inline_files import base64_files
from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.office.tika import read_document


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    data = file.read()
    return Inside(base64_files(decoded_html(data)), lambda: read_document(data))
