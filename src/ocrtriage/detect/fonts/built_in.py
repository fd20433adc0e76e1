"""The encoding that a Type 1 font program has of its own."""

import re
from io import BytesIO

from pikepdf import Object, Stream

from ocrtriage.pdf.objects import read_stream

_ENTRY = re.compile(rb"dup\s+(\d+\s*/[^\s/]+)\s+put")
_SYMBOLIC = 4


def built_in_encoding(descriptor: Object) -> bytes | None:
    """Return an embedded font's own encoding, in the syntax of /Differences. None if it cannot be read."""
    if not descriptor.get_int("/Flags", _SYMBOLIC) & _SYMBOLIC:  # PDFium then ignores it
        return b""
    if isinstance(program := descriptor.get("/FontFile"), Stream):
        return b" ".join(_ENTRY.findall(read_stream(program)[0].partition(b"eexec")[0]))
    program = descriptor.get("/FontFile3")
    return _compact_encoding(read_stream(program)[0]) if isinstance(program, Stream) else None


def _compact_encoding(program: bytes) -> bytes | None:
    """`built_in_encoding` for a CFF font program."""
    from fontTools.cffLib import CFFFontSet

    try:
        fonts = CFFFontSet()
        fonts.decompile(BytesIO(program), None)
        names = fonts[0].Encoding
    except Exception:  # fontTools has no error of its own for a damaged font
        return None
    return b"" if isinstance(names, str) else ("0 /" + " /".join(names)).encode("latin-1", "replace")
