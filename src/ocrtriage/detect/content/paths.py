"""Find, among a page's paths, the shapes that could be letters."""

from ocrtriage.detect.content.state import BoundingBox, GraphicsState
from ocrtriage.detect.tuning import (
    CURVED_SHAPE_MIN_SEGMENTS,
    MAX_SHAPE_GROUPS,
    SHAPE_GROUP_REACH,
    SHAPE_MIN_ASPECT,
    SHAPE_MIN_CHANGE,
    SHAPE_MIN_POINTS,
    SHAPE_MIN_SEGMENTS,
    STROKE_MAX_POINTS,
    STROKE_REACH_POINTS,
)
from ocrtriage.pdf.geometry import Rect


class PathTracker:
    """Collects the letter-like shapes among a page's paths into `groups`.

    A letter is smaller than `largest`, is no plain line or box, and differs from the shape before it, unlike
    a chart's marker.
    """

    def __init__(self, largest: float) -> None:
        self.extent = BoundingBox()
        """Of the path being built."""
        self.segments = 0
        self.groups: list[tuple[Rect, int]] = []
        """Letter-like shapes that were drawn next to each other, and how many."""
        self._largest = largest
        self._shape, self._last_shape, self._group = BoundingBox(), BoundingBox(), BoundingBox()
        self._segments = self._curves = self._last_segments = self._group_shapes = 0
        self._strokes, self._joined = BoundingBox(), BoundingBox()
        self._stroke_count = self._stroke_segments = 0

    def add_point(self, state: GraphicsState, x: float, y: float) -> None:
        self._shape.add(state.matrix.x(x, y), state.matrix.y(x, y))

    def add_segment(self, curved: bool) -> None:
        self._segments += 1
        self._curves += curved

    def end_shape(self, state: GraphicsState) -> int:
        """End the current subpath, and record it if it could be a letter or a stroke of one. Returns 0."""
        shape = self._shape
        self.extent.enclose(shape)
        self.segments += self._segments
        if self._segments and shape.meets(state.clip, 0):
            if self._segments >= (CURVED_SHAPE_MIN_SEGMENTS if self._curves else SHAPE_MIN_SEGMENTS):
                self._add_shape(shape, self._segments)
            elif _size(shape) < STROKE_MAX_POINTS:
                self._add_stroke(shape)
        shape.clear()
        self._segments = self._curves = 0
        return 0

    def _add_stroke(self, stroke: BoundingBox) -> int:
        """Join short strokes that touch into one shape, since plotters draw letters so. Returns 0."""
        self._joined.assign(self._strokes)
        self._joined.enclose(stroke)
        if not stroke.meets(self._strokes, STROKE_REACH_POINTS) or _size(self._joined) > STROKE_MAX_POINTS:
            self._end_strokes()
        self._strokes.enclose(stroke)
        self._stroke_count += 1
        self._stroke_segments += self._segments
        return 0

    def _end_strokes(self) -> int:
        """Record the joined strokes as one shape, if there are several. Returns 0."""
        if self._stroke_count > 1:
            self._add_shape(self._strokes, self._stroke_segments)
        self._strokes.clear()
        self._stroke_count = self._stroke_segments = 0
        return 0

    def _add_shape(self, shape: BoundingBox, segments: int) -> int:
        """Add a letter-like shape to the current group, or to a new one if it is far off. Returns 0."""
        last, size = self._last_shape, _size(shape)
        width, height = shape.right - shape.left, shape.bottom - shape.top
        change = abs(width - (last.right - last.left)) + abs(height - (last.bottom - last.top))
        repeated = segments == self._last_segments and change < SHAPE_MIN_CHANGE * size
        letter_sized = SHAPE_MIN_POINTS < size < self._largest
        if letter_sized and min(width, height) > SHAPE_MIN_ASPECT * size and not repeated:
            apart = not shape.meets(self._group, SHAPE_GROUP_REACH * size)
            if apart and self._group_shapes and len(self.groups) < MAX_SHAPE_GROUPS:
                self._end_group()
            self._group.enclose(shape)
            self._group_shapes += 1
            last.assign(shape)
            self._last_segments = segments
        return 0

    def finish(self) -> None:
        """Record the page's last shape and group."""
        self._end_strokes()
        self._end_group()

    def _end_group(self) -> int:
        """Append the current group of shapes, if any, to `groups`, and start a new one. Returns 0."""
        if self._group_shapes:
            self.groups.append((self._group.box(), self._group_shapes))
        self._group.clear()
        self._group_shapes = 0
        return 0


def _size(box: BoundingBox) -> float:
    return max(box.right - box.left, box.bottom - box.top)
