"""Write a font's /ToUnicode, which says what its codes extract as."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

_SECTION = re.compile(rb"beginbf(char|range)(.*?)(?:endbf|\Z)", re.DOTALL)
_HEX = rb"<([0-9A-Fa-f\s]*)>"
_CHAR = re.compile(rb"%s\s*%s" % (_HEX, _HEX))
_RANGE = re.compile(rb"%s\s*%s\s*(?:%s|\[([^\]\[]*)\])" % (_HEX, _HEX, _HEX))
_ENTRIES_A_SECTION = 100
_LONGEST_CODE = 4


class _Range(NamedTuple):
    low: int
    high: int
    width: int
    text: bytes
    """That of `low`, in UTF-16. It counts up with the code."""

    def part(self, low: int, high: int) -> "_Range":
        text = (int.from_bytes(self.text) + low - self.low) % (1 << 8 * len(self.text))
        return _Range(low, high, self.width, text.to_bytes(len(self.text)))


def to_unicode(texts: Mapping[bytes, str], old: bytes = b"") -> bytes:
    """A CMap for these codes. Any others keep what the `old` one says."""
    new = [
        _Range(int.from_bytes(code), int.from_bytes(code), len(code), text.encode("utf-16-be"))
        for code, text in texts.items()
    ]
    taken = sorted(entry.low for entry in new)
    entries = [*new, *(part for entry in _ranges(old) for part in _around(entry, taken))]
    chars = [f"<{e.low:0{2 * e.width}x}> <{e.text.hex()}>" for e in entries if e.low == e.high]
    ranges = [
        f"<{e.low:0{2 * e.width}x}> <{e.high:0{2 * e.width}x}> <{e.text.hex()}>"
        for e in entries
        if e.low < e.high
    ]
    spaces = [f"<{'00' * width}> <{'ff' * width}>" for width in sorted({len(code) for code in texts} or {2})]
    return "\n".join(
        (
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
            *_sections("codespacerange", spaces),
            *_sections("bfchar", chars),
            *_sections("bfrange", ranges),
            "endcmap CMapName currentdict /CMap defineresource pop end end",
        )
    ).encode()


def _sections(kind: str, entries: Sequence[str]) -> Iterator[str]:
    for start in range(0, len(entries), _ENTRIES_A_SECTION):
        part = entries[start : start + _ENTRIES_A_SECTION]
        yield from (f"{len(part)} begin{kind}", *part, f"end{kind}")


def _ranges(cmap: bytes) -> Iterator[_Range]:
    """Parse a CMap's bfchar and bfrange entries."""
    for kind, section in _SECTION.findall(cmap):
        chars = ((code, code, text, b"") for code, text in _CHAR.findall(section))
        for first, last, text, listed in chars if kind == b"char" else _RANGE.findall(section):
            low, high, width = int.from_bytes(_bytes(first)), int.from_bytes(_bytes(last)), len(_bytes(first))
            if not 0 < width <= _LONGEST_CODE:
                continue
            if _bytes(text):
                yield _Range(low, high, width, _bytes(text))
            for code, item in zip(range(low, high + 1), re.findall(_HEX, listed), strict=False):
                yield _Range(code, code, width, _bytes(item))


def _around(entry: _Range, taken: Sequence[int]) -> Iterator[_Range]:
    """Split a range around the codes that are `taken`. Readers differ on which of two entries counts."""
    low = entry.low
    for code in (*taken[bisect_left(taken, low) : bisect_right(taken, entry.high)], entry.high + 1):
        if low < code:
            yield entry.part(low, code - 1)
        low = code + 1


def _bytes(digits: bytes) -> bytes:
    digits = b"".join(digits.split())
    return bytes.fromhex((digits + b"0" * (len(digits) % 2)).decode())
