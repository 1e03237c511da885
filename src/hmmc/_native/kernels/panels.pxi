# The Gaussian, mixture and count scorers.
#
# These put observations in the lanes, a panel of them at a time, so that no lane is wasted
# whatever the numbers of states and features. Deviations are taken from each component's own
# mean: expanding the square would lose the digits of a tight cluster far from the others.

cdef enum:
    PANEL = PANEL_VECTORS * LANES
    N_LOG_FACTORIALS = 256


cdef struct Panel:
    const ScorerData* scorer
    Py_ssize_t n_components
    uint32_t gaps  # a bit for each observation that lacks a feature
    double* values  # [feature, observation], with 0 for a missing one
    double* deviations  # [feature, observation]
    double* components  # [component, observation]
    double* columns  # [column, observation]
    double* spare  # for gaps.pxi


cdef double LOG_FACTORIALS[N_LOG_FACTORIALS]
cdef int count
for count in range(N_LOG_FACTORIALS):
    LOG_FACTORIALS[count] = lgamma(count + 1)


cdef inline double log_factorial(double count) noexcept nogil:
    return LOG_FACTORIALS[<int>count] if count < N_LOG_FACTORIALS else lgamma(count + 1)


cdef inline Panel new_panel(Work* work) noexcept nogil:
    cdef const ScorerData* scorer = work.job.scorer
    cdef Panel panel
    panel.scorer, panel.gaps = scorer, 0
    panel.n_components = scorer.n_columns * scorer.n_mixed
    panel.values = work.panel
    panel.deviations = panel.values + scorer.n_features * PANEL
    panel.components = panel.deviations + scorer.n_features * PANEL
    panel.columns = panel.components + panel.n_components * PANEL
    panel.spare = panel.columns + work.column_width * PANEL
    return panel


cdef inline double read_number(const Job* job, int64_t at) noexcept nogil:
    if job.number_type == FLOAT64:
        return (<const double*>job.observations)[at]
    if job.number_type == FLOAT32:
        return (<const float*>job.observations)[at]
    if job.number_type == INT64:
        return <double>(<const int64_t*>job.observations)[at]
    return (<const int32_t*>job.observations)[at]


cdef inline vec gather_integers(const Job* job, const int64_t* at, int64_t offset) noexcept nogil:
    cdef double values[LANES]
    cdef int i
    for i in range(LANES):
        values[i] = read_number(job, at[i] + offset)
    return vec_load(values)


cdef inline vec load_lanes(
    const Job* job, const int64_t* starts, double* values, vec zeros
) noexcept nogil:
    """Read a vector of observations. `zeros` stays zero unless a value is NaN or infinite."""
    cdef const double* doubles = <const double*>job.observations
    cdef Py_ssize_t n_features = job.scorer.n_features, feature
    cdef Py_ssize_t n_paired = n_features & ~1 if job.number_type == FLOAT64 else 0
    cdef vec two[2]
    for feature in range(0, n_paired, 2):
        vec_gather_pairs(doubles + feature, starts, two)
        vec_store(values + feature * PANEL, two[0])
        vec_store(values + (feature + 1) * PANEL, two[1])
        zeros = vec_or(zeros, vec_or(vec_sub(two[0], two[0]), vec_sub(two[1], two[1])))
    for feature in range(n_paired, n_features):
        if job.number_type == FLOAT64:
            two[0] = vec_gather_far(doubles + feature, starts)
        elif job.number_type == FLOAT32:
            two[0] = vec_gather_floats(<const float*>job.observations + feature, starts)
        else:
            two[0] = gather_integers(job, starts, feature)
        vec_store(values + feature * PANEL, two[0])
        zeros = vec_or(zeros, vec_sub(two[0], two[0]))
    return zeros


cdef void load_panel(Work* work, Panel* panel, const int64_t* steps, Py_ssize_t n) noexcept nogil:
    """Read `n` observations. The last one fills the rest of the panel."""
    cdef Job* job = work.job
    if work.fractions != NULL:
        panel.components = work.fractions + (steps - work.steps) * panel.n_components
    cdef Py_ssize_t n_features = panel.scorer.n_features, i, q
    cdef double* values = panel.values
    cdef int64_t starts[LANES]
    cdef vec zeros = vec_all(0)
    for q in range(PANEL_VECTORS):
        prefetch_observations(work, LANES)
        for i in range(LANES):
            starts[i] = steps[min(q * LANES + i, n - 1)] * n_features
        zeros = load_lanes(job, starts, values + q * LANES, zeros)
    panel.gaps = 0
    if vec_equal_bits(zeros, vec_all(0)) == (1 << LANES) - 1:
        return
    for i in range(n_features * PANEL):
        if isnan(values[i]):
            panel.gaps |= <uint32_t>1 << (i % PANEL)
            values[i] = 0
        elif isinf(values[i]):
            job.stop = BAD_INPUT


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


cdef void count_coefficients(Job* job, const Panel* panel, double* coefficients) noexcept nogil:
    """The part of each observation's log score that no parameter affects."""
    cdef Py_ssize_t i, feature
    cdef double count, total, coefficient
    for i in range(PANEL):
        total = coefficient = 0
        for feature in range(panel.scorer.n_features):
            count = panel.values[feature * PANEL + i]
            if not (0 <= count <= 2 * TWO_52 and <int64_t>count == count):
                job.stop, count = BAD_INPUT, 0
            total += count
            coefficient -= log_factorial(count)
        if panel.scorer.family == MULTINOMIAL:
            coefficient += log_factorial(total)
        coefficients[i] = coefficient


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
    if scorer.n_mixed > 1:
        mix_components(panel)


cdef void mix_components(Panel* panel) noexcept nogil:
    """Each column's log score. Its components become fractions of the highest among them."""
    cdef Py_ssize_t n_mixed = panel.scorer.n_mixed, column, i
    cdef vec highest[PANEL_VECTORS]
    cdef vec fractions[PANEL_VECTORS]
    cdef vec totals[PANEL_VECTORS]
    cdef double* scores
    cdef int q
    for column in range(panel.scorer.n_columns):
        scores = panel.components + column * n_mixed * PANEL
        for q in range(PANEL_VECTORS):
            highest[q], totals[q] = vec_all(-INFINITY), vec_all(0)
        for i in range(n_mixed):
            for q in range(PANEL_VECTORS):
                highest[q] = vec_max(vec_load(scores + i * PANEL + q * LANES), highest[q])
        for i in range(n_mixed):
            for q in range(PANEL_VECTORS):
                fractions[q] = vec_sub(vec_load(scores + i * PANEL + q * LANES), highest[q])
            vec_exp(fractions, PANEL_VECTORS)
            for q in range(PANEL_VECTORS):
                vec_store(scores + i * PANEL + q * LANES, fractions[q])
                totals[q] = vec_add(totals[q], fractions[q])
        vec_log(totals, PANEL_VECTORS)
        for q in range(PANEL_VECTORS):
            vec_store(panel.columns + column * PANEL + q * LANES, vec_add(highest[q], totals[q]))


cdef void score_panels(
    Work* work, const int64_t* steps, Py_ssize_t n_rows, double* rows, Py_ssize_t pitch
) noexcept nogil:
    cdef Panel panel = new_panel(work)
    cdef const ScorerData* scorer = panel.scorer
    cdef const double* columns = panel.columns if scorer.n_mixed > 1 else panel.components
    cdef Py_ssize_t first = 0, n
    while first < n_rows:
        n = min(<Py_ssize_t>PANEL, n_rows - first)
        load_panel(work, &panel, steps + first, n)
        score_panel(work.job, &panel, steps + first, n)
        turn_to_rows(columns, scorer.n_columns, work.column_width, n, rows + first * pitch, pitch)
        first += n


cdef inline void turn_to_rows(
    const double* columns,
    Py_ssize_t n_columns,
    Py_ssize_t width,
    Py_ssize_t n,
    double* rows,
    Py_ssize_t pitch,
) noexcept nogil:
    cdef Py_ssize_t vector, i
    cdef int64_t starts[LANES]
    cdef vec two[2]
    cdef vec padding
    for vector in range(width // LANES):
        for i in range(LANES):
            starts[i] = min(vector * LANES + i, n_columns - 1) * PANEL
        padding = padding_from(n_columns - vector * LANES)
        for i in range(0, n, 2):
            vec_gather_pairs(columns + i, starts, two)
            vec_store(rows + i * pitch + vector * LANES, vec_add(two[0], padding))
            if i + 1 < n:
                vec_store(rows + (i + 1) * pitch + vector * LANES, vec_add(two[1], padding))
