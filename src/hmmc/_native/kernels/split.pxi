# A step in split numbers, over any matrix.

cdef inline Split split_at(const double* row, Py_ssize_t width, Py_ssize_t state) noexcept nogil:
    return split_load(row + state, row + width + state)


cdef inline Split split_weight(const Weights* weights, Py_ssize_t at) noexcept nogil:
    return split_load(weights.mantissas + at, weights.exponents + at)


cdef inline Split split_edges(
    const double* row, Py_ssize_t width, const Slices* slices, const Weights* weights, Py_ssize_t k
) noexcept nogil:
    """source * transition along a slice."""
    cdef Split source
    source.mantissa = load_sources(row, slices, k)
    source.exponent = load_sources(row + width, slices, k)
    return split_mul(source, split_weight(weights, (slices.first + k) * LANES))


cdef inline void split_finish(
    const Step* step, Py_ssize_t row, Py_ssize_t state, Split product
) noexcept nogil:
    cdef Py_ssize_t at = row * step.pitch + state
    cdef Split target = split_normalise(split_mul(product, split_at(step.scores, step.width, at)))
    split_store(step.target + at, step.target + step.width + at, target)
    if step.direction == BACK and step.alpha == NULL:
        vec_store(step.products + at, split_log(product))
    elif step.direction == BACK:
        product = split_mul(product, split_at(step.alpha, step.width, at))
        vec_store(step.products + at, split_probability(product))


cdef inline Split split_sum(
    const double* row, Py_ssize_t width, const Slices* slices, const Weights* weights
) noexcept nogil:
    cdef Split total, edges
    cdef Py_ssize_t k
    total.mantissa, total.exponent = vec_all(0), vec_all(-INFINITY)
    for k in range(slices.count):
        edges = split_edges(row, width, slices, weights, k)
        total.exponent = vec_max(total.exponent, edges.exponent)
    for k in range(slices.count):
        edges = split_edges(row, width, slices, weights, k)
        total.mantissa = vec_add(total.mantissa, split_over(edges, total.exponent))
    return total


cdef inline void split_row(
    const Step* step, const Matrix* matrix, const Weights* weights, Py_ssize_t row
) noexcept nogil:
    cdef const double* source = step.source + row * step.pitch
    cdef Py_ssize_t vector
    cdef Slices slices
    cdef Split total
    for vector in range(step.width // LANES):
        slices = slices_of(matrix, vector)
        if matrix.band_runs[vector]:
            know_band_of_three(&slices)
            total = split_sum(source, step.width, &slices, weights)
        else:
            total = split_sum(source, step.width, &slices, weights)
        split_finish(step, row, vector * LANES, total)
