# Turns a block's rows into likelihoods and tables.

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
            if is_beyond(exponent, WHOLE_LIMIT):
                work.job.lost_digits = tile.sequence[slot] + 1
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
            exponent = tile.exponent[slot] + chain.end.scale
            exponent += chain.forward.weights.scale if work.job.previous else chain.start.scale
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
    """Each sequence's last state and, unless its rows were centred, its best score."""
    cdef const ChainData* chain = work.job.chain
    cdef double* alpha
    cdef Py_ssize_t slot
    cdef bint is_huge = False
    for slot in range(tile.n_slots):
        alpha = work.alpha + tile.last_row[slot] * work.pitch
        add_row(alpha, chain.end.logs, chain.width)
        tile.state[slot] = best_state(alpha, chain.width)
        if not tile.centres:
            record(work.job, tile, slot, alpha[tile.state[slot]])
            is_huge |= is_beyond(alpha[tile.state[slot]], HUGE_SCORE)
    tile.inexact = is_huge


cdef inline int64_t best_state(const double* row, Py_ssize_t width) noexcept nogil:
    cdef double zeros[LANES]
    vec_store(zeros, vec_all(0))
    return first_match(row, zeros, 0, width, row_highest(row, width))


cdef inline void record(Job* job, Tile* tile, Py_ssize_t slot, double score) noexcept nogil:
    job.log_likelihoods[tile.sequence[slot]] = score
    if score == -INFINITY and not tile.inexact:
        job.impossible = True


cdef void write_last(Work* work, Tile* tile) noexcept nogil:
    """What a stream goes on from. It must be right however small, as later steps may raise it."""
    cdef const ChainData* chain = work.job.chain
    cdef const double* alpha = work.alpha + tile.last_row[0] * work.pitch
    cdef double log_total = log(tile.total[0])
    cdef bint has_moved = tile.length[0] > 1 or work.job.previous != NULL
    cdef Py_ssize_t state
    for state in range(chain.n_states):
        work.job.last[state] = log(alpha[state]) - log_total
        if tile.arithmetic == SPLIT:
            work.job.last[state] += (alpha[chain.width + state] - tile.exponent[0]) * LN2
        elif tile.may_underflow and not (has_moved and chain.unreachable[state]):
            tile.inexact |= alpha[state] < EXACT_PRODUCT


cdef void write_table(Work* work, const Tile* tile, const double* rows) noexcept nogil:
    """Copy a block's rows to the caller's table, in the order of the steps."""
    cdef Py_ssize_t n_states = work.job.chain.n_states, pitch = work.pitch, row
    cdef double* table = work.job.table
    cdef const int64_t* steps = work.steps
    for row in range(tile.n_rows):
        copy_row(table + steps[row] * n_states, rows + row * pitch, n_states)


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
    write_table(work, tile, work.products)
