# The expected start, transition and end counts of a block.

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
        elif work.job.chain.varies:
            add_picked_pairs(work, first, end)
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


cdef void add_picked_pairs(Work* work, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    cdef Py_ssize_t width = work.job.chain.width, row, vector, source, k
    cdef const double* before
    cdef vec after
    for row in range(first, end):
        before = work.alpha + work.rows_before[row] * work.pitch
        k = picked_offset(work.job, work.steps[row]) // LANES
        for vector in range(width // LANES):
            after = vec_load(work.scores + row * work.pitch + vector * LANES)
            for source in range(work.job.chain.n_states):
                add_pairs(work, k + source, vec_mul(vec_all(before[source]), after))
            k += width


cdef void add_sparse_pairs(Work* work, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    cdef Py_ssize_t pitch = work.pitch, vector, k, row
    cdef Slices slices
    cdef vec total, before
    for vector in range(work.job.chain.width // LANES):
        slices = slices_of(&work.job.chain.forward, vector)
        for k in range(slices.count):
            total = vec_all(0)
            for row in range(first, end):
                before = load_sources(work.alpha + work.rows_before[row] * pitch, &slices, k)
                total = vec_fma(before, vec_load(work.scores + row * pitch + vector * LANES), total)
            add_pairs(work, slices.first + k, total)


cdef void add_split_pairs(Work* work, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    cdef const ChainData* chain = work.job.chain
    cdef Weights weights
    cdef Py_ssize_t width = chain.width, row, vector, k
    cdef bint stacked = chain.stack != NULL
    # A stacked move is done with its logs once it is split, so its pairs take their place.
    cdef double* counts = work.move.logs
    cdef const double* before
    cdef double* count
    cdef Slices slices
    cdef Split after, edges
    cdef vec pairs
    for row in range(first, end):
        weights = load_move(work, work.steps[row], SPLIT, AHEAD)
        if not stacked:
            counts = work.totals.transitions + picked_offset(work.job, work.steps[row])
        before = work.alpha + work.rows_before[row] * work.pitch
        for vector in range(width // LANES):
            after = split_at(work.scores + row * work.pitch, width, vector * LANES)
            slices = slices_of(&chain.forward, vector)
            for k in range(slices.count):
                edges = split_edges(before, width, &slices, &weights, k)
                pairs = split_probability(split_mul(edges, after))
                count = counts + (slices.first + k) * LANES
                vec_store(count, pairs if stacked else vec_add(pairs, vec_load(count)))
        if stacked:
            k = stack_offset(chain, work.steps[row])
            add_slices(chain, LANES, counts, work.totals.transitions + k)
