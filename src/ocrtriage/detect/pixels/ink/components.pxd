cimport cython

cdef int TILE
cdef int COMPONENT_MIN_PIXELS, DARKEST_PAPER, INK_DEPTH_TENTHS, INK_MIN_DEPTH, MIN_CONTRAST
cdef int OWN_TILE_WEIGHT, PAPER_DECILE, RULE_PIXELS, TONE_MARGIN_ONE_IN


@cython.final
@cython.no_gc
cdef class Component:
    cdef Component parent
    cdef readonly int left, top, right, bottom, edges
    cdef readonly double area
    cdef double sum_x, sum_y, sum_xx, sum_xy, sum_yy
    cdef readonly double start, end, low, high
    cdef public bint claimed

    cdef void begin(self, int x, int y) noexcept
    cdef void add_run(self, int y, int left, int right) noexcept
    cdef void absorb(self, Component other) noexcept
    cdef void project(self, double dx, double dy) noexcept


@cython.final
cdef class GrayImage:
    cdef bytes _owner
    cdef const unsigned char* pixels
    cdef readonly int width, height
    cdef int columns, rows
    cdef int[::1] _low, _high, _mean, _cuts

    @cython.locals(column=Py_ssize_t, row=Py_ssize_t)
    cdef int at(self, double x, double y) noexcept
    @cython.locals(low=cython.uchar, high=cython.uchar, total=cython.uint, value=cython.uchar)
    cdef void _measure_tiles(self) noexcept
    @cython.locals(low=int, high=int, total=int, count=int, mean=int, has_ink=bint, any_ink=bint)
    cdef bint _choose_cuts(self, bint light) noexcept
    @cython.locals(starts=cython.int[::1], ends=cython.int[::1], above_starts=cython.int[::1],
                   above_ends=cython.int[::1],
                   owners=list, above_owners=list, component=Component, other=Component, found=list,
                   overlap=int, nothing=Component)
    cpdef list components(self, bint light)
    @cython.locals(pixels=cython.p_const_uchar, darkest=cython.uchar, level=cython.uchar, step=Py_ssize_t,
                   flip=cython.uchar, cut=int, start=int, x=int, stop=int)
    cdef int _find_runs(self, int y, bint light, int[::1] starts, int[::1] ends) noexcept


cdef Component _root(Component component)
