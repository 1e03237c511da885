# A step over a sparse matrix, a slice at a time.

# The slices of one vector of targets.
cdef struct Slices:
    Py_ssize_t first
    Py_ssize_t count
    Py_ssize_t band_start
    const char* kinds
    const int32_t* sources


cdef inline Slices slices_of(const Matrix* matrix, Py_ssize_t vector) noexcept nogil:
    cdef Slices slices
    slices.first = matrix.first_slice[vector]
    slices.count = matrix.first_slice[vector + 1] - slices.first
    slices.band_start = matrix.band_starts[vector]
    slices.kinds = matrix.kinds + slices.first
    slices.sources = matrix.sources + slices.first * LANES
    return slices


cdef inline bint is_band_of_three(const Slices* slices) noexcept nogil:
    """Callers do the same either way, but the compiler unrolls the branch for this common band."""
    return slices.band_start >= 0 and slices.count == 3


cdef inline vec load_sources(const double* row, const Slices* slices, Py_ssize_t k) noexcept nogil:
    if slices.band_start >= 0:
        return vec_load(row + slices.band_start + k)
    cdef const int32_t* sources = slices.sources + k * LANES
    if slices.kinds[k] == SAME_SOURCE:
        return vec_all(row[sources[0]])
    if slices.kinds[k] == CONSECUTIVE_SOURCES:
        return vec_load(row + sources[0])
    return vec_gather(row, sources)


cdef inline void sum_slices(
    const Step* step, const Slices* slices, Py_ssize_t row, int n_rows, vec* totals
) noexcept nogil:
    cdef const double* weights = step.weights + slices.first * LANES
    cdef Py_ssize_t k
    cdef vec values
    cdef int r
    for r in range(n_rows):
        totals[r] = empty_sum(step)
    for k in range(slices.count):
        for r in range(n_rows):
            values = load_sources(step.source + (row + r) * step.pitch, slices, k)
            totals[r] = add_edge(step, totals[r], values, vec_load(weights + k * LANES))


cdef inline void sparse_rows(Step* step, Py_ssize_t row, int n_rows) noexcept nogil:
    cdef Matrix matrix = step.matrix[0]
    cdef Slices slices
    cdef Py_ssize_t vector
    cdef vec totals[4]
    cdef int r
    for vector in range(step.width // LANES):
        slices = slices_of(&matrix, vector)
        if is_band_of_three(&slices):
            sum_slices(step, &slices, row, n_rows, totals)
        else:
            sum_slices(step, &slices, row, n_rows, totals)
        for r in range(n_rows):
            finish(step, row + r, vector * LANES, totals[r])


cdef inline void sparse_step(Step* step, Py_ssize_t n_rows) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(0, n_rows & ~3, 4):
        sparse_rows(step, row, 4)
    for row in range(n_rows & ~3, n_rows):
        sparse_rows(step, row, 1)
