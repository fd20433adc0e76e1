"""Which letters of a row of ink have text lying on them."""

from ocrtriage.detect.content.text import Span
from ocrtriage.detect.pixels.ink.rows import Row
from ocrtriage.detect.tuning import (
    COVER_ABOVE,
    COVER_BELOW,
    COVER_MAX_SIZE,
    COVER_POINT_REACH,
    COVER_SEARCH_REACH,
)


def cover(row: Row, spans: list[Span]) -> tuple[int, int, Span | None]:
    """Return how many of a row's letters no span covers, their longest run, and a covering span.

    Text far larger than the ink, such as a watermark, covers nothing.
    """
    near = []
    for span in spans:
        reach = COVER_SEARCH_REACH * span.size
        if (
            span.size < COVER_MAX_SIZE * row.height
            and min(span.y0, span.y1) - reach < max(row.y0, row.y1)
            and min(row.y0, row.y1) < max(span.y0, span.y1) + reach
            and min(span.x0, span.x1) - reach < max(row.x0, row.x1)
            and min(row.x0, row.x1) < max(span.x0, span.x1) + reach
        ):
            near.append(span)
    loose = run = longest = 0
    covering = None
    for letter in range(row.letters):
        share = (letter + 0.5) / row.letters
        x, y = row.x0 + share * (row.x1 - row.x0), row.y0 + share * (row.y1 - row.y0)
        for span in near:
            if _covers(span, x, y):
                covering, run = span, 0
                break
        else:
            loose += 1
            run += 1
            longest = max(longest, run)
    return loose, longest, covering


def any_in(spans: list[Span], left: float, top: float, right: float, bottom: float) -> bool:
    """Whether any text may show inside a box."""
    for span in spans:
        across = min(span.x0, span.x1) - span.size < right and left < max(span.x0, span.x1) + span.size
        if across and min(span.y0, span.y1) - span.size < bottom and top < max(span.y0, span.y1) + span.size:
            return True
    return False


def _covers(span: Span, x: float, y: float) -> bool:
    run_x, run_y = span.x1 - span.x0, span.y1 - span.y0
    length = (run_x * run_x + run_y * run_y) ** 0.5
    if length == 0:
        return abs(x - span.x0) + abs(y - span.y0) < COVER_POINT_REACH * span.size
    along = ((x - span.x0) * run_x + (y - span.y0) * run_y) / length
    up = ((x - span.x0) * run_y - (y - span.y0) * run_x) / length
    size = span.size
    return bool(-size < along < length + size and -COVER_BELOW * size < up < COVER_ABOVE * size)
