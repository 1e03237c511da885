# Fills a block's rows of scores from the observations, and hands posteriors back to the scorer.

cdef void score_block(Work* work, Tile* tile) noexcept nogil:
    cdef Py_ssize_t first = 0, n
    while first < tile.n_rows and work.job.stop == RUNNING:
        n = min(CHUNK_ROWS, tile.n_rows - first)
        score_chunk(work, tile, first, n)
        if work.job.path != NULL:
            prefetch_path(work, tile.origin + tile.begin + first, n)
        must_stop(work, n)
        first += n


cdef inline void score_chunk(Work* work, Tile* tile, Py_ssize_t first, Py_ssize_t n) noexcept nogil:
    cdef Job* job = work.job
    cdef const int64_t* steps = work.steps + first
    cdef double* scores = work.scores + first * work.pitch
    cdef bint shared_columns = job.chain.columns != NULL
    cdef double* rows = work.column_rows if shared_columns else scores
    cdef Py_ssize_t pitch = 2 * work.column_width if shared_columns else work.pitch
    cdef bint tabled = job.scorer.family == CATEGORICAL and job.known == NULL
    if tabled and tile.arithmetic == SCALED:
        look_up(work, job.scorer.scaled_table, steps, n, rows, pitch, work.log_scales + first)
        tile.may_underflow |= job.scorer.has_small
    elif tabled and tile.arithmetic == SPLIT and not job.scorer.has_small:
        look_up(work, job.scorer.scaled_table, steps, n, rows, pitch, work.log_scales + first)
        split_scaled_rows(rows, n, work.column_width, pitch, work.log_scales + first)
    elif job.scorer.n_mixed and job.known == NULL and tile.arithmetic == SCALED:
        tile.may_underflow |= score_panels(work, steps, n, rows, pitch, work.log_scales + first)
    else:
        log_scores(work, steps, n, rows, pitch)
        if job.known != NULL:
            keep_known(work, steps, n, rows, pitch)
        if tile.arithmetic == SCALED:
            tile.may_underflow |= scale_rows(
                rows, n, work.column_width, pitch, work.log_scales + first
            )
        elif tile.arithmetic == SPLIT:
            split_rows(rows, n, work.column_width, pitch)
    if shared_columns:
        spread_columns(work, tile.arithmetic, n, scores)


cdef void log_scores(
    Work* work, const int64_t* steps, Py_ssize_t n, double* rows, Py_ssize_t pitch
) noexcept nogil:
    """Log scores by emission column, padded with -inf."""
    cdef const ScorerData* scorer = work.job.scorer
    if scorer.family == CATEGORICAL:
        look_up(work, scorer.log_table, steps, n, rows, pitch, NULL)
        return
    if scorer.family == GIVEN:
        prefetch_observations(work, n)
        copy_given(work, steps, n, rows, pitch)
    else:
        score_panels(work, steps, n, rows, pitch, NULL)
    if scorer.family != GIVEN and scorer.family != FULL:
        return  # no other sum can overflow both ways, and so be NaN
    cdef uint32_t valid = ALL_LANES
    cdef Py_ssize_t row, vector
    for vector in range(work.column_width // LANES):
        for row in range(n):
            valid &= vec_less_bits(
                vec_load(rows + row * pitch + vector * LANES), vec_all(SCORE_LIMIT)
            )
    if valid != ALL_LANES:
        work.job.stop = BAD_INPUT


cdef void write_scores(Work* work) noexcept nogil:
    """Every step's log scores, into the job's table."""
    cdef Py_ssize_t n_columns = work.job.scorer.n_columns, first = 0, n, row
    cdef int64_t steps[CHUNK_ROWS]
    while first < work.job.n_steps and work.job.stop == RUNNING:
        n = min(CHUNK_ROWS, work.job.n_steps - first)
        for row in range(n):
            steps[row] = first + row
        log_scores(work, steps, n, work.column_rows, work.column_width)
        for row in range(n):
            copy_row(
                work.job.table + steps[row] * n_columns,
                work.column_rows + row * work.column_width,
                n_columns,
            )
        must_stop(work, n)
        first += n


cdef inline void pad_row(double* row, Py_ssize_t n, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n, width):
        row[i] = -INFINITY


cdef inline void copy_given(
    Work* work, const int64_t* steps, Py_ssize_t n, double* rows, Py_ssize_t pitch
) noexcept nogil:
    cdef Job* job = work.job
    cdef Py_ssize_t n_columns = job.scorer.n_columns, whole = n_columns // LANES, row, vector, i
    cdef const double* doubles = <const double*>job.observations
    cdef const float* floats = <const float*>job.observations
    cdef bint single = job.number_type == FLOAT32
    cdef Py_ssize_t at
    for vector in range(work.column_width // LANES):
        for row in range(n):
            at = steps[row] * n_columns + vector * LANES
            if vector >= whole:
                vec_store(rows + row * pitch + vector * LANES, vec_all(-INFINITY))
            elif single:
                vec_store(rows + row * pitch + vector * LANES, vec_load_floats(floats + at))
            else:
                vec_store(rows + row * pitch + vector * LANES, vec_load(doubles + at))
    for i in range(whole * LANES, n_columns):
        for row in range(n):
            at = steps[row] * n_columns + i
            rows[row * pitch + i] = floats[at] if single else doubles[at]


cdef void keep_known(
    Work* work, const int64_t* steps, Py_ssize_t n, double* rows, Py_ssize_t pitch
) noexcept nogil:
    """Forbid every column but the known one."""
    cdef Py_ssize_t row
    cdef int64_t column
    cdef double score
    for row in range(n):
        column = work.job.known[steps[row]]
        if column < -1 or column >= work.job.scorer.n_columns:
            work.job.stop = BAD_INPUT
        elif column >= 0:
            score = rows[row * pitch + column]
            pad_row(rows + row * pitch, 0, work.column_width)
            rows[row * pitch + column] = score


cdef inline vec scale_few_rows(
    double* rows, int n, Py_ssize_t width, Py_ssize_t pitch, const double* log_scales, vec lowest
) noexcept nogil:
    cdef vec values[4]
    cdef Py_ssize_t vector
    cdef int row
    for vector in range(width // LANES):
        for row in range(n):
            values[row] = vec_load(rows + row * pitch + vector * LANES)
            values[row] = vec_sub(values[row], vec_all(log_scales[row]))
            lowest = vec_min(lowest, vec_if_less(vec_all(-INFINITY), values[row], values[row]))
        vec_exp(values, n)
        for row in range(n):
            vec_store(rows + row * pitch + vector * LANES, values[row])
    return lowest


cdef bint scale_rows(
    double* rows, Py_ssize_t n, Py_ssize_t width, Py_ssize_t pitch, double* log_scales
) noexcept nogil:
    """Turn logs into fractions of each row's highest. True if some fraction is small."""
    cdef vec lowest = vec_all(0)
    cdef Py_ssize_t row
    for row in range(n):
        log_scales[row] = row_highest(rows + row * pitch, width)
    for row in range(0, n & ~3, 4):
        lowest = scale_few_rows(rows + row * pitch, 4, width, pitch, log_scales + row, lowest)
    for row in range(n & ~3, n):
        lowest = scale_few_rows(rows + row * pitch, 1, width, pitch, log_scales + row, lowest)
    return any_below(lowest, log(SMALL_FACTOR))


cdef void split_rows(double* rows, Py_ssize_t n, Py_ssize_t width, Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(n):
        split_logs(rows + row * pitch, rows + row * pitch, rows + row * pitch + width, width)


cdef void split_scaled_rows(
    double* rows, Py_ssize_t n, Py_ssize_t width, Py_ssize_t pitch, const double* log_scales
) noexcept nogil:
    """A scaled score that is not small serves as a mantissa, which saves its exp."""
    cdef double parts[2 * LANES]
    cdef Py_ssize_t row, vector
    cdef double* at
    cdef Split scale, score
    for row in range(n):
        vec_store(parts, vec_all(log_scales[row]))
        split_vectors(parts, parts, parts + LANES, 1)
        scale = split_load(parts, parts + LANES)
        for vector in range(width // LANES):
            at = rows + row * pitch + vector * LANES
            score.mantissa = vec_load(at)
            score.exponent = vec_if_less(score.mantissa, vec_all(DBL_MIN), vec_all(-INFINITY))
            split_store(at, at + width, split_mul(score, scale))


cdef void spread_columns(
    Work* work, Arithmetic arithmetic, Py_ssize_t n, double* scores
) noexcept nogil:
    """Give each state the score of its column."""
    cdef const ChainData* chain = work.job.chain
    cdef Py_ssize_t row, half, vector
    cdef const double* source
    cdef double* target
    for row in range(n):
        for half in range(2 if arithmetic == SPLIT else 1):
            source = work.column_rows + (2 * row + half) * work.column_width
            target = scores + row * work.pitch + half * chain.width
            for vector in range(chain.width // LANES):
                vec_store(
                    target + vector * LANES, vec_gather(source, chain.columns + vector * LANES)
                )


cdef void add_emission_counts(Work* work, const Tile* tile) noexcept nogil:
    cdef Family family = work.job.scorer.family
    cdef Py_ssize_t first = 0, n, pitch
    cdef const double* posteriors
    while family != GIVEN and first < tile.n_rows and work.job.stop == RUNNING:
        n = min(CHUNK_ROWS, tile.n_rows - first)
        posteriors, pitch = work.products + first * work.pitch, work.pitch
        if work.job.chain.columns != NULL:
            gather_columns(work, n, posteriors)
            posteriors, pitch = work.column_rows, work.column_width
        if family == CATEGORICAL:
            add_symbol_counts(work, work.steps + first, n, posteriors, pitch)
        else:
            add_panel_moments(work, work.steps + first, n, posteriors, pitch)
        must_stop(work, n)
        first += n


cdef void gather_columns(Work* work, Py_ssize_t n, const double* posteriors) noexcept nogil:
    """Sum the posteriors of the states that share a column."""
    cdef const ChainData* chain = work.job.chain
    cdef Py_ssize_t row, state
    cdef double* column
    memset(work.column_rows, 0, n * work.column_width * sizeof(double))
    for state in range(chain.n_states):
        column = work.column_rows + chain.columns[state]
        for row in range(n):
            column[row * work.column_width] += posteriors[row * work.pitch + state]
