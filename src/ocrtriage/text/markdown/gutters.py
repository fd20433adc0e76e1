"""Columns that LiteParse runs together: those drawn row by row, with a narrow gutter between them."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

from liteparse import ParsedPage, TextItem, WordBox

from ocrtriage.text.markdown.layout import columns_of
from ocrtriage.text.markdown.sheet import RIGHT_TO_LEFT, TextRun, lay_out_runs
from ocrtriage.text.markdown.tidy import has_table

_GUTTER_EMS = 0.9
_JOINED_ROWS = 4
# The usual height of an item's box, and the share of it that lies above the baseline.
_BOX_EMS, _ABOVE_BASELINE = 1.15, 0.8
# Fewer words than this on either side make a table's cell or a list's number, and no line of a column.
_WORDS_A_SIDE = 3


def with_columns_parted(page: ParsedPage) -> ParsedPage:
    """The page, or else its words set again column by column, at the cost of their links and emphasis."""
    gutters = _gutters(page.text_items)
    if not gutters or has_table(page.markdown) or RIGHT_TO_LEFT.search(page.text):
        return page
    runs = [run for item in page.text_items if not item.rotation for run in _runs(item)]
    # A line that crosses a gutter, such as a title, keeps its words together.
    crossing = {
        run.baseline for run in runs if bisect(gutters, run.left) != bisect(gutters, run.left + run.width)
    }
    parted = lay_out_runs(
        sorted(runs, key=lambda run: 0 if run.baseline in crossing else bisect(gutters, run.left))
    )
    return parted if parted and columns_of(parted) > 1 and not has_table(parted.markdown) else page


def _gutters(items: Sequence[TextItem]) -> list[float]:
    """Places just left of where, in row after row, words go on after a wide gap."""
    starts = sorted(
        after.x
        for item in items
        if not item.rotation
        for before, after in pairwise(item.words[_WORDS_A_SIDE - 1 : 1 - _WORDS_A_SIDE])
        if after.x - before.x - before.width >= _GUTTER_EMS * _size(item)
    )
    gutters: list[float] = []
    for first, last in zip(starts, starts[_JOINED_ROWS - 1 :], strict=False):
        if last - first < 1 and (not gutters or first - gutters[-1] > 10):
            gutters.append(first - 2)
    return gutters


def _size(item: TextItem) -> float:
    return max(item.height / _BOX_EMS, 1)


def _runs(item: TextItem) -> list[TextRun]:
    baseline = round(item.y + _ABOVE_BASELINE * item.height, 1)
    words: Sequence[TextItem | WordBox] = item.words or [item]
    return [
        TextRun(word.text, word.x, baseline, max(word.width, 0.1), _size(item)) for word in words if word.text
    ]
