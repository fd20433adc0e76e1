cimport cython

from ocrtriage.detect.fonts.font cimport Font
from ocrtriage.detect.content.state cimport BoundingBox, Matrix, GraphicsState
from ocrtriage.detect.fonts.char_stats cimport CharStats

cdef int PAGE_EDGE_POINTS, RUNNING_CHARS
cdef double GUESSED_GLYPH_WIDTH, SPAN_MAX_BACKSTEP, SPAN_MAX_GAP, SPAN_MAX_RISE


@cython.final
@cython.no_gc
cdef class Span:
    cdef readonly Font font
    cdef readonly double x0, y0, x1, y1, size
    cdef readonly long long chars, lost
    cdef readonly unsigned long long codes_seen
    cdef readonly bint hidden


@cython.final
cdef class TextTracker:
    cdef Matrix matrix, line
    cdef BoundingBox _page, _extent
    cdef Font _font
    cdef CharStats _run
    cdef object _measure
    cdef readonly CharStats total, scattered, hidden
    cdef readonly dict fonts
    cdef readonly list spans
    cdef bint _run_is_hidden
    cdef readonly bint damaged
    cdef public bint spans_cross_fonts

    cdef void start(self, double a, double b, double c, double d, double e, double f) noexcept
    cdef void next_line(self, double x, double y) noexcept
    cdef void kern(self, GraphicsState state, double thousandths) noexcept
    @cython.locals(code=cython.uint, at=Py_ssize_t, stop=Py_ssize_t, widths=double, font=Font, measured=bint,
                   spaces=Py_ssize_t, glyphs=Py_ssize_t, lengths=bytes, span=Span, one=cython.ulonglong,
                   codes_seen=cython.ulonglong)
    cdef int show(self, GraphicsState state, const unsigned char* codes, Py_ssize_t start, Py_ssize_t end, double kerning) except -1
    cdef bint _on_page(self, GraphicsState state, double reach) noexcept
    @cython.locals(span=Span, size=double)
    cdef Span _add_span(self, GraphicsState state, double x0, double y0, double em, long long chars)
    @cython.locals(stats=CharStats)
    cpdef int end_run(self) except -1


cdef double _length(double x, double y) noexcept
cdef bint _continues(Span span, double x, double y, double size) noexcept
