from libc.stdint cimport uint32_t


cdef list make_words(str text, const uint32_t* ends, Py_ssize_t n_words)
cdef list make_spans(const uint32_t* ends, Py_ssize_t n_words)
