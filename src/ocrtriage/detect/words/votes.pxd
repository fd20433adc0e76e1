cimport cython

from ocrtriage.detect.fonts.font cimport Font
from ocrtriage.language.kinds cimport kind_of
from ocrtriage.language.lexicon cimport Lexicon

cdef int VOTING_WORD_MIN_LETTERS, VOTES_TO_DOUBT_A_PLACE, VOTES_TO_DOUBT_AN_IDEOGRAPH, FONT_BAD_TO_GOOD_VOTES, MIN_GOOD_TO_BAD_VOTES
cdef int _FIRST_GLYPH, _BLANK, _SIGN, _JOINER, _ACCENT, _LOST, _DIGIT, _UNSPACED, _LETTER


@cython.final
cdef class GlyphVotes:
    cdef readonly object table
    cdef object _store
    cdef int[::1] _votes
    cdef Py_ssize_t _size

    @cython.locals(at=Py_ssize_t, end=Py_ssize_t, size=Py_ssize_t, kind=int, before=int, after=int, listed=bint)
    cpdef int count(self, str text, str glyphs, Lexicon lexicon) except -1
    @cython.locals(at=Py_ssize_t, length=Py_ssize_t, reach=Py_ssize_t)
    cdef int _count_unspaced(self, str text, str glyphs, Py_ssize_t start, Py_ssize_t end, Lexicon lexicon) except -1
    @cython.locals(index=Py_ssize_t)
    cdef void _vote(self, Py_UCS4 glyph, bint good) noexcept
    @cython.locals(at=Py_ssize_t, index=Py_ssize_t, font=Font, code=cython.uint, seen=bytearray, blocks=list, sign=Py_UCS4)
    cpdef dict unproven(self, str text, str glyphs)
    @cython.locals(block=Py_ssize_t)
    cdef bint _is_trusted(self, Py_ssize_t index) noexcept
    @cython.locals(good=long, bad=long, block=Py_ssize_t, font_good=long, font_bad=long, kind=int)
    cdef bint _is_proven(self, Py_ssize_t index, Py_UCS4 sign, Font font, unsigned int code) except -1
