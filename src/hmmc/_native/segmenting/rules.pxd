from libc.stdint cimport int64_t

from hmmc._native.segmenting.work cimport Work


cdef void mark_rules(Work* work) noexcept nogil
cdef void mark_spans(Work* work, const int64_t* spans, Py_ssize_t n_spans) noexcept nogil
