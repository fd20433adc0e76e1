cimport cython

from ocrtriage.detect.fonts.cmap cimport CodeMap
from ocrtriage.detect.fonts.widths cimport Widths


@cython.final
cdef class Font:
    cdef readonly object key, source
    cdef readonly CodeMap points
    cdef readonly bytes code_lengths
    cdef readonly int unmapped
    cdef readonly bint vertical
    cdef public bint certain, corroborated, damaged, sized_by_widths
    cdef public Widths widths

    cdef unsigned short point(self, unsigned int code) noexcept
