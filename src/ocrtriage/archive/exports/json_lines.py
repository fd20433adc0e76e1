"""JSON that is safe on a terminal and in any line reader."""

import re
from collections.abc import Iterable
from typing import BinaryIO

import msgspec

# JSON may leave these as they are, but terminals obey them and some readers take them for line ends.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def json_line(value: object) -> bytes:
    text = _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", msgspec.json.encode(value).decode())
    return text.encode() + b"\n"


def write_lines(file: BinaryIO, values: Iterable[object]) -> int:
    """Write each value as a line of JSON, and return how many."""
    count = 0
    for value in values:
        file.write(json_line(value))
        count += 1
    return count
