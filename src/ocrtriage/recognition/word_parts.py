"""Where a word's ink shows two parts that line networks run together: a note mark, or a narrow space."""

import numpy as np

from ocrtriage.recognition.lines import LineBox
from ocrtriage.recognition.marks import INK, Pixels, box_around, find_marks, runs_of

RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# In heights of a tall letter. A quotation mark is lower than any figure.
_RAISED, _LOWEST, _HIGHEST = 0.25, 0.48, 0.8
_FEWEST_MARKS, _MOST_DIGITS = 6, 3
_SPACE, _WIDER = 0.22, 1.8  # of the letters' height, and of any other gap


def note_mark(line: LineBox, pixels: Pixels, start: float, end: float) -> tuple[float, LineBox] | None:
    """Find a superscript that ends the word from `start` to `end`: its start along the line, and box."""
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
    own = np.flatnonzero((marks[:, 0] >= start) & (marks[:, 2] <= end) & (heights > 2))
    count = int(is_raised[own][::-1].argmin()) if len(own) else 0
    if not 0 < count <= _MOST_DIGITS:
        return None
    box = box_around(marks[own[-count:]])
    return box.left - 1, line.within(box.grown(1, 0, strip)._replace(top=box.top - 2, bottom=box.bottom + 2))


def widest_gap(strip: Pixels, letters: int) -> tuple[int, float] | None:
    """Find a gap in a word that is wide enough for a space: the letters before it, and its x. Or None."""
    ink = strip[len(strip) // 8 : len(strip) - len(strip) // 8] < INK
    pieces = runs_of(ink.any(axis=0))
    if len(pieces) > letters and ink[:, -1].any():  # the strip reaches into the next word
        pieces = pieces[:-1]
    if len(pieces) != letters or letters < 3:
        return None
    gaps = pieces[1:, 0] - pieces[:-1, 1]
    other, widest = np.argsort(gaps)[-2:].tolist()
    if gaps[widest] < max(_SPACE * ink.any(axis=1).sum(), _WIDER * gaps[other]):
        return None
    return widest + 1, float(pieces[widest, 1] + gaps[widest] / 2)
