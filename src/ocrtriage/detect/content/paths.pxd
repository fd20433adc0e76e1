cimport cython

from ocrtriage.detect.content.state cimport BoundingBox, GraphicsState

cdef int CURVED_SHAPE_MIN_SEGMENTS, MAX_SHAPE_GROUPS, SHAPE_GROUP_REACH, SHAPE_MIN_SEGMENTS
cdef double SHAPE_MIN_ASPECT, SHAPE_MIN_CHANGE, SHAPE_MIN_POINTS, STROKE_MAX_POINTS, STROKE_REACH_POINTS


@cython.final
cdef class PathTracker:
    cdef BoundingBox extent, _shape, _last_shape, _group, _strokes, _joined
    cdef double _largest
    cdef long _segments, _curves, _last_segments, _group_shapes, _stroke_count, _stroke_segments
    cdef readonly long long segments
    cdef readonly list groups

    cdef void add_point(self, GraphicsState state, double x, double y) noexcept
    cdef void add_segment(self, bint curved) noexcept
    cdef int end_shape(self, GraphicsState state) except -1
    cdef int _add_stroke(self, BoundingBox stroke) except -1
    cdef int _end_strokes(self) except -1
    @cython.locals(repeated=bint)
    cdef int _add_shape(self, BoundingBox shape, long segments) except -1
    cdef int _end_group(self) except -1


cdef double _size(BoundingBox box) noexcept
