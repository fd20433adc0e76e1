"""Write an image file's pages as a PDF, one at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, NamedTuple

from ocrtriage.formats.content import copy_blocks
from ocrtriage.formats.images.frames import ImageFrame, read_frames

_HEADER = b"%PDF-1.5\n"
_LOGO_PIXELS = 250_000
_SCREEN_DPI, _SHEET_INCHES = 96, 8.5
_SCANNER_DPI = (100, 1200)
_LEAST_INCHES, _MOST_INCHES = 2, 200
# For each EXIF orientation, where the stored picture's unit square goes on the upright page.
_PLACEMENTS = {
    1: (1, 0, 0, 1, 0, 0),
    2: (-1, 0, 0, 1, 1, 0),
    3: (-1, 0, 0, -1, 1, 1),
    4: (1, 0, 0, -1, 0, 1),
    5: (0, -1, -1, 0, 1, 1),
    6: (0, -1, 1, 0, 0, 1),
    7: (0, 1, 1, 0, 0, 0),
    8: (0, 1, -1, 0, 1, 0),
}


class Wrapped(NamedTuple):
    pdf: BinaryIO
    small: bool
    """It has too few pixels for a scanned page, so it is a logo or a button unless it has a line of text."""


def wrap_image(file: BinaryIO, heartbeat: Callable[[], None] = lambda: None) -> Wrapped:
    """Write an image file as a PDF with one picture a page. Raises RefusalError."""
    pixels = [0]

    def frames() -> Iterator[ImageFrame | None]:
        for frame in read_frames(file):
            pixels.append(frame.size[0] * frame.size[1] if frame else 0)
            heartbeat()
            yield frame

    pdf = copy_blocks(_HEADER, _numbered(_objects(frames())))
    return Wrapped(pdf, max(pixels) <= _LOGO_PIXELS)


def inches_of(size: tuple[int, int], dpi: tuple[float, float] | None) -> tuple[float, float]:
    """Choose a page size for a picture. A scanner's resolution is believed, but not a camera's 72 dpi."""
    across, down = dpi if dpi and min(dpi) > 0 and max(dpi) <= 4 * min(dpi) else (1, 1)
    width, height = size[0] / across, size[1] / down
    scanned = _SCANNER_DPI[0] <= max(across, down) <= _SCANNER_DPI[1]
    if not scanned or max(width, height) < _LEAST_INCHES:
        scale = min(max(across, down) / _SCREEN_DPI, _SHEET_INCHES / min(width, height))
        width, height = width * scale, height * scale
    scale = min(1, _MOST_INCHES / max(width, height))
    return width * scale, height * scale


def _objects(frames: Iterable[ImageFrame | None]) -> Iterator[tuple[int, bytes]]:
    """Yield the number and source of each PDF object: three for each page, then the tree and the catalog."""
    pages = []
    for index, frame in enumerate(frames):
        pages.append(page := 3 + 3 * index)
        if frame is None:  # content that cannot be decoded, which makes the page unreadable
            width, height = 612.0, 792.0
            content, picture = _stream("/Filter /FlateDecode", b"lost"), b"null"
        else:
            width, height = (72 * side for side in inches_of(frame.size, frame.dpi))
            width, height = (height, width) if frame.orientation > 4 else (width, height)
            placement = zip(_PLACEMENTS[frame.orientation], (width, height) * 3, strict=True)
            matrix = " ".join(f"{unit * side:.3f}" for unit, side in placement)
            content = _stream("", f"q {matrix} cm /Picture Do Q".encode())
            shape = f"/Type /XObject /Subtype /Image /Width {frame.size[0]} /Height {frame.size[1]}"
            picture = _stream(f"{shape} {frame.coding}", frame.data)
        entries = (
            f"/Type /Page /Parent 2 0 R /MediaBox [0 0 {width:.3f} {height:.3f}] /Contents {page + 1} 0 R"
            f" /Resources << /XObject << /Picture {page + 2} 0 R >> >>"
        )
        yield from enumerate((f"<< {entries} >>".encode(), content, picture), page)
    kids = " ".join(f"{page} 0 R" for page in pages)
    yield 2, f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>".encode()
    yield 1, b"<< /Type /Catalog /Pages 2 0 R >>"


def _stream(entries: str, data: bytes) -> bytes:
    return b"<< %s /Length %d >>\nstream\n%s\nendstream" % (entries.encode(), len(data), data)


def _numbered(objects: Iterable[tuple[int, bytes]]) -> Iterator[bytes]:
    """Yield the objects' bytes, and then the cross-reference table and trailer."""
    offsets, at = {}, len(_HEADER)
    for number, body in objects:
        offsets[number] = at
        block = b"%d 0 obj\n%s\nendobj\n" % (number, body)
        at += len(block)
        yield block
    size = len(offsets) + 1
    yield b"xref\n0 %d\n0000000000 65535 f \n" % size
    yield b"".join(b"%010d 00000 n \n" % offsets[number] for number in range(1, size))
    yield b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (size, at)
