cimport cython

from ocrtriage.detect.fonts.font cimport Font
from ocrtriage.pdf.lexer cimport Lexer
from ocrtriage.detect.content.paths cimport PathTracker
from ocrtriage.detect.content.placement cimport ImageInfo, Placement
from ocrtriage.detect.content.state cimport BoundingBox, Matrix, GraphicsState
from ocrtriage.detect.content.text cimport TextTracker
from ocrtriage.detect.content.transcript cimport Transcript

cdef int GLYPH_MAX_POINTS, KERNING_MAX_SUMMED, MAX_FORM_DEPTH, MAX_IMAGES, MAX_INLINE_HEADER, MAX_JUNK_WORDS, MAX_PAGE_WORK
cdef int MAX_SAVED_STATES, MAX_TILES_OVERLAPPING, SHAPES_ALONG_A_PAGE, WORK_PER_FORM
cdef double MAX_IMAGE_PIXELS


@cython.final
cdef class Scanner:
    cdef readonly TextTracker text
    cdef readonly PathTracker paths
    cdef readonly list images
    cdef public bint damaged, overrun, images_in_text
    cdef GraphicsState _state
    cdef Matrix _pattern_space
    cdef BoundingBox _extent
    cdef list _saved, _open_forms
    cdef Py_ssize_t _depth, _floor, _junk_words, _name_start, _name_end, _operands_start, _marks_open, _marks_outside
    cdef long long _work_left
    cdef bint _clip_pending
    cdef object _resources
    cdef dict _fonts
    cdef double[8] _numbers
    cdef unsigned int _count
    cdef Py_ssize_t[256] _gap_offsets
    cdef double[256] _gaps, _kernings
    cdef int _gap_count
    cdef double _kerning

    cpdef int run(self, bytes data, resources) except -1
    cdef double _operand(self, unsigned int from_end) noexcept
    cdef void _note_kerning(self, Lexer lexer) noexcept
    cdef int _operate(self, Lexer lexer) except -1
    cdef int _operate_one_letter(self, Lexer lexer, unsigned char letter) except -1
    cdef int _operate_text(self, Lexer lexer, unsigned char letter) except -1
    cdef int _mark(self, Lexer lexer, unsigned char first, unsigned char second) except -1
    cdef bint _has_actual_text(self, Lexer lexer) except -1
    cdef int _show(self, Lexer lexer) except -1
    @cython.locals(a=double, b=double, c=double, d=double, advance=double, code=cython.uchar)
    cdef int _draw_large_glyphs(self, Lexer lexer, double x, double y) except -1
    cdef int _add_points(self, unsigned int count) except -1
    cdef int _paint(self, bint fills) except -1
    @cython.locals(saved=GraphicsState)
    cdef int _save(self) except -1
    cdef int _restore(self) except -1
    cdef bytes _name(self, Lexer lexer)
    cdef int _draw(self, bytes name) except -1
    @cython.locals(kind=int)
    cdef int _read_inline_image(self, Lexer lexer) except -1
    cdef int _add_image(self, ImageInfo image) except -1
