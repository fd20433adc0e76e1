cimport cython

from ocrtriage.detect.content.state cimport Extent, State


@cython.final
cdef class PathTracker:
    cdef Extent extent, _shape, _last_shape, _group
    cdef double _largest
    cdef long _segments, _curves, _last_segments, _group_shapes
    cdef readonly long long segments
    cdef readonly list groups

    cdef void add_point(self, State state, double x, double y) noexcept
    cdef void add_segment(self, bint curved) noexcept
    @cython.locals(repeated=bint)
    cdef int end_shape(self, State state) except -1
    cpdef int end_group(self) except -1
