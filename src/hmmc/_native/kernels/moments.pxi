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
    cdef vec result = vec_load(total)
    cdef int q
    for q in range(PANEL_VECTORS):
        result = vec_fma(weights[q], values[q], result)
    vec_store(total, result)


cdef inline void load_panel_row(vec* values, const double* row, double mean) noexcept nogil:
    cdef int q
    for q in range(PANEL_VECTORS):
        values[q] = vec_sub(vec_load(row + q * LANES), vec_all(mean))


cdef inline void add_component(
    Work* work, Panel* panel, Py_ssize_t component, Family family
) noexcept nogil:
    cdef Py_ssize_t n_features = panel.scorer.n_features, i, j
    cdef const double* means = panel.scorer.means + component * n_features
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
        load_panel_row(values, panel.values + i * PANEL, 0 if family == POISSON else means[i])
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


cdef void share_posteriors(Panel* panel) noexcept nogil:
    """Share each column's posterior among its components, by their scores."""
    cdef Py_ssize_t n_mixed = panel.scorer.n_mixed, column, i
    cdef vec highest[PANEL_VECTORS]
    cdef vec totals[PANEL_VECTORS]
    cdef vec share
    cdef double* at
    cdef int q
    for column in range(panel.scorer.n_columns):
        weigh_components(panel, column, highest, totals)
        for q in range(PANEL_VECTORS):
            # A total is under 1 only where every component is impossible.
            share = vec_load(panel.columns + column * PANEL + q * LANES)
            share = vec_div(share, vec_max(totals[q], vec_all(1)))
            for i in range(n_mixed):
                at = panel.components + (column * n_mixed + i) * PANEL + q * LANES
                vec_store(at, vec_mul(vec_load(at), share))


cdef void add_panel_moments(
    Work* work, const int64_t* steps, Py_ssize_t n_rows, const double* posteriors, Py_ssize_t pitch
) noexcept nogil:
    cdef Panel panel = new_panel(work)
    cdef const ScorerData* scorer = panel.scorer
    cdef double* columns = panel.columns if scorer.n_mixed > 1 else panel.components
    cdef Py_ssize_t first = 0, n, i, column, component
    while first < n_rows:
        n = min(<Py_ssize_t>PANEL, n_rows - first)
        load_panel(work, &panel, steps + first, n)
        if n < PANEL:
            memset(columns, 0, scorer.n_columns * PANEL * sizeof(double))
        for column in range(scorer.n_columns):
            for i in range(n):
                columns[column * PANEL + i] = posteriors[(first + i) * pitch + column]
        if scorer.n_mixed > 1:
            score_components(work.job, &panel, steps + first, n)
            share_posteriors(&panel)
        if panel.gaps:
            add_gap_moments(work, &panel, steps + first, n)
        for component in range(scorer.n_columns * scorer.n_mixed):
            if scorer.family == DIAGONAL:
                add_component(work, &panel, component, DIAGONAL)
            elif scorer.family == FULL:
                add_component(work, &panel, component, FULL)
            else:
                add_component(work, &panel, component, POISSON)
        first += n
