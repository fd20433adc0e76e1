cimport cython

cdef unsigned char[65536] _KINDS

@cython.locals(point=cython.uint)
cpdef int kind_of(Py_UCS4 sign) except -1

cdef int _BLANK, _DIGIT, _UNSPACED, _LETTER

@cython.locals(start=Py_ssize_t, at=Py_ssize_t, last=int, kind=int)
cpdef list words_in(str text)
