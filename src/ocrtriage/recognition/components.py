"""The connected pieces of a mask, and their shapes."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ocrtriage.recognition import kernels
from ocrtriage.recognition.pictures import Pixels

Points = NDArray[Any]
"""A row of x and y for each."""


class Components:
    """A mask's connected components, numbered in the order of their first pixels and kept as row runs."""

    def __init__(self, mask: Pixels, *, diagonals: bool = True) -> None:
        self._stride = mask.shape[1] + 1  # a blank column ends each row's last run
        flat = np.zeros(len(mask) * self._stride + 1, bool)
        flat[1:].reshape(-1, self._stride)[:, :-1] = mask
        self._starts, ends = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2).T.copy()
        self._labels = np.empty(len(ends), np.intp)
        kernels.label_runs(self._starts.data, ends.data, self._stride, diagonals, self._labels.data)
        self._rows = self._starts // self._stride
        self._lefts, self._rights = (places - self._rows * self._stride for places in (self._starts, ends))

    def boxes(self) -> NDArray[Any]:
        """A row of left, top, right and bottom for each."""
        left, top, right, bottom = edges = np.zeros((4, self._labels.max(initial=-1) + 1), np.intp)
        left[self._labels], top[self._labels] = self._lefts, self._rows
        np.minimum.at(left, self._labels, self._lefts)
        np.minimum.at(top, self._labels, self._rows)
        np.maximum.at(right, self._labels, self._rights)
        np.maximum.at(bottom, self._labels, self._rows + 1)
        return edges.T.copy()

    def areas(self) -> NDArray[Any]:
        return np.bincount(self._labels, self._rights - self._lefts)

    def labels_at(self, x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
        """Return the component's number at each (x, y), which must be in the mask."""
        return np.asarray(self._labels[np.searchsorted(self._starts, y * self._stride + x, "right") - 1])

    def hull(self, label: int) -> Points:
        """The corners of one's convex outline, which goes through the centres of its pixels."""
        runs = self._runs[label]
        rows = self._rows[runs]
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        lefts, rights = self._lefts[runs][firsts], np.maximum.reduceat(self._rights[runs], firsts) - 1
        down, up = (np.column_stack([side, rows[firsts]]).tolist() for side in (rights, lefts))
        return np.array(_convex(down) + _convex(up[::-1]))

    def filled_area(self, label: int) -> int:
        """A component's area in pixels, with its holes."""
        runs = self._runs[label]
        rows, lefts, rights = self._rows[runs], self._lefts[runs], self._rights[runs]
        rows, lefts, rights = rows - rows[0] + 1, lefts - lefts.min() + 1, rights - lefts.min() + 1
        edges = np.zeros((rows[-1] + 2, rights.max() + 1), bool)
        edges[rows, lefts] = edges[rows, rights] = True
        around = Components(~np.logical_xor.accumulate(edges, axis=1), diagonals=False)
        return edges.size - int(around.areas()[0])

    @cached_property
    def _runs(self) -> list[NDArray[Any]]:
        return np.split(np.argsort(self._labels, kind="stable"), np.bincount(self._labels).cumsum()[:-1])


def _convex(side: list[list[int]]) -> list[list[int]]:
    """Return one side of a convex hull: drop the points at which a clockwise walk does not turn right."""
    kept: list[list[int]] = []
    for x, y in side:
        while len(kept) > 1:
            (x0, y0), (x1, y1) = kept[-2:]
            if (x1 - x0) * (y - y1) > (y1 - y0) * (x - x1):
                break
            kept.pop()
        kept.append([x, y])
    return kept


def least_rectangle(hull: Points) -> tuple[float, float, float, float, float]:
    """The smallest rectangle around a hull: centre x and y, two sides, and the first's slope in degrees."""
    edges = (points := hull @ [1, 1j]) - np.roll(points, 1)
    turns = np.exp(1j * np.angle(edges))  # one of its sides lies along an edge
    level = points / turns[:, None]
    low, high = (end(level.real, axis=1) + 1j * end(level.imag, axis=1) for end in (np.min, np.max))
    best = np.argmin((sides := high - low).real * sides.imag)
    centre = (low[best] + high[best]) / 2 * turns[best]
    return centre.real, centre.imag, sides[best].real, sides[best].imag, np.angle(turns[best], deg=True)
