# The categorical scorer: a table with a row for each symbol.

cdef inline void read_symbols(
    Job* job, const int64_t* steps, Py_ssize_t n, int64_t* symbols
) noexcept nogil:
    """The table's row for each step. A bad symbol stops the job, and reads as missing."""
    cdef const char* observations = job.observations
    cdef int64_t n_symbols = job.scorer.n_symbols, symbol
    cdef NumberType number_type = job.number_type
    cdef Py_ssize_t row
    cdef double value
    for row in range(n):
        if number_type == INT64:
            symbol = (<const int64_t*>observations)[steps[row]]
        elif number_type == INT32:
            symbol = (<const int32_t*>observations)[steps[row]]
        else:
            value = (<const double*>observations)[steps[row]]
            if isnan(value):
                symbols[row] = n_symbols
                continue
            symbol = <int64_t>value if 0 <= value < n_symbols and <int64_t>value == value else -1
        if <uint64_t>symbol >= <uint64_t>n_symbols:
            job.stop, symbol = BAD_INPUT, n_symbols
        symbols[row] = symbol


cdef inline void look_up(
    Work* work,
    const double* table,
    const int64_t* steps,
    Py_ssize_t n,
    double* rows,
    Py_ssize_t pitch,
    double* log_scales,
) noexcept nogil:
    cdef const ScorerData* scorer = work.job.scorer
    cdef Py_ssize_t table_width = scorer.table_width, n_vectors = work.column_width // LANES
    cdef const double* symbol_scales = scorer.log_scales
    cdef const double* source
    cdef Py_ssize_t row, vector
    cdef int64_t symbols[CHUNK_ROWS]
    read_symbols(work.job, steps, n, symbols)
    for row in range(n):
        source = table + symbols[row] * table_width
        vec_store(rows + row * pitch, vec_load(source))
        for vector in range(1, n_vectors):
            vec_store(rows + row * pitch + vector * LANES, vec_load(source + vector * LANES))
        if log_scales != NULL:
            log_scales[row] = symbol_scales[symbols[row]]


cdef void add_symbol_counts(
    Work* work, const int64_t* steps, Py_ssize_t n, const double* posteriors, Py_ssize_t pitch
) noexcept nogil:
    cdef Py_ssize_t width = work.column_width, row
    cdef double* counts = work.totals.emissions
    cdef int64_t symbols[CHUNK_ROWS]
    read_symbols(work.job, steps, n, symbols)
    for row in range(n):
        add_row(counts + symbols[row] * width, posteriors + row * pitch, width)
