"""As much of protocol buffers as ONNX models need. It spares every install the `onnx` package."""

from collections import defaultdict
from typing import Any

_NUMBER, _BYTES, _FIXED_SIZES = 0, 2, {1: 8, 5: 4}


def field(number: int, *parts: int | str | bytes | memoryview) -> bytes:
    """Encode one field: a varint if it is given an int, or else the parts joined, with their length."""
    if isinstance(parts[0], int):
        return _varint(number << 3 | _NUMBER) + _varint(parts[0])
    data = [part.encode() if isinstance(part, str) else part for part in parts if not isinstance(part, int)]
    return b"".join([_varint(number << 3 | _BYTES), _varint(sum(map(len, data))), *data])


def fields_of(message: memoryview) -> defaultdict[int, list[Any]]:
    """The values of each field, by its number. Raises ValueError if the message is damaged."""
    found, at = defaultdict[int, list[Any]](list), 0
    try:
        while at < len(message):
            key, at = _read_varint(message, at)
            if key & 7 in (_NUMBER, _BYTES):
                value, at = _read_varint(message, at)
            else:
                value = _FIXED_SIZES[key & 7]
            found[key >> 3].append(value if key & 7 == _NUMBER else message[at : (at := at + value)])
    except LookupError:
        raise ValueError("it is damaged") from None
    return found


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _read_varint(data: memoryview, at: int) -> tuple[int, int]:
    """Return the value of the varint at `at`, and where it ends."""
    value = shift = 0
    while data[at] >= 128:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1
