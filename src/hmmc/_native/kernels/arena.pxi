@cython.final
cdef class Arena:
    """Uninitialised memory that is freed all at once."""

    cdef void** newest  # each allocation starts with a pointer to the one before

    cdef void* take(self, Py_ssize_t count, Py_ssize_t item_bytes) except NULL:
        """Room for `count` items, on cache lines of their own."""
        cdef void** memory = NULL
        if count < PY_SSIZE_T_MAX // 2 // item_bytes:
            memory = <void**>PyMem_RawMalloc(count * item_bytes + 3 * CACHE_LINE)
        if memory == NULL:
            raise MemoryError(f"cannot allocate {int(count) * int(item_bytes):,} bytes")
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
