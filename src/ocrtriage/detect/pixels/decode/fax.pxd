cimport cython

from ocrtriage.detect.pixels.decode.downsampler cimport BilevelDownsampler

cdef int[16384] _RUNS


@cython.final
cdef class FaxDecoder:
    cdef bytes _owner
    cdef const unsigned char* _data
    cdef Py_ssize_t _size, _position
    cdef int _width, _scheme
    cdef bint _byte_aligned
    cdef int[::1] _row, _above

    @cython.locals(count=int, y=int, index=int)
    cpdef int draw(self, BilevelDownsampler downsampler, int rows) except -1
    @cython.locals(at=Py_ssize_t, index=Py_ssize_t, bits=int)
    cdef int _peek(self) noexcept
    @cython.locals(total=int, entry=int)
    cdef int _read_run(self, int colour) noexcept
    @cython.locals(refers=bint)
    cdef bint _start_row(self) noexcept
    @cython.locals(count=int, at=int, run=int)
    cdef int _read_plain_row(self) noexcept
    @cython.locals(count=int, reference=int, at=int, code=int, run=int, change=int, _=int)
    cdef int _read_row(self) noexcept
    @cython.locals(length=int, distance=int)
    cdef int _read_shift(self, int code) noexcept
