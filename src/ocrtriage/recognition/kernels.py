# cython: wraparound=False
"""The loops over pixels that NumPy and Pillow run several times slower. Call them through `pictures`.

Compiled without bounds checks: each function checks its buffers' shapes, and clamps the indexes that it
works out. All buffers are contiguous, and a picture's has a byte for each pixel.
"""

from array import array
from typing import Any

_FAR = 1e9  # pixels. Fixed point holds no place beyond it.
_SHAPES = "the shapes do not fit"


def resample(pixels: Any, out: Any, step: float, reach: int) -> None:
    """Blend each row of `out` from the old rows, of which `step` go to a new one.

    A `reach` of 0 averages those that it covers. 1 is linear, and 2 is cubic.
    """
    height, width = pixels.shape[0], pixels.shape[1]
    if not height or out.shape[1] != width or not 0 < step * out.shape[0] < _FAR:
        raise ValueError(_SHAPES)
    sums = array("i", [0]) * width
    for y in range(out.shape[0]):
        for x in range(width):
            sums[x] = 1 << 13  # weights have 14 bits after the point, and this rounds
        start = (y + 0.5) * step + 0.5 if reach else y * step
        first, end = int(start), int(start + step + 1)
        for tap in range(first - reach, first + reach if reach else end):
            weight = int(tap_weight(y, tap, step, reach) * (1 << 14) + 0.5)
            row = min(max(tap, 0), height - 1)
            for x in range(width if weight else 0):
                sums[x] += weight * pixels[row, x]
        for x in range(width):
            out[y, x] = min(max(sums[x] >> 14, 0), 255)


def tap_weight(at: int, tap: int, step: float, reach: int) -> float:
    """The weight of the old row `tap` in the new row `at`, for `resample`."""
    far = abs((at + 0.5) * step - 0.5 - tap)
    if reach == 0:
        return max(min(tap + 1.0, (at + 1) * step) - max(float(tap), at * step), 0.0) / step
    if reach == 1:
        return 1 - far
    # Keys's cubic, with a = -0.75.
    return (1.25 * far - 2.25) * far * far + 1 if far <= 1 else ((-0.75 * far + 3.75) * far - 6) * far + 3


def warp(pixels: Any, out: Any, matrix: Any, fill: int) -> None:
    """Fill `out` by bilinear sampling of `pixels`, through an affine matrix from `out` to `pixels`.

    Points outside get `fill`. A `fill` under 0 repeats the edges.
    """
    last_y, last_x = pixels.shape[0] - 1, pixels.shape[1] - 1
    a, b, c, d, e, f = matrix
    if (
        min(last_x, last_y) < 0
        or not (abs(a) + abs(d)) * (out.shape[1] + 1) + (abs(b) + abs(e)) * out.shape[0] < _FAR
        or not abs(c) + abs(f) < _FAR
    ):
        raise ValueError(_SHAPES)
    unit = 4294967296.0  # places have 32 bits after the point
    step_x, step_y = int(a * unit), int(d * unit)
    for row in range(out.shape[0]):
        place_x, place_y = int((b * row + c + 1 / 512.0) * unit), int((e * row + f + 1 / 512.0) * unit)
        for column in range(out.shape[1]):
            x, y, across, down = place_x >> 32, place_y >> 32, place_x >> 24 & 255, place_y >> 24 & 255
            if 0 <= x < last_x and 0 <= y < last_y:
                p, q, r, s = pixels[y, x], pixels[y, x + 1], pixels[y + 1, x], pixels[y + 1, x + 1]
            elif fill >= 0 and not (0 <= x <= last_x and 0 <= y <= last_y):
                p = q = r = s = fill
            else:
                left, right = min(max(x, 0), last_x), min(max(x + 1, 0), last_x)
                top, bottom = min(max(y, 0), last_y), min(max(y + 1, 0), last_y)
                p, q = pixels[top, left], pixels[top, right]
                r, s = pixels[bottom, left], pixels[bottom, right]
            if p != q or r != s or p != r:  # most of a cleaned page is plain white
                upper, lower = (p << 8) + (q - p) * across, (r << 8) + (s - r) * across
                p = ((upper << 8) + (lower - upper) * down + 32768) >> 16
            out[row, column] = p
            place_x, place_y = place_x + step_x, place_y + step_y


def divide(pixels: Any, by: Any, out: Any, most: int) -> None:
    """Write 255 * `pixels` / `by` to `out`, capped at `most`. A divisor of 0 counts as 1."""
    if not len(pixels) == len(by) == len(out):
        raise ValueError(_SHAPES)
    white, half = 255.0, 0.5
    for at in range(len(out)):
        divisor = by[at] + (by[at] == 0)
        level = int(pixels[at] * white / divisor + half)
        out[at] = min(level, most)


def integrate(first: Any, second: Any, out: Any) -> None:
    """Write the summed-area table of `first` * `second` to `out`, whose first row and column must be 0."""
    height, width = out.shape[0] - 1, out.shape[1] - 1
    if not (first.shape[0] == second.shape[0] == height and first.shape[1] == second.shape[1] == width):
        raise ValueError(_SHAPES)
    for y in range(height):
        total = 0
        for x in range(width):
            total += first[y, x] * second[y, x]
            out[y + 1, x + 1] = out[y, x + 1] + total


def label_runs(starts: Any, ends: Any, stride: int, reach: int, labels: Any) -> None:
    """Write each run's connected component, numbered from 0, to `labels`.

    `starts` and `ends` are rising offsets into rows of `stride`. A `reach` of 1 connects diagonals too.
    """
    if not len(starts) == len(ends) == len(labels):
        raise ValueError(_SHAPES)
    above = count = 0
    for run in range(len(labels)):
        labels[run] = root = run  # for now, a label is an earlier run of the same component
        while above < run and ends[above] + reach <= starts[run] - stride:
            above += 1
        for touching in range(above, run):
            if starts[touching] - reach >= ends[run] - stride:
                break
            other = touching
            while labels[other] != other:
                labels[other] = labels[labels[other]]
                other = labels[other]
            labels[max(root, other)] = min(root, other)
            root = min(root, other)
    for run in range(len(labels)):
        is_first = labels[run] == run
        labels[run] = count if is_first else labels[labels[run]]
        count += is_first
