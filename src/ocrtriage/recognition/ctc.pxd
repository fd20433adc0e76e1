cimport cython

cdef double _FLOOR, _UNKNOWN_CHARACTER


@cython.locals(states=Py_ssize_t, state=Py_ssize_t, frame=Py_ssize_t, chances='double[::1]', total=double,
               scale=double, reach=double, end=double)
cpdef double loss(const float[:, :] frames, const int[::1] labels, int blank, int space) except -1

cdef bint _may_skip_blank(const int[::1] labels, Py_ssize_t state) noexcept

@cython.locals(chance=double, is_outer=bint)
cdef double _emission(const float[:, :] frames, Py_ssize_t frame, const int[::1] labels, Py_ssize_t state,
                      int blank, int space) noexcept

@cython.locals(index=Py_ssize_t, width=Py_ssize_t)
cdef int _check(const float[:, :] frames, const int[::1] labels, int blank, int space) except -1
