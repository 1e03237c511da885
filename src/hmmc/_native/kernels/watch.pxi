# Keeps scaled sums in range, and notices when they can no longer be proved exact.
#
# While every factor is a true zero or at least SMALL_FACTOR, nothing underflows. After that, an
# underflow loses under 1e-307 from a state, and no transition is above 1. So the next products
# are still exact if each is at least EXACT_PRODUCT. docs/numerics.md has the whole argument.

cdef extern from *:
    """
    #define HMMC_RESCALE_BELOW 1e-60
    #define HMMC_EXACT_PRODUCT 1e-271
    """
    const double RESCALE_BELOW "HMMC_RESCALE_BELOW"
    const double EXACT_PRODUCT "HMMC_EXACT_PRODUCT"


cdef inline bint any_below(vec values, double limit) noexcept nogil:
    return vec_less_bits(values, vec_all(limit)) != 0


cdef inline bint has_small(const double* row, Py_ssize_t width, double limit) noexcept nogil:
    """Whether a value lies strictly between 0 and `limit`."""
    cdef vec small = vec_all(0), values
    cdef Py_ssize_t vector
    for vector in range(width // LANES):
        values = vec_load(row + vector * LANES)
        small = vec_or(small, vec_if_less(values, vec_all(limit), values))
    return vec_equal_bits(small, vec_all(0)) != ALL_LANES


cdef void rescale(Tile* tile, Step step, Py_ssize_t n_rows) noexcept nogil:
    """Look into a forward step that gave a product under RESCALE_BELOW."""
    cdef Py_ssize_t row, at
    cdef double highest, factor
    cdef int exponent
    if tile.may_underflow and any_below(step.lowest, EXACT_PRODUCT):
        tile.inexact = True
        return
    for row in range(n_rows):
        at = row * step.pitch
        highest = row_highest(step.products + at, step.width)
        factor = 1
        if 0 < highest < 1e-20:
            # A power of two changes no digit. It goes into the scores, where the backward pass
            # finds it. The target is computed afresh, as the old one may have underflowed.
            frexp(highest, &exponent)
            factor = ldexp(1, -exponent)
            tile.exponent[row] += exponent
            scale_row(step.scores + at, step.width, factor)
            multiply_rows(step.target + at, step.products + at, step.scores + at, step.width)
        if not tile.may_underflow:
            tile.may_underflow = has_small(step.products + at, step.width, SMALL_FACTOR / factor)


cdef inline void multiply_rows(
    double* target, const double* a, const double* b, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t vector, at
    for vector in range(width // LANES):
        at = vector * LANES
        vec_store(target + at, vec_mul(vec_load(a + at), vec_load(b + at)))
