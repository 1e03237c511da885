# The one place that knows whether the build has OpenMP.
cdef extern from * nogil:
    """
    #ifdef _OPENMP
    #include <omp.h>
    #else
    #define omp_get_max_threads() 1
    #define omp_get_thread_num() 0
    #endif

    static CYTHON_INLINE Py_ssize_t hmmc_take_next(Py_ssize_t *counter) {
        Py_ssize_t taken;
        #ifdef _OPENMP
        #pragma omp critical(hmmc_take_next)
        #endif
        taken = (*counter)++;
        return taken;
    }
    """
    int omp_get_max_threads()
    int omp_get_thread_num()
    Py_ssize_t take_next "hmmc_take_next"(Py_ssize_t* counter)  # counter++, one thread at a time
