cimport cython

from ocrtriage.language.wordlist cimport WordList


@cython.final
cdef class Lexicon:
    cdef readonly tuple languages
    cdef list _lists

    @cython.locals(words=WordList)
    cpdef bint has(self, str word) except -1
    @cython.locals(words=WordList, longest=Py_ssize_t)
    cpdef Py_ssize_t longest_at(self, str text, Py_ssize_t start) except -1
