cimport cython

from ocrtriage.language.kinds cimport kind_of
from ocrtriage.language.lexicon cimport Lexicon

cdef int PIECES_MAX, GLUED_MIN_LETTERS, JOINED_WORD_MIN_LETTERS, REVERSED_MIN_LETTERS, SHORT_WORD_MAX_LETTERS, SPACED_MIN_LETTERS, IDEOGRAPH_LETTERS, RUNNING_CHARS
cdef double GLUED_GAP, HONEST_GAP, HONEST_WIDTH, LEVEL_REACH
cdef int _BLANK, _SIGN, _JOINER, _ACCENT, _LOST, _DIGIT, _UNSPACED, _LETTER


@cython.locals(at=Py_ssize_t, start=Py_ssize_t, size=Py_ssize_t, kind=int, always=bint, causes=str, likely=bytearray)
cpdef list words_with(dict unproven, str text, str glyphs, Lexicon lexicon)

@cython.locals(index=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t, last_start=Py_ssize_t, last_end=Py_ssize_t,
               singles=Py_ssize_t, word=str, last=str, follows=bint, vocabulary=set,
               fault=str, runs=list, pieces=Py_ssize_t, first=Py_ssize_t, size=Py_ssize_t, placed=bint)
cpdef list misshapen_words(str text, str glyphs, const float[::1] places, Lexicon lexicon)

@cython.locals(at=Py_ssize_t, start=Py_ssize_t, size=Py_ssize_t, widest=double, narrowest=double, length=double,
               step=double, gap=double)
cdef list _misplaced_words(str text, str glyphs, const float[::1] places)
@cython.locals(usual=double, width=double)
cdef bint _is_honest_space(const float[::1] places, Py_ssize_t start, Py_ssize_t space, Py_ssize_t end) noexcept
@cython.locals(last=Py_ssize_t, at=Py_ssize_t, width=double, across=double, down=double, rise=double)
cpdef bint is_level(str text, const float[::1] places, Py_ssize_t start, Py_ssize_t end) except -1
@cython.locals(across=double, down=double)
cdef double _width(const float[::1] places, Py_ssize_t at) noexcept
@cython.locals(width=double, across=double, down=double, along=double)
cdef double _step(const float[::1] places, Py_ssize_t first, Py_ssize_t second) noexcept

@cython.locals(at=Py_ssize_t, start=Py_ssize_t, size=Py_ssize_t)
cdef list _runs_of_letters(str text, str glyphs)

@cython.locals(word=str, back=str)
cdef str _fault_by_lists(str text, Py_ssize_t start, Py_ssize_t end, set vocabulary, Lexicon lexicon)
@cython.locals(joined=str, are_words=bint)
cdef bint _is_parted(str first, str second, set vocabulary, Lexicon lexicon) except -1

@cython.locals(cut=Py_ssize_t, leads=bint, head=str, tail=str)
cdef bint _is_glued(str word, set vocabulary, Lexicon lexicon) except -1

@cython.locals(index=Py_ssize_t, piece=str, word=str)
cdef Py_ssize_t _start_of_pieces(list runs, Py_ssize_t last, Py_ssize_t before, Lexicon lexicon) except -2

@cython.locals(count=Py_ssize_t, at=Py_ssize_t, length=Py_ssize_t)
cdef Py_ssize_t _listed_chars(str run, Lexicon lexicon) except -1
