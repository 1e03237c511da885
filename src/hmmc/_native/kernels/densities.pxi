# The log density of each observation in a panel, under each Gaussian or count component.
#
# Deviations are taken from each component's own mean: expanding the square would lose the digits
# of a tight cluster far from the others.

cdef enum:
    N_LOG_FACTORIALS = 1024


cdef double LOG_FACTORIALS[N_LOG_FACTORIALS]
cdef int count
for count in range(N_LOG_FACTORIALS):
    LOG_FACTORIALS[count] = lgamma(count + 1)


cdef inline double log_factorial(double count) noexcept nogil:
    return LOG_FACTORIALS[<int>count] if count < N_LOG_FACTORIALS else lgamma(count + 1)


cdef inline void store_squares(double* scores, const vec* squares, double constant) noexcept nogil:
    cdef int q
    for q in range(PANEL_VECTORS):
        vec_store(scores + q * LANES, vec_fma(squares[q], vec_all(-0.5), vec_all(constant)))


cdef inline void score_diagonal(Panel* panel, Py_ssize_t component) noexcept nogil:
    cdef const ScorerData* scorer = panel.scorer
    cdef Py_ssize_t first = component * scorer.n_features, feature
    cdef vec squares[PANEL_VECTORS]
    cdef vec z
    cdef int q
    for q in range(PANEL_VECTORS):
        squares[q] = vec_all(0)
    for feature in range(scorer.n_features):
        for q in range(PANEL_VECTORS):
            z = vec_load(panel.values + feature * PANEL + q * LANES)
            z = vec_sub(z, vec_all(scorer.means[first + feature]))
            z = vec_mul(z, vec_all(scorer.factors[first + feature]))
            squares[q] = vec_fma(z, z, squares[q])
    store_squares(panel.components + component * PANEL, squares, scorer.constants[component])


cdef inline void take_deviations(Panel* panel, Py_ssize_t component) noexcept nogil:
    cdef Py_ssize_t n_features = panel.scorer.n_features, feature, at
    cdef const double* means = panel.scorer.means + component * n_features
    cdef const double* values = panel.values
    cdef double* deviations = panel.deviations
    cdef vec mean
    cdef int q
    for feature in range(n_features):
        mean = vec_all(means[feature])
        for q in range(PANEL_VECTORS):
            at = feature * PANEL + q * LANES
            vec_store(deviations + at, vec_sub(vec_load(values + at), mean))


cdef inline void weighted_sums(
    const double* rows,
    const double* weights,
    Py_ssize_t n_rows,
    Py_ssize_t stride,
    int n_sums,
    vec* sums,
) noexcept nogil:
    """Sum a panel's rows under one or two sets of weights, which are `stride` apart."""
    cdef Py_ssize_t row
    cdef int q, s
    for q in range(n_sums * PANEL_VECTORS):
        sums[q] = vec_all(0)
    for row in range(n_rows):
        for s in range(n_sums):
            for q in range(PANEL_VECTORS):
                sums[s * PANEL_VECTORS + q] = vec_fma(
                    vec_load(rows + row * PANEL + q * LANES),
                    vec_all(weights[s * stride + row]),
                    sums[s * PANEL_VECTORS + q],
                )


cdef inline void add_whitened(
    const Panel* panel, const double* factor, Py_ssize_t first, int n_rows, vec* squares
) noexcept nogil:
    """Add the squares that one or two rows of a lower triangular factor give."""
    cdef Py_ssize_t n_features = panel.scorer.n_features
    cdef vec z[2 * PANEL_VECTORS]
    cdef int q
    weighted_sums(
        panel.deviations, factor + first * n_features, first + n_rows, n_features, n_rows, z
    )
    for q in range(n_rows * PANEL_VECTORS):
        squares[q % PANEL_VECTORS] = vec_fma(z[q], z[q], squares[q % PANEL_VECTORS])


cdef inline void score_full(Panel* panel, Py_ssize_t component) noexcept nogil:
    cdef Py_ssize_t n_features = panel.scorer.n_features, odd = n_features & 1, pair
    cdef const double* factor = panel.scorer.factors + component * n_features * n_features
    cdef vec squares[PANEL_VECTORS]
    cdef int q
    take_deviations(panel, component)
    for q in range(PANEL_VECTORS):
        squares[q] = vec_all(0)
    if odd:
        add_whitened(panel, factor, 0, 1, squares)
    for pair in range(n_features // 2):
        add_whitened(panel, factor, odd + 2 * pair, 2, squares)
    store_squares(panel.components + component * PANEL, squares, panel.scorer.constants[component])


cdef inline vec log_factorials(Job* job, vec counts) noexcept nogil:
    """Anything but a count stops the job."""
    cdef vec tabled = vec_min(vec_max(counts, vec_all(0)), vec_all(N_LOG_FACTORIALS - 1))
    cdef double values[LANES]
    cdef int32_t at[LANES]
    cdef int i
    tabled = vec_sub(vec_add(tabled, vec_all(TWO_52)), vec_all(TWO_52))
    vec_store(values, counts)
    if vec_equal_bits(counts, tabled) == ALL_LANES:
        for i in range(LANES):
            at[i] = <int32_t>values[i]
        return vec_gather(LOG_FACTORIALS, at)
    for i in range(LANES):
        if not (0 <= values[i] <= 2 * TWO_52 and <int64_t>values[i] == values[i]):
            job.stop, values[i] = BAD_INPUT, 0
        values[i] = log_factorial(values[i])
    return vec_load(values)


cdef void count_coefficients(Job* job, const Panel* panel, double* coefficients) noexcept nogil:
    """The part of each observation's log score that no parameter affects."""
    cdef Py_ssize_t feature
    cdef vec counts, total, coefficient
    cdef int q
    for q in range(PANEL_VECTORS):
        total = coefficient = vec_all(0)
        for feature in range(panel.scorer.n_features):
            counts = vec_load(panel.values + feature * PANEL + q * LANES)
            total = vec_add(total, counts)
            coefficient = vec_sub(coefficient, log_factorials(job, counts))
        if panel.scorer.family == MULTINOMIAL:
            coefficient = vec_add(coefficient, log_factorials(job, total))
        vec_store(coefficients + q * LANES, coefficient)


cdef void score_counts(Job* job, Panel* panel) noexcept nogil:
    cdef const ScorerData* scorer = panel.scorer
    cdef Py_ssize_t n_features = scorer.n_features, column
    cdef double coefficients[PANEL]
    cdef vec sums[PANEL_VECTORS]
    cdef vec score
    cdef int q
    count_coefficients(job, panel, coefficients)
    for column in range(scorer.n_columns):
        weighted_sums(panel.values, scorer.factors + column * n_features, n_features, 0, 1, sums)
        for q in range(PANEL_VECTORS):
            # The log of a zero rate is -DBL_MAX, so that a count of 0 gives 0 and not NaN.
            score = vec_if_less(sums[q], vec_all(-DBL_MAX / 2), vec_all(-INFINITY))
            score = vec_add(vec_add(score, sums[q]), vec_all(scorer.constants[column]))
            vec_store(
                panel.components + column * PANEL + q * LANES,
                vec_add(score, vec_load(coefficients + q * LANES)),
            )


cdef void score_panel(
    Job* job, Panel* panel, const int64_t* steps, Py_ssize_t n
) noexcept nogil:
    cdef const ScorerData* scorer = panel.scorer
    cdef Py_ssize_t component
    if scorer.family == DIAGONAL:
        for component in range(panel.n_components):
            score_diagonal(panel, component)
    elif scorer.family == FULL:
        for component in range(panel.n_components):
            score_full(panel, component)
    else:
        score_counts(job, panel)
    if panel.gaps:
        score_gaps(job, panel, steps, n)
