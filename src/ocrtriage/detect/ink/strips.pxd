cimport cython

from ocrtriage.detect.ink.blobs cimport Sheet


@cython.final
cdef class Strip:
    cdef Sheet sheet
    cdef int flip, steps
    cdef double x, y, dx, dy, step, length, height

    cdef void lay(self, double x, double y, double dx, double dy, double length, double height) noexcept
    @cython.locals(column=Py_ssize_t, row=Py_ssize_t)
    cdef int level(self, int index, double across) noexcept
    @cython.locals(level=int, now=int, before=int, begun=int, line=int, strokes=long, inked=long, uneven=long,
                   filled=long, letters=double, allowed=double)
    cdef int count_letters(self, bint joined) noexcept
    @cython.locals(best=double, gap=double, one_line=bint)
    cdef double _clearest(self, double side, double enough) noexcept
    @cython.locals(spread=long, count=long, lag=int)
    cdef double _roughness(self, double across) noexcept
