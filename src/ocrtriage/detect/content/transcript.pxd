cimport cython

from ocrtriage.detect.fonts.font cimport Font

cdef int MAX_PAGE_CHARS, _BLANK, _LOST, _REPLACEMENT
cdef double BLANK_MAX_WIDTH, LINE_MAX_RISE, OVERPRINT_REACH


@cython.final
cdef class Transcript:
    cdef readonly object table
    cdef readonly Py_ssize_t length, right_to_left
    cdef readonly bint overrun
    cdef Py_ssize_t _capacity
    cdef object _point_store, _glyph_store
    cdef unsigned int[::1] _points, _glyphs
    cdef int _last_glyph
    cdef double _last_width, _last_em, _x, _y, _em_x, _em_y

    @cython.locals(widest=double, least=double, back=double)
    cdef bint begin(self, Font font, unsigned int code, double width, double x, double y, bint joined) except -1
    cdef double least_space(self, Font font, double width) noexcept
    cdef void end(self, double x, double y, double em_x, double em_y) noexcept
    @cython.locals(point=cython.ushort, glyph=int, doubted=bint, length=Py_ssize_t)
    cdef int add(self, Font font, unsigned int code, int kind, double width, bint hidden) except -1
    cdef int add_space(self) except -1
    @cython.locals(high=cython.uint)
    cdef int _glyph(self, Font font, unsigned int code) except -1
    @cython.locals(last=cython.uint)
    cdef int _part(self, unsigned int blank) except -1
    cdef int _put(self, unsigned int point, unsigned int glyph) except -1


cdef bint _is_right_to_left(unsigned int point) noexcept
cdef bint _is_joiner(unsigned int point) noexcept
