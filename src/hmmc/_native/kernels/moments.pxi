# The posterior-weighted sums from which Gaussian and count parameters are estimated.
#
# Each sum is a vector whose lanes the caller adds up at the end. A component has, in order:
#   1 weight of whole observations
#   1 weight of observations with gaps, and n_features weights of the features seen in those
#   n_features first moments (about the component's mean, for a Gaussian)
#   second moments: none, n_features, or a lower triangle by rows

cdef struct Moments:
    double* whole
    double* gapped
    double* seen
    double* first
    double* second


cdef inline Moments moments_of(Work* work, Py_ssize_t component) noexcept nogil:
    cdef const ScorerData* scorer = work.job.scorer
    cdef Moments moments
    moments.whole = work.totals.emissions + component * scorer.n_moments * LANES
    moments.gapped = moments.whole + LANES
    moments.seen = moments.gapped + LANES
    moments.first = moments.seen + scorer.n_features * LANES
    moments.second = moments.first + scorer.n_features * LANES
    return moments


cdef inline void add_sum(double* total, const vec* values) noexcept nogil:
    cdef vec halves = vec_add(vec_add(values[0], values[1]), vec_add(values[2], values[3]))
    vec_store(total, vec_add(vec_load(total), halves))


cdef inline void add_products(double* total, const vec* weights, const vec* values) noexcept nogil:
    cdef vec left = vec_fma(weights[0], values[0], vec_mul(weights[1], values[1]))
    cdef vec right = vec_fma(weights[2], values[2], vec_fma(weights[3], values[3], vec_load(total)))
    vec_store(total, vec_add(left, right))


cdef inline void load_panel_row(vec* values, const double* row, double mean) noexcept nogil:
    cdef int q
    for q in range(PANEL_VECTORS):
        values[q] = vec_sub(vec_load(row + q * LANES), vec_all(mean))


cdef inline void add_component(
    Work* work, Panel* panel, Py_ssize_t component, Family family
) noexcept nogil:
    cdef Py_ssize_t n_features = panel.scorer.n_features, i, j
    cdef const double* means = panel.scorer.means + component * n_features
    cdef const double* observed = panel.values
    cdef const double* deviations = panel.deviations
    cdef Moments moments = moments_of(work, component)
    cdef vec weights[PANEL_VECTORS]
    cdef vec values[PANEL_VECTORS]
    cdef vec weighted[PANEL_VECTORS]
    cdef int q
    load_panel_row(weights, panel.components + component * PANEL, 0)
    add_sum(moments.whole, weights)
    if family == FULL:
        take_deviations(panel, component)
    for i in range(n_features):
        load_panel_row(values, observed + i * PANEL, 0 if family == POISSON else means[i])
        for q in range(PANEL_VECTORS):
            weighted[q] = vec_mul(weights[q], values[q])
        add_sum(moments.first + i * LANES, weighted)
        if family == DIAGONAL:
            add_products(moments.second + i * LANES, weighted, values)
        elif family == FULL:
            for j in range(i + 1):
                load_panel_row(values, deviations + j * PANEL, 0)
                add_products(moments.second + j * LANES, weighted, values)
            moments.second += (i + 1) * LANES


cdef inline void share_posteriors(
    double* fractions, Py_ssize_t n_mixed, vec* shares
) noexcept nogil:
    """Share a column's posteriors among its components, in proportion to their fractions."""
    cdef vec totals[PANEL_VECTORS]
    cdef double* at
    cdef Py_ssize_t i
    cdef int q
    add_up_rows(fractions, n_mixed, totals)
    for q in range(PANEL_VECTORS):
        # Where the total is 0, so is the posterior.
        shares[q] = vec_div(shares[q], vec_max(totals[q], vec_all(DBL_MIN)))
    for i in range(n_mixed):
        for q in range(PANEL_VECTORS):
            at = fractions + i * PANEL + q * LANES
            vec_store(at, vec_mul(vec_load(at), shares[q]))


cdef void weigh_components(
    Panel* panel, Py_ssize_t n, const double* posteriors, Py_ssize_t pitch
) noexcept nogil:
    """Give each component its weight in each of `n` observations, and none in the rest."""
    cdef Py_ssize_t n_mixed = panel.scorer.n_mixed, column, i
    cdef vec shares[PANEL_VECTORS]
    turn_to_columns(posteriors, pitch, n, panel.scorer.n_columns, panel.columns)
    for column in range(panel.scorer.n_columns):
        for i in range(n, PANEL):
            panel.columns[column * PANEL + i] = 0
        if n_mixed > 1:
            load_panel_row(shares, panel.columns + column * PANEL, 0)
            share_posteriors(panel.components + column * n_mixed * PANEL, n_mixed, shares)


cdef void add_panel_moments(
    Work* work, const int64_t* steps, Py_ssize_t n_rows, const double* posteriors, Py_ssize_t pitch
) noexcept nogil:
    cdef Panel panel = new_panel(work)
    cdef const ScorerData* scorer = panel.scorer
    cdef Py_ssize_t first = 0, n, component
    while first < n_rows:
        n = min(<Py_ssize_t>PANEL, n_rows - first)
        load_panel(work, &panel, steps + first, n)
        if scorer.n_mixed > 1 and work.fractions == NULL:
            score_panel(work.job, &panel, steps + first, n)
            mix_logs(&panel)
        weigh_components(&panel, n, posteriors + first * pitch, pitch)
        if panel.gaps:
            add_gap_moments(work, &panel, steps + first, n)
        for component in range(panel.n_components):
            if scorer.family == DIAGONAL:
                add_component(work, &panel, component, DIAGONAL)
            elif scorer.family == FULL:
                add_component(work, &panel, component, FULL)
            else:
                add_component(work, &panel, component, POISSON)
        first += n
