"""Plain text, with CSV, JSON and XML."""

from collections.abc import Iterator
from functools import cache
from typing import BinaryIO

from ocrtriage.formats.charsets import decoded
from ocrtriage.formats.content import BLOCK_BYTES
from ocrtriage.formats.escapes import unescaped
from ocrtriage.formats.html import decoded_html
from ocrtriage.formats.inline_files import MARKERS, without_files
from ocrtriage.formats.inside import Contents, Inside, TextPage, UnpackContext, count_nonblank
from ocrtriage.formats.parts import Part

_OVERLAP_BYTES = 64


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    """Open a text file. It can be huge, so a scan only counts its bytes, unless they show a file within."""

    @cache
    def whole() -> tuple[str, list[Part]]:
        file.seek(0)
        parts: list[Part] = []
        data = file.read()
        text = decoded_html(data) if data.startswith(b"<?xml") else decoded(data)
        return without_files(unescaped(text), parts), parts

    @cache
    def survey() -> tuple[int, bool]:
        file.seek(0)
        count, has_files, before = 0, False, b""
        while block := file.read(BLOCK_BYTES):
            block = block.replace(b"\0", b"")  # UTF-16 has them
            count += count_nonblank(block)
            has_files = has_files or bool(MARKERS.search(before + block))
            before = block[-_OVERLAP_BYTES:]
            context.heartbeat()
        return count, has_files

    def parts() -> Iterator[Part]:
        if survey()[1]:
            yield from whole()[1]

    def count() -> list[int]:
        return [count_nonblank(whole()[0]) if survey()[1] else survey()[0]]

    return Inside(parts(), lambda: Contents([TextPage(whole()[0])]), count)
