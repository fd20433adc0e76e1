"""The loops of `kernels` in NumPy, for an install with no compiler: in plain Python a page takes minutes."""

from typing import Any

import numpy as np

from ocrtriage.recognition import kernels

_UNIT = 2.0**32


def resample(pixels: Any, out: Any, step: float, reach: int) -> None:
    old, new = np.asarray(pixels, np.int32), np.asarray(out)
    for y in range(len(new)):
        start = (y + 0.5) * step + 0.5 if reach else y * step
        taps = range(int(start) - reach, int(start) + reach if reach else int(start + step + 1))
        weights = [int(kernels.tap_weight(y, tap, step, reach) * (1 << 14) + 0.5) for tap in taps]
        new[y] = ((weights @ old.take(taps, axis=0, mode="clip") + (1 << 13)) >> 14).clip(0, 255)


def warp(pixels: Any, out: Any, matrix: Any, fill: int) -> None:
    old, new = np.asarray(pixels, np.int32), np.asarray(out)
    (last_y, last_x), columns = np.subtract(old.shape, 1), np.arange(new.shape[1])
    for row in range(len(new)):
        (x, across), (y, down) = (
            divmod((int((b * row + c + 1 / 512) * _UNIT) + int(a * _UNIT) * columns) >> 24, 256)
            for a, b, c in (matrix[:3], matrix[3:])
        )
        left, right, top, bottom = *np.clip([x, x + 1], 0, last_x), *np.clip([y, y + 1], 0, last_y)
        upper, lower = (old[at, left] * (256 - across) + old[at, right] * across for at in (top, bottom))
        new[row] = (upper * (256 - down) + lower * down + 32768) >> 16
        if fill >= 0:
            new[row, (x != left) | (y != top)] = fill


def divide(pixels: Any, by: Any, out: Any, most: int) -> None:
    np.asarray(out)[:] = np.minimum(np.asarray(pixels, np.float32) * 255 / np.maximum(by, 1) + 0.5, most)


def integrate(first: Any, second: Any, out: Any) -> None:
    np.asarray(out)[1:, 1:] = (np.asarray(first, np.int64) * second).cumsum(axis=0).cumsum(axis=1)
