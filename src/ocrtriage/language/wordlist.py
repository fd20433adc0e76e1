"""A language's words and alphabet, from Tesseract's data for it. Files are mapped, so workers share them."""

import math
import mmap
import struct
from functools import cache, lru_cache
from pathlib import Path

from ocrtriage.language.tessdata import find_data

# Places in a traineddata file's table of contents.
_WORD_GRAPH, _CHARACTERS = 19, 21
_GRAPH_MAGIC = 42
_LAST_EDGE, _ENDS_WORD, _FLAG_BITS = 1, 4, 3
_SPECIAL_CHARACTERS = 3
_NODES_KEPT = 4096


class WordList:
    """Tesseract stores the words as a graph with a letter on each edge."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        offsets = struct.unpack_from(f"<{struct.unpack_from('<i', data)[0]}q", data, 4)
        ends = [offset for offset in offsets if offset > offsets[_CHARACTERS]]
        count, *rows = data[offsets[_CHARACTERS] : min(ends, default=len(data))].decode().split("\n")
        self._letters = [row.partition(" ")[0] for row in rows[: int(count)]]
        self.alphabet = frozenset("".join(self._letters[_SPECIAL_CHARACTERS:]))
        start = offsets[_WORD_GRAPH]
        magic, letters, edges = struct.unpack_from("<hii", data, start)
        if start < 0 or magic != _GRAPH_MAGIC:
            raise ValueError(f"{path} has no word list")
        self._edges = memoryview(data)[start + 10 : start + 10 + 8 * edges].cast("Q")
        self._letter_bits = math.ceil(math.log2(letters + 1))
        self._node = lru_cache(_NODES_KEPT)(self._read_node)

    def __contains__(self, word: str) -> bool:
        """In any usual case."""
        cases = dict.fromkeys((word, word.lower(), word.capitalize()))
        if "μ" in word.lower():  # the Greek list mostly has the micro sign in its place
            cases |= dict.fromkeys(case.replace("μ", "\u00b5") for case in cases)
        return any(map(self._spells, cases))

    def _spells(self, word: str) -> bool:
        node, flags = 0, 0
        for place, letter in enumerate(word):
            if (place and not node) or letter not in (edges := self._node(node)):
                return False
            flags = edges[letter]
            node = flags >> _FLAG_BITS
        return bool(flags & _ENDS_WORD)

    def _read_node(self, node: int) -> dict[str, int]:
        edges, bits = {}, self._letter_bits
        for edge in self._edges[node:]:
            edges[self._letters[edge & ((1 << bits) - 1)]] = edge >> bits
            if edge >> bits & _LAST_EDGE:
                break
        return edges


@cache
def word_list(language: str) -> WordList | None:
    """None if the language's data was not installed when first asked for, or holds no words."""
    folder, _ = find_data([language])
    try:
        return WordList(folder / f"{language}.traineddata") if folder else None
    except (OSError, ValueError, IndexError, TypeError, struct.error):
        return None
