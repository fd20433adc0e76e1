"""Resizing, turning and morphology for grey pictures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ocrtriage.recognition import kernels, numpy_kernels

_loops = numpy_kernels if kernels.__file__.endswith(".py") else kernels

Pixels = NDArray[Any]
"""Grey, a byte each."""

AREA, LINEAR, CUBIC = 0, 1, 2
"""Ways to resize. The first is for shrinking."""


def resized(pixels: Pixels, width: int, height: int, method: int = AREA) -> Pixels:
    return _resampled(pixels, (height, len(pixels) / height), (width, pixels.shape[1] / width), method)


def scaled(pixels: Pixels, scale: float) -> Pixels:
    """Resize by exactly this factor, however the sides are rounded."""
    down, across = ((max(round(side * scale), 1), 1 / scale) for side in pixels.shape)
    return _resampled(pixels, down, across, CUBIC if scale > 1 else AREA)


def _resampled(pixels: Pixels, down: tuple[int, float], across: tuple[int, float], method: int) -> Pixels:
    """Resize a picture. `down` and `across` each give the new size, and the old pixels to a new one."""

    def with_height(pixels: Pixels, height: int, step: float) -> Pixels:
        out = np.empty((height, pixels.shape[1]), np.uint8)
        _loops.resample(_buffer(pixels), out.data, step, method)
        return out

    if down[0] > len(pixels):  # the width changes while there are fewer rows to transpose
        return with_height(with_height(pixels.T, *across).T, *down)
    return with_height(with_height(pixels, *down).T, *across).T.copy()


def stretched(pixels: Pixels, width: int, height: int) -> Pixels:
    """Enlarge a picture by repeating pixels."""
    rows, columns = (
        np.arange(new) * old // new for new, old in zip((height, width), pixels.shape, strict=True)
    )
    return np.asarray(pixels.take(columns, axis=1).take(rows, axis=0))


def warped(pixels: Pixels, back: Pixels, width: int, height: int, fill: int = -1) -> Pixels:
    """Return a picture of this size, sampled through an affine transform.

    `back` is the matrix that takes a new point to an old one. With no `fill`, the edges are repeated.
    """
    (a, b, left), (d, e, top) = back[:2].tolist()
    if (a, b, d, e) == (1, 0, 0, 1):  # whole pixels need no blurring
        left, top = round(left), round(top)
        part = pixels[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
        if part.shape == (height, width):
            return part.copy()
        if part.size:
            above, before = max(-top, 0), max(-left, 0)
            margins = (above, height - above - len(part)), (before, width - before - part.shape[1])
            return np.pad(part, margins, "edge") if fill < 0 else np.pad(part, margins, constant_values=fill)
    out = np.empty((height, width), np.uint8)
    _loops.warp(_buffer(pixels), out.data, (a, b, left, d, e, top), fill)
    return out


def divided(pixels: Pixels, by: Pixels, most: int = 255) -> Pixels:
    """Return 255 * `pixels` / `by` for each pixel, capped at `most`."""
    out = np.empty(pixels.size, np.uint8)
    _loops.divide(pixels.ravel().data, by.ravel().data, out.data, most)
    return out.reshape(pixels.shape)


def integral(first: Pixels, second: Pixels) -> NDArray[np.float64]:
    """For each corner of a pixel, the sum of the two pictures' products above it and to its left."""
    out = np.zeros((len(first) + 1, first.shape[1] + 1))
    _loops.integrate(_buffer(first), _buffer(second), out.data)
    return out


def dilated(pixels: Pixels, height: int, width: int) -> Pixels:
    """The greatest value in a window around each pixel. Masks serve too."""
    return _in_windows(np.maximum, pixels, height, width, 0)


def eroded(pixels: Pixels, height: int, width: int, outside: int = 255) -> Pixels:
    return _in_windows(np.minimum, pixels, height, width, outside)


def opened(mask: Pixels, height: int, width: int, outside: int = 255) -> Pixels:
    """Morphological opening: the parts of the mask that a window of this size fits into."""
    return dilated(eroded(mask, height, width, outside), height, width)


def _in_windows(choose: np.ufunc, pixels: Pixels, height: int, width: int, outside: int) -> Pixels:
    """Apply `choose` (minimum or maximum) over a window around each pixel, doubling it at each step."""
    rows, columns = pixels.shape
    found = np.full((rows + height - 1, columns + width - 1), outside, pixels.dtype)
    found[height // 2 : height // 2 + rows, width // 2 : width // 2 + columns] = pixels
    for size in (height, width):
        reach = 1
        while (step := min(reach, size - reach)) > 0:
            found, reach = choose(found[:-step], found[step:]), reach + step
        found = found.T
    return found


def _buffer(pixels: Pixels) -> memoryview:
    return np.ascontiguousarray(pixels).data
