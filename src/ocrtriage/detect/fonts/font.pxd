cimport cython

from ocrtriage.detect.fonts.cmap cimport CodeMap
from ocrtriage.detect.fonts.widths cimport Widths

cdef int _TRUETYPE_SHIFT


@cython.final
cdef class Font:
    cdef readonly object key, source
    cdef readonly CodeMap points
    cdef readonly bytes code_lengths
    cdef readonly int unmapped
    cdef readonly bint vertical
    cdef public bint certain, damaged, sized_by_widths, predictable
    cdef public double space_width, drawn_width
    cdef int[256] blocks
    cdef public Widths widths

    cpdef unsigned short point(self, unsigned int code) noexcept
    @cython.locals(point=int, zero=Py_ssize_t, digit=int, found=int, usual=bint)
    cpdef bint is_in_place(self, int code) except -1
