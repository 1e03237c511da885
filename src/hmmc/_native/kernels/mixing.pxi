# From the densities of a panel's components to rows of scores, by emission column.
#
# A mixture's components are left as fractions, in proportion to their shares of its column.

cdef inline void exponentiate(double* scores, Py_ssize_t n_rows, vec* highest) noexcept nogil:
    """Turn some of a panel's rows from logs into fractions of each observation's highest."""
    cdef vec fractions[PANEL_VECTORS]
    cdef Py_ssize_t row
    cdef int q
    for q in range(PANEL_VECTORS):
        highest[q] = vec_all(-INFINITY)
    for row in range(n_rows):
        for q in range(PANEL_VECTORS):
            highest[q] = vec_max(vec_load(scores + row * PANEL + q * LANES), highest[q])
    for row in range(n_rows):
        for q in range(PANEL_VECTORS):
            fractions[q] = vec_sub(vec_load(scores + row * PANEL + q * LANES), highest[q])
        vec_exp(fractions, PANEL_VECTORS)
        for q in range(PANEL_VECTORS):
            vec_store(scores + row * PANEL + q * LANES, fractions[q])


cdef inline void add_up_rows(const double* rows, Py_ssize_t n_rows, vec* totals) noexcept nogil:
    cdef Py_ssize_t row
    cdef int q
    for q in range(PANEL_VECTORS):
        totals[q] = vec_load(rows + q * LANES)
    for row in range(1, n_rows):
        for q in range(PANEL_VECTORS):
            totals[q] = vec_add(totals[q], vec_load(rows + row * PANEL + q * LANES))


cdef void log_sum(double* scores, Py_ssize_t n_rows, double* result) noexcept nogil:
    """Each observation's log-sum-exp over some rows, which become fractions."""
    cdef vec highest[PANEL_VECTORS]
    cdef vec totals[PANEL_VECTORS]
    cdef int q
    exponentiate(scores, n_rows, highest)
    add_up_rows(scores, n_rows, totals)
    vec_log(totals, PANEL_VECTORS)
    for q in range(PANEL_VECTORS):
        vec_store(result + q * LANES, vec_add(highest[q], totals[q]))


cdef void mix_logs(Panel* panel) noexcept nogil:
    cdef Py_ssize_t n_mixed = panel.scorer.n_mixed, column, at
    for column in range(panel.scorer.n_columns):
        at = column * PANEL
        log_sum(panel.components + at * n_mixed, n_mixed, panel.columns + at)


cdef bint mix_scaled(Panel* panel, Py_ssize_t n, double* log_scales) noexcept nogil:
    """Columns as fractions up to 1, with no log taken. True if one is small."""
    cdef Py_ssize_t n_mixed = panel.scorer.n_mixed, column
    cdef vec values[PANEL_VECTORS]
    cdef double highest[PANEL]
    cdef vec lowest = vec_all(1)
    cdef int q
    exponentiate(panel.components, panel.n_components, values)
    for q in range(PANEL_VECTORS):
        vec_store(highest + q * LANES, vec_add(values[q], vec_all(panel.scorer.log_n_mixed)))
    copy_row(log_scales, highest, n)
    for column in range(panel.scorer.n_columns):
        add_up_rows(panel.components + column * n_mixed * PANEL, n_mixed, values)
        for q in range(PANEL_VECTORS):
            lowest = vec_min(lowest, values[q])
            if n_mixed > 1:
                values[q] = vec_mul(values[q], vec_all(1.0 / n_mixed))
                vec_store(panel.columns + column * PANEL + q * LANES, values[q])
    return any_below(lowest, SMALL_FACTOR * n_mixed)


cdef bint score_panels(
    Work* work,
    const int64_t* steps,
    Py_ssize_t n_rows,
    double* rows,
    Py_ssize_t pitch,
    double* log_scales,
) noexcept nogil:
    """Log scores or, given `log_scales`, scaled ones. True if a scaled one is small."""
    cdef Panel panel = new_panel(work)
    cdef Py_ssize_t first = 0, n, i
    cdef bint has_small = False
    for i in range(panel.scorer.n_columns * PANEL, work.column_width * PANEL):
        panel.columns[i] = -INFINITY if log_scales == NULL else 0
    while first < n_rows:
        n = min(<Py_ssize_t>PANEL, n_rows - first)
        load_panel(work, &panel, steps + first, n)
        score_panel(work.job, &panel, steps + first, n)
        if log_scales != NULL:
            has_small |= mix_scaled(&panel, n, log_scales + first)
        elif panel.scorer.n_mixed > 1:
            mix_logs(&panel)
        turn_to_rows(panel.columns, work.column_width, n, rows + first * pitch, pitch)
        first += n
    return has_small


cdef void log_softmax(
    double* rows, Py_ssize_t n_rows, Py_ssize_t width, double* panel
) noexcept nogil:
    """Normalise rows of logs in place. `panel` has room for `width` rows of one."""
    cdef double totals[PANEL]
    cdef Py_ssize_t n, i, column
    while n_rows > 0:
        n = min(<Py_ssize_t>PANEL, n_rows)
        turn_to_columns(rows, width, n, width, panel)
        log_sum(panel, width, totals)
        for i in range(n):
            for column in range(width):
                rows[i * width + column] -= totals[i]
        rows += n * width
        n_rows -= n
