cimport cython

cdef unsigned char[256] _KINDS
cdef unsigned char[256] _HEX_DIGITS


@cython.final
cdef class Lexer:
    cdef bytes _owner
    cdef const unsigned char* data
    cdef bytearray _buffer
    cdef unsigned char* strings
    cdef Py_ssize_t size, _capacity
    cdef public Py_ssize_t position, start, strings_end
    cdef readonly double number
    cdef readonly bint ended_in_string

    cpdef int read(self) except -1
    cpdef bytes word(self)
    cpdef bytes name(self, Py_ssize_t start, Py_ssize_t end)
    cpdef bytes take_strings(self)
    cdef int _read_word(self) noexcept
    cdef int _keep(self, unsigned char byte) except -1
    cdef int _read_string(self) except -1
    cdef int _read_escape(self) except -1
    cdef int _read_hex(self) except -1
    cpdef int skip_image_data(self, Py_ssize_t least) except -1
    cdef bint _content_follows(self, Py_ssize_t at) noexcept
