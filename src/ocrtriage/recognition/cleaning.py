"""Make every kind of print dark on white."""

from collections.abc import Iterator

import cv2
import numpy as np

from ocrtriage.recognition.marks import Box, Pixels, resized

_SHRINK = 4
_WINDOWS_A_PAGE, _SMALLEST_WINDOW = 70, 28  # wider than any stroke, and narrower than a highlighter
_FAINTEST_INK = 45  # of 255 below the paper. Anything fainter may show through from the back.
_GRAIN = 12
_PANEL_LETTERS, _PANEL_CONTRAST = 4, 36
_PANEL_LEVELS = (0.45, 0.78)  # of the paper's brightness


def evened(grey: Pixels) -> Pixels:
    """Without shadows, highlighter and shading, and with pale print as dark as the rest."""
    grey, half = _with_panels_inverted(grey)
    size = grey.shape[::-1]
    window = max(_SMALLEST_WINDOW, max(size) // _WINDOWS_A_PAGE) // 2 | 1
    paper = cv2.resize(cv2.morphologyEx(half, cv2.MORPH_CLOSE, square(window)), size)
    ink = cv2.subtract(cv2.bitwise_not(cv2.divide(grey, cv2.max(paper, 1), scale=255)), _GRAIN)  # type: ignore[call-overload]
    peaks = cv2.dilate(ink, square(_SHRINK))[::_SHRINK, ::_SHRINK]
    darkest = cv2.dilate(peaks, square(window))
    floor = min(_FAINTEST_INK, max(2 * _GRAIN, 0.6 * float(np.percentile(peaks, 99.5))))
    full = cv2.resize(np.where(darkest >= floor, darkest, 255).astype(np.uint8), size, interpolation=0)
    return cv2.bitwise_not(cv2.divide(ink, full, scale=255))


def _with_panels_inverted(grey: Pixels) -> tuple[Pixels, Pixels]:
    """At full and at half size. A panel is a solid dark shape with light print, and may adjoin another."""
    grey, half = grey.copy(), _halved(grey)
    paper = np.percentile(half[::_SHRINK, ::_SHRINK], 99)
    for level in _PANEL_LEVELS:
        for hull in _solid_shapes(half < level * paper):
            left, top, width, height = cv2.boundingRect(hull)
            box = Box(left, top, left + width, top + height)
            mask = cv2.fillConvexPoly(np.zeros((height, width), np.uint8), hull - (left, top), 1)
            within = cv2.erode(mask, square(3), borderValue=0)
            if not _has_light_print(box.of(half), within > 0):
                continue
            part = Box(*(2 * edge for edge in box)).of(grey)
            ground, lightest = np.percentile(box.of(half)[within > 0], (50, 100))
            inverse = 255 - (part - ground) * (255 / (lightest - ground))
            mask, within = (cv2.resize(each, part.shape[::-1], interpolation=0) for each in (mask, within))
            part[cv2.dilate(mask, square(5)) > 0] = paper
            part[within > 0] = inverse[within > 0].clip(0, paper)
            box.of(half)[:] = _halved(part)
    return grey, half


def _solid_shapes(dark: Pixels) -> Iterator[Pixels]:
    """The convex outlines of those that could hold a word."""
    solid = cv2.morphologyEx(dark.view(np.uint8), cv2.MORPH_OPEN, square(3))
    for outline in cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        short, long = sorted(cv2.boundingRect(outline)[2:])
        is_hole = cv2.contourArea(outline, oriented=True) > 0
        if short >= 8 and long >= 40 and not is_hole:
            hull = cv2.convexHull(outline)
            if cv2.contourArea(outline) >= 0.75 * cv2.contourArea(hull):
                yield hull


def _has_light_print(part: Pixels, within: Pixels) -> bool:
    if not within.any() or np.percentile(part[within], 99.8) - np.median(part[within]) < _PANEL_CONTRAST:
        return False
    ground = cv2.medianBlur(np.where(within, part, np.median(part[within])).astype(np.uint8), 31)
    light, dark = (
        within & (cv2.subtract(*pair) > _PANEL_CONTRAST) for pair in ((part, ground), (ground, part))
    )
    if (
        light.sum() < 3 * dark.sum()
        or np.median(part[within]) - np.percentile(part[within], 10) > _PANEL_CONTRAST / 2
    ):
        return False
    areas = cv2.connectedComponentsWithStats(light.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    letters = areas[(areas >= 6) & (areas < part.size / 10)]
    return len(letters) >= _PANEL_LETTERS and bool(letters.sum() > 0.6 * areas.sum())


def _halved(grey: Pixels) -> Pixels:
    return resized(grey, max(1, grey.shape[1] // 2), max(1, len(grey) // 2))


def square(side: int) -> Pixels:
    return np.ones((side, side), np.uint8)
