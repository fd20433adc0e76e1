"""A lone grey or colour image, stored as JPEG or with Flate."""

import math
from contextlib import suppress
from io import BytesIO

from pikepdf import Object
from PIL import Image, JpegImagePlugin

from ocrtriage.detect import tuning
from ocrtriage.detect.content.placement import Placement
from ocrtriage.detect.pixels.decode.view import RegionView
from ocrtriage.pdf.canvas import Bitmap
from ocrtriage.pdf.image_coding import ImageCoding, coding_of, components_of, palette_of
from ocrtriage.pdf.objects import inflate

_PNG_PREDICTORS = 10


def decode_continuous_tone(placed: Placement, shrink: float, share: float) -> RegionView | None:
    """Decode an image to grey, about `shrink` times smaller, down to `share` of its height.

    None if it cannot be decoded here, so that PDFium must render it.
    """
    stream, width, height = placed.image.stream, placed.image.width, placed.image.height
    if stream is None or placed.matrix is None or min(width, height) < 1:
        return None
    coding = coding_of(stream)
    if coding.masked:
        return None
    if share < 1:
        share = min(share, tuning.MAX_PREVIEW_PIXELS / (width * height))
    image = None
    with suppress(OSError, SyntaxError, ValueError):  # Pillow's words for damaged data
        if coding.codec == "/DCTDecode":
            image = _decode_jpeg(stream, coding, shrink)
        elif coding.codec == "/FlateDecode" and coding.bits == 8 and not coding.deflated:
            image = _decode_flate(stream, coding, (width, math.ceil(height * share)))
    if image is None:
        return None
    if coding.codec == "/DCTDecode":
        shrink *= image.width / width
        width, height = image.size
        image = image.crop((0, 0, width, math.ceil(height * share))) if share < 1 else image
    factor = max(int(shrink / tuning.SHRINK_TOLERANCE), 1)
    image = (image.reduce(factor) if factor > 1 else image).convert("L")
    a, b, c, d, e, f = placed.matrix
    across, down = factor / width, factor / height
    to_page = (a * across, b * across, -c * down, -d * down, e + c, f + d)
    return RegionView(Bitmap(image.tobytes(), image.width, image.height), to_page)


def _decode_jpeg(stream: Object, coding: ImageCoding, shrink: float) -> Image.Image | None:
    data = stream.read_raw_bytes()
    image = JpegImagePlugin.JpegImageFile(BytesIO(inflate(data)[0] if coding.deflated else data))
    width, height = (max(int(tuning.SHRINK_TOLERANCE * side / shrink), 1) for side in image.size)
    image.draft("L", (width, height))
    if image.width * image.height > tuning.MAX_DECODED_PIXELS:
        return None
    image.load()
    return image


def _decode_flate(stream: Object, coding: ImageCoding, size: tuple[int, int]) -> Image.Image | None:
    space = stream.get("/ColorSpace")
    palette = palette_of(space)
    mode = {1: "L", 3: "RGB"}.get(1 if palette else components_of(space))
    if mode is None or size[0] * size[1] > tuning.MAX_DECODED_PIXELS or (palette and "/Decode" in stream):
        return None
    parameters = coding.parameters
    predictor = parameters.get_int("/Predictor", 1)
    shape = parameters.get_int("/Columns", 1), parameters.get_int("/Colors", 1)
    if predictor >= _PNG_PREDICTORS and shape == (size[0], len(mode)):
        image = Image.frombytes(mode, size, stream.read_raw_bytes(), "zip", mode)
    elif predictor == 1:
        image = Image.frombytes(
            mode, size, inflate(stream.read_raw_bytes(), size[0] * size[1] * len(mode))[0]
        )
    else:
        return None
    return image.point(list(palette.ljust(256, b"\0"))) if palette else image
