# A step over a sparse matrix, a slice at a time.

# The slices of one vector of targets.
cdef struct Slices:
    Py_ssize_t first
    Py_ssize_t count
    bint is_dense
    bint is_band
    Py_ssize_t band_start
    const char* kinds
    const int32_t* sources


cdef inline Slices slices_of(const Matrix* matrix, Py_ssize_t vector) noexcept nogil:
    cdef Slices slices
    slices.first = matrix.first_slice[vector]
    slices.count = matrix.first_slice[vector + 1] - slices.first
    slices.band_start = matrix.band_starts[vector]
    slices.is_dense, slices.is_band = matrix.dense, slices.band_start >= 0
    slices.kinds = matrix.kinds + slices.first
    slices.sources = matrix.sources + slices.first * LANES
    return slices


cdef inline void know_band_of_three(Slices* slices) noexcept nogil:
    """As constants, these unroll the loops over the commonest band."""
    slices.count, slices.is_dense, slices.is_band = 3, False, True


cdef inline vec load_sources(const double* row, const Slices* slices, Py_ssize_t k) noexcept nogil:
    if slices.is_dense:
        return vec_all(row[k])
    if slices.is_band:
        return vec_load(row + slices.band_start + k)
    cdef const int32_t* sources = slices.sources + k * LANES
    if slices.kinds[k] == SAME_SOURCE:
        return vec_all(row[sources[0]])
    if slices.kinds[k] == CONSECUTIVE_SOURCES:
        return vec_load(row + sources[0])
    return vec_gather(row, sources)


cdef inline void finish_slices(
    Step* step, const Slices* slices, Py_ssize_t vector, Py_ssize_t row, int n_rows
) noexcept nogil:
    cdef const double* weights = step.weights + slices.first * LANES
    cdef vec totals[4]
    cdef vec values
    cdef Py_ssize_t k
    cdef int r
    for r in range(n_rows):
        totals[r] = empty_sum(step)
    for k in range(slices.count):
        for r in range(n_rows):
            values = load_sources(step.source + (row + r) * step.pitch, slices, k)
            totals[r] = add_edge(step, totals[r], values, vec_load(weights + k * LANES))
    for r in range(n_rows):
        finish(step, row + r, vector * LANES, totals[r])


cdef inline void sparse_rows(Step* step, Py_ssize_t row, int n_rows) noexcept nogil:
    cdef Matrix matrix = step.matrix[0]
    cdef Slices slices
    cdef Py_ssize_t vector = 0, _
    while vector < step.width // LANES:
        slices = slices_of(&matrix, vector)
        if not matrix.band_runs[vector]:
            finish_slices(step, &slices, vector, row, n_rows)
            vector += 1
            continue
        know_band_of_three(&slices)
        for _ in range(matrix.band_runs[vector]):
            finish_slices(step, &slices, vector, row, n_rows)
            slices.first += 3
            slices.band_start += LANES
            vector += 1


cdef inline void sparse_step(Step* step, Py_ssize_t n_rows) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(0, n_rows & ~3, 4):
        sparse_rows(step, row, 4)
    for row in range(n_rows & ~3, n_rows):
        sparse_rows(step, row, 1)
