"""Get a region's pixels as cheaply as will do, and the rows of ink in them in page points."""

import math
from collections.abc import Iterator
from functools import lru_cache
from statistics import median

from ocrtriage.detect import tuning
from ocrtriage.detect.content.placement import Placement
from ocrtriage.detect.pixels.decode.bilevel import decode_bilevel, is_bilevel
from ocrtriage.detect.pixels.decode.view import RegionView
from ocrtriage.detect.pixels.ink.components import GrayImage
from ocrtriage.detect.pixels.ink.cover import any_in
from ocrtriage.detect.pixels.ink.rows import Ink, Row, find_ink
from ocrtriage.detect.pixels.raster import LineBand, PageRaster
from ocrtriage.detect.regions import Region
from ocrtriage.pdf.canvas import Bitmap
from ocrtriage.pdf.geometry import Rect, Transform, apply, invert
from ocrtriage.pdf.image_coding import coding_of


def ink_in(region: Region, raster: PageRaster, shrink: float = 1) -> Ink:
    """Decode or render a region, at a resolution divided by `shrink`, and find its rows of ink."""
    raster.was_drawn = True
    scale = _scale_for(region, raster) / shrink
    decoded = None if raster.is_overlaid(region.box) else _decode(region, scale, 1)
    return _ink_of(decoded or _render(region, raster, scale), region)


def ink_in_previews(region: Region, raster: PageRaster) -> Iterator[Ink]:
    """The ink in ever larger parts of a scan that decode by themselves: its first rows, its black layer."""
    if raster.is_overlaid(region.box):
        return
    raster.was_drawn = True
    scale = _scale_for(region, raster)
    layer = [placed for placed in region.images[: tuning.MAX_IMAGES_DECODED] if is_bilevel(placed)]
    for share in (
        (tuning.PREVIEW_SHARE, 1) if 0 < len(layer) < len(region.images) else (tuning.PREVIEW_SHARE,)
    ):
        if view := _decode(Region(region.box, layer or region.images, 0), scale, share):
            yield _ink_of(view, region)


class LineCutter:
    """Cuts lines out of a page's pictures for line OCR, without PDFium where that can be done."""

    def __init__(self, raster: PageRaster) -> None:
        self._raster = raster
        self._whole: dict[Rect, RegionView | None] = {}

    def cut(self, line: LineBand, region: Region) -> Bitmap:
        self._raster.was_drawn = True
        if self._raster.is_overlaid(line.box):
            return self._raster.draw_line(line)
        scale = tuning.LINE_SOURCE_PIXELS / line.height
        near = region.near(line.box)
        if near.images and not near.shapes and all(map(is_bilevel, near.images)):
            view = decode_bilevel(near.images, scale, 1)
        else:
            if region.box not in self._whole:
                self._whole[region.box] = _decode(region, scale, 1)
            view = self._whole[region.box]
        return (_cut_from(view, line) if view else None) or self._raster.draw_line(line)


def _cut_from(view: RegionView, line: LineBand) -> Bitmap | None:
    """Cut a line's upright picture out of decoded pixels. None if a transform cannot be inverted."""
    from PIL import Image

    upright, width, height = line.upright()
    to_page, to_view = invert(upright), invert(view.to_page)
    if to_page is None or to_view is None:
        return None
    origin, right, below = (apply(to_view, *apply(to_page, *point)) for point in ((0, 0), (1, 0), (0, 1)))
    steps = [
        step
        for axis in (0, 1)
        for step in (right[axis] - origin[axis], below[axis] - origin[axis], origin[axis])
    ]
    source = Image.frombuffer("L", (view.bitmap.width, view.bitmap.height), view.bitmap.pixels)
    cut = source.transform(
        (width, height), Image.Transform.AFFINE, steps, Image.Resampling.BILINEAR, fillcolor=255
    )
    return Bitmap(cut.tobytes(), width, height)


def _ink_of(view: RegionView, region: Region) -> Ink:
    """Find the rows of ink in a view that overlap the region, in page points."""
    ink = (_cached_ink if len(view.bitmap.pixels) <= tuning.SMALL_REGION_PIXELS else _ink)(view.bitmap)
    left, top, right, bottom = region.box
    rows = [_row_on_page(row, view.to_page) for row in ink.rows]
    return ink._replace(rows=[
        row for row in rows
        if min(row.x0, row.x1) < right and max(row.x0, row.x1) > left
        and min(row.y0, row.y1) < bottom and max(row.y0, row.y1) > top
    ])  # fmt: skip


def _ink(bitmap: Bitmap) -> Ink:
    """Find a bitmap's ink. An underexposed photo that shows little writing is tried again, brightened."""
    ink = find_ink(GrayImage(*bitmap))
    levels = sorted(bitmap.pixels[:: max(len(bitmap.pixels) // tuning.EXPOSURE_SAMPLES, 1) | 1])
    paper = levels[len(levels) * tuning.PAPER_DECILE // 10]
    if not tuning.BLACK_LEVEL < paper < tuning.DARKEST_PAPER or _letters(ink) >= tuning.DARK_MAX_LETTERS:
        return ink
    brighter = bytes(min(level * tuning.BRIGHT_PAPER // paper, 255) for level in range(256))
    again = find_ink(GrayImage(bitmap.pixels.translate(brighter), bitmap.width, bitmap.height))
    return (
        ink._replace(rows=again.rows)
        if _letters(again) > _letters(ink) + tuning.BRIGHTENED_MIN_LETTERS
        else ink
    )


def _letters(ink: Ink) -> int:
    return sum(row.letters for row in ink.rows)


_cached_ink = lru_cache(maxsize=32)(_ink)  # the same letterhead turns up in file after file


def _row_on_page(row: Row, to_page: Transform) -> Row:
    a, b, c, d, _, _ = to_page
    height = row.height * math.sqrt(abs(a * d - b * c))
    return Row(*apply(to_page, row.x0, row.y0), *apply(to_page, row.x1, row.y1), height, row.letters)


def _scale_for(region: Region, raster: PageRaster) -> float:
    """Choose the resolution at which to examine a region, in pixels a point."""
    page = raster.analysis.page
    evidence = raster.analysis.evidence
    has_layer = evidence.hidden_chars >= tuning.LAYER_MIN_CHARS
    usual = tuning.LAYER_SCALE if has_layer and not _has_small_print(raster) else tuning.SCALE
    # A page smaller than paper was usually given the wrong resolution, and its print is as much smaller.
    least = usual * max(1.0, tuning.SMALL_PAGE_POINTS / max(page.width, page.height))
    scale = max(least, min(tuning.SMALL_REGION_SCALE, math.sqrt(tuning.SMALL_REGION_PIXELS / region.area)))
    if not region.shapes and len(region.images) <= tuning.MAX_IMAGES_DECODED:
        scale = min(scale, max(map(_native_scale, region.images)))
    return min(scale, math.sqrt(tuning.MAX_BITMAP_PIXELS / region.area))


def _has_small_print(raster: PageRaster) -> bool:
    return median(span.size for span in raster.spans) < tuning.SMALL_PRINT_POINTS if raster.spans else True


def _native_scale(placed: Placement) -> float:
    """The image's pixels a point: drawing it larger shows nothing more."""
    if placed.matrix is None:
        return math.inf
    a, b, c, d, _, _ = placed.matrix
    return max(
        placed.image.width / (math.hypot(a, b) or 1), placed.image.height / (math.hypot(c, d) or 1), 0.01
    )


def _decode(region: Region, scale: float, share: float) -> RegionView | None:
    """Decode the top `share` of a region's images without PDFium. None if it must be rendered."""
    if region.shapes or len(region.images) > tuning.MAX_IMAGES_DECODED:
        return None
    images = _without_slivers(region)
    if images and all(map(is_bilevel, images)):
        return decode_bilevel(images, scale, share)
    if len(images) != 1:
        return None
    from ocrtriage.detect.pixels.decode.continuous_tone import decode_continuous_tone

    return decode_continuous_tone(images[0], max(_native_scale(images[0]) / scale, 1), share)


def _without_slivers(region: Region) -> list[Placement]:
    """Return the region's images, without a lone one that is only a few rows high.

    A scan cut into strips often ends in one of a few rows, which is stored in another way.
    """
    kept = [placed for placed in region.images if placed.image.height > tuning.SLIVER_MAX_ROWS]
    return kept if len(region.images) - len(kept) <= 1 else region.images


def _is_fine_bilevel(region: Region, scale: float) -> bool:
    if region.shapes or len(region.images) != 1 or (stream := region.images[0].image.stream) is None:
        return False
    fine = tuning.UNSMOOTHED_MIN_SHRINK * tuning.UNSMOOTHED_GAIN * scale
    return coding_of(stream).bits == 1 and _native_scale(region.images[0]) >= fine


def _render(region: Region, raster: PageRaster, scale: float) -> RegionView:
    """Render a region with PDFium. Text that lies on it is first hidden on the page's canvas."""
    left, top, right, bottom = region.box
    # Smoothing a fine black-and-white scan costs more than looking at every other pixel of it.
    smooth = not _is_fine_bilevel(region, scale)
    scale = scale if smooth else scale * tuning.UNSMOOTHED_GAIN
    margin = tuning.SHAPE_MARGIN_PIXELS / scale if region.shapes else 0
    left, top, right, bottom = left - margin, top - margin, right + margin, bottom + margin
    evidence = raster.analysis.evidence
    has_text = evidence.chars > evidence.hidden_chars and not raster.analysis.images_in_text
    if has_text and any_in(raster.spans, left, top, right, bottom):
        raster.canvas.hide_text()
    if raster.is_overlaid(region.box):
        raster.canvas.hide_annotation_text()
    width, height = max(round((right - left) * scale), 1), max(round((bottom - top) * scale), 1)
    bitmap = raster.canvas.draw(
        (scale, 0, 0, scale, -left * scale, -top * scale), width, height, smooth=smooth
    )
    raster.drew_nothing |= bool(region.images) and not bitmap.pixels.strip(bitmap.pixels[:1])
    return RegionView(bitmap, (1 / scale, 0, 0, 1 / scale, left, top))
