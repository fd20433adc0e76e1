"""The rules that a page draws, and which of its objects lie in layers that are switched off."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise, repeat

import pypdfium2 as pdfium
from pypdfium2 import raw

from ocrtriage.model.layout import Rule
from ocrtriage.pdf import pdfium_calls as calls
from ocrtriage.pdf.geometry import Transform, apply
from ocrtriage.pdf.switched_off import MARK_KEY

_THICKEST_RULE, _SHORTEST_RULE = 3.5, 4.0  # points
_MOST_SEGMENTS, _MOST_OBJECTS, _DEEPEST_FORM = 2000, 50_000, 15


class Drawing:
    """One walk over a page's objects, for its rules and for the text of layers that are off."""

    def __init__(self, page: pdfium.PdfPage, shown: Transform, marked: bool) -> None:
        self.rules: list[Rule] = []
        self.switched_off: set[int] = set()
        self._marked, self._left = marked, _MOST_OBJECTS
        self._floats, self._ints = (ctypes.c_float * 6)(), (ctypes.c_int * 2)()
        self._float_at = calls.references(self._floats)[:4]
        self._int_at = calls.references(self._ints)
        address, count = ctypes.byref(page.raw.contents), raw.FPDFPage_CountObjects(page)
        self._walk(map(calls.page_object, repeat(address), range(count)), shown, False, 0)

    def _walk(self, objects: Iterator[int], shown: Transform, is_off: bool, depth: int) -> None:
        """Collect `rules` and `switched_off` from these objects, given by address, and from their forms."""
        for item in objects:
            kind, off = calls.type_of(item), is_off or (self._marked and self._is_marked(item))
            if kind == raw.FPDF_PAGEOBJ_PATH:
                if not off and self._left > 0:
                    self._path(item, shown)
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                inner = map(calls.form_object, repeat(item), range(calls.count_form_objects(item)))
                self._walk(inner, self._within(item, shown), off, depth + 1)
            elif off:
                self.switched_off.add(item)

    def _is_marked(self, item: int) -> bool:
        marks = (calls.mark(item, index) for index in range(calls.count_marks(item)))
        return any(calls.mark_value(mark, MARK_KEY.encode(), self._int_at[0]) for mark in marks)

    def _within(self, item: int, outer: Transform) -> Transform:
        """The object's own matrix, followed by `outer`."""
        calls.object_matrix(item, self._floats)
        (a, b, c, d, e, f), (p, q, r, s, _, _) = self._floats[:], outer
        return (a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s, *apply(outer, e, f))

    def _path(self, item: int, shown: Transform) -> None:
        """Add the rules that a path draws: itself if it is thin, or else its thin or straight parts."""
        self._left -= 1
        calls.bounds(ctypes.c_void_p(item), *self._float_at)
        left, bottom, right, top = self._floats[:4]
        a, b, c, d, e, f = shown
        x0, x1 = a * left + c * top + e, a * right + c * bottom + e
        y0, y1 = b * left + d * top + f, b * right + d * bottom + f
        if abs(x1 - x0) < _THICKEST_RULE or abs(y1 - y0) < _THICKEST_RULE:
            self._add_bar(x0, y0, x1, y1)
            return
        calls.draw_mode(item, *self._int_at)
        is_stroked, count = self._ints[1], calls.count_segments(item)
        if count > _MOST_SEGMENTS or not (is_stroked or count > 7):
            return
        self._left -= count
        for points in self._outlines(item, count, self._within(item, shown)):
            if is_stroked:
                for start, end in pairwise(points):
                    if min(abs(start[0] - end[0]), abs(start[1] - end[1])) < 1:
                        self._add_bar(*start, *end)
            else:
                xs, ys = zip(*points, strict=True)
                self._add_bar(min(xs), min(ys), max(xs), max(ys))

    def _outlines(self, item: int, count: int, shown: Transform) -> list[list[tuple[float, float]]]:
        """The points of a path's straight stretches. Empty for a curved fill: a picture or a letter."""
        outlines: list[list[tuple[float, float]]] = []
        for segment in map(calls.segment, repeat(item), range(count)):
            kind = calls.segment_type(segment)
            if kind == raw.FPDF_SEGMENT_BEZIERTO and not self._ints[1]:
                return []
            calls.segment_point(segment, self._float_at[0], self._float_at[1])
            if kind != raw.FPDF_SEGMENT_LINETO or not outlines:
                outlines.append([])
            outlines[-1].append(apply(shown, self._floats[0], self._floats[1]))
        return outlines

    def _add_bar(self, x0: float, y0: float, x1: float, y1: float) -> None:
        """Add the box's middle line to `rules`, if the box is thin and long enough."""
        wide, high = abs(x1 - x0), abs(y1 - y0)
        if high < _THICKEST_RULE and wide > _SHORTEST_RULE:
            self.rules.append(Rule(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2))
        elif wide < _THICKEST_RULE and high > _SHORTEST_RULE:
            self.rules.append(Rule((x0 + x1) / 2, y0, (x0 + x1) / 2, y1))
