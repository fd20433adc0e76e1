cimport cython

cdef int UNIT
cdef int OVERPRINT_GRAY


@cython.final
cdef class BilevelDownsampler:
    cdef readonly Py_ssize_t width, height
    cdef int[::1] _cells
    cdef double _x, _y, _across, _down
    cdef int _left, _right, _top, _bottom
    cdef bint _inverted

    @cython.locals(top=int, bottom=int, row=int, weight=int, start=Py_ssize_t, index=int)
    cdef void add_row(self, int y, int[::1] changes, int count, int width) noexcept
    @cython.locals(x=cython.uint)
    cdef void _add_edge(self, Py_ssize_t start, int column, int weight) noexcept
    @cython.locals(stride=Py_ssize_t, changes=cython.int[::1], count=int, ground=int, byte=int, y=int,
                   bit=int, index=Py_ssize_t)
    cpdef add_bits(self, const unsigned char[::1] bits, int width, int height)
    @cython.locals(pixels=cython.p_uchar, cells=cython.int[::1], width=Py_ssize_t, ink=int, level=int)
    cpdef bytes to_bytes(self)


cdef int _clamp(double value, int low, int high) noexcept
