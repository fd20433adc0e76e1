"""Reading each page of an image file, encoded so that a PDF can embed it."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import count
from typing import BinaryIO, NamedTuple

from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile
from zlib_ng import zlib_ng as zlib

from ocrtriage.formats.extras import Extra
from ocrtriage.formats.file_types import RefusalError
from ocrtriage.formats.parts import damage_refused
from ocrtriage.formats.registry import format_by_signature
from ocrtriage.model.properties import Properties
from ocrtriage.model.results import Verdict

_FORMATS: tuple[str, ...] = ("TIFF", "JPEG", "PNG", "GIF", "BMP", "WEBP", "AVIF", "JPEG2000")
_SPACES = {"1": "/DeviceGray", "L": "/DeviceGray", "RGB": "/DeviceRGB", "CMYK": "/DeviceCMYK"}
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_GROUP_4 = 4
_LIGHT = 160


class ImageFrame(NamedTuple):
    size: tuple[int, int]
    """In pixels, as stored."""
    dpi: tuple[float, float] | None
    orientation: int
    """EXIF's number for how it must be turned."""
    coding: str
    """The entries of its PDF dictionary that say how to decode it."""
    data: bytes


def read_frames(file: BinaryIO) -> Iterator[ImageFrame | None]:
    """Yield each page of an image file, or None for one that is lost. Raises RefusalError if the first is."""
    with warnings.catch_warnings(action="ignore"):
        with damage_refused("the image"):
            image = _open(file)
            first = _frame(image, file)
        yield first
        if isinstance(image, TiffImageFile):
            yield from _further_pages(image, file)


def read_properties(file: BinaryIO) -> Properties:
    """Read an image's title and date from EXIF. Damage there only leaves them out."""
    try:
        with warnings.catch_warnings(action="ignore"), damage_refused("the image"):
            exif = _open(file).getexif()
            taken = exif.get_ifd(IFD.Exif).get(Tag.DateTimeOriginal) or exif.get(Tag.DateTime)
    except RefusalError:
        return Properties()
    date = None
    with suppress(ValueError):
        date = datetime.strptime(str(taken).strip("\0 "), "%Y:%m:%d %H:%M:%S").isoformat()
    return Properties(title=str(exif.get(Tag.DocumentName, "")).strip("\0 ") or None, date=date)


def _open(file: BinaryIO) -> Image.Image:
    """Open an image with Pillow. Raises RefusalError if it is too large, or needs a missing extra."""
    file.seek(0)
    row, formats = format_by_signature(file.read(64)), _FORMATS
    if row and row.extra is Extra.HEIC:
        row.extra.require()
        from pi_heif import register_heif_opener

        register_heif_opener()
        formats = ("HEIF",)
    file.seek(0)
    try:
        return Image.open(file, formats=formats)
    except Image.DecompressionBombError:
        limit = 2 * (Image.MAX_IMAGE_PIXELS or 0) // 1_000_000
        raise RefusalError(Verdict.FAILED, "too_large", f"it has more than {limit} million pixels") from None
    except UnidentifiedImageError:
        raise ValueError("its header cannot be read") from None


def _further_pages(image: TiffImageFile, file: BinaryIO) -> Iterator[ImageFrame | None]:
    """Yield a TIFF's pages after the first, without thumbnails, and None for each that is lost."""
    for index in count(1):
        reached = image.tag_v2.offset
        try:
            with damage_refused("the page"):
                try:
                    image.seek(index)
                except EOFError:
                    return
                if not image.tag_v2.get(Tag.NewSubfileType, 0) & 1:  # else a thumbnail of another page
                    yield _frame(image, file)
        except RefusalError:
            yield None
            if image.tag_v2.offset == reached or image.tell() != index:
                return


def _frame(image: Image.Image, file: BinaryIO) -> ImageFrame:
    """Encode the image's current page for a PDF. JPEG and fax data go in as they are."""
    orientation = image.getexif().get(Tag.Orientation, 1)
    orientation = orientation if orientation in range(1, 9) else 1
    stated = image.info.get("dpi") or image.info.get("resolution")
    dpi = (float(stated[0]), float(stated[1])) if stated else None
    if image.format in ("JPEG", "MPO"):
        inverted = " /Decode [1 0 1 0 1 0 1 0]" if image.mode == "CMYK" else ""
        _check_whole(file)
        file.seek(0)
        coding = f"/ColorSpace {_SPACES[image.mode]} /BitsPerComponent 8 /Filter /DCTDecode{inverted}"
        return ImageFrame(image.size, dpi, orientation, coding, file.read())
    if isinstance(image, TiffImageFile) and orientation == 1 and (fax := _fax(image, file)):
        return ImageFrame(image.size, dpi, 1, *fax)
    upright = _opaque(ImageOps.exif_transpose(image))
    bits = 1 if upright.mode == "1" else 8
    coding = f"/ColorSpace {_SPACES[upright.mode]} /BitsPerComponent {bits} /Filter /FlateDecode"
    dpi = dpi[::-1] if dpi and orientation > 4 else dpi
    return ImageFrame(upright.size, dpi, 1, coding, zlib.compress(upright.tobytes(), 2))


def _check_whole(jpeg: BinaryIO) -> None:
    """Raise if a JPEG is cut short. It would be drawn as far as it goes, and might pass for a blank sheet."""
    jpeg.seek(0)
    data = jpeg.read()
    if data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda"):
        image = _open(jpeg)
        image.draft("L", (1, 1))
        image.load()


def _fax(image: TiffImageFile, file: BinaryIO) -> tuple[str, bytes] | None:
    """The PDF coding and data of a Group 4 page in one strip, which needs no decoding. None for any other."""
    tags = image.tag_v2
    offsets, sizes = tags.get(Tag.StripOffsets, ()), tags.get(Tag.StripByteCounts, ())
    if tags.get(Tag.Compression) != _GROUP_4 or image.mode != "1" or not len(offsets) == len(sizes) == 1:
        return None
    file.seek(offsets[0])
    if len(data := file.read(sizes[0])) < sizes[0]:
        raise ValueError("it is cut short")
    black = "true" if tags.get(Tag.PhotometricInterpretation) == 1 else "false"
    coding = (
        "/ColorSpace /DeviceGray /BitsPerComponent 1 /Filter /CCITTFaxDecode"
        f" /DecodeParms << /K -1 /Columns {image.width} /Rows {image.height} /BlackIs1 {black} >>"
    )
    return coding, data.translate(_REVERSED_BITS) if tags.get(Tag.FillOrder) == 2 else data


def _opaque(image: Image.Image) -> Image.Image:
    """Convert an image to a mode that PDF has: 8 bits at most, on a ground that its colours show against."""
    if image.mode.startswith(("I", "F")):
        image = image.convert("F")
        scale = 255 / max(image.getextrema()[1], 1)  # type: ignore[operator]
        return image.point(lambda value: value * scale).convert("L")
    if image.has_transparency_data:
        image = image.convert("RGBA")
        on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
        if image.getbbox() and not any(on_white.convert("L").histogram()[:_LIGHT]):
            return Image.alpha_composite(Image.new("RGBA", image.size, "black"), image).convert("RGB")
        return on_white.convert("RGB")
    return image if image.mode in _SPACES else image.convert("RGB")
