cimport cython

from ocrtriage.detect.content.text cimport Span
from ocrtriage.detect.pixels.ink.rows cimport Row

cdef int COVER_MAX_SIZE, COVER_POINT_REACH
cdef double COVER_ABOVE, COVER_BELOW, COVER_SEARCH_REACH


@cython.locals(span=Span, near=list, loose=int, run=int, longest=int, reach=double, x=double, y=double)
cpdef tuple cover(Row row, list spans)
cdef bint _covers(Span span, double x, double y) noexcept
@cython.locals(span=Span, across=bint)
cpdef bint any_in(list spans, double left, double top, double right, double bottom) except -1
