from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from hmmc._native.tagging.tables cimport Model


cdef void match_phrases(
    const Model* model, PyObject** tokens, Py_ssize_t n_tokens, Py_ssize_t start,
    uint64_t* matches,
) noexcept nogil
