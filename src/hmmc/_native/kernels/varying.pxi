# A step whose rows each have transitions of their own: one of a few dense matrices, which the
# job's moves pick, or the step's matrix in a stack. Sums over a stack are always split.

cdef inline Py_ssize_t picked_offset(Job* job, int64_t step) noexcept nogil:
    """Where, in a matrix's weights, the transitions into `step` begin."""
    cdef int64_t move = 0 if job.moves == NULL else job.moves[step]
    if <uint64_t>move >= <uint64_t>job.chain.n_matrices:
        job.stop, move = BAD_INPUT, 0
    return move * job.chain.width * job.chain.width


cdef inline Py_ssize_t stack_offset(const ChainData* chain, int64_t step) noexcept nogil:
    return step * chain.n_states * chain.n_states


cdef void lay_move(Work* work, int64_t step, Direction direction) noexcept nogil:
    cdef const ChainData* chain = work.job.chain
    cdef const double* log_trans = chain.stack + stack_offset(chain, step)
    cdef Py_ssize_t n_states = chain.n_states, vector, source, line
    # The hardware cannot follow many sequences at once, so fetch the start of this one's next move.
    cdef const double* upcoming = log_trans + stack_offset(chain, 1 if direction == AHEAD else -1)
    for line in range(min(n_states * n_states // 8 + 1, 8)):
        prefetch(upcoming + 8 * line)
    if direction == BACK or n_states < chain.width:
        lay_dense(log_trans, n_states, direction == BACK, LANES, work.move.logs)
        return
    for vector in range(n_states // LANES):
        for source in range(n_states):
            vec_store(
                work.move.logs + (vector * n_states + source) * LANES,
                vec_load(log_trans + source * n_states + vector * LANES),
            )


cdef inline Weights load_move(
    Work* work, int64_t step, Arithmetic arithmetic, Direction direction
) noexcept nogil:
    """The transitions into a step."""
    cdef const ChainData* chain = work.job.chain
    if chain.stack != NULL:
        lay_move(work, step, direction)
        if arithmetic == SPLIT:
            split_weights(&work.move)
        return work.move
    cdef Weights weights = chain.forward.weights if direction == AHEAD else chain.backward.weights
    cdef Py_ssize_t offset = picked_offset(work.job, step)
    weights.logs += offset
    weights.mantissas += offset
    weights.exponents += offset
    weights.scaled += offset
    return weights


cdef inline void varying_step(
    Work* work, Step* step, const int64_t* moves_into, Py_ssize_t n_rows
) noexcept nogil:
    cdef Step own = step[0]
    cdef Weights weights
    cdef Py_ssize_t row
    for row in range(n_rows):
        weights = load_move(work, moves_into[row], own.arithmetic, own.direction)
        if own.arithmetic == SPLIT:
            split_row(&own, &work.job.chain.forward, &weights, 0)
        else:
            own.weights = weights.logs if own.arithmetic == MAX_PLUS else weights.scaled
            dense_step(&own, 1)
        own.source += own.pitch
        own.scores += own.pitch
        own.products += own.pitch
        own.target += own.pitch
        if own.alpha != NULL:
            own.alpha += own.pitch
    step.lowest = own.lowest
