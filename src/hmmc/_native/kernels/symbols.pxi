# The categorical scorer: a table with a row for each symbol.

cdef inline int64_t table_row(
    Job* job, const char* observations, NumberType number_type, int64_t n_symbols, int64_t step
) noexcept nogil:
    """A bad symbol stops the job, and reads as missing."""
    cdef int64_t symbol
    cdef double value
    if number_type == INT64:
        symbol = (<const int64_t*>observations)[step]
    elif number_type == INT32:
        symbol = (<const int32_t*>observations)[step]
    else:
        value = (<const double*>observations)[step]
        if isnan(value):
            return n_symbols
        symbol = <int64_t>value if 0 <= value < n_symbols and <int64_t>value == value else -1
    if <uint64_t>symbol < <uint64_t>n_symbols:
        return symbol
    job.stop = BAD_INPUT
    return n_symbols


cdef inline void copy_table_rows(
    Job* job,
    NumberType number_type,
    Py_ssize_t n_vectors,
    const double* table,
    const int64_t* steps,
    Py_ssize_t n,
    double* rows,
    Py_ssize_t pitch,
    double* log_scales,
) noexcept nogil:
    cdef ScorerData scorer = job.scorer[0]
    cdef const char* observations = job.observations
    cdef Py_ssize_t row, vector
    cdef const double* source
    cdef int64_t symbol
    for row in range(n):
        symbol = table_row(job, observations, number_type, scorer.n_symbols, steps[row])
        source = table + symbol * scorer.table_width
        vec_store(rows, vec_load(source))
        for vector in range(1, n_vectors):
            vec_store(rows + vector * LANES, vec_load(source + vector * LANES))
        if log_scales != NULL:
            log_scales[row] = scorer.log_scales[symbol]
        rows += pitch


cdef inline void look_up(
    Work* work,
    const double* table,
    const int64_t* steps,
    Py_ssize_t n,
    double* rows,
    Py_ssize_t pitch,
    double* log_scales,
) noexcept nogil:
    cdef Job* job = work.job
    cdef Py_ssize_t n_vectors = work.column_width // LANES
    prefetch_observations(work, n)
    # With one vector a row, testing these two would be half of the work.
    if job.number_type == INT64 and n_vectors == 1:
        copy_table_rows(job, INT64, 1, table, steps, n, rows, pitch, log_scales)
    else:
        copy_table_rows(job, job.number_type, n_vectors, table, steps, n, rows, pitch, log_scales)


cdef void add_symbol_counts(
    Work* work, const int64_t* steps, Py_ssize_t n, const double* posteriors, Py_ssize_t pitch
) noexcept nogil:
    cdef Job* job = work.job
    cdef const char* observations = job.observations
    cdef NumberType number_type = job.number_type
    cdef Py_ssize_t width = work.column_width, n_symbols = job.scorer.n_symbols, row
    cdef double* counts = work.totals.emissions
    cdef int64_t symbol
    for row in range(n):
        symbol = table_row(job, observations, number_type, n_symbols, steps[row])
        add_row(counts + symbol * width, posteriors + row * pitch, width)
