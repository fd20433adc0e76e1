"""Find a page's lines once: by its rows of marks where those are plain, and else by the detector."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ocrtriage.recognition.lines import MARGIN, LineBox, LineDetector
from ocrtriage.recognition.marks import Box, Boxes, directions, find_rows, inside, transposed, with_signs
from ocrtriage.recognition.prepared import Prepared

_ENDS = 0.5  # letter heights
_TALLEST_ROW, _LONG_ROW = 2.6, 12  # letter heights
_PROSE_SHARE, _STRAY_INK = 0.85, 0.03
_LYING = 1.15  # a letter's width, in its heights
_ELONGATED, _SIDEWAYS_LETTERS, _SHARE_IN_WORDS = 2.2, 5, 0.4


class Layout(NamedTuple):
    """A page's line boxes, for one direction of its text. Each list's lines may all be the other way up."""

    lines: Sequence[LineBox]
    sideways: Sequence[LineBox]
    """At right angles to the others."""
    cells: Sequence[LineBox] = ()
    """The rows within the `sideways` boxes, in case those are a table's columns."""


def find_layouts(page: Prepared, detector: LineDetector | None) -> list[Layout]:
    """Find a page's lines. Returns the upright layout, and a turned one if only reading can tell the way."""
    ways = directions(page.letters, page.height)
    wide, high = (page.letters[:, 2:] - page.letters[:, :2]).T
    # A table's figures are too short to show a direction, except by their shape.
    may_run_down = ways.sum() < 0 or np.median(wide / high) > _LYING
    down = [_by_rows(page, ways, across=False)] if may_run_down else []
    layouts = [_by_rows(page, ways, across=True), *down]
    if detector is not None and not _is_plain(layouts[-1 if ways.sum() < 0 else 0], page):
        boxes = _with_columns(detector.find(page.grey, page.marks, page.height), layouts[0].sideways)
        return _by_detector(boxes, page, may_run_down=bool(down))
    return layouts


def _by_rows(page: Prepared, ways: Boxes, *, across: bool) -> Layout:
    """Find lines from rows of letters, across the page or down it. `ways` is each letter's direction."""
    height = page.height
    letters, marks = (boxes if across else transposed(boxes) for boxes in (page.letters, page.marks))
    ways = ways if across else -ways
    columns = _columns(letters, ways, height) if ways.sum() > 0 or not across else []
    for column in columns:
        letters = letters[~inside(letters, column)]
    rows = with_signs(find_rows(letters, height), marks, height)

    def placed(box: Box, runs_across: bool) -> LineBox:
        line = LineBox.around(box if across else Box(box.top, box.left, box.bottom, box.right))
        line = line if runs_across == across else line.turned(90)
        tall = max(line.height, 1.3 * height) if line.height >= 0.8 * height else line.height
        return line._replace(length=line.length + 2 * _ENDS * height, height=tall * (1 + 2 * MARGIN))

    return Layout([placed(row, True) for row in rows], [placed(column, False) for column in columns])


def _columns(letters: Boxes, ways: Boxes, height: float) -> list[Box]:
    """The boxes of lines that run down the page. `ways` is negative for letters in such lines."""
    if len(down := letters[ways < 0]) < _SIDEWAYS_LETTERS:
        return []
    rows = find_rows(transposed(letters[ways <= 0]), height)
    columns = (Box(row.top, row.left, row.bottom, row.right) for row in rows if row.width > 4 * row.height)
    return [
        column
        for column in columns
        if inside(down, column).sum()
        >= max(_SIDEWAYS_LETTERS, _SHARE_IN_WORDS * inside(letters, column).sum())
    ]


def _is_plain(layout: Layout, page: Prepared) -> bool:
    """Whether the layout is long rows of even height that hold nearly all ink, so needs no detector."""
    lines, tallest = layout.lines, _TALLEST_ROW * (1 + 2 * MARGIN) * page.height
    prose = sum(line.length for line in lines if line.length >= _LONG_ROW * page.height)
    tall = [line for line in lines if line.height > tallest and line.length > 2 * line.height]
    if layout.sideways or len(tall) > 1 or not prose >= _PROSE_SHARE * sum(line.length for line in lines) > 0:
        return False
    return page.share_of_ink_outside(lines) <= _STRAY_INK


def _with_columns(boxes: list[LineBox], columns: Sequence[LineBox]) -> list[LineBox]:
    """Replace the detector's boxes within each of the `columns` by that column."""
    # The detector may take each digit of a number that is stamped down the margin for a line.
    for column in (column.turned(270) for column in columns):
        within = [
            box
            for box in boxes
            if 2 * abs(box.x - column.x) < column.length and 2 * abs(box.y - column.y) < column.height
        ]
        if len(within) > 1 and all(box.length < 2 * column.length for box in within):
            boxes = [*(box for box in boxes if box not in within), column]
    return boxes


def _by_detector(boxes: Sequence[LineBox], page: Prepared, *, may_run_down: bool) -> list[Layout]:
    """Sort the detector's boxes into an upright layout, and a turned one if the text may run down."""
    # It takes the columns of a table on its side for lines, so the letters have a say in the direction.

    def is_long(box: LineBox) -> bool:
        return box.length > max(_ELONGATED * box.height, 4 * page.height)

    boxes = [box for box in boxes if max(box.length, box.height) > page.height]  # the rest are specks
    across, down = (
        [box for box in way if is_long(box)] for way in (boxes, [box.turned(90) for box in boxes])
    )
    short = [box for box in boxes if not (is_long(box) or is_long(box.turned(90)))]
    upright, turned = (
        Layout([*across, *short], down),
        Layout([*down, *(box.turned(90) for box in short)], across),
    )
    if not may_run_down and sum(box.length for box in across) >= sum(box.length for box in down):
        return [upright]
    return [
        layout._replace(
            cells=[row for box in layout.sideways for row in box.turned(turn).rows(page.pixels, page.height)]
        )
        for layout, turn in ((upright, 270), (turned, 90))
    ]
