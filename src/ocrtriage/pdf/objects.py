"""Open a file with qpdf, and read streams and numbers from objects that may be damaged."""

from collections.abc import Sequence
from typing import BinaryIO

import pikepdf
from pikepdf import Array, Name, Object, Stream
from zlib_ng import zlib_ng as zlib

from ocrtriage.pdf.passwords import try_passwords

MAX_STREAM_BYTES = 256 << 20
_FLATE = Name.FlateDecode
_ZLIB_HEADER_BYTES = 2
_HOLE = bytes(64)  # no content stream has so many zeros, unless data was lost
_LENGTH_SLACK_BYTES = 64


class StreamTooLargeError(Exception):
    """A stream inflates past MAX_STREAM_BYTES."""


def limit_qpdf() -> None:
    """Bound qpdf's memory for decoding streams. The limits hold for the whole process, and start unset."""
    pikepdf.settings.set_qpdf_limits(
        flate_max_memory=MAX_STREAM_BYTES,
        png_max_memory=MAX_STREAM_BYTES,
        tiff_max_memory=MAX_STREAM_BYTES,
        run_length_max_memory=MAX_STREAM_BYTES,
    )


def open_objects(
    file: BinaryIO, passwords: Sequence[str], *, mapped: bool = False
) -> tuple[pikepdf.Pdf, str] | None:
    """The open file, which the caller closes, and its password. None if no password opens it."""
    access = pikepdf.AccessMode.mmap if mapped else pikepdf.AccessMode.stream

    def open_with(password: str) -> pikepdf.Pdf | None:
        file.seek(0)
        try:
            return pikepdf.open(file, password=password, inherit_page_attributes=False, access_mode=access)
        except pikepdf.PasswordError:
            return None

    return try_passwords(open_with, passwords)


def read_stream(stream: object) -> tuple[bytes, bool]:
    """As much of the decoded data as there is, and whether some was lost."""
    if not isinstance(stream, Stream):
        return b"", True
    try:
        found = stream.get("/Filter")
        if isinstance(found, Array) and len(found) == 1:
            found = found[0]
        if found == _FLATE and "/DecodeParms" not in stream:
            return inflate(stream.read_raw_bytes())
        data = stream.read_bytes()
        has_hole = found is None and _HOLE in data.rstrip(b"\0") and b"ID" not in data  # unless in an image
        return data, has_hole or is_shorter_than_stated(stream)
    except (pikepdf.PdfError, pikepdf.DataDecodingError, RuntimeError, ValueError):
        return b"", True


def is_shorter_than_stated(stream: Object) -> bool:
    """Whether the stream falls short of its /Length by more than a miscount, or encryption's padding."""
    return stream.get_int("/Length", 0) - len(stream.read_raw_bytes()) > _LENGTH_SLACK_BYTES


def inflate(raw: bytes, wanted: int = MAX_STREAM_BYTES) -> tuple[bytes, bool]:
    """Inflate a stream, and say whether data was lost.

    qpdf ignores the checksum, which betrays some damage.
    """
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(raw, min(wanted, MAX_STREAM_BYTES))
    except zlib.error:  # type: ignore[misc]  # its stubs declare an instance
        return b"", bool(raw.strip())
    if len(data) == MAX_STREAM_BYTES:
        raise StreamTooLargeError
    if inflater.eof or len(data) == wanted or not raw.strip():
        return data, False
    # Some writers leave out the checksum, or flush without finishing. Neither loses anything.
    unchecked = zlib.decompressobj(-zlib.MAX_WBITS)
    unchecked.decompress(raw[_ZLIB_HEADER_BYTES:])
    return data, not (unchecked.eof or raw.rstrip(b"\r\n").endswith(b"\0\0\xff\xff"))


def numbers(array: object, count: int) -> tuple[float, ...] | None:
    """The array's numbers, if it has just that many."""
    if not isinstance(array, Array) or len(array) != count:
        return None
    written = array.unparse(True)  # several times faster than the items, which come as Decimal
    try:
        return tuple(map(float, array if b"R" in written else written.split()[1:-1]))
    except (TypeError, ValueError):
        return None
