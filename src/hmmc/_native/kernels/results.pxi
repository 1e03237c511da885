# Turns a block's rows into likelihoods, tables and expected counts.

cdef void close_sums(Work* work, Tile* tile) noexcept nogil:
    """Each sequence's likelihood, from its last row."""
    cdef const ChainData* chain = work.job.chain
    cdef const double* alpha
    cdef Py_ssize_t slot, vector
    cdef double exponent
    cdef vec total
    for slot in range(tile.n_slots):
        alpha = work.alpha + tile.last_row[slot] * work.pitch
        if tile.arithmetic == SPLIT:
            tile.total[slot] = split_total(alpha, chain.width, &chain.end, &tile.exponent[slot])
            exponent = tile.exponent[slot]
        else:
            total = vec_all(0)
            for vector in range(chain.width // LANES):
                total = vec_fma(
                    vec_load(alpha + vector * LANES),
                    vec_load(chain.end.scaled + vector * LANES),
                    total,
                )
            tile.total[slot] = vec_sum(total)
            tile.inexact |= tile.total[slot] < EXACT_PRODUCT
            exponent = tile.exponent[slot] + chain.start.scale + chain.end.scale
            if tile.length[slot] > 1:
                exponent += (tile.length[slot] - 1) * chain.forward.weights.scale
        record(work.job, tile, slot, log(tile.total[slot]) + exponent * LN2 + tile.log_scale[slot])


cdef double split_total(
    const double* row, Py_ssize_t width, const Weights* weights, double* exponent
) noexcept nogil:
    """The mantissa and exponent of the sum of row * weights."""
    cdef vec highest = vec_all(-INFINITY), total = vec_all(0)
    cdef Split terms
    cdef Py_ssize_t vector
    for vector in range(width // LANES):
        terms = split_mul(
            split_at(row, width, vector * LANES), split_weight(weights, vector * LANES)
        )
        highest = vec_max(highest, terms.exponent)
    exponent[0] = vec_highest(highest)
    for vector in range(width // LANES):
        terms = split_mul(
            split_at(row, width, vector * LANES), split_weight(weights, vector * LANES)
        )
        total = vec_add(total, split_over(terms, vec_all(exponent[0])))
    return vec_sum(total)


cdef void close_paths(Work* work, Tile* tile) noexcept nogil:
    """Each sequence's best score and last state."""
    cdef const ChainData* chain = work.job.chain
    cdef double* alpha
    cdef Py_ssize_t slot
    for slot in range(tile.n_slots):
        alpha = work.alpha + tile.last_row[slot] * work.pitch
        add_row(alpha, chain.end.logs, chain.width)
        tile.state[slot] = best_state(alpha, chain.width)
        record(work.job, tile, slot, alpha[tile.state[slot]])


cdef inline int64_t best_state(const double* row, Py_ssize_t width) noexcept nogil:
    cdef double zeros[LANES]
    vec_store(zeros, vec_all(0))
    return first_match(row, zeros, 0, width, row_highest(row, width))


cdef inline void record(Job* job, Tile* tile, Py_ssize_t slot, double score) noexcept nogil:
    job.log_likelihoods[tile.sequence[slot]] = score
    if score == -INFINITY and not tile.inexact:
        job.impossible = True


cdef void write_table(Work* work, const Tile* tile) noexcept nogil:
    """Copy the products to the caller's table, in the order of the steps."""
    cdef Py_ssize_t n_states = work.job.chain.n_states, pitch = work.pitch, row
    cdef double* table = work.job.table
    cdef const double* products = work.products
    cdef const int64_t* steps = work.steps
    for row in range(tile.n_rows):
        copy_row(table + steps[row] * n_states, products + row * pitch, n_states)


cdef void write_forward(Work* work, const Tile* tile) noexcept nogil:
    """Write log alpha or, to filter, alpha over its sum."""
    cdef Py_ssize_t width = work.job.chain.width, row, vector, at
    cdef const double* alpha
    cdef double* result
    cdef vec total, values, highest = vec_all(0)
    for row in range(tile.n_rows):
        alpha, result = work.alpha + row * work.pitch, work.products + row * work.pitch
        if tile.arithmetic == SPLIT:
            highest = vec_all(row_highest(alpha + width, width))
        total = vec_all(0)
        for vector in range(width // LANES):
            at = vector * LANES
            if work.job.operation == FORWARD:
                values = split_log(split_at(alpha, width, at))
            elif tile.arithmetic == SPLIT:
                values = split_over(split_at(alpha, width, at), highest)
            else:
                values = vec_load(alpha + at)
            vec_store(result + at, values)
            total = vec_add(total, values)
        if work.job.operation == FILTER:
            scale_row(result, width, 1 / vec_sum(total))
    write_table(work, tile)


cdef enum:
    PAIR_ROWS = 256  # rows whose pairs are summed in registers


cdef void add_counts(Work* work, const Tile* tile) noexcept nogil:
    """Add the block's expected counts, once the backward pass has been over it."""
    cdef Py_ssize_t width = work.job.chain.width, slot, first = 0, end
    if tile.begin == 0:
        first = tile.n_slots
        for slot in range(tile.n_slots):
            add_row(work.totals.start, work.products + slot * work.pitch, width)
    if tile.end == tile.length[0]:
        for slot in range(tile.n_slots):
            add_row(work.totals.end, work.products + tile.last_row[slot] * work.pitch, width)
    # pair[t, i, j] = alpha[t - 1, i] * transition[i, j] * score[t, j] * beta[t, j]
    while first < tile.n_rows:
        end = min(first + PAIR_ROWS, tile.n_rows)
        if tile.arithmetic == SPLIT:
            add_split_pairs(work, first, end)
        elif work.job.chain.forward.dense:
            add_dense_pairs(work, first, end)
        else:
            add_sparse_pairs(work, first, end)
        if must_stop(work, end - first):
            return
        first = end
    add_emission_counts(work, tile)


cdef inline void add_pairs(Work* work, Py_ssize_t k, vec total) noexcept nogil:
    """Scaled pairs are summed without their transition, which they all share."""
    cdef double* counts = work.totals.transitions + k * LANES
    cdef vec weight = vec_load(work.job.chain.forward.weights.scaled + k * LANES)
    vec_store(counts, vec_fma(total, weight, vec_load(counts)))


cdef inline void add_pair_block(
    Work* work, Py_ssize_t first, Py_ssize_t end, Py_ssize_t vector, int n_vectors
) noexcept nogil:
    cdef Py_ssize_t pitch = work.pitch, width = work.job.chain.width, four, row
    cdef const int32_t* rows_before = work.rows_before
    cdef const double* before
    cdef const double* after
    cdef vec totals[12]
    cdef int i, v
    for four in range((work.job.chain.n_states + 3) // 4):
        for i in range(4 * n_vectors):
            totals[i] = vec_all(0)
        after = work.scores + first * pitch + vector * LANES
        for row in range(first, end):
            before = work.alpha + 4 * four + rows_before[row] * pitch
            for i in range(4):
                for v in range(n_vectors):
                    totals[4 * v + i] = vec_fma(
                        vec_all(before[i]), vec_load(after + v * LANES), totals[4 * v + i]
                    )
            after += pitch
        for v in range(n_vectors):
            for i in range(4):
                add_pairs(work, (vector + v) * width + 4 * four + i, totals[4 * v + i])


cdef void add_dense_pairs(Work* work, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    cdef Py_ssize_t n_vectors = work.job.chain.width // LANES, vector = 0
    cdef int n
    while vector < n_vectors:
        n = block_vectors(n_vectors - vector)
        if n == 3:
            add_pair_block(work, first, end, vector, 3)
        elif n == 2:
            add_pair_block(work, first, end, vector, 2)
        else:
            add_pair_block(work, first, end, vector, 1)
        vector += n


cdef void add_sparse_pairs(Work* work, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    cdef const Matrix* matrix = &work.job.chain.forward
    cdef Py_ssize_t pitch = work.pitch, vector, k, row
    cdef const double* before
    cdef vec total
    for vector in range(work.job.chain.width // LANES):
        for k in range(matrix.first_slice[vector], matrix.first_slice[vector + 1]):
            total = vec_all(0)
            for row in range(first, end):
                before = work.alpha + work.rows_before[row] * pitch
                total = vec_fma(
                    load_sources(before, matrix.kinds[k], matrix.sources + k * LANES),
                    vec_load(work.scores + row * pitch + vector * LANES),
                    total,
                )
            add_pairs(work, k, total)


cdef void add_split_pairs(Work* work, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    cdef const ChainData* chain = work.job.chain
    cdef Matrix matrix = chain.forward
    cdef Py_ssize_t width = chain.width, row, vector, k
    cdef bint stacked = chain.stack != NULL
    # A stacked move is done with its logs once it is split, so its pairs take their place.
    cdef double* counts = work.move.logs if stacked else work.totals.transitions
    cdef const double* before
    cdef Split after
    cdef vec pairs
    for row in range(first, end):
        if stacked:
            matrix.weights = load_move(work, work.steps[row], SPLIT, AHEAD)[0]
        before = work.alpha + work.rows_before[row] * work.pitch
        for vector in range(width // LANES):
            after = split_at(work.scores + row * work.pitch, width, vector * LANES)
            for k in range(matrix.first_slice[vector], matrix.first_slice[vector + 1]):
                pairs = split_probability(
                    split_mul(split_edges(before, width, &matrix, &matrix.weights, k), after)
                )
                if not stacked:
                    pairs = vec_add(pairs, vec_load(counts + k * LANES))
                vec_store(counts + k * LANES, pairs)
        if stacked:
            k = move_offset(work.job, work.steps[row])
            add_slices(chain, LANES, counts, work.totals.transitions + k)
