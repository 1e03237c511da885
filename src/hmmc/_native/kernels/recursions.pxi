# The three time loops, each over the block in memory.

cdef inline void forward_loop(
    Work* work, Tile* tile, Arithmetic arithmetic, Py_ssize_t width, Py_ssize_t n
) noexcept nogil:
    # alpha[t, j] = score[t, j] * sum over i of alpha[t - 1, i] * transition[i, j]
    cdef Step step = new_step(work, arithmetic, AHEAD, width)
    cdef Py_ssize_t row = 0, slot
    cdef int64_t time
    step.source = work.alpha - step.pitch
    for time in range(tile.begin, tile.end):
        step.scores = work.scores + row * step.pitch
        step.target = work.alpha + row * step.pitch
        # Viterbi needs every row's maxima on the way back, and its scores no more.
        step.products = step.scores if arithmetic == MAX_PLUS else work.products
        if time == 0 and work.job.previous == NULL:
            for slot in range(n):
                open_row(&step, slot, &work.job.chain.start, 1, 0)
        else:
            step.lowest = vec_all(1)
            take_step(work, &step, work.steps + row, n)
            if arithmetic == SCALED and any_below(step.lowest, RESCALE_BELOW):
                rescale(tile, step, n)
                if tile.inexact:
                    return
        if arithmetic == SCALED:
            for slot in range(n):
                tile.log_scale[slot] += work.log_scales[row + slot]
        if must_stop(work, n):
            return
        step.source = step.target
        slot = n
        while tile.length[n - 1] == time + 1:
            tile.last_row[n - 1] = row + n - 1
            if n == 1:
                return
            n -= 1
        row += slot


cdef inline void backward_loop(
    Work* work, Tile* tile, Arithmetic arithmetic, Py_ssize_t width
) noexcept nogil:
    # beta[t, i] = sum over j of transition[i, j] * score[t + 1, j] * beta[t + 1, j]
    # Beta starts divided by the likelihood, so that alpha * beta is the posterior.
    # Each row of scores becomes score * beta.
    cdef Step step = new_step(work, arithmetic, BACK, width)
    cdef Py_ssize_t row = tile.n_rows, n_after = active_slots(tile, 0, tile.end), n, slot
    cdef int64_t time
    step.source = work.after
    work.steps[row] = tile.first_step[0] + tile.end
    for time in range(tile.end - 1, tile.begin - 1, -1):
        n = active_slots(tile, n_after, time)
        row -= n
        step.scores = step.target = work.scores + row * step.pitch
        step.products = work.products + row * step.pitch
        if work.job.operation != BACKWARD:
            step.alpha = work.alpha + row * step.pitch
        take_step(work, &step, work.steps + row + n, n_after)
        for slot in range(n_after, n):
            open_row(&step, slot, &work.job.chain.end, 1 / tile.total[slot], -tile.exponent[slot])
        if must_stop(work, n):
            return
        step.source = step.target
        n_after = n


cdef inline void trace_loop(Work* work, Tile* tile, Py_ssize_t width) noexcept nogil:
    # Viterbi kept only maxima. The state before is the first whose edge gives the maximum again.
    cdef Py_ssize_t row = tile.n_rows, pitch = work.pitch, n = 0, slot, at
    cdef int64_t* path = work.job.path
    cdef int64_t time, state
    for time in range(tile.end - 1, tile.begin - 1, -1):
        n = active_slots(tile, n, time)
        row -= n
        for slot in range(n):
            at, state = row + slot, tile.state[slot]
            path[work.steps[at]] = state
            if time > 0:
                tile.state[slot] = best_source(
                    work.job,
                    width,
                    work.steps[at],
                    work.alpha + work.rows_before[at] * pitch,
                    state,
                    work.scores[at * pitch + state],
                )


cdef inline int64_t first_match(
    const double* row, const double* weights, Py_ssize_t stride, Py_ssize_t width, double best
) noexcept nogil:
    """The first state at which row + weights is `best`. Weights are `stride` apart by vector."""
    cdef Py_ssize_t first = 0, vector
    cdef uint32_t bits
    cdef vec sums
    while first < width:
        # A branch for every 32 states mispredicts less than one for every vector.
        bits = 0
        for vector in range(min(32, width - first) // LANES):
            sums = vec_add(vec_load(row + first + vector * LANES), vec_load(weights))
            bits |= vec_equal_bits(sums, vec_all(best)) << (vector * LANES)
            weights += stride
        if bits:
            return first + lowest_bit(bits)
        first += 32
    return 0


cdef inline int64_t best_source(
    Job* job, Py_ssize_t width, int64_t step, const double* before, int64_t state, double best
) noexcept nogil:
    cdef const ChainData* chain = job.chain
    if chain.stack == NULL and chain.backward.dense:
        return first_match(
            before, chain.backward.weights.logs + state * LANES, width * LANES, width, best
        )
    return best_listed_source(job, step, before, state, best)


cdef int64_t best_listed_source(
    Job* job, int64_t step, const double* before, int64_t state, double best
) noexcept nogil:
    cdef const ChainData* chain = job.chain
    cdef const Matrix* matrix = &chain.forward
    cdef const double* column
    cdef Py_ssize_t vector = state // LANES, source, k, at
    if chain.stack != NULL:
        column = chain.stack + move_offset(job, step) + state
        for source in range(chain.n_states):
            if before[source] + column[source * chain.n_states] == best:
                return source
        return 0
    for k in range(matrix.first_slice[vector], matrix.first_slice[vector + 1]):
        at = k * LANES + state % LANES
        if before[matrix.sources[at]] + matrix.weights.logs[at] == best:
            return matrix.sources[at]
    return 0


# Each loop is compiled for each arithmetic, and again for rows of one vector, where a loop's
# overhead would be most of a step.

cdef inline void sized_forward(Work* work, Tile* tile, Arithmetic arithmetic) noexcept nogil:
    cdef Py_ssize_t width = work.job.chain.width
    if width == LANES:
        forward_loop(work, tile, arithmetic, LANES, tile.n_slots)
    else:
        forward_loop(work, tile, arithmetic, width, tile.n_slots)


cdef void run_forward(Work* work, Tile* tile) noexcept nogil:
    if tile.arithmetic == SCALED:
        sized_forward(work, tile, SCALED)
    elif tile.arithmetic == MAX_PLUS:
        sized_forward(work, tile, MAX_PLUS)
    else:
        forward_loop(work, tile, SPLIT, work.job.chain.width, tile.n_slots)


cdef void run_backward(Work* work, Tile* tile) noexcept nogil:
    cdef Py_ssize_t width = work.job.chain.width
    if tile.arithmetic == SPLIT:
        backward_loop(work, tile, SPLIT, width)
    elif width == LANES:
        backward_loop(work, tile, SCALED, LANES)
    else:
        backward_loop(work, tile, SCALED, width)


cdef void run_trace(Work* work, Tile* tile) noexcept nogil:
    cdef Py_ssize_t width = work.job.chain.width
    if width == LANES:
        trace_loop(work, tile, LANES)
    else:
        trace_loop(work, tile, width)
