cimport cython

from ocrtriage.detect.pixels.ink.components cimport Component, GrayImage
from ocrtriage.detect.pixels.ink.strips cimport Strip

cdef int JOINED_MIN_COMPONENTS, MARK_CLEAR_TENTHS, MARK_GROUND_ONE_IN, MARK_INK_SAMPLES, MARK_MAX_ASPECT
cdef int MARK_MIN_PIXELS, MARK_MIN_THINNESS, MARK_SIDE_SAMPLES, ROW_MIN_LETTERS, SLANT_MAX_COMPONENTS
cdef int SLANT_MAX_LEVEL_LETTERS, SLANT_MIN_LENGTH, SLANT_MIN_LETTERS, SLANT_STEP_DEGREES
cdef int SLOPE_MIN_SPREAD, WORD_MIN_LETTERS
cdef double CHAIN_DRIFT, CHAIN_MAX_GAP, CHAIN_MAX_GROWTH, CHAIN_MIN_GROWTH, CHAIN_MIN_OVERLAP, CHANCE_SHARE
cdef double JOINED_MIN_LENGTH, LANE_PIXELS, MARK_GROUND_PIXELS, MARK_MAX_PEN_PIXELS, ONE_DIRECTION_SHARE
cdef double ROW_MIN_LENGTH, ROW_MIN_MEAN_PIXELS, ROW_MIN_PIXELS, SLANT_MIN_GAIN


@cython.final
@cython.no_gc
cdef class Row:
    cdef readonly double x0, y0, x1, y1, height
    cdef readonly int letters


@cython.final
@cython.no_gc
cdef class _Chain:
    cdef list components
    cdef Row row
    cdef readonly int letters
    cdef double start, end, low, high

    cdef int begin(self, Component component) except -1
    cdef double fit(self, Component component) noexcept
    cdef int add(self, Component component) except -1


@cython.locals(component=Component, chain=_Chain, best=_Chain, chains=list, lanes=list, tall=list,
               score=double,
               least=double, most=double, first=Py_ssize_t, last=Py_ssize_t, slot=Py_ssize_t)
cdef list _chains(list components, double dx, double dy)
@cython.locals(component=Component, row=Row, weight=double, slope=double)
cdef Row _row(Strip strip, _Chain chain, double dx, double dy)
@cython.locals(chain=_Chain, row=Row, strip=Strip)
cdef list _rows_along(GrayImage image, list components, double dx, double dy, bint light)
@cython.locals(component=Component, row=Row, chain=_Chain)
cdef list _claim(list found, int least)
@cython.locals(low=int, high=int, level=int, clear=int, seen=int, paper=int)
cdef bint _is_mark(GrayImage image, Component component, bint light) noexcept
@cython.locals(component=Component)
cdef list _unclaimed(list components)
