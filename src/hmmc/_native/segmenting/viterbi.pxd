from hmmc._native.segmenting.scorer cimport Model
from hmmc._native.segmenting.work cimport Work


cdef double best_cuts(
    const Model* model, Work* work, Py_ssize_t start, Py_ssize_t end, bint scored
) noexcept nogil
