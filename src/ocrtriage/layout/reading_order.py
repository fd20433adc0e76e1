"""Cuts a page into regions, in the order in which they are read: down each column, across each table."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby, islice, pairwise
from operator import attrgetter
from typing import NamedTuple

from ocrtriage.layout.spans import BASE, Row, WordRun, is_prose, rows_of, with_marker_joined
from ocrtriage.layout.unruled_tables import is_label

_GUTTER, _BOX_GAP, _BOX_STEP = 0.7, 2.5, 2.2  # ems
_SINGLE_SPACED = 1.45  # ems from one baseline to the next
_COLUMN_LINES, _MOST_BOX_LINES = 3, 8
_MOST_TRIES = 100  # of gutters, the tallest first: each try costs as much as all that stands beside it
_FAR = 1e9
_Gaps = list[tuple[float, float]]


class RowGroup(NamedTuple):
    rows: list[Row]
    is_column: bool
    """It is prose, with more prose beside it."""


class _Gutter(NamedTuple):
    """White space that runs down through some bands."""

    left: float
    right: float
    start: int
    stop: int


def regions_of(spans: Sequence[WordRun], em: float) -> Iterator[RowGroup]:
    """Cut the page at its gutters, and yield the regions in reading order. `spans` are in drawing order."""
    pending, drawn = [(list(spans), False)], {id(span): at for at, span in enumerate(spans)}
    while pending:
        spans, is_column = pending.pop()
        bands = _bands(spans)
        if found := _best_cut(bands, em, drawn):
            gutter, are_columns = found
            above, beside, below = (
                [span for band in part for span in band]
                for part in (bands[: gutter.start], bands[gutter.start : gutter.stop], bands[gutter.stop :])
            )
            left, right = _sides(beside, gutter)
            pending += [(below, is_column), (right, are_columns), (left, are_columns), (above, is_column)]
        elif spans:
            yield RowGroup([with_marker_joined(row) for row in rows_of(spans)], is_column)


def _bands(spans: Sequence[WordRun]) -> list[list[WordRun]]:
    """Group spans, from the top down, into bands that horizontal white space separates."""
    bands: list[list[WordRun]] = []
    bottom = -_FAR
    for span in sorted(spans, key=attrgetter("top")):
        if span.top > bottom:
            bands.append([])
        bands[-1].append(span)
        if span.base > bottom:
            bottom = span.base
    return bands


def _gaps(band: list[WordRun], least: float) -> _Gaps:
    """The x ranges wider than `least` that a band leaves empty, with the two open ones at its ends."""
    gaps, edge = [], -_FAR
    for span in sorted(band, key=attrgetter("left")):
        if span.left - edge > least:
            gaps.append((edge, span.left))
        if span.right > edge:
            edge = span.right
    return [*gaps, (edge, _FAR)]


def _gutters(bands: list[list[WordRun]], least: float) -> Iterator[_Gutter]:
    """Each gap inside a band, followed up and down as far as it stays open."""
    gaps = [_gaps(band, least) for band in bands]
    seen: set[tuple[int, int]] = set()
    for at, inside in enumerate(gaps):
        for index in range(1, len(inside) - 1):
            if (at, index) in seen:
                continue
            (left, right), ends = inside[index], []
            for way in (1, -1):
                end = at + way
                while 0 <= end < len(gaps) and (found := _widest(gaps[end], left, right, least)):
                    left, right, place = found
                    seen.add((end, place))
                    end += way
                ends.append(end)
            yield _Gutter(left, right, ends[1] + 1, ends[0])


def _widest(gaps: _Gaps, left: float, right: float, least: float) -> tuple[float, float, int] | None:
    """The widest overlap of a gap with `left` to `right`, and that gap's index. None unless over `least`."""
    best = None
    for index in range(max(0, bisect_left(gaps, (left,)) - 1), len(gaps)):
        start, end = gaps[index]
        if start >= right:
            break
        start, end = start if start > left else left, end if end < right else right
        if end - start > least:
            best, least = (start, end, index), end - start
    return best


def _sides(spans: Sequence[WordRun], gutter: _Gutter) -> tuple[list[WordRun], list[WordRun]]:
    return [s for s in spans if s.left < gutter.right], [s for s in spans if s.left >= gutter.right]


def _best_cut(bands: list[list[WordRun]], em: float, drawn: dict[int, int]) -> tuple[_Gutter, bool] | None:
    """Choose where to cut: a divider, the tallest gutter between columns, or else one between boxes."""
    # The flag says whether it parts columns. `drawn` has each span's place in drawing order, by identity.
    dividers = [
        _Gutter(span.left, span.left, at, at + 1)
        for at, band in enumerate(bands)
        for span in band
        if span.block and not span.block.cells and any(other.left < span.left for other in band)
    ]
    if dividers:
        return dividers[len(dividers) // 2], False
    if not (gutters := list(_gutters(bands, _GUTTER * em))):
        return None
    # Of equally tall ones the middle one goes first, or many columns would be cut off one by one.
    middle = gutters[len(gutters) // 2].left
    gutters.sort(key=lambda gutter: abs(gutter.left - middle))
    gutters.sort(key=lambda gutter: bands[gutter.start][0].top - bands[gutter.stop - 1][-1].base)
    spans, starts = list(chain(*bands)), [0, *accumulate(map(len, bands))]
    blanks = [
        at
        for at, (above, below) in enumerate(pairwise(bands), 1)
        if below[0].base - max(map(BASE, above)) > _BOX_STEP * em
    ]
    wide = {id(span) for span in spans if span.block or is_prose(span)}
    wide_before = [0, *accumulate([id(span) in wide for span in spans])]
    # Figures or tables above and below may leave the gutter open, and outnumber the lines of prose.
    parts = (part for gutter in gutters for part in _stretches(gutter, blanks) if part != gutter)
    by_text = (g for g in chain(gutters, parts) if wide_before[starts[g.start]] < wide_before[starts[g.stop]])
    for gutter in islice(by_text, _MOST_TRIES):
        beside = spans[starts[gutter.start] : starts[gutter.stop]]
        left, right = _sides([span for span in beside if id(span) in wide], gutter)
        has_text = max(len(left), len(right)) >= _COLUMN_LINES or any(span.block for span in left + right)
        if has_text and _are_columns(*_sides(beside, gutter), wide):
            return gutter, True
    broad = [gutter for gutter in gutters if gutter.right - gutter.left > _BOX_GAP * em]
    for tries, gutter in enumerate(broad):
        if tries < _MOST_TRIES and (part := _drawn_in_turn(bands, gutter, drawn)):
            return part, False
        for part in _stretches(gutter, blanks):
            start, stop = starts[part.start], starts[part.stop]
            if stop - start <= 4 * _MOST_BOX_LINES and _are_boxes(*_sides(spans[start:stop], part)):
                return part, False
    return None


def _stretches(gutter: _Gutter, blanks: list[int]) -> list[_Gutter]:
    """Split a gutter at blank lines. `blanks` are the indices of the bands that follow one."""
    inside = blanks[bisect_right(blanks, gutter.start) : bisect_left(blanks, gutter.stop)]
    return [_Gutter(*gutter[:2], *ends) for ends in pairwise([gutter.start, *inside, gutter.stop])]


def _drawn_in_turn(bands: list[list[WordRun]], gutter: _Gutter, drawn: dict[int, int]) -> _Gutter | None:
    """A part of the gutter between two texts, of which the file gives first one and then the other."""
    placed = sorted([(drawn[id(s)], at, s) for at in range(gutter.start, gutter.stop) for s in bands[at]])
    runs = [list(run) for _, run in groupby(placed, lambda each: each[2].left >= gutter.right)]
    for first, second in pairwise(runs):
        if len(first) > 1 and len(second) > 1 and first[0][2].left < gutter.right:
            rows = [at for _, at, _ in first + second]
            start, stop = min(rows), max(rows) + 1
            is_alone = sum(map(len, bands[start:stop])) == len(rows) and second[0][1] < first[-1][1]
            around = [bands[at] for at in (start - 1, stop) if gutter.start <= at < gutter.stop]
            is_in_table = any(all(_sides(band, gutter)) for band in around)
            if (
                is_alone
                and not is_in_table
                and _are_texts([s for _, _, s in first], [s for _, _, s in second])
            ):
                return gutter._replace(start=start, stop=stop)
    return None


def _are_texts(left: list[WordRun], right: list[WordRun]) -> bool:
    """Whether two sides are separate texts, and not a table that was drawn column by column."""
    # A table's rows are level, and further apart than lines.
    sides = _levels(left), _levels(right)
    if any(span.block for span in left + right) or _are_labels(sides[0]) or not all(map(_is_text, sides)):
        return False
    steps = [(b[0].base - a[0].base) / a[0].size for side in sides for a, b in pairwise(side)]
    return len(left) != len(right) or min(steps) < _SINGLE_SPACED


def _are_columns(left: list[WordRun], right: list[WordRun], wide: set[int]) -> bool:
    """Whether a gutter's sides are columns of text. `wide` has the identities of prose spans and tables."""
    if not (left and right):
        return False
    if any(span.block for span in left + right):
        return all(any(id(span) in wide for span in side) for side in (left, right))
    lefts, rights = _levels(left), _levels(right)
    inner = [max(row, key=attrgetter("right")) for row in lefts], [_first_text(row) for row in rights]
    prose = [[span for span in side if id(span) in wide] for side in inner]
    shares = [len(some) / len(side) for some, side in zip(prose, inner, strict=True)]
    flows = [_flows(some) and share > 0.5 for some, share in zip(prose, shares, strict=True)]
    if min(map(len, prose)) >= _COLUMN_LINES:
        with_figures = sum(len(row) > 1 and any(span.is_figure for span in row[1:]) for row in lefts + rights)
        if all(flows) or (with_figures < 0.2 * len(lefts + rights) and (any(flows) or min(shares) > 0.5)):
            return True
    # Prose beside anything else is a column, unless their lines are level, as those of a table are.
    others = inner[flows[0]]
    return any(flows) and len(others) > 1 and _level_share(others, inner[not flows[0]]) < 0.6


def _levels(spans: list[WordRun]) -> list[Row]:
    """Group spans into rows by baseline, without joining any."""
    rows: list[Row] = []
    for span in sorted(spans, key=attrgetter("base")):
        if not rows or span.base - rows[-1][0].base > 0.45 * span.size:
            rows.append([])
        rows[-1].append(span)
    return [sorted(row, key=attrgetter("left")) for row in rows]


def _first_text(row: Row) -> WordRun:
    return row[1] if len(row) > 1 and len(row[0].text) < 5 and not row[0].text.isalpha() else row[0]


def _flows(lines: list[WordRun]) -> bool:
    """Whether sentences run on from line to line."""
    running_on = sum(not (line.text[0].isupper() or line.text[0].isdigit()) for line in lines)
    return len(lines) >= 4 and running_on >= 0.35 * len(lines)


def _level_share(some: Sequence[WordRun], others: Sequence[WordRun]) -> float:
    """The share of `some` that have the same baseline as one of `others`."""
    bases = sorted(other.base for other in others)
    level = 0
    for span in some:
        at = bisect_left(bases, span.base - 0.15 * span.size)
        level += at < len(bases) and bases[at] < span.base + 0.15 * span.size
    return level / len(some)


def _are_boxes(left: list[WordRun], right: list[WordRun]) -> bool:
    """Whether the sides are two short texts, such as addresses, or an address and labels with values."""
    sides = _levels(left), _levels(right)
    if not all(2 <= len(side) <= _MOST_BOX_LINES for side in sides) or any(s.block for s in left + right):
        return False
    if _are_labels(sides[0]):
        return False
    are_fields = [3 * sum(_is_field(row) for row in side) >= 2 * len(side) for side in sides]
    if not all(fields or _is_text(side) for fields, side in zip(are_fields, sides, strict=True)):
        return False
    if any(are_fields) or all(is_label(side[0][0]) for side in sides):
        return True
    are_addresses = all(_is_address([row[0] for row in side]) for side in sides)
    return are_addresses or max(_level_share(left, right), _level_share(right, left)) < 0.6


def _is_text(rows: list[Row]) -> bool:
    return all(len(row) == 1 for row in rows) and 3 * sum(row[0].is_figure for row in rows) <= len(rows)


def _are_labels(rows: list[Row]) -> bool:
    return 2 * sum(is_label(row[-1]) for row in rows) > len(rows)


def _is_field(row: Row) -> bool:
    return (len(row) == 2 and is_label(row[0])) or (len(row) == 1 and ": " in row[0].text[:30])


def _is_address(lines: list[WordRun]) -> bool:
    """Whether the lines are a name, and under it lines of several words with a house number or postcode."""
    has_digits = [any(map(str.isdigit, line.text)) for line in lines]
    is_wordy = 2 * sum(len(line.tokens) > 1 for line in lines) > len(lines)
    return len(lines) > 2 and is_wordy and not has_digits[0] and any(has_digits)
