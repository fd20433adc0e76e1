cimport cython

cdef unsigned short[65536] _TRAITS
cdef int _BLANK, _LOST, _DIGIT, _NEUTRAL, _ODD, _VOWEL, _CONSONANT, _OTHER_LETTER


@cython.final
cdef class CharStats:
    cdef readonly long long chars, lost, digits, letters, foreign, scored, surprise, pairs, alternations
    cdef readonly unsigned long long latin_seen, codes_seen
    cdef int _last_kind
    cdef unsigned int _last_code

    @cython.locals(one=cython.ulonglong, traits=cython.int, kind=cython.int)
    cdef int add(self, unsigned short point, unsigned int code) except -1
    cpdef void merge(self, CharStats other) noexcept
    cpdef void clear(self) noexcept
