# Panels: observations laid across the lanes, so that no lane is wasted whatever the numbers of
# states and features. The Gaussian, mixture and count scorers work on these.

cdef enum:
    PANEL = PANEL_VECTORS * LANES


cdef struct Panel:
    const ScorerData* scorer
    Py_ssize_t n_components
    uint32_t gaps  # a bit for each observation that lacks a feature
    double* values  # [feature, observation], with 0 for a missing one
    double* deviations  # [feature, observation]
    double* components  # [component, observation]
    double* columns  # [column, observation], padded; the components themselves unless mixed
    double* spare  # for gaps.pxi


cdef inline Panel new_panel(Work* work) noexcept nogil:
    cdef const ScorerData* scorer = work.job.scorer
    cdef Panel panel
    panel.scorer, panel.gaps = scorer, 0
    panel.n_components = scorer.n_columns * scorer.n_mixed
    panel.values = work.panel
    panel.deviations = panel.values + scorer.n_features * PANEL
    panel.components = panel.deviations + scorer.n_features * PANEL
    panel.columns = panel.components + (panel.n_components * PANEL if scorer.n_mixed > 1 else 0)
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


cdef inline vec load_lanes(const Job* job, const int64_t* starts, double* values) noexcept nogil:
    """Read a vector of observations. The result is zero if the sum of each is finite."""
    cdef const double* doubles = <const double*>job.observations
    cdef Py_ssize_t n_features = job.scorer.n_features, feature
    cdef Py_ssize_t n_paired = n_features & ~1 if job.number_type == FLOAT64 else 0
    cdef vec two[2]
    cdef vec total = vec_all(0)
    for feature in range(0, n_paired, 2):
        vec_gather_pairs(doubles + feature, starts, two)
        vec_store(values + feature * PANEL, two[0])
        vec_store(values + (feature + 1) * PANEL, two[1])
        total = vec_add(total, vec_add(two[0], two[1]))
    for feature in range(n_paired, n_features):
        if job.number_type == FLOAT64:
            two[0] = vec_gather_far(doubles + feature, starts)
        elif job.number_type == FLOAT32:
            two[0] = vec_gather_floats(<const float*>job.observations + feature, starts)
        elif job.number_type == INT64:
            two[0] = vec_gather_int64(<const int64_t*>job.observations + feature, starts)
        else:
            two[0] = vec_gather_int32(<const int32_t*>job.observations + feature, starts)
        vec_store(values + feature * PANEL, two[0])
        total = vec_add(total, two[0])
    return vec_sub(total, total)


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
        zeros = vec_or(zeros, load_lanes(job, starts, values + q * LANES))
    panel.gaps = 0
    if vec_equal_bits(zeros, vec_all(0)) == ALL_LANES:
        return
    for i in range(n_features * PANEL):
        if isnan(values[i]):
            panel.gaps |= <uint32_t>1 << (i % PANEL)
            values[i] = 0
        elif isinf(values[i]):
            job.stop = BAD_INPUT


cdef inline void turn_to_rows(
    const double* columns, Py_ssize_t width, Py_ssize_t n, double* rows, Py_ssize_t pitch
) noexcept nogil:
    """Copy a panel's first `n` observations from [column, observation] to rows."""
    cdef Py_ssize_t vector, i
    cdef int64_t starts[LANES]
    cdef vec two[2]
    for i in range(LANES):
        starts[i] = i * PANEL
    for vector in range(width // LANES):
        for i in range(0, n, 2):
            vec_gather_pairs(columns + vector * LANES * PANEL + i, starts, two)
            vec_store(rows + i * pitch + vector * LANES, two[0])
            if i + 1 < n:
                vec_store(rows + (i + 1) * pitch + vector * LANES, two[1])


cdef inline void turn_to_columns(
    const double* rows, Py_ssize_t pitch, Py_ssize_t n, Py_ssize_t n_columns, double* columns
) noexcept nogil:
    """The reverse. The last row fills the rest of the panel."""
    cdef Py_ssize_t pair, i
    cdef int64_t starts[LANES]
    cdef vec two[2]
    cdef int q
    for q in range(PANEL_VECTORS):
        for i in range(LANES):
            starts[i] = min(q * LANES + i, n - 1) * pitch
        for pair in range(n_columns // 2):
            vec_gather_pairs(rows + 2 * pair, starts, two)
            vec_store(columns + 2 * pair * PANEL + q * LANES, two[0])
            vec_store(columns + (2 * pair + 1) * PANEL + q * LANES, two[1])
        if n_columns & 1:
            two[0] = vec_gather_far(rows + n_columns - 1, starts)
            vec_store(columns + (n_columns - 1) * PANEL + q * LANES, two[0])
