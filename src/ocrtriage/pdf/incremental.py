"""Incremental updates: changed objects are written after a file's end, and its own bytes stay as they are."""

import hashlib
import io
import re
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, count, groupby
from typing import BinaryIO

from pikepdf import Array, Dictionary, Name, Object, Pdf, Stream
from pikepdf._core import EncryptionMethod
from zlib_ng import zlib_ng as zlib

from ocrtriage.errors import OcrtriageError
from ocrtriage.pdf.qpdf_warnings import reports_loss, reports_repair

ObjectId = tuple[int, int]
"""Its number and generation."""

_CONTAINERS = (Dictionary, Array, Stream)
_TAIL_BYTES = 1 << 16
_PADDING = b"\0\t\n\f\r \x1a"
_END = re.compile(rb"startxref\s+(\d+)\s*%%EOF")
_TABLE, _XREF_STREAM = re.compile(rb"\s*xref\s"), re.compile(rb"\s*\d+\s+\d+\s+obj")
# qpdf writes one space between tokens, and escapes brackets in strings and names.
_STRING_OR_REFERENCE = re.compile(rb"\((?:\\.|[^\\)])*\)|<[0-9a-f]*>|(?<= )(\d+) (\d+) R\b", re.DOTALL)
_REVERSED_REFERENCE = re.compile(rb"R\s+0\s+(\d{1,8})")  # a search that starts with a letter is far quicker
# These describe the last cross-reference section, and not the document.
_SECTION_KEYS = {"/Prev", "/XRefStm", "/Size", "/Type", "/W", "/Index", "/Length", "/Filter", "/DecodeParms"}
DAMAGED = "it is damaged"


class CannotAppendError(OcrtriageError):
    """The message says why not."""


def obstacle_to_appending(pdf: Pdf, file: BinaryIO) -> str | None:
    """Say why no update can be appended to the file, if so. Nobody may have taken `pdf`'s warnings yet."""
    try:
        Update(pdf, file)
    except CannotAppendError as error:
        return str(error)
    return None


def _last_section(file: BinaryIO) -> tuple[int, bool]:
    """Where the newest cross-reference section starts, and whether it is a stream."""
    file.seek(0)
    if file.read(5) != b"%PDF-":
        raise CannotAppendError("other data lies before its PDF")
    file.seek(max(file.seek(0, io.SEEK_END) - _TAIL_BYTES, 0))
    tail = file.read()
    if not (ends := list(_END.finditer(tail))):
        raise CannotAppendError(DAMAGED)
    if tail[ends[-1].end() :].strip(_PADDING):
        raise CannotAppendError("other data lies after its PDF")
    file.seek(offset := min(int(ends[-1][1]), file.tell()))
    start = file.read(64)
    if not (_TABLE.match(start) or _XREF_STREAM.match(start)):
        raise CannotAppendError(DAMAGED)
    return offset, not _TABLE.match(start)


class Update:
    """Notices changes to an open PDF, and appends them to its file.

    Make it before anything is changed. To change a stream's data, put a new stream in its place.
    """

    def __init__(self, pdf: Pdf, file: BinaryIO) -> None:
        """`pdf` was opened from `file`. Raises CannotAppendError."""
        self._pdf, self._file = pdf, file
        self._previous, self._has_xref_stream = _last_section(file)
        # qpdf makes objects of its own as it opens a file, as for the attributes that pages inherit.
        self._in_file = set(pdf.get_xref_table())
        self._before = {
            item.objgen: _digest(item) for item in _containers(pdf) if item.objgen in self._in_file
        }
        warnings = pdf.get_warnings()
        if reports_repair(warnings) or reports_loss(warnings):
            raise CannotAppendError(DAMAGED)
        self._size = max(pdf.make_indirect(Dictionary()).objgen[0], pdf.trailer.get_int("/Size", 0))
        self._referenced: set[int] = set()
        self._numbers: dict[ObjectId, int] = {}
        self._pending: list[tuple[ObjectId, Object]] = []

    def write(self, target: BinaryIO, comment: Callable[[bytes, bytes], bytes]) -> None:
        """Write the file, then its update. `comment` makes the seal from the update's bytes around it."""
        self._referenced = _referenced_numbers(self._pdf, self._file)
        self._file.seek(0)
        shutil.copyfileobj(self._file, target)
        size, body = self._file.tell(), bytearray(b"\n")
        self._pending = [
            (item.objgen, item)
            for item in _containers(self._pdf)
            if item.objgen in self._before and self._before[item.objgen] != _digest(item)
        ]
        trailer = Dictionary({k: v for k, v in _raw_items(self._pdf.trailer) if k not in _SECTION_KEYS})
        entries, offsets = self._rewritten(trailer.unparse(True), bytes)[2:-2], {}
        while self._pending:
            identity, item = self._pending.pop()
            offsets[identity] = size + len(body)
            body += b"%d %d obj\n%s\nendobj\n" % (*identity, self._serialised(identity, item))
        start, entries = size + len(body), b"%s/Prev %d" % (entries, self._previous)
        if self._has_xref_stream:
            number = self._free_number()
            body += _xref_stream(offsets | {(number, 0): start}, number, entries)
        else:
            body += _xref_table(offsets, self._size, entries)
        end = b"startxref\n%d\n%%%%EOF\n" % start
        target.write(body + comment(bytes(body), end) + end)

    def _free_number(self) -> int:
        """Allocate an object number that the file neither uses nor refers to."""
        number = next(number for number in count(self._size) if number not in self._referenced)
        self._size = number + 1
        return number

    def _serialised(self, identity: ObjectId, item: Object) -> bytes:
        """An object's bytes as written: compressed, encrypted, and with new objects renumbered and queued."""
        encrypt_string, encrypt_stream = _ciphers(self._pdf, identity)
        if not isinstance(item, Stream):
            return self._rewritten(item.unparse(True), encrypt_string)
        entries, data = Dictionary(dict(_raw_items(item.stream_dict))), item.read_raw_bytes()
        if Name.Filter not in entries:
            entries.Filter, data = Name.FlateDecode, zlib.compress(data)
        entries.Length = len(data := encrypt_stream(data))
        return b"%s\nstream\n%s\nendstream" % (self._rewritten(entries.unparse(True), encrypt_string), data)

    def _rewritten(self, written: bytes, encrypt: Callable[[bytes], bytes]) -> bytes:
        """Encrypt the strings in an object's source, and number and queue each new object that it names."""

        def token(found: re.Match[bytes]) -> bytes:
            if found[1] is None:
                plain = bytes(Object.parse(found[0]))
                return found[0] if (cipher := encrypt(plain)) == plain else b"<%s>" % cipher.hex().encode()
            identity = int(found[1]), int(found[2])
            if identity in self._in_file or not isinstance(self._pdf.get_object(identity), _CONTAINERS):
                return found[0]
            if identity not in self._numbers:
                self._numbers[identity] = self._free_number()
                self._pending.append(((self._numbers[identity], 0), self._pdf.get_object(identity)))
            return b"%d 0 R" % self._numbers[identity]

        return _STRING_OR_REFERENCE.sub(token, written)


def _referenced_numbers(pdf: Pdf, file: BinaryIO) -> set[int]:
    """Every object number that the file refers to, so that a dangling reference never names a new object."""
    holders = filter(None, {entry.obj_stream_number for entry in pdf.get_xref_table().values()})
    file.seek(0)
    blocks = (block + file.readline(_TAIL_BYTES) for block in iter(lambda: file.read(_TAIL_BYTES), b""))
    texts = chain(blocks, (pdf.get_object(number, 0).read_bytes() for number in holders))
    return {int(found[::-1]) for text in texts for found in set(_REVERSED_REFERENCE.findall(text[::-1]))}


def _containers(pdf: Pdf) -> Iterator[Object]:
    return (item for item in pdf.objects if isinstance(item, _CONTAINERS))


def _raw_items(dictionary: Object) -> Iterator[tuple[str, object]]:
    """Yield a dictionary's entries as they are.

    `items` would round real numbers, and drop references to them.
    """
    return ((key, dictionary.get_raw(key)) for key in dictionary.keys())  # noqa: SIM118


def _digest(item: Object) -> bytes:
    return hashlib.sha256((item.stream_dict if isinstance(item, Stream) else item).unparse(True)).digest()


def _runs(offsets: Mapping[ObjectId, int]) -> list[list[ObjectId]]:
    """Group object ids into runs of consecutive numbers."""
    grouped = groupby(enumerate(sorted(offsets)), lambda placed: placed[1][0] - placed[0])
    return [[identity for _, identity in run] for _, run in grouped]


def _xref_table(offsets: Mapping[ObjectId, int], size: int, entries: bytes) -> bytes:
    # Some readers take a table that does not start at 0 for a misnumbered one.
    lines = [b"xref", b"0 1", b"0000000000 65535 f "]
    for run in _runs(offsets):
        lines.append(b"%d %d" % (run[0][0], len(run)))
        lines += (b"%010d %05d n " % (offsets[identity], identity[1]) for identity in run)
    return b"%s\ntrailer\n<<%s /Size %d >>\n" % (b"\n".join(lines), entries, size)


def _xref_stream(offsets: Mapping[ObjectId, int], number: int, entries: bytes) -> bytes:
    width = max(4, -(-max(offsets.values()).bit_length() // 8))
    rows = b"".join(b"\1" + offsets[each].to_bytes(width) + each[1].to_bytes(2) for each in sorted(offsets))
    index = b" ".join(b"%d %d" % (run[0][0], len(run)) for run in _runs(offsets))
    own = b"/Type /XRef /Size %d /W [1 %d 2] /Index [%s] /Length %d" % (number + 1, width, index, len(rows))
    return b"%d 0 obj\n<<%s %s >>\nstream\n%s\nendstream\nendobj\n" % (number, entries, own, rows)


def _ciphers(pdf: Pdf, identity: ObjectId) -> list[Callable[[bytes], bytes]]:
    """The functions that encrypt one object's strings, and its stream. ISO 32000-2, 7.6.3."""
    if not pdf.is_encrypted:
        return [bytes, bytes]
    found = pdf.encryption
    methods = (found.string_method, found.stream_method) if found.V >= 4 else (EncryptionMethod.rc4,) * 2
    return [_cipher(method, found.encryption_key, identity) for method in methods]


def _cipher(method: EncryptionMethod, key: bytes, identity: ObjectId) -> Callable[[bytes], bytes]:
    """The function that encrypts one object's data by this method, given the file's key."""
    from Cryptodome.Cipher import AES, ARC4
    from Cryptodome.Util.Padding import pad

    if method == EncryptionMethod.none:
        return bytes
    if method != EncryptionMethod.aesv3:
        salt = b"" if method == EncryptionMethod.rc4 else b"sAlT"
        own = identity[0].to_bytes(4, "little")[:3] + identity[1].to_bytes(2, "little") + salt
        key = hashlib.md5(key + own, usedforsecurity=False).digest()[: len(key) + 5]
    if method == EncryptionMethod.rc4:
        return lambda data: ARC4.new(key).encrypt(data)

    def with_aes(data: bytes) -> bytes:
        start = secrets.token_bytes(AES.block_size)
        return start + AES.new(key, AES.MODE_CBC, start).encrypt(pad(data, AES.block_size))

    return with_aes
