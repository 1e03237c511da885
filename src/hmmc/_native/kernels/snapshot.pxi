cdef object ndarray = np.ndarray


@cython.final
cdef class Snapshot:
    """A copy of some arrays, to tell quickly whether they have changed since."""

    cdef list copies

    def __cinit__(self, *arrays):
        self.copies = [array.copy() if type(array) is ndarray else array for array in arrays]

    def matches(self, *arrays):
        """Whether these are equal arrays. None matches None, and any other object nothing."""
        if len(arrays) != len(self.copies):
            return False
        cdef Py_ssize_t i
        for i in range(len(arrays)):
            if not same_array(arrays[i], self.copies[i]):
                return False
        return True


cdef bint same_array(array, copy) except -1:
    if type(array) is not ndarray or type(copy) is not ndarray:
        return array is None and copy is None
    if array.dtype is not copy.dtype and array.dtype != copy.dtype:
        return False
    cdef Py_buffer ours, theirs
    PyObject_GetBuffer(array, &theirs, PyBUF_STRIDES)
    PyObject_GetBuffer(copy, &ours, PyBUF_STRIDES)
    cdef bint contiguous = PyBuffer_IsContiguous(&theirs, b"C")
    cdef bint same = ours.ndim == theirs.ndim and (
        memcmp(ours.shape, theirs.shape, ours.ndim * sizeof(Py_ssize_t)) == 0
    )
    if same and contiguous:
        same = memcmp(ours.buf, theirs.buf, ours.len) == 0
    PyBuffer_Release(&ours)
    PyBuffer_Release(&theirs)
    return same and (contiguous or array.tobytes() == copy.tobytes())
