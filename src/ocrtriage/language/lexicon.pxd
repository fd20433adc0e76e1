cimport cython

from ocrtriage.language.wordlist cimport WordList

cdef int MAX_CACHED_WORD_CHARS, MAX_CACHED_WORDS


@cython.final
cdef class Lexicon:
    cdef readonly tuple languages
    cdef readonly str accents
    cdef list _lists
    cdef dict _answers

    @cython.locals(answer=object)
    cpdef bint has(self, str word) except -1
    @cython.locals(words=WordList)
    cdef bint _is_listed(self, str word) except -1
    @cython.locals(words=WordList, longest=Py_ssize_t)
    cpdef Py_ssize_t longest_at(self, str text, Py_ssize_t start) except -1
