cimport cython

from ocrtriage.detect.content.state cimport BoundingBox, GraphicsState

cdef int CURVED_SHAPE_MIN_SEGMENTS, MAX_SHAPE_GROUPS, SHAPE_GROUP_REACH, SHAPE_MIN_SEGMENTS
cdef double SHAPE_MIN_ASPECT, SHAPE_MIN_CHANGE, SHAPE_MIN_POINTS


@cython.final
cdef class PathTracker:
    cdef BoundingBox extent, _shape, _last_shape, _group
    cdef double _largest
    cdef long _segments, _curves, _last_segments, _group_shapes
    cdef readonly long long segments
    cdef readonly list groups

    cdef void add_point(self, GraphicsState state, double x, double y) noexcept
    cdef void add_segment(self, bint curved) noexcept
    @cython.locals(repeated=bint)
    cdef int end_shape(self, GraphicsState state) except -1
    cpdef int end_group(self) except -1
