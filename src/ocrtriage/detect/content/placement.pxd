cimport cython


@cython.final
@cython.no_gc
cdef class ImageInfo:
    cdef readonly object key, stream
    cdef readonly long long width, height


@cython.final
@cython.no_gc
cdef class Placement:
    cdef readonly ImageInfo image
    cdef readonly tuple box, matrix
