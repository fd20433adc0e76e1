cimport cython

from ocrtriage.pdf.lexer cimport Lexer

cdef int MAX_WIDTH_WRITES


@cython.final
cdef class Widths:
    cdef readonly double default, widest
    cdef float[::1] _known
    cdef long _size, _writes_left

    cpdef double get(self, unsigned int code) noexcept
    @cython.locals(lexer=Lexer, first=long, last=long, code=long, listing=bint, kind=int)
    cpdef int read(self, bytes data, double unit) except -1
    @cython.locals(grown=cython.float[::1])
    cdef int _put(self, long code, double width) except -1


cdef long _code(double number) noexcept
