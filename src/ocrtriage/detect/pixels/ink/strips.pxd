cimport cython

from ocrtriage.detect.pixels.ink.components cimport GrayImage

cdef int CLEARER_SIDE_RATIO, GROUND_LAGS_A_HEIGHT, GROUND_TRIES, ONE_LINE_HEIGHTS, STRIP_MIN_CONTRAST
cdef int STRIP_SAMPLES_A_HEIGHT
cdef double EDGE_PENALTY, EDGE_ROUGHNESS, GROUND_GAP_PIXELS, GROUND_MAX_ROUGHNESS
cdef double GROUND_ROUGHNESS_A_LETTER, GROUND_STEP, JOINED_LETTERS_A_HEIGHT, LETTERS_A_HEIGHT
cdef double STRIP_LINE_OFFSET, STRIP_MAX_FILL, STRIP_MIN_STROKES, STRIP_MIN_UNEVEN, STROKES_A_LETTER


@cython.final
cdef class Strip:
    cdef GrayImage image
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
