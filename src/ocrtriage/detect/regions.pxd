cimport cython

from ocrtriage.detect.content.placement cimport Placement
from ocrtriage.detect.content.state cimport BoundingBox

cdef int COVERAGE_GRID, LETTER_MAX_POINTS, LINE_MIN_SHAPES, MAX_ORNAMENT_IMAGES, MAX_REGIONS
cdef int REGION_GAP_POINTS, SPREAD_MIN_SHAPES
cdef double LETTER_GAP


@cython.final
@cython.no_gc
cdef class Region:
    cdef BoundingBox extent
    cdef readonly list images
    cdef readonly long shapes

    cdef Region absorb(self, Region other)
    cdef double thickness(self) noexcept
    @cython.locals(thinnest=double)
    cdef bint touches(self, Region other) noexcept


@cython.locals(placed=Placement, cells=cython.p_uchar, left=double, top=double, right=double, bottom=double,
               first=int, last=int, row=int, column=int)
cpdef double covered_share(list images, double width, double height) except -1
cdef int _cell(double share) noexcept
@cython.locals(placed=Placement, regions=list)
cpdef list find_regions(list images, list groups)
@cython.locals(region=Region, index=Py_ssize_t)
cdef int _join(list regions, Region piece) except -1
@cython.locals(whole=Region, region=Region)
cdef Region _as_one(list regions)
cdef bint _at_least(double width, double height, tuple least) except -1
