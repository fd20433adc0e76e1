"""A language's words and alphabet, from Tesseract's data. Files are mapped, so workers share them.

Compiled without bounds checks: `longest_at` checks each place that the file names.
"""

import math
import mmap
import struct
from array import array
from functools import cache
from pathlib import Path

from ocrtriage.language.tessdata import find_data

# Places in a traineddata file's table of contents.
_WORD_GRAPH, _CHARACTERS = 19, 21
_GRAPH_MAGIC = 42
_LAST_EDGE, _ENDS_WORD, _FLAG_BITS = 1, 4, 3
_SPECIAL_CHARACTERS = 3


class WordList:
    """A language's words, which Tesseract stores as a graph (DAWG) with a letter on each edge."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        offsets = struct.unpack_from(f"<{struct.unpack_from('<i', data)[0]}q", data, 4)
        ends = [offset for offset in offsets if offset > offsets[_CHARACTERS]]
        count, *rows = data[offsets[_CHARACTERS] : min(ends, default=len(data))].decode().split("\n")
        spellings = [row.partition(" ")[0] for row in rows[: int(count)]]
        self.alphabet = frozenset("".join(spellings[_SPECIAL_CHARACTERS:]))
        start = offsets[_WORD_GRAPH]
        magic, letters, edges = struct.unpack_from("<hii", data, start)
        if start < 0 or magic != _GRAPH_MAGIC:
            raise ValueError(f"{path} has no word list")
        self._edges = memoryview(data)[start + 10 : start + 10 + 8 * edges]
        self._letter_bits = math.ceil(math.log2(letters + 1))
        self._count = len(self._edges) // 8
        self._letter_ids = array("i", [-1]) * 0x10000
        for number, spelling in enumerate(spellings):
            if len(spelling) == 1 and spelling <= "\uffff":
                self._letter_ids[ord(spelling)] = number
        # The root has an edge for nearly every letter, and there may be thousands.
        self._first_edges = array("i", [-1]) * max(1 << self._letter_bits, len(spellings))
        for number in range(self._count):
            self._first_edges[self._edge(number) & ((1 << self._letter_bits) - 1)] = number
            if self._edge(number) >> self._letter_bits & _LAST_EDGE:
                break

    def _edge(self, number: int) -> int:
        """Read one 64-bit edge, byte by byte, since the file does not align its edges."""
        edge = 0
        for at in range(8):
            byte = self._edges[8 * number + at]
            edge |= byte << 8 * at
        return edge

    def __contains__(self, word: str) -> bool:
        return self.has(word)

    def has(self, word: str) -> bool:
        """Whether the word is listed as it is, in lower case, or capitalised."""
        if self._spells(word):
            return True
        lower = word.lower()
        if (lower != word and self._spells(lower)) or self._spells(word.capitalize()):
            return True
        if "μ" not in lower:
            return False
        micro = lower.replace("μ", "\u00b5")  # the Greek list mostly has the micro sign in its place
        return self._spells(micro) or self._spells(word[:1].upper() + micro[1:])

    def _spells(self, word: str) -> bool:
        return 0 < len(word) == self.longest_at(word, 0)

    def longest_at(self, text: str, start: int) -> int:
        """The length of the longest listed word that starts at `text[start]`, or 0."""
        node = longest = 0
        mask = (1 << self._letter_bits) - 1
        for at in range(start, len(text)):
            point = ord(text[at])
            letter = self._letter_ids[point] if point <= 0xFFFF else -1
            if letter < 0:
                break
            if at == start:
                node = self._first_edges[letter]
            while 0 <= node < self._count and self._edge(node) & mask != letter:
                node = -1 if self._edge(node) >> self._letter_bits & _LAST_EDGE else node + 1
            if not 0 <= node < self._count:
                break
            edge = self._edge(node) >> self._letter_bits
            if edge & _ENDS_WORD:
                longest = at + 1 - start
            node = edge >> _FLAG_BITS or -1
        return longest


@cache
def word_list(language: str) -> WordList | None:
    """Load a language's word list. None if its data was absent when first asked for, or has no words."""
    folder, _ = find_data([language])
    try:
        return WordList(folder / f"{language}.traineddata") if folder else None
    except (OSError, ValueError, IndexError, TypeError, struct.error):
        return None
