cimport cython

from ocrtriage.pdf.lexer cimport Lexer

cdef int CODES_TO_LOSE_A_SIGN, MAX_CMAP_WRITES


@cython.final
cdef class CodeMap:
    cdef bytearray _buffer
    cdef unsigned char* _points
    cdef readonly Py_ssize_t size
    cdef readonly long contradictions
    cdef readonly long spaces
    cdef readonly dict longer
    cdef bint[256] _maybe_long
    cdef long _writes_left
    cdef long[48] _sharing

    cpdef int get(self, Py_ssize_t code) noexcept
    @cython.locals(code=Py_ssize_t)
    cpdef Py_ssize_t find(self, int point) noexcept
    cdef bint is_long(self, Py_ssize_t code) except -1
    cdef int put_text(self, Py_ssize_t code, str text) except -1
    cdef int _take_mapping(self, Lexer lexer, Py_ssize_t code) except -1
    cpdef int put(self, Py_ssize_t code, long point) except -1
    @cython.locals(sign=int, code=Py_ssize_t)
    cdef int _lose_shared_signs(self) except -1
    cpdef int read_to_unicode(self, bytes data) except -1
    @cython.locals(low=long, high=long, point=long, code=long)
    cdef int _read_mappings(self, Lexer lexer, bint ranges) except -1
    @cython.locals(code=long)
    cpdef int read_differences(self, bytes data) except -1


@cython.locals(code=long)
cdef long _take_code(Lexer lexer) noexcept
@cython.locals(point=long, low=long)
cdef long _take_point(Lexer lexer) except -1
