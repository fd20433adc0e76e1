"""Tokens of content streams and CMaps.

Compiled without bounds checks: every index is compared with `size` before it is used.
"""

import re

# 0: part of a word, 1: white space, 2: delimiter
_KINDS = [1 if byte in b"\0\t\n\f\r " else 2 if byte in b"()<>[]{}/%" else 0 for byte in range(256)]
_HEX_DIGITS = [int(chr(byte), 16) if byte in b"0123456789abcdefABCDEF" else 16 for byte in range(256)]
_NAME_ESCAPE = re.compile(rb"#([0-9a-fA-F]{2})")


class Lexer:
    """Reads tokens one at a time. `read` names each kind by a character, which is quick to compare.

    `0` a number, `/` a name, `(` a string, `w` any other word, `[` and `]` around an array,
    `<` and `>` around a dictionary. Strings pile up in `strings`, decoded, until the caller clears them.
    """

    def __init__(self, data: bytes) -> None:
        self._owner = data
        self.data = data
        self.size = len(data)
        self.position = 0
        self.start = 0
        self.number = 0.0
        self._capacity = 256
        self._buffer = bytearray(self._capacity)
        self.strings = self._buffer
        self.strings_end = 0
        self.ended_in_string = False

    def read(self) -> int:
        """The next token's kind, or 0 at the end."""
        while self.position < self.size:
            byte = self.data[self.position]
            kind = _KINDS[byte]
            self.start = self.position
            if kind == 0:
                return self._read_word()
            self.position += 1
            if kind == 1:
                continue
            if byte == ord("/"):
                while self.position < self.size and _KINDS[self.data[self.position]] == 0:
                    self.position += 1
                return byte
            if byte == ord("("):
                return self._read_string()
            if byte == ord("[") or byte == ord("]"):
                return byte
            if byte == ord("%"):
                while self.position < self.size and self.data[self.position] not in b"\r\n":
                    self.position += 1
            elif byte == ord("<") or byte == ord(">"):
                if self.position < self.size and self.data[self.position] == byte:
                    self.position += 1
                    return byte
                if byte == ord("<"):
                    return self._read_hex()
        return 0

    def word(self) -> bytes:
        """The last token as it is written."""
        return self._owner[self.start : self.position]

    def name(self, start: int, end: int) -> bytes:
        """The name that was read between two positions, with its slash."""
        written = self._owner[start:end]
        return _NAME_ESCAPE.sub(_unescape, written) if b"#" in written else written

    def take_strings(self) -> bytes:
        """Return the decoded strings that have piled up, as one, and clear them."""
        taken = bytes(self._buffer[: self.strings_end])
        self.strings_end = 0
        return taken

    def _read_word(self) -> int:
        """Read a number or a keyword, and return its kind. A number's value goes to `number`."""
        at = self.position
        value = 0.0
        divisor = 0.0
        numeric = True
        while at < self.size:
            byte = self.data[at]
            if ord("0") <= byte <= ord("9"):
                if divisor < 1e18:
                    value = value * 10 + (byte - ord("0"))
                    divisor *= 10
            elif _KINDS[byte]:
                break
            elif byte == ord("."):
                divisor = divisor or 1.0
            elif byte != ord("-") and byte != ord("+"):
                numeric = False
            at += 1
        self.position = at
        if not numeric:
            return ord("w")
        value = min(value / divisor if divisor > 1 else value, 1e18)
        self.number = -value if self.data[self.start] == ord("-") else value
        return ord("0")

    def _keep(self, byte: int) -> int:
        """Append a byte to `strings`, which grows as needed. Always returns 0."""
        if self.strings_end == self._capacity:
            self._buffer.extend(bytes(self._capacity))
            self._capacity *= 2
            self.strings = self._buffer
        self.strings[self.strings_end] = byte
        self.strings_end += 1
        return 0

    def _read_string(self) -> int:
        """Decode a literal string into `strings`, and return its kind. Sets `ended_in_string` if unclosed."""
        depth = 1
        while self.position < self.size:
            byte = self.data[self.position]
            self.position += 1
            if byte == ord("\\"):
                self._read_escape()
                continue
            if byte == ord("("):
                depth += 1
            elif byte == ord(")"):
                depth -= 1
                if depth == 0:
                    return ord("(")
            self._keep(byte)
        self.ended_in_string = True
        return ord("(")

    def _read_escape(self) -> int:
        """Decode the escape after a backslash into `strings`. Always returns 0."""
        if self.position == self.size:
            return 0
        byte = self.data[self.position]
        self.position += 1
        if ord("0") <= byte <= ord("7"):
            value = byte - ord("0")
            end = min(self.position + 2, self.size)
            while self.position < end and ord("0") <= self.data[self.position] <= ord("7"):
                value = value * 8 + self.data[self.position] - ord("0")
                self.position += 1
            return self._keep(value & 255)
        if byte == ord("\r") and self.position < self.size and self.data[self.position] == ord("\n"):
            self.position += 1
        if byte in b"\r\n":
            return 0
        if byte in b"nrtbf":
            return self._keep(b"\n\r\t\b\f"[b"nrtbf".index(byte)])
        return self._keep(byte)

    def _read_hex(self) -> int:
        """Decode a hexadecimal string into `strings`, and return its kind."""
        high = -1
        while self.position < self.size:
            byte = self.data[self.position]
            self.position += 1
            digit = _HEX_DIGITS[byte]
            if digit == 16:
                if byte == ord(">"):
                    break
            elif high < 0:
                high = digit
            else:
                self._keep(high * 16 + digit)
                high = -1
        if high >= 0:
            self._keep(high * 16)
        return ord("(")

    def skip_image_data(self, least: int) -> int:
        """Move from an inline image's `ID` past its `EI`, at least `least` bytes on. Always returns 0."""
        at = self.position + 1 + (least if 0 <= least < self.size - self.position else 0)
        while at + 1 < self.size:
            if self.data[at] == ord("E") and self.data[at + 1] == ord("I") and self._content_follows(at + 2):
                self.position = at + 2
                return 0
            at += 1
        self.position = self.size
        return 0

    def _content_follows(self, at: int) -> bool:
        """Whether an `EI` ends the image, rather than being two bytes of it."""
        if at < self.size and _KINDS[self.data[at]] != 1:
            return False
        letters = 0
        for index in range(at, min(at + 16, self.size)):
            byte = self.data[index]
            if byte > 126 or (byte < 32 and byte not in b"\t\n\f\r"):
                return False
            if byte in b"/(<[%":
                return True
            letters = letters + 1 if byte > ord("9") else 0
            if letters > 3:  # no operator is longer
                return False
        return True


def _unescape(match: re.Match[bytes]) -> bytes:
    return bytes([int(match[1], 16)])
