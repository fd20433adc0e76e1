"""Make every kind of print dark on white."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from ocrtriage.recognition.components import Components
from ocrtriage.recognition.marks import Box, Pixels
from ocrtriage.recognition.pictures import LINEAR, dilated, divided, eroded, opened, resized, stretched

_SHRINK = 4
_WINDOWS_A_PAGE, _SMALLEST_WINDOW = 70, 28  # wider than any stroke, and narrower than a highlighter
_FAINTEST_INK = 45  # of 255 below the paper. Anything fainter may show through from the back.
_GRAIN = 12
_PANEL_LETTERS, _PANEL_CONTRAST = 4, 36
_PANEL_LEVELS = (0.45, 0.78)  # of the paper's brightness


def evened(grey: Pixels) -> Pixels:
    """Return the page without shadows, highlighter and shading, and with pale print as dark as the rest."""
    grey, half = _with_panels_inverted(grey)
    size = grey.shape[::-1]
    window = max(_SMALLEST_WINDOW, max(size) // _WINDOWS_A_PAGE) // 2 | 1
    paper = resized(eroded(dilated(half, window, window), window, window), size[0], size[1], LINEAR)
    ink = 255 - _GRAIN - divided(grey, paper, 255 - _GRAIN)
    peaks = dilated(dilated(ink, _SHRINK, 1)[::_SHRINK], 1, _SHRINK)[:, ::_SHRINK]
    darkest = dilated(peaks, window, window)
    floor = min(_FAINTEST_INK, max(2 * _GRAIN, 0.6 * float(np.percentile(peaks, 99.5))))
    return ~divided(ink, stretched(np.where(darkest >= floor, darkest, 255), *size))


def _with_panels_inverted(grey: Pixels) -> tuple[Pixels, Pixels]:
    """Return the page, at full and at half size, with its panels turned dark on light.

    A panel is a solid dark shape with light print, and may adjoin another.
    """
    grey, half = grey.copy(), _halved(grey)
    paper = np.percentile(half[::_SHRINK, ::_SHRINK], 99)
    for level in _PANEL_LEVELS:
        for box, mask in _solid_shapes(half < level * paper):
            within = eroded(mask, 3, 3, outside=0)
            if not _has_light_print(box.of(half), within):
                continue
            part = Box(*(2 * edge for edge in box)).of(grey)
            ground, lightest = np.percentile(box.of(half)[within], (50, 100))
            inverse = 255 - (part - ground) * (255 / (lightest - ground))
            mask, within = (stretched(each, *part.shape[::-1]) for each in (mask, within))
            part[dilated(mask, 5, 5)] = paper
            part[within] = inverse[within].clip(0, paper)
            box.of(half)[:] = _halved(part)
    return grey, half


def _solid_shapes(dark: Pixels) -> Iterator[tuple[Box, Pixels]]:
    """Yield the box and convex-hull mask of each solid dark shape that could hold a word."""
    shapes = Components(opened(dark, 3, 3))
    boxes = shapes.boxes()
    short, long = np.sort(boxes[:, 2:] - boxes[:, :2], axis=1).T
    for label in np.flatnonzero((short >= 8) & (long >= 40))[::-1].tolist():  # inner ones first
        box = Box(*boxes[label].tolist())
        drawn = Image.new("1", (box.width, box.height))
        ImageDraw.Draw(drawn).polygon((shapes.hull(label) - box[:2]).ravel().tolist(), fill=1)
        mask = np.asarray(drawn).view(np.uint8) > 0
        if shapes.filled_area(label) >= 0.75 * np.count_nonzero(mask):
            yield box, mask


def _has_light_print(part: Pixels, within: Pixels) -> bool:
    """Whether the area under the mask `within` is an even ground with several lighter letters on it."""
    if not within.any() or np.percentile(part[within], 99.8) - np.median(part[within]) < _PANEL_CONTRAST:
        return False
    usual = np.median(part[within])
    if usual - np.percentile(part[within], 10) > _PANEL_CONTRAST / 2:
        return False
    sample = Image.fromarray(np.where(within, part, np.uint8(usual))[::_SHRINK, ::_SHRINK])
    ground = stretched(np.asarray(sample.filter(ImageFilter.MedianFilter(7))), *part.shape[::-1])
    contrast = (part.astype(np.int16) - ground) * within
    light, dark = contrast > _PANEL_CONTRAST, contrast < -_PANEL_CONTRAST
    if light.sum() < 3 * dark.sum():
        return False
    areas = Components(light).areas()
    letters = areas[(areas >= 6) & (areas < part.size / 10)]
    return len(letters) >= _PANEL_LETTERS and bool(letters.sum() > 0.6 * areas.sum())


def _halved(grey: Pixels) -> Pixels:
    return resized(grey, max(1, grey.shape[1] // 2), max(1, len(grey) // 2))
