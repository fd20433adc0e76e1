"""The parts of a line that are worth showing to an engine again."""

from collections.abc import Callable, Iterable, Sequence
from unicodedata import bidirectional

import numpy as np
from msgspec.structs import replace

from ocrtriage.model.ocr import Line, Word
from ocrtriage.ocr.pixels.letters import INK, Box, Pixels
from ocrtriage.ocr.pixels.prepared import Prepared
from ocrtriage.ocr.quality import chances

WIDE_GAP = 1.2  # letter heights
_SLACK = 0.15  # by which a word's box may be off
_SETTLED = 0.93  # a word's chance of being right


def around(page: Prepared, words: Sequence[Word]) -> Box:
    return Box(
        round(min(word.x - word.width / 2 for word in words)),
        round(min(word.y - word.height / 2 for word in words)),
        round(max(word.x + word.width / 2 for word in words)),
        round(max(word.y + word.height / 2 for word in words)),
    ).grown(0, 0, page.pixels)


def pieces_of(page: Prepared, box: Box) -> list[Box]:
    """Its ink, parted at wide gaps and where a rule ran down through it."""
    inked = np.flatnonzero((box.of(page.pixels) < INK).any(axis=0))
    rules_passed = np.cumsum(box.of(page.rules).all(axis=0))[inked]
    wide = np.diff(inked) > WIDE_GAP * max(page.height, 0.7 * box.height)
    runs = np.split(inked + box.left, np.flatnonzero(wide | (np.diff(rules_passed) > 0)) + 1)
    return [Box(int(run[0]), box.top, int(run[-1]) + 1, box.bottom) for run in runs if len(run)]


def read_in_pieces(page: Prepared, box: Box, read: Callable[[Pixels], Line], earlier: Line | None) -> Line:
    """Engines run the cells of a table together, and take as long over a gap as over a word.

    A piece that the `earlier` reading has settled is not read. Any other is read whole, since a word reads
    better among its neighbours.
    """
    wider = box.grown(0.4 * page.height, 0, page.pixels)  # a full stop may lie just outside
    parts = []
    for piece in pieces_of(page, wider) or [box]:
        if earlier and (settled := _settled(page, piece, earlier)):
            parts.append(settled)
            continue
        place, strip = page.strip(piece)
        strip = strip.copy()  # the next cell's ink may be within reach
        strip[:, : piece.left - place.left] = strip[:, piece.right - place.left :] = 255
        parts.append(placed(read(strip), place))
    if runs_backwards(parts) != bool(parts[0].angle):
        parts.reverse()
    return replace(parts[0], words=tuple(word for part in parts for word in part.words))


def _settled(page: Prepared, piece: Box, line: Line) -> Line | None:
    """The line's words in this piece, if all are surely right and they fill it."""
    words = tuple(w for w in line.words if w.x + w.width / 2 > piece.left and w.x - w.width / 2 < piece.right)
    part = Line(words, 0, line.language)
    if line.angle == 180 or min((chance for _, chance, _ in chances(part)), default=0) < _SETTLED:
        return None
    read = np.zeros(page.pixels.shape[1], bool)
    for word in words:
        left, _, right, _ = around(page, [word]).grown(_SLACK * page.height, 0, page.pixels)
        read[left:right] = True
    own = around(page, words)
    overhang = max(piece.left - own.left, own.right - piece.right)
    unread = (piece.of(page.pixels) < INK)[:, ~read[piece.left : piece.right]].any()
    return None if unread or overhang > page.height / 2 else part


def runs_backwards(lines: Iterable[Line]) -> bool:
    return any(bidirectional(char) in ("R", "AL") for line in lines for char in line.text)


def placed(line: Line, box: Box) -> Line:
    """A line that was read in a strip, where the strip lies."""
    words = (replace(word, x=word.x + box.left, y=word.y + box.top) for word in line.words)
    return replace(line, words=tuple(words))
