# The three time loops, each over the block in memory.

cdef inline void forward_step(
    Work* work, Step* step, int64_t time, Py_ssize_t row, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t slot
    if time == 0 and work.job.previous == NULL:
        for slot in range(n):
            open_row(step, slot, &work.job.chain.start, 1, 0)
    else:
        step.lowest = vec_all(1)
        take_step(work, step, work.steps + row, n)


cdef inline void forward_loop(
    Work* work, Tile* tile, Arithmetic arithmetic, Shape shape
) noexcept nogil:
    # alpha[t, j] = score[t, j] * sum over i of alpha[t - 1, i] * transition[i, j]
    cdef Step step = new_step(work, arithmetic, AHEAD, shape)
    cdef Py_ssize_t row = 0, n_running = tile.n_slots, n, slot
    cdef int64_t time
    cdef bint centres = shape == ANY_SHAPE and tile.centres
    step.source = work.alpha - step.pitch
    hold(&step, step.source)
    for time in range(tile.begin, tile.end):
        n = 1 if shape == FOUR_ALONE else n_running
        step.scores = work.scores + row * step.pitch
        step.target = work.alpha + row * step.pitch
        # Viterbi needs every row's maxima on the way back, and its scores no more.
        step.products = step.scores if arithmetic == MAX_PLUS else work.products
        if centres and arithmetic == MAX_PLUS:
            centre_logs(work, step.scores, n)
        forward_step(work, &step, time, row, n)
        if arithmetic == SCALED and (time > 0 or work.job.previous != NULL):
            if any_below(step.lowest, RESCALE_BELOW):
                rescale(tile, step, n)
                if tile.inexact:
                    return
                hold(&step, step.target)
        elif centres and arithmetic == MAX_PLUS:
            centre_logs(work, step.target, n)
        elif centres and arithmetic == SPLIT and centre_split_scores(tile, &step, n):
            forward_step(work, &step, time, row, n)
            check_digits(work.job, tile, step, n)
        if arithmetic == SCALED:
            for slot in range(n):
                tile.log_scale[slot] += work.log_scales[row + slot]
        if must_stop(work, n):
            return
        step.source = step.target
        while n_running > 0 and tile.length[n_running - 1] == time + 1:
            n_running -= 1
            tile.last_row[n_running] = row + n_running
        row += n


cdef inline void backward_loop(
    Work* work, Tile* tile, Arithmetic arithmetic, Shape shape
) noexcept nogil:
    # beta[t, i] = sum over j of transition[i, j] * score[t + 1, j] * beta[t + 1, j]
    # Beta starts divided by the likelihood, so that alpha * beta is the posterior.
    # Each row of scores becomes score * beta.
    cdef Step step = new_step(work, arithmetic, BACK, shape)
    cdef Py_ssize_t row = tile.n_rows, n_after = active_slots(tile, 0, tile.end), n, slot
    cdef int64_t time
    step.source = work.after
    hold(&step, step.source)
    work.steps[row] = tile.first_step[0] + tile.end
    for time in range(tile.end - 1, tile.begin - 1, -1):
        n = 1 if shape == FOUR_ALONE else active_slots(tile, n_after, time)
        row -= n
        step.scores = step.target = work.scores + row * step.pitch
        step.products = work.products + row * step.pitch
        if work.job.operation != BACKWARD:
            step.alpha = work.alpha + row * step.pitch
        if n_after:
            take_step(work, &step, work.steps + row + n, 1 if shape == FOUR_ALONE else n_after)
        for slot in range(n_after, n):
            open_row(&step, slot, &work.job.chain.end, 1 / tile.total[slot], -tile.exponent[slot])
        if must_stop(work, n):
            return
        step.source = step.target
        n_after = n


cdef inline void trace_loop(Work* work, Tile* tile, Shape shape) noexcept nogil:
    # Viterbi kept only maxima. The state before is the first whose edge gives the maximum again.
    cdef Step step = new_step(work, MAX_PLUS, BACK, shape)
    cdef Py_ssize_t row = tile.n_rows, n = 0, slot
    cdef int64_t* path = work.job.path
    cdef const int32_t* rows_before = work.rows_before
    cdef const double* alpha = work.alpha
    cdef double* maxima = work.scores
    cdef int64_t time, here, state, lone_state = tile.state[0]
    cdef int64_t* states = &lone_state if shape == FOUR_ALONE else &tile.state[0]
    for time in range(tile.end - 1, tile.begin - 1, -1):
        n = 1 if shape == FOUR_ALONE else active_slots(tile, n, time)
        row -= n
        step.source = alpha + rows_before[row] * step.pitch if time > 0 else NULL
        step.products = maxima + row * step.pitch
        for slot in range(n):
            here, state = tile.first_step[slot] + time, states[slot]
            path[here] = state
            if time > 0:
                states[slot] = best_source(work.job, &step, here, state)
                step.source += step.pitch
                step.products += step.pitch
    tile.state[0] = states[0]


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


cdef inline uint32_t matching_sources(const Step* step, int64_t state) noexcept nogil:
    """A bit for each source whose edge gives the state's maximum."""
    cdef uint32_t bits = 0
    cdef vec sums
    cdef int vector
    for vector in range(step.width // LANES):
        sums = vec_load(step.weights + (vector * step.width + state) * LANES)
        sums = vec_add(sums, vec_load(step.source + vector * LANES))
        bits |= vec_equal_bits(sums, vec_all(step.products[state])) << (vector * LANES)
    return bits


cdef inline int64_t best_source(
    Job* job, const Step* step, int64_t move_into, int64_t state
) noexcept nogil:
    # Setting the last state's bit keeps the result in range whatever the scores.
    cdef uint32_t bits = 0
    cdef int target
    if step.shape == FOUR_ALONE:
        # Matching for all four states is faster than waiting to learn which one is wanted.
        for target in range(4):
            bits |= matching_sources(step, target) << (8 * target)
        return lowest_bit(bits >> (8 * state) | 8)
    if step.shape != ANY_SHAPE:
        return lowest_bit(matching_sources(step, state) | 1 << (step.n_states - 1))
    cdef double best = step.products[state]
    cdef const double* weights
    if job.chain.stack == NULL and step.matrix.dense:
        weights = step.weights + picked_offset(job, move_into) + state * LANES
        return first_match(step.source, weights, step.width * LANES, step.width, best)
    return best_listed_source(job, move_into, step.source, state, best)


cdef int64_t best_listed_source(
    Job* job, int64_t step, const double* before, int64_t state, double best
) noexcept nogil:
    cdef const ChainData* chain = job.chain
    cdef const Matrix* matrix = &chain.forward
    cdef const double* column
    cdef Py_ssize_t vector = state // LANES, source, k, at
    if chain.stack != NULL:
        column = chain.stack + stack_offset(chain, step) + state
        for source in range(chain.n_states):
            if before[source] + column[source * chain.n_states] == best:
                return source
        return 0
    for k in range(matrix.first_slice[vector], matrix.first_slice[vector + 1]):
        at = k * LANES + state % LANES
        if before[matrix.sources[at]] + matrix.weights.logs[at] == best:
            return matrix.sources[at]
    return 0


# Each loop is compiled once for each arithmetic and shape that it meets.

cdef inline void run_loop(
    Work* work, Tile* tile, Arithmetic arithmetic, Direction direction, Shape shape
) noexcept nogil:
    if direction == AHEAD:
        forward_loop(work, tile, arithmetic, shape)
    elif arithmetic == MAX_PLUS:
        trace_loop(work, tile, shape)
    else:
        backward_loop(work, tile, arithmetic, shape)


cdef inline void run_shaped(
    Work* work, Tile* tile, Arithmetic arithmetic, Direction direction
) noexcept nogil:
    cdef Shape shape = shape_of(work, tile)
    if shape == FOUR_ALONE:
        run_loop(work, tile, arithmetic, direction, FOUR_ALONE)
    elif shape == FOUR_STATES:
        run_loop(work, tile, arithmetic, direction, FOUR_STATES)
    elif shape == EIGHT_STATES:
        run_loop(work, tile, arithmetic, direction, EIGHT_STATES)
    else:
        run_loop(work, tile, arithmetic, direction, ANY_SHAPE)


cdef inline void run_either(Work* work, Tile* tile, Direction direction) noexcept nogil:
    if tile.arithmetic == SCALED:
        run_shaped(work, tile, SCALED, direction)
    elif tile.arithmetic == MAX_PLUS:
        run_shaped(work, tile, MAX_PLUS, direction)
    else:
        run_loop(work, tile, SPLIT, direction, ANY_SHAPE)


cdef void run_forward(Work* work, Tile* tile) noexcept nogil:
    run_either(work, tile, AHEAD)


cdef void run_backward(Work* work, Tile* tile) noexcept nogil:
    """The backward pass, or Viterbi's trace."""
    run_either(work, tile, BACK)
