cimport cython

cdef int _LAST_EDGE, _ENDS_WORD, _FLAG_BITS


@cython.final
cdef class WordList:
    cdef readonly frozenset alphabet
    cdef const unsigned char[::1] _edges
    cdef int[::1] _letter_ids, _first_edges
    cdef int _letter_bits
    cdef Py_ssize_t _count

    @cython.locals(edge=cython.ulonglong, byte=cython.ulonglong, at=int)
    cdef unsigned long long _edge(self, Py_ssize_t number) noexcept
    @cython.locals(lower=str)
    cpdef bint has(self, str word) except -1
    cdef bint _spells(self, str word) except -1
    @cython.locals(node=Py_ssize_t, at=Py_ssize_t, longest=Py_ssize_t, letter=int, point=cython.uint,
                   edge=cython.ulonglong, mask=cython.ulonglong)
    cpdef Py_ssize_t longest_at(self, str text, Py_ssize_t start) except -1
