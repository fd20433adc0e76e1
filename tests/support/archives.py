"""Tar, 7z and RAR archives around given files. Each member is a name and its bytes."""

import hashlib
import struct
import tarfile
import zlib
from io import BytesIO

_KEY_ROUNDS = 4  # as a power of two


def tarred(*members, packing=""):
    with tarfile.open(fileobj=(file := BytesIO()), mode=f"w:{packing}") as archive:
        for name, data in members:
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, BytesIO(data))
    return file.getvalue()


def seven_zipped(*members, **options):
    """Solid."""
    import py7zr

    with py7zr.SevenZipFile(file := BytesIO(), "w", **options) as archive:
        for name, data in members:
            archive.writestr(data, name)
    return file.getvalue()


def rarred(*members, password=None):
    """RAR 5, stored: no free program can compress it."""
    blocks = [b"Rar!\x1a\x07\x01\0", _header(1, 0, b"\0")]
    for name, data in members:
        stored, extra = _encrypted(data, password) if password else (data, b"")
        fields = _numbers(4, len(data), 0) + struct.pack("<I", zlib.crc32(data))
        fields += _numbers(0, 0, len(name.encode())) + name.encode()
        sizes = _numbers(*([len(extra)] if extra else []), len(stored))
        blocks += [_header(2, 2 | bool(extra), sizes + fields + extra), stored]
    return b"".join(blocks) + _header(5, 0, b"\0")


def _encrypted(data, password):
    from Cryptodome.Cipher import AES

    salt = vector = bytes(range(16))
    key = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 1 << _KEY_ROUNDS)
    record = _numbers(1, 0, 0, _KEY_ROUNDS) + salt + vector
    stored = AES.new(key, AES.MODE_CBC, vector).encrypt(data + bytes(-len(data) % 16))
    return stored, _numbers(len(record)) + record


def _header(kind, flags, rest):
    body = _numbers(kind, flags) + rest
    body = _numbers(len(body)) + body
    return struct.pack("<I", zlib.crc32(body)) + body


def _numbers(*numbers):
    data = bytearray()
    for number in numbers:
        while number > 0x7F:
            data.append(number & 0x7F | 0x80)
            number >>= 7
        data.append(number)
    return bytes(data)
