cimport cython

from ocrtriage.detect.fonts.font cimport Font
from ocrtriage.detect.content.state cimport BoundingBox, Matrix, GraphicsState
from ocrtriage.detect.content.transcript cimport Transcript
from ocrtriage.detect.fonts.char_stats cimport CharStats

cdef int MAX_PAGE_CHARS, PAGE_EDGE_POINTS, RUNNING_CHARS
cdef double BLANK_MAX_WIDTH, GUESSED_GLYPH_WIDTH, SPAN_MAX_BACKSTEP, SPAN_MAX_GAP, SPAN_MAX_RISE


@cython.final
@cython.no_gc
cdef class Span:
    cdef readonly Font font
    cdef readonly double x0, y0, x1, y1, size
    cdef readonly long long chars, start
    cdef readonly bint hidden, unforeseen


@cython.final
cdef class TextTracker:
    cdef Matrix matrix, line
    cdef object _place_store
    cdef float[::1] _places
    cdef Py_ssize_t _placed, _capacity
    cdef BoundingBox _page, _extent
    cdef Font _font
    cdef CharStats _run
    cdef readonly Transcript transcript
    cdef readonly long long unforeseen
    cdef readonly CharStats total, scattered, hidden
    cdef readonly dict fonts
    cdef readonly list spans
    cdef bint _run_is_hidden
    cdef readonly bint damaged
    cdef bint replacing

    cdef void start(self, double a, double b, double c, double d, double e, double f) noexcept
    cdef void next_line(self, double x, double y) noexcept
    cdef void kern(self, GraphicsState state, double thousandths) noexcept
    @cython.locals(code=cython.uint, at=Py_ssize_t, stop=Py_ssize_t, widths=double, font=Font, written=bint,
                   spaces=Py_ssize_t, glyphs=Py_ssize_t, lengths=bytes, span=Span, first=Py_ssize_t,
                   transcript=Transcript, kind=int, point=cython.ushort, width=double, advance=double, before=double, spacing=double, em=double)
    cdef int show(self, GraphicsState state, const unsigned char* codes, Py_ssize_t start, Py_ssize_t end, double kerning, bint joined) except -1
    @cython.locals(ems=double, across=double, up=double, x=double, y=double, corner=int, at=Py_ssize_t, more=Py_ssize_t)
    cdef int _note_place(self, GraphicsState state, Py_ssize_t length, double before, double width, double spacing) except -1
    @cython.locals(back=double, em=double)
    cdef void _note_end(self, GraphicsState state, Transcript transcript, bint vertical) noexcept
    cdef bint _on_page(self, GraphicsState state, double reach) noexcept
    @cython.locals(span=Span, size=double)
    cdef Span _add_span(self, GraphicsState state, Font font, double x0, double y0, double em, long long chars)
    @cython.locals(stats=CharStats)
    cpdef int end_run(self) except -1


cdef bint _is_zero_width(unsigned int point) noexcept
cdef double _length(double x, double y) noexcept
cdef bint _continues(Span span, double x, double y, double size) noexcept
