"""Black-and-white images: whole scans, strips of them, and the text layers of mixed-raster scans."""

import math
from collections.abc import Sequence

from pikepdf import Object

from ocrtriage.detect import tuning
from ocrtriage.detect.content.placement import Placement
from ocrtriage.detect.pixels.decode.downsampler import BilevelDownsampler
from ocrtriage.detect.pixels.decode.fax import MAX_WIDTH, FaxDecoder
from ocrtriage.detect.pixels.decode.view import RegionView
from ocrtriage.pdf.canvas import Bitmap
from ocrtriage.pdf.geometry import Transform, apply, invert
from ocrtriage.pdf.image_coding import ImageCoding, coding_of, palette_of
from ocrtriage.pdf.objects import numbers, read_stream

_DEFAULT_FAX_COLUMNS = 1728


def is_bilevel(placed: Placement) -> bool:
    """Whether the image is black and white, in a coding that `decode_bilevel` can read."""
    stream = placed.image.stream
    if stream is None or placed.matrix is None or not 0 < placed.image.width <= MAX_WIDTH:
        return False
    coding = coding_of(stream)
    if coding.bits != 1 or coding.masked or coding.deflated or placed.image.height < 1:
        return False
    if coding.codec == "/CCITTFaxDecode":
        return coding.parameters.get_int("/Columns", _DEFAULT_FAX_COLUMNS) == placed.image.width
    return coding.codec in ("/FlateDecode", "")


def decode_bilevel(images: Sequence[Placement], scale: float, share: float) -> RegionView | None:
    """Decode images into one grey picture at `scale` pixels a point, down to `share` of its height.

    The picture is turned so that the first image is upright.
    None if one lies askew to the first, or does not decode.
    """
    a, b, c, d, _, _ = _matrix(images[0])
    across, down = scale * (math.hypot(a, b) or 1), scale * (math.hypot(c, d) or 1)
    frame = (a / across, b / across, -c / down, -d / down, 0.0, 0.0)
    to_frame = invert(frame)
    if to_frame is None:
        return None
    windows = [_window(placed, to_frame) for placed in images]
    left, top = min(window[0] for window in windows), min(window[1] for window in windows)
    width = math.ceil(max(window[2] for window in windows) - left)
    height = math.ceil((max(window[3] for window in windows) - top) * share)
    if not 0 < width * height <= tuning.MAX_BILEVEL_PIXELS:
        return None
    downsampler = BilevelDownsampler(width, height)
    to_output = (*to_frame[:4], -left, -top)
    if not all(_draw(placed, downsampler, to_output) for placed in images):
        return None
    return RegionView(Bitmap(downsampler.to_bytes(), width, height), (*frame[:4], *apply(frame, left, top)))


def _matrix(placed: Placement) -> Transform:
    return placed.matrix or (0, 0, 0, 0, 0, 0)


def _window(placed: Placement, to_output: Transform) -> tuple[float, ...]:
    corners = [apply(to_output, x, y) for x in placed.box[0::2] for y in placed.box[1::2]]
    xs, ys = zip(*corners, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _draw(placed: Placement, downsampler: BilevelDownsampler, to_output: Transform) -> bool:
    """Decode one image into the downsampler. False if it is skewed or does not decode."""
    image = placed.image
    (x, y), (right, skew_y), (skew_x, bottom) = (
        apply(to_output, *apply(_matrix(placed), *corner)) for corner in ((0, 1), (1, 1), (0, 0))
    )
    if image.stream is None or not abs(skew_x - x) + abs(skew_y - y) < tuning.MAX_SKEW_PIXELS:
        return False
    down = (bottom - y) / image.height
    rows = (
        image.height if down <= 0 else min(image.height, max(math.ceil((downsampler.height - y) / down), 0))
    )
    if not rows:
        return True
    coding = coding_of(image.stream)
    fit = (x, y, (right - x) / image.width, down)
    downsampler.place(fit, _window(placed, to_output), _is_inverted(image.stream, coding))
    if coding.codec == "/CCITTFaxDecode":
        aligned = coding.parameters.get_bool("/EncodedByteAlign", False)
        scheme = max(-1, min(coding.parameters.get_int("/K", 0), 1))
        return (
            FaxDecoder(image.stream.read_raw_bytes(), image.width, scheme, aligned).draw(downsampler, rows)
            == rows
        )
    bits, damaged = read_stream(image.stream)
    # Any other length means more than one colour component, or lost data.
    if damaged or len(bits) // ((image.width + 7) // 8 * image.height) != 1:
        return False
    downsampler.add_bits(bits, image.width, rows)
    return True


def _is_inverted(stream: Object, coding: ImageCoding) -> bool:
    decode, palette = numbers(stream.get("/Decode"), 2), palette_of(stream.get("/ColorSpace"))
    flips = (
        coding.parameters.get_bool("/BlackIs1", False),
        decode is not None and decode[0] > decode[1],
        len(palette) > 1 and palette[0] > palette[1],
    )
    return sum(flips) % 2 == 1
