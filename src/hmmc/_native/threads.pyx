"""Decides how many threads a call may use."""

import os

from hmmc._native.openmp cimport omp_get_max_threads

from hmmc._native import FIRST_PROCESS
from hmmc.errors import InputError, InputTypeError

cdef int MAX_THREADS = 256
cdef int cpu_quota = 0


cpdef int thread_count(object n_threads, Py_ssize_t n_shards) except -1:
    """Threads for `n_shards` pieces of work. None asks for all that the process may use."""
    global cpu_quota
    if n_threads is not None:
        if not hasattr(n_threads, "__index__"):
            raise InputTypeError(f"n_threads must be an integer or None, not {n_threads!r}")
        if n_threads < 1:
            raise InputError(f"n_threads must be at least 1, or None for all, not {n_threads}")
    # libgomp hangs in a child forked after anybody's parallel region, unless it uses one thread.
    if n_shards < 2 or os.getpid() != FIRST_PROCESS:
        return 1
    if n_threads is None:
        cpu_quota = cpu_quota or read_cpu_quota()
        # OpenMP's own limit follows affinity, OMP_NUM_THREADS and threadpoolctl.
        n_threads = min(omp_get_max_threads(), cpu_quota)
    return min(n_threads, n_shards, MAX_THREADS)


cdef int read_cpu_quota() except -1:
    """The container's share of CPUs, from cgroup v2 or v1."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        fields = []
        try:
            for name in names:
                with open(f"/sys/fs/cgroup/{name}", "rb") as stream:
                    fields += stream.read().split()
        except OSError:
            continue
        if fields[0].isdigit():
            return min(MAX_THREADS, (int(fields[0]) - 1) // int(fields[1]) + 1)
    return MAX_THREADS
