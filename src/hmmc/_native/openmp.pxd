# The one place that knows whether the build has OpenMP.
cdef extern from * nogil:
    """
    #ifdef _OPENMP
    #include <omp.h>
    #else
    #define omp_get_max_threads() 1
    #define omp_get_thread_num() 0
    #endif
    """
    int omp_get_max_threads()
    int omp_get_thread_num()
