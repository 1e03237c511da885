cpdef int thread_count(object n_threads, Py_ssize_t n_shards) except -1
