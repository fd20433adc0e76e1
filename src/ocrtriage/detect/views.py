"""Get a region's pixels as cheaply as will do, and the rows of ink in them in page points."""

import math
from io import BytesIO

from pikepdf import Array, Name

from ocrtriage.detect.content.resources import Placement
from ocrtriage.detect.content.state import Transform
from ocrtriage.detect.ink.blobs import Sheet
from ocrtriage.detect.ink.rows import Ink, Row, find_ink
from ocrtriage.detect.regions import Region
from ocrtriage.detect.sight import Sight
from ocrtriage.pdf.canvas import Grey

# Pixels a point. Small print needs the first; a small picture is cheap, and is often shrunk to fit.
_SCALE, _SMALL_SCALE = 1.55, 3.0
_SMALL_PIXELS, _MAX_PIXELS = 400_000, 6_000_000
_PAGE_POINTS = 792


def ink_in(region: Region, sight: Sight) -> Ink:
    scale = _scale_for(region, sight)
    grey, to_page = _decode_jpeg(region, scale) or _render(region, sight, scale)
    ink = find_ink(Sheet(*grey))
    a, b, c, d, e, f = to_page
    left, top, right, bottom = region.box
    rows = []
    for row in ink.rows:
        x0, y0, x1, y1 = (
            a * row.x0 + c * row.y0 + e, b * row.x0 + d * row.y0 + f,
            a * row.x1 + c * row.y1 + e, b * row.x1 + d * row.y1 + f,
        )  # fmt: skip
        if min(x0, x1) < right and max(x0, x1) > left and min(y0, y1) < bottom and max(y0, y1) > top:
            rows.append(Row(x0, y0, x1, y1, row.height * math.sqrt(abs(a * d - b * c)), row.letters))
    return ink._replace(rows=rows)


def _scale_for(region: Region, sight: Sight) -> float:
    page = sight.survey.page
    # A page smaller than paper was usually given the wrong resolution, and its print is as much smaller.
    least = _SCALE * max(1.0, 0.75 * _PAGE_POINTS / max(page.width, page.height))
    scale = max(least, min(_SMALL_SCALE, math.sqrt(_SMALL_PIXELS / region.area)))
    if not region.shapes:
        scale = min(scale, max(map(_own_scale, region.images)))
    return min(scale, math.sqrt(_MAX_PIXELS / region.area))


def _own_scale(placed: Placement) -> float:
    """The image's pixels a point: drawing it larger shows nothing more."""
    if placed.matrix is None:
        return math.inf
    a, b, c, d, _, _ = placed.matrix
    return max(
        placed.image.width / (math.hypot(a, b) or 1), placed.image.height / (math.hypot(c, d) or 1), 0.01
    )


def _render(region: Region, sight: Sight, scale: float) -> tuple[Grey, Transform]:
    left, top, right, bottom = region.box
    margin = 4 / scale if region.shapes else 0
    left, top, right, bottom = left - margin, top - margin, right + margin, bottom + margin
    evidence = sight.survey.evidence
    if evidence.chars > evidence.hidden_chars:
        sight.canvas.hide_text()
    width, height = max(round((right - left) * scale), 1), max(round((bottom - top) * scale), 1)
    grey = sight.canvas.draw((scale, 0, 0, scale, -left * scale, -top * scale), width, height)
    return grey, (1 / scale, 0, 0, 1 / scale, left, top)


def _decode_jpeg(region: Region, scale: float) -> tuple[Grey, Transform] | None:
    """A lone JPEG decodes many times faster in grey at reduced size than PDFium draws it."""
    if region.shapes or len(region.images) != 1:
        return None
    placed = region.images[0]
    stream = placed.image.stream
    if stream is None or placed.matrix is None or "/SMask" in stream or "/Mask" in stream:
        return None
    if stream.get("/Filter") not in (Name.DCTDecode, Array([Name.DCTDecode])):
        return None
    from PIL import JpegImagePlugin

    shrink = max(_own_scale(placed) / scale, 1)
    try:
        image = JpegImagePlugin.JpegImageFile(BytesIO(stream.read_raw_bytes()))
        image.draft(
            "L", (max(int(0.85 * image.width / shrink), 1), max(int(0.85 * image.height / shrink), 1))
        )
        if image.mode != "L" or image.width * image.height > 4 * _MAX_PIXELS:
            return None
        grey = Grey(image.tobytes(), image.width, image.height)
    except (OSError, SyntaxError):  # Pillow's word for a file that is no JPEG
        return None
    a, b, c, d, e, f = placed.matrix
    return grey, (a / grey.width, b / grey.width, -c / grey.height, -d / grey.height, e + c, f + d)
