# One step of a recursion, for the rows of one time.
#
#   product[j] = sum over i of source[i] * transition[i, j]
#   target[j] = product[j] * score[j]
#
# Viterbi has max and + in place of sum and *. The backward pass uses the transposed transitions,
# and keeps product * alpha, the posterior, in place of the product.

cdef enum Direction:
    AHEAD, BACK


# What a time loop is compiled for. With few states, the loops over states and rows would be most
# of a step, so their sizes are made constants.
cdef enum Shape:
    ANY_SHAPE
    EIGHT_STATES  # or fewer, with dense transitions that all steps share
    FOUR_STATES
    FOUR_ALONE  # in a tile of one sequence


cdef struct Step:
    Arithmetic arithmetic
    Direction direction
    Shape shape
    const Matrix* matrix
    const double* weights  # the matrix's, for plain numbers
    Py_ssize_t n_states
    Py_ssize_t width
    Py_ssize_t pitch
    const double* source
    double* scores
    double* products
    double* target
    const double* alpha  # going back; NULL asks for log beta in place of posteriors
    const double* unreachable
    vec held[2]  # FOUR_ALONE's source; reading it back from memory would be most of a step
    vec lowest  # of the scaled products of reachable states


cdef inline Shape shape_of(const Work* work, const Tile* tile) noexcept nogil:
    cdef const ChainData* chain = work.job.chain
    if tile.centres or chain.varies or not (chain.forward.dense and chain.backward.dense):
        return ANY_SHAPE
    if chain.n_states <= 4:
        return FOUR_STATES if tile.n_slots > 1 else FOUR_ALONE
    return EIGHT_STATES if chain.n_states <= 8 and LANES >= 4 else ANY_SHAPE


cdef inline Step new_step(
    Work* work, Arithmetic arithmetic, Direction direction, Shape shape
) noexcept nogil:
    cdef const ChainData* chain = work.job.chain
    cdef const Matrix* matrix = &chain.forward if direction == AHEAD else &chain.backward
    cdef Step step
    step.arithmetic, step.direction, step.shape = arithmetic, direction, shape
    if shape == ANY_SHAPE:
        step.n_states, step.width, step.pitch = chain.n_states, chain.width, work.pitch
    else:
        step.n_states = 8 if shape == EIGHT_STATES else 4
        step.width = step.pitch = padded(step.n_states, LANES)
    step.matrix = matrix
    step.weights = matrix.weights.logs if arithmetic == MAX_PLUS else matrix.weights.scaled
    step.unreachable = work.job.chain.unreachable
    step.source = step.alpha = NULL
    step.scores = step.products = step.target = NULL
    step.lowest = step.held[0] = step.held[1] = vec_all(1)
    return step


cdef inline void hold(Step* step, const double* row) noexcept nogil:
    """Take the next step's source from memory."""
    cdef int vector
    for vector in range(step.width // LANES if step.shape == FOUR_ALONE else 0):
        step.held[vector] = vec_load(row + vector * LANES)


cdef inline vec empty_sum(const Step* step) noexcept nogil:
    return vec_all(-INFINITY if step.arithmetic == MAX_PLUS else 0)


cdef inline vec add_edge(const Step* step, vec total, vec source, vec weight) noexcept nogil:
    if step.arithmetic == MAX_PLUS:
        return vec_max(total, vec_add(source, weight))
    return vec_fma(source, weight, total)


cdef inline void finish(Step* step, Py_ssize_t row, Py_ssize_t state, vec product) noexcept nogil:
    cdef Py_ssize_t at = row * step.pitch + state
    cdef vec score = vec_load(step.scores + at), target, alpha
    if step.arithmetic == MAX_PLUS:
        target = vec_add(product, score)
    elif step.direction == AHEAD:
        target = vec_mul(product, score)
        step.lowest = vec_min(step.lowest, vec_add(product, vec_load(step.unreachable + state)))
    else:
        # Nothing bounds beta in a state that the forward pass did not reach, so it is dropped.
        alpha = vec_load(step.alpha + at)
        target = vec_mul(product, vec_if_less(vec_all(0), alpha, score))
        product = vec_min(vec_mul(product, alpha), vec_all(1))
    vec_store(step.target + at, target)
    vec_store(step.products + at, product)
    if step.shape == FOUR_ALONE:
        step.held[state // LANES] = target


cdef inline void take_step(
    Work* work, Step* step, const int64_t* moves_into, Py_ssize_t n_rows
) noexcept nogil:
    cdef Py_ssize_t row
    if step.shape == ANY_SHAPE and work.job.chain.varies:
        varying_step(work, step, moves_into, n_rows)
    elif step.arithmetic == SPLIT:
        for row in range(n_rows):
            split_row(step, step.matrix, &step.matrix.weights, row)
    elif step.shape != ANY_SHAPE or step.matrix.dense:
        dense_step(step, n_rows)
    else:
        sparse_step(step, n_rows)


cdef inline void open_row(
    Step* step, Py_ssize_t row, const Weights* weights, double factor, double exponent
) noexcept nogil:
    """A pass's first step, whose products are the start or end weights times a constant."""
    cdef Split constant
    cdef Py_ssize_t vector, at
    constant.mantissa, constant.exponent = vec_all(factor), vec_all(exponent)
    for vector in range(step.width // LANES):
        at = vector * LANES
        if step.arithmetic == SPLIT:
            split_finish(step, row, at, split_mul(split_weight(weights, at), constant))
        elif step.arithmetic == SCALED:
            finish(step, row, at, vec_mul(vec_load(weights.scaled + at), constant.mantissa))
        else:
            finish(step, row, at, vec_load(weights.logs + at))
