cimport cython


@cython.final
cdef class _WordReader:
    cdef object _page, _text, _to_matrix
    cdef tuple _to_edges
    cdef double[::1] _edges
    cdef float[::1] _matrix
    cdef set _switched_off
    cdef dict _styles, _fonts
    cdef double _width, _height, _a, _b, _c, _d, _e, _f

    cdef tuple _rect(self, index)
    cdef tuple _char_box(self, index)
    @cython.locals(left=double, top=double, right=double, bottom=double, x0=double, x1=double, y0=double, y1=double)
    cdef tuple _shown_edges(self)
    @cython.locals(style=_Style)
    cdef tuple _around(self, start, Py_ssize_t count)
    @cython.locals(left=double, top=double, right=double, bottom=double, angle=double, size=double, drop=double,
                   length=double, height=double, x=double, y=double, cos=double, sin=double, style=_Style)
    cdef _placed(self, str text, start, tuple box)
    @cython.locals(a=double, b=double, c=double, d=double, e=double, f=double, size=double, angle=double, style=_Style)
    cdef _Style _style(self, index, owner)


@cython.final
@cython.no_gc
cdef class _Style:
    cdef readonly double angle, size, x, y
    cdef readonly bint bold, italic, is_invisible


cdef tuple _union(tuple a, tuple b)
@cython.locals(size=double, overlap=double)
cdef bint _are_apart(tuple first, tuple second, _Style style) except -1
cpdef double tenths(double length) noexcept
