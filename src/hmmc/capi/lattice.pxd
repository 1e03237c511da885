from libc.stdint cimport int64_t


cdef class Viterbi:
    # Viterbi(log_start, log_trans, log_end=None) holds a copy of them. Threads may share it.
    cdef readonly Py_ssize_t n_states
    cdef object _chain, _scorer
    cdef const void* _kernels

    # One thread's space for sequences of up to `max_steps`. These two take the GIL for a moment.
    cdef void* new_scratch(self, Py_ssize_t max_steps) except NULL nogil
    cdef void free_scratch(self, void* scratch) noexcept nogil

    # Write the best path and its score, and return 0. `log_emit` is [n_steps, n_states].
    cdef int decode(
        self, const double* log_emit, Py_ssize_t n_steps, int64_t* path, double* score,
        void* scratch,
    ) noexcept nogil
