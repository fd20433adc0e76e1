"""Find a page's lines once: by its rows of marks where those are plain, and else by the detector."""

from collections.abc import Sequence
from typing import NamedTuple

from ocrtriage.recognition.lines import MARGIN, LineBox, LineDetector
from ocrtriage.recognition.marks import Box, Boxes, directions, find_rows, inside, transposed, with_signs
from ocrtriage.recognition.prepared import Prepared

_ENDS = 0.5  # letter heights
_TALLEST_ROW, _LONG_ROW = 2.6, 12  # letter heights
_PROSE_SHARE, _STRAY_INK = 0.85, 0.03
_ELONGATED, _SIDEWAYS_LETTERS, _SHARE_IN_WORDS = 2.2, 5, 0.4


class Layout(NamedTuple):
    """Each list's lines may all be the other way up."""

    lines: Sequence[LineBox]
    sideways: Sequence[LineBox]
    """At right angles to the others."""


def find_layouts(page: Prepared, detector: LineDetector | None) -> list[Layout]:
    """The upright one first. There are two where only a reading can tell which way the lines run."""
    ways = directions(page.letters, page.height)
    down = [_by_rows(page, ways, across=False)] if ways.sum() < 0 else []
    layouts = [_by_rows(page, ways, across=True), *down]
    if detector is not None and not _is_plain(layouts[-1], page):
        return _by_detector(detector.find(page.grey, page.height), page)
    return layouts


def _by_rows(page: Prepared, ways: Boxes, *, across: bool) -> Layout:
    height = page.height
    letters, marks = (boxes if across else transposed(boxes) for boxes in (page.letters, page.marks))
    ways = ways if across else -ways
    columns = _columns(letters, ways, height) if ways.sum() > 0 else []
    for column in columns:
        letters = letters[~inside(letters, column)]
    rows = [with_signs(row, marks, height) for row in find_rows(letters, height)]

    def placed(box: Box, runs_across: bool) -> LineBox:
        line = LineBox.around(box if across else Box(box.top, box.left, box.bottom, box.right))
        line = line if runs_across == across else line.turned(90)
        tall = max(line.height, 1.3 * height) if line.height >= 0.8 * height else line.height
        return line._replace(length=line.length + 2 * _ENDS * height, height=tall * (1 + 2 * MARGIN))

    return Layout([placed(row, True) for row in rows], [placed(column, False) for column in columns])


def _columns(letters: Boxes, ways: Boxes, height: float) -> list[Box]:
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
    """Long rows of even height, which hold nearly all of the ink."""
    lines, tallest = layout.lines, _TALLEST_ROW * (1 + 2 * MARGIN) * page.height
    prose = sum(line.length for line in lines if line.length >= _LONG_ROW * page.height)
    tall = [line for line in lines if line.height > tallest and line.length > 2 * line.height]
    if layout.sideways or len(tall) > 1 or not prose >= _PROSE_SHARE * sum(line.length for line in lines) > 0:
        return False
    return page.share_of_ink_outside(lines) <= _STRAY_INK


def _by_detector(boxes: Sequence[LineBox], page: Prepared) -> list[Layout]:
    def is_long(box: LineBox) -> bool:
        return box.length > max(_ELONGATED * box.height, 4 * page.height)

    across, down = (
        [box for box in way if is_long(box)] for way in (boxes, [box.turned(90) for box in boxes])
    )
    short = [box for box in boxes if not (is_long(box) or is_long(box.turned(90)))]
    if sum(box.length for box in across) >= sum(box.length for box in down):
        return [Layout([*across, *short], down)]
    cells = [row for box in down for row in box.turned(270).rows(page.pixels, page.height)]
    return [
        Layout([*across, *short, *cells], []),
        Layout([*down, *(box.turned(90) for box in short)], across),
    ]
