# Keeps one huge score, such as an outlier's, from absorbing the digits of the steps after it.

cdef extern from *:
    """
    #define HMMC_HUGE_SCORE 1e11
    #define HMMC_WHOLE_LIMIT 4e15
    """
    const double HUGE_SCORE "HMMC_HUGE_SCORE"
    # Below this, a double holds the sum of two exponents exactly.
    const double WHOLE_LIMIT "HMMC_WHOLE_LIMIT"


cdef inline bint is_beyond(double value, double limit) noexcept nogil:
    return limit < fabs(value) < INFINITY


cdef inline void shift_row(double* row, Py_ssize_t width, double shift) noexcept nogil:
    cdef Py_ssize_t vector
    for vector in range(width // LANES):
        vec_store(row + vector * LANES, vec_add(vec_load(row + vector * LANES), vec_all(shift)))


cdef void centre_logs(Work* work, double* rows, Py_ssize_t n_rows) noexcept nogil:
    """Make each row's highest 0, which changes no best path."""
    cdef Py_ssize_t width = work.job.chain.width, row
    cdef double highest
    for row in range(n_rows):
        highest = row_highest(rows + row * work.pitch, width)
        if highest > -INFINITY:
            shift_row(rows + row * work.pitch, width, -highest)


cdef inline bint centre_split_scores(
    Tile* tile, const Step* step, Py_ssize_t n_rows
) noexcept nogil:
    """After a step that came out huge, divide the scores by the leader's. True to do it again."""
    cdef Py_ssize_t row, at
    cdef double exponent
    cdef bint again = False
    for row in range(n_rows):
        at = row * step.pitch + step.width
        if is_beyond(row_highest(step.target + at, step.width), HUGE_SCORE):
            exponent = step.scores[at + best_state(step.target + at, step.width)]
            shift_row(step.scores + at, step.width, -exponent)
            tile.log_scale[row] += exponent * LN2
            again = True
    return again


cdef void check_digits(Job* job, const Tile* tile, Step step, Py_ssize_t n_rows) noexcept nogil:
    """Notice a state that matters although its product was too far out to hold its digits."""
    cdef Py_ssize_t row, first, at
    cdef double negligible, product
    for row in range(n_rows):
        first = row * step.pitch + step.width
        negligible = row_highest(step.target + first, step.width) - 1100
        for at in range(first, first + step.n_states):
            product = step.target[at] - step.scores[at]
            if is_beyond(product, WHOLE_LIMIT):
                if step.target[at] + 1e-14 * fabs(product) > negligible:
                    job.lost_digits = tile.sequence[row] + 1
