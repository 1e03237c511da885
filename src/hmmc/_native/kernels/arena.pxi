@cython.final
cdef class Arena:
    """Uninitialised memory that is freed all at once."""

    cdef void** newest  # each small allocation starts with a pointer to the one before
    cdef object large  # a linked list of arrays

    cdef void* take(self, Py_ssize_t count, Py_ssize_t item_bytes) except NULL:
        """Room for `count` items, on cache lines of their own."""
        cdef void** memory
        if count > PY_SSIZE_T_MAX // 2 // item_bytes:
            raise MemoryError
        cdef Py_ssize_t n_bytes = count * item_bytes + 3 * CACHE_LINE
        if n_bytes >= 4 << 20:
            # From this size NumPy asks for huge pages, which are several times faster to touch.
            self.large = np.empty(n_bytes, np.uint8), self.large
            memory = <void**>address(self.large[0])
        else:
            memory = <void**>PyMem_RawMalloc(n_bytes)
            if memory == NULL:
                raise MemoryError
            memory[0], self.newest = self.newest, memory
        return <void*>((<size_t>memory // CACHE_LINE + 2) * CACHE_LINE)

    cdef double* doubles(self, Py_ssize_t count) except NULL:
        return <double*>self.take(count, sizeof(double))

    cdef int take_weights(self, Weights* weights, Py_ssize_t size) except -1:
        weights.size = size
        weights.logs = self.doubles(size)
        weights.mantissas = self.doubles(size)
        weights.exponents = self.doubles(size)
        return 0

    def __dealloc__(self):
        cdef void** memory
        while self.newest != NULL:
            memory, self.newest = self.newest, <void**>self.newest[0]
            PyMem_RawFree(memory)
