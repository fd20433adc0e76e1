"""RTF, and the pictures and files that it carries within its text."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO

from ocrtriage.formats.compound import WRAPPED_FILE, embedded_file
from ocrtriage.formats.inside import Inside, UnpackContext
from ocrtriage.formats.office.tika import read_document
from ocrtriage.formats.parts import Part

_PICTURE = re.compile(rb"(\\nonshppict\s*\{\s*)?\\pict\b")
_OBJECT = re.compile(rb"\\objdata\b")
_NOTE = re.compile(rb"(?<!\\)\{(?:\\\*)?\\(footnote|annotation)\b")
_BARE_HEADER = re.compile(rb"\A\{\\rtf1(?:\\(?:ansi|mac|pc|def|uc)[a-z]*\d* ?)*+(?!\s*\{)")
_TOKEN = re.compile(rb"\\([a-z]+)(-?\d+)? ?|\\.|([{}])|([^\\{}]+)", re.DOTALL)
_HOLE = bytes(16)
_NESTING = re.compile(rb"[{}]|\\bin(\d+) ?|\\[\\{}]|" + _HOLE)
_FORMATS = {b"pngblip": "png", b"jpegblip": "jpg", b"emfblip": "emf", b"wmetafile": "wmf"}
_PICTURE_GROUP = re.compile(rb"(?<!\\)\{\s*(\\\*\\shppict|\\pict)\b")


def look_inside(file: BinaryIO, context: UnpackContext) -> Inside:
    rtf = file.read()
    return Inside(_parts(rtf), lambda: read_document(_for_tika(rtf)))


def _for_tika(rtf: bytes) -> bytes:
    """Rewrite RTF around Tika's faults.

    It drops the words before a picture unless their paragraph has ended, and those after a bare header.

    It also drops LibreOffice's footnotes, and glues any note to the word before it.
    """
    rtf = _PICTURE_GROUP.sub(rb"\\par \g<0>", _BARE_HEADER.sub(rb"\g<0>\\pard ", rtf))
    return _NOTE.sub(rb"{ }{\\\1", rtf)


def rtf_files(rtf: bytes) -> Iterator[Part]:
    """Yield the pictures and embedded objects of an RTF document."""
    yield from _pictures(rtf)
    starts = [match.end() for match in _OBJECT.finditer(rtf)]
    for number, (start, end) in enumerate(pairwise([*starts, len(rtf)]), 1):
        yield _object(f"object-{number}", _picture(rtf[start:end])[1])


def _object(name: str, data: bytes) -> Part:
    """Parse an OLE 1 object: a version, a format, then a class, two names and data, each with a length."""
    fields, at = [], 8
    for _ in range(4):
        size = int.from_bytes(data[at : at + 4], "little")
        fields.append(data[at + 4 : at + 4 + size])
        at += 4 + size
    wrapped = embedded_file([WRAPPED_FILE], bytes(4) + fields[3]) if fields[0] == b"Package\0" else None
    return wrapped or Part.of(name, fields[3])


def _parts(rtf: bytes) -> Iterator[Part]:
    yield from rtf_files(rtf)
    if not _is_whole(rtf):
        yield Part.lost("the document is damaged or cut short, so something may be missing")


def _is_whole(rtf: bytes) -> bool:
    """Whether every group is closed. Tika reads a truncated file as far as it can, with no error."""
    depth = at = 0
    while token := _NESTING.search(rtf, at):
        depth += {b"{": 1, b"}": -1}.get(token[0], 0)
        at = token.end() + int(token[1] or 0)
        if depth == 0 or token[0] == _HOLE:
            break
    return depth == 0


def _pictures(rtf: bytes) -> Iterator[Part]:
    """Yield the pictures, but not the copy for older readers that Word puts after each."""
    starts = list(_PICTURE.finditer(rtf))
    ends = [match.start() for match in starts[1:]] + [len(rtf)]
    spans = [(match.end(), end) for match, end in zip(starts, ends, strict=False) if not match[1]]
    for number, (start, end) in enumerate(spans, 1):
        extension, data = _picture(rtf[start:end])
        yield Part.of(f"picture-{number}.{extension}", data)


def _picture(group: bytes) -> tuple[str, bytes]:
    """Decode the data of one picture or object group, and return it with a file extension."""
    extension, depth, digits = "bin", 0, []
    for token in _TOKEN.finditer(group):
        word, number, brace, text = token.groups()
        depth += {b"{": 1, b"}": -1}.get(brace, 0)
        if depth < 0:
            break
        if depth == 0 and word == b"bin":
            return extension, group[token.end() : token.end() + int(number or 0)]
        if depth == 0:
            extension = _FORMATS.get(word, extension)
            digits.append(text or b"")
    data = re.sub(rb"[^0-9a-fA-F]+", b"", b"".join(digits))
    return extension, bytes.fromhex(data[: len(data) & ~1].decode())
