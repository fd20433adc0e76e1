"""Small raised figures after a word. Line networks read them as quotes, or as more digits of a year."""

import numpy as np

from ocrtriage.recognition.lines import LineBox
from ocrtriage.recognition.marks import Pixels, box_around, find_marks

RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# In heights of a tall letter. A quotation mark is lower than any figure.
_RAISED, _LOWEST, _HIGHEST = 0.25, 0.48, 0.8
_FEWEST_MARKS, _MOST_DIGITS = 6, 3


def note_mark(line: LineBox, pixels: Pixels, start: float, end: float) -> tuple[float, LineBox] | None:
    """If the word between these places ends in one: where along the line it starts, and its own box."""
    marks = find_marks(strip := line.strip(pixels))
    marks = marks[np.argsort(marks[:, 0])]
    heights = marks[:, 3] - marks[:, 1]
    if len(marks) < _FEWEST_MARKS:
        return None
    tall = np.percentile(heights, 85)
    baseline = np.median(marks[heights > tall / 2, 3])
    is_raised = (
        (marks[:, 3] < baseline - _RAISED * tall) & (heights >= _LOWEST * tall) & (heights <= _HIGHEST * tall)
    )
    own = np.flatnonzero((marks[:, 0] >= start) & (marks[:, 0] < end) & (heights > 2))
    count = int(is_raised[own][::-1].argmin()) if len(own) else 0
    if not 0 < count <= _MOST_DIGITS:
        return None
    box = box_around(marks[own[-count:]])
    return box.left - 1, line.within(box.grown(1, 0, strip)._replace(top=box.top - 2, bottom=box.bottom + 2))
