cimport cython

cdef double _FAR


@cython.locals(height=Py_ssize_t, width=Py_ssize_t, sums='int[::1]', start=double, x=Py_ssize_t, y=Py_ssize_t,
               first=Py_ssize_t, end=Py_ssize_t, tap=Py_ssize_t, row=Py_ssize_t, weight=cython.short)
cpdef resample(const unsigned char[:, ::1] pixels, unsigned char[:, ::1] out, double step, int reach)

@cython.locals(far=double)
cpdef double tap_weight(Py_ssize_t at, Py_ssize_t tap, double step, int reach) noexcept

@cython.locals(last_x=Py_ssize_t, last_y=Py_ssize_t, a=double, b=double, c=double, d=double, e=double,
               f=double, unit=double, step_x=cython.longlong, step_y=cython.longlong, place_x=cython.longlong,
               place_y=cython.longlong, row=Py_ssize_t, column=Py_ssize_t, x=Py_ssize_t, y=Py_ssize_t,
               left=Py_ssize_t, right=Py_ssize_t, top=Py_ssize_t, bottom=Py_ssize_t, across=int, down=int,
               p=int, q=int, r=int, s=int, upper=int, lower=int)
cpdef warp(const unsigned char[:, ::1] pixels, unsigned char[:, ::1] out, matrix, int fill)

@cython.locals(at=Py_ssize_t, divisor=int, level=int, white=cython.float, half=cython.float)
cpdef divide(const unsigned char[::1] pixels, const unsigned char[::1] by, unsigned char[::1] out, int most)

@cython.locals(height=Py_ssize_t, width=Py_ssize_t, x=Py_ssize_t, y=Py_ssize_t, total=cython.longlong)
cpdef integrate(const unsigned char[:, ::1] first, const unsigned char[:, ::1] second, double[:, ::1] out)

@cython.locals(above=Py_ssize_t, count=Py_ssize_t, run=Py_ssize_t, root=Py_ssize_t, touching=Py_ssize_t,
               other=Py_ssize_t, is_first=bint)
cpdef label_runs(const Py_ssize_t[::1] starts, const Py_ssize_t[::1] ends, Py_ssize_t stride, int reach,
                 Py_ssize_t[::1] labels)
