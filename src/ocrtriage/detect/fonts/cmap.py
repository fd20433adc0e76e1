"""Maps from a font's character codes to Unicode."""

from functools import lru_cache

from ocrtriage.detect.fonts.char_stats import in_first_plane
from ocrtriage.detect.tuning import CODES_TO_LOSE_A_SIGN, MAX_CMAP_WRITES, MAX_GLYPH_CHARS
from ocrtriage.pdf.lexer import Lexer

REPLACEMENT = 0xFFFD


class CodeMap:
    """The first character that each code of up to two bytes extracts as; 0 where none is known."""

    def __init__(self, utf16: bytes = b"") -> None:
        self._buffer = bytearray(utf16)
        self._points = self._buffer
        self.size = len(utf16) // 2
        self.contradictions = 0
        """Codes that were one ASCII letter or digit, and then were mapped to something else."""
        self.longer: dict[int, str] = {}
        """All of the characters, for the codes that have several."""
        self._maybe_long = [False] * 256
        self.spaces = 0
        """How many codes a /ToUnicode maps to a space."""
        self._sharing = [0] * 48
        self._writes_left = MAX_CMAP_WRITES

    def get(self, code: int) -> int:
        if code < 0 or code >= self.size:
            return 0
        return self._points[2 * code] << 8 | self._points[2 * code + 1]

    def find(self, point: int) -> int:
        """Return the first code that extracts as the code point `point`, or -1."""
        for code in range(self.size):
            if self.get(code) == point:
                return code
        return -1

    def is_long(self, code: int) -> bool:
        return self._maybe_long[code & 255] and code in self.longer

    def put_text(self, code: int, text: str) -> int:
        """Map a code to a text, which may have several characters. Returns 0."""
        self.put(code, in_first_plane(ord(text[0])) if text else 0)
        if len(text) > 1 and (text := "".join(text[:MAX_GLYPH_CHARS].split())):
            self.longer[code], self._maybe_long[code & 255] = text, True
        return 0

    def put(self, code: int, point: int) -> int:
        """Map a code to one code point, and count any contradiction of its old mapping. Returns 0."""
        self._writes_left -= 1
        if code < 0 or code > 0xFFFF:
            return 0
        if code >= self.size:
            size = min(max(2 * code, 256), 0x10000)
            self._buffer.extend(bytes(2 * (size - self.size)))
            self._points = self._buffer
            self.size = size
        if (point == ord("\r") or point == ord("\n")) and ord("a") <= code <= ord("z"):
            point = REPLACEMENT  # a map made from glyph names such as CR, which were only numbers in base 36
        before = self.get(code)
        if self.is_long(code):
            del self.longer[code]
        if 0 <= point < ord("0"):
            self._sharing[point] += 1
        if before != point and (ord("0") <= before <= ord("9") or ord("a") <= (before | 32) <= ord("z")):
            self.contradictions += 1
        self._points[2 * code] = point >> 8 & 255
        self._points[2 * code + 1] = point & 255
        return 0

    def _lose_shared_signs(self) -> int:
        """Remap to U+FFFD the codes of a space or sign that too many codes share. Returns 0.

        A font does not have many glyphs for one sign, so the map has given up on those.
        """
        for sign in range(ord(" "), ord("0")):
            if self._sharing[sign] >= CODES_TO_LOSE_A_SIGN:
                for code in range(self.size):
                    if code != sign and self.get(code) == sign:
                        self.put(code, REPLACEMENT)
        return 0

    def read_to_unicode(self, data: bytes) -> int:
        """Apply the mappings of a /ToUnicode CMap. Returns 0."""
        lexer = Lexer(data)
        while True:
            kind = lexer.read()
            if kind == 0:
                self.spaces = self._sharing[ord(" ")]
                return self._lose_shared_signs()
            if kind == ord("w") and lexer.data[lexer.start] == ord("b"):
                word = lexer.word()
                if word == b"beginbfchar" or word == b"beginbfrange":
                    self._read_mappings(lexer, word == b"beginbfrange")

    def _read_mappings(self, lexer: Lexer, ranges: bool) -> int:
        """Apply one `bfchar` section, or with `ranges` one `bfrange` section. Returns 0."""
        lexer.strings_end = 0
        while self._writes_left > 0 and lexer.read() == ord("("):
            low = high = _take_code(lexer)
            if ranges:
                if lexer.read() != ord("("):
                    break
                high = _take_code(lexer)
            kind = lexer.read()
            if kind == ord("["):
                while lexer.read() == ord("("):
                    self._take_mapping(lexer, low)
                    low += 1
            elif kind == ord("(") and low == high:
                self._take_mapping(lexer, low)
            elif kind == ord("("):
                point = _take_point(lexer)
                for code in range(low, high + 1):
                    self.put(code, (point + code - low) & 0xFFFF or REPLACEMENT)
        return 0

    def _take_mapping(self, lexer: Lexer, code: int) -> int:
        if lexer.strings_end > 2 and (lexer.strings[0] or lexer.strings[1]):
            return self.put_text(code, lexer.take_strings().decode("utf-16-be", "replace"))
        return self.put(code, _take_point(lexer) or REPLACEMENT)

    def read_differences(self, data: bytes) -> int:
        """Apply a /Differences array. A name with no meaning leaves its code unknown. Returns 0."""
        lexer = Lexer(data)
        code = 0
        while True:
            kind = lexer.read()
            if kind == 0:
                self.contradictions = self._sharing[ord(" ")] = 0
                return 0
            if kind == ord("0"):
                code = round(lexer.number) if 0 <= lexer.number < 256 else 256
            elif kind == ord("/") and code < 256:
                self.put(code, _point_of_glyph(lexer.word()))
                code += 1


def _take_code(lexer: Lexer) -> int:
    """Consume the string just read, and return its last two bytes as a number."""
    code = 0
    for index in range(lexer.strings_end):
        code = (code << 8 | lexer.strings[index]) & 0xFFFF
    lexer.strings_end = 0
    return code


def _take_point(lexer: Lexer) -> int:
    """Consume the UTF-16 string just read, and return its first character's code point."""
    if lexer.strings_end <= 2:
        return _take_code(lexer)
    point = lexer.strings[0] << 8 | lexer.strings[1]
    if 0xD800 <= point < 0xDC00 and lexer.strings_end >= 4:
        low = lexer.strings[2] << 8 | lexer.strings[3]
        point = in_first_plane(0x10000 + ((point & 0x3FF) << 10) + (low & 0x3FF))
    lexer.strings_end = 0
    return point


@lru_cache(maxsize=8192)
def _point_of_glyph(name: bytes) -> int:
    from fontTools.agl import toUnicode

    text = toUnicode(name[1:].decode("latin-1"))
    return in_first_plane(ord(text)) if len(text) == 1 else 0  # PDFium does not take `f_f_i` apart


def read_code_lengths(data: bytes) -> bytes | None:
    """For each first byte, how long a code is under an encoding CMap. None if it does not say."""
    _, found, ranges = data.partition(b"begincodespacerange")
    if not found:
        return None
    lexer = Lexer(ranges)
    lengths = bytearray(b"\2" * 256)
    while lexer.read() == ord("("):
        low = lexer.take_strings()
        high = lexer.take_strings() if lexer.read() == ord("(") else b""
        if low and high:
            for first in range(low[0], high[0] + 1):
                lengths[first] = min(len(low), 4)
    return bytes(lengths)
