"""Ruled lines on a level page. They read as letters, and hide the words that touch them."""

from collections.abc import Iterable

import numpy as np

from ocrtriage.model.ocr import Grid
from ocrtriage.recognition.components import Components
from ocrtriage.recognition.marks import Box, Boxes, Pixels
from ocrtriage.recognition.pictures import dilated, opened

# In letter heights.
_LENGTH, _PIECE, _THICKNESS = 14, 3, 0.4
_DRIFT, _SMALLEST_CELL, _RUNG, _TALL_RUNG = 0.5, 1.2, 1.4, 2
_FAINT_INK = 190
_NEAR = 3  # pixels
_RULED_SHARE = 0.5  # of a table's side. Shorter rules part only some cells.


def erase_rules(pixels: Pixels, marks: Boxes, height: float) -> tuple[Pixels, list[Grid]]:
    """Whiten the ruled lines in `pixels`. Returns a mask of them, and the grids that they formed."""
    least, most = np.sort(marks[:, 2:] - marks[:, :2], axis=1).T / height
    long = marks[(most >= _LENGTH) | ((most >= _LENGTH / 2) & (least >= _PIECE))]
    erased = np.zeros(pixels.shape, bool)
    piece, thick = round(_PIECE * height) | 1, max(3, round(_THICKNESS * height)) | 1
    grids = []
    for mark in _mended(map(Box._make, long.tolist()), height):
        box = mark.grown(2, 2, pixels)
        part = box.of(pixels)
        ink = part < _FAINT_INK
        across, down = opened(ink, 1, piece, outside=0), opened(ink, piece, 1, outside=0)
        down |= _rungs(ink, across, height)
        rules = (across | down) & ~opened(across | down, thick, thick, outside=0)
        box.of(erased)[:] |= dilated(rules, 3, 3)
        part[box.of(erased)] = 255
        columns, rows = _edges((down & rules).T, height), _edges(across & rules, height)
        if len(columns) > 2 and len(rows) > 2:
            grids.append(Grid(box.left, box.top, 0, columns, rows))
    return erased, grids


def _rungs(ink: Pixels, across: Pixels, height: float) -> Pixels:
    """Mask the short upright rules at which two level ones end, as where each cell has its own frame.

    A letter may touch two rules too, but they run on past it. So where they do, a rung is taller than one.
    """
    rungs, reach = np.zeros_like(ink), round(height / 2)
    upright = opened(ink & ~across, round(_RUNG * height) | 1, 1)
    for box in map(Box._make, Components(upright).boxes().tolist()):
        columns = slice(max(0, box.left - reach), box.right + reach)
        ends = (
            across[max(0, box.top - _NEAR) : box.top, columns],
            across[box.bottom : box.bottom + _NEAR, columns],
        )
        if all(end.any() and (box.height > _TALL_RUNG * height or not end.any(axis=0).all()) for end in ends):
            box.of(rungs)[:] = box.of(upright)
    return rungs


def _mended(marks: Iterable[Box], height: float) -> list[Box]:
    """Merge marks of one width that lie just above each other, as a faint rule splits a table."""
    mended: list[Box] = []
    for mark in sorted(marks, key=lambda mark: mark.top):
        above = mended[-1] if mended else mark
        aligned = max(abs(above.left - mark.left), abs(above.right - mark.right)) < 2 * height
        if mended and aligned and mark.top - above.bottom < height:
            bottom = max(above.bottom, mark.bottom)
            mended[-1] = Box(min(above.left, mark.left), above.top, max(above.right, mark.right), bottom)
        else:
            mended.append(mark)
    return mended


def _edges(rules: Pixels, height: float) -> tuple[float, ...]:
    """Return the y of each long level rule, and of both ends, since a table may have no frame."""
    ruled = np.flatnonzero(dilated(rules, round(_DRIFT * height) | 1, 1).mean(axis=1) >= _RULED_SHARE)
    places = np.array([0, *ruled, len(rules)])
    runs = np.split(places, np.flatnonzero(np.diff(places) > _SMALLEST_CELL * height) + 1)
    return tuple(float(run.mean()) for run in runs)
