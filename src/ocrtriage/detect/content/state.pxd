cimport cython

from ocrtriage.detect.fonts.font cimport Font


@cython.final
@cython.freelist(32)
@cython.no_gc
cdef class Matrix:
    cdef readonly double a, b, c, d, e, f

    cdef void set(self, double a, double b, double c, double d, double e, double f) noexcept
    cdef void assign(self, Matrix other) noexcept
    cdef void prepend(self, double a, double b, double c, double d, double e, double f) noexcept
    cdef void move(self, double x, double y) noexcept
    cpdef tuple values(self)
    cdef double x(self, double x, double y) noexcept
    cdef double y(self, double x, double y) noexcept


@cython.final
@cython.freelist(32)
@cython.no_gc
cdef class BoundingBox:
    cdef readonly double left, top, right, bottom

    cdef void clear(self) noexcept
    cdef void assign(self, BoundingBox other) noexcept
    cdef void add(self, double x, double y) noexcept
    cdef void enclose(self, BoundingBox other) noexcept
    cdef void place(self, Matrix matrix, double x0, double y0, double x1, double y1) noexcept
    cdef void intersect(self, BoundingBox other) noexcept
    cdef bint is_empty(self) noexcept
    cdef bint meets(self, BoundingBox other, double margin) noexcept
    cpdef tuple box(self)


@cython.final
cdef class GraphicsState:
    cdef Matrix matrix
    cdef BoundingBox clip
    cdef Font font
    cdef object pattern
    cdef double size, char_spacing, word_spacing, stretch, leading, rise
    cdef bint hidden

    cdef void assign(self, GraphicsState other) noexcept
