# Start, end and transition scores, laid out once in every form that the kernels read.

cdef enum:
    SPARSE_SLICE_COST = 5  # in dense slices


@cython.final
cdef class Chain:
    """`log_trans` holds matrices: "one" for all steps, some to be "picked", or one "by step".

    The caller has checked the shapes and that `columns` are in range.
    """

    cdef ChainData data
    cdef const KernelTable* kernels
    cdef Arena arena
    cdef object stack
    cdef readonly bint valid  # no score is NaN or too high
    cdef readonly Py_ssize_t lanes

    def __cinit__(
        self,
        table,
        const double[::1] log_start,
        const double[:, :, ::1] log_trans,
        str usage,
        const double[::1] log_end,
        const int64_t[::1] columns,
    ):
        cdef Py_ssize_t n_states = log_start.shape[0]
        cdef const double* moves = &log_trans[0, 0, 0]
        self.kernels = <const KernelTable*>PyCapsule_GetPointer(table, "hmmc.KernelTable")
        self.lanes = self.kernels.lanes
        self.arena = Arena()
        self.data.n_states, self.data.width = n_states, padded(n_states, self.lanes)
        self.valid = (
            in_range(&log_start[0], n_states)
            and in_range(&log_end[0], n_states)
            and in_range(moves, log_trans.shape[0] * n_states * n_states)
        )
        if not self.valid:
            return
        self.lay_row(&self.data.start, log_start)
        self.lay_row(&self.data.end, log_end)
        self.data.varies = usage != "one"
        if usage == "by step":
            self.stack, self.data.stack = log_trans, moves
            self.lay_dense_slices(&self.data.forward)
        else:
            self.data.n_matrices = log_trans.shape[0]
            self.lay_transitions(moves)
        if columns is not None:
            self.lay_columns(columns)

    cdef Py_ssize_t step_cost(self) noexcept:
        """Roughly, in multiply-adds."""
        cdef Py_ssize_t width = self.data.width
        if self.data.varies:
            return (2 if self.data.stack == NULL else 64) * width * width + 4 * width
        return self.data.forward.weights.size + 4 * width

    cdef int lay_row(self, Weights* weights, const double[::1] logs) except -1:
        cdef Py_ssize_t state
        self.arena.take_weights(weights, self.data.width)
        for state in range(self.data.width):
            weights.logs[state] = logs[state] if state < self.data.n_states else -INFINITY
        self.kernels.split_weights(weights)
        return self.scale(weights, highest_exponent(weights))

    cdef int lay_columns(self, const int64_t[::1] columns) except -1:
        cdef Py_ssize_t state
        self.data.columns = <int32_t*>self.arena.take(self.data.width, sizeof(int32_t))
        for state in range(self.data.width):
            self.data.columns[state] = <int32_t>columns[state] if state < self.data.n_states else 0
        return 0

    cdef int lay_transitions(self, const double* log_trans) except -1:
        cdef Py_ssize_t n_states = self.data.n_states, width = self.data.width, source, target
        cdef int32_t* n_into = <int32_t*>self.arena.take(2 * width, sizeof(int32_t))
        cdef int32_t* n_out_of = n_into + width
        cdef int32_t n_edges, is_edge
        memset(n_into, 0, 2 * width * sizeof(int32_t))
        for source in range(self.data.n_matrices * n_states):
            n_edges = 0
            for target in range(n_states):
                is_edge = log_trans[source * n_states + target] > -INFINITY
                n_into[target] += is_edge
                n_edges += is_edge
            n_out_of[source % n_states] = n_edges
        self.data.unreachable = self.arena.doubles(width)
        for target in range(width):
            self.data.unreachable[target] = n_into[target] == 0
        self.lay_matrix(&self.data.forward, log_trans, False, n_into)
        self.lay_matrix(&self.data.backward, log_trans, True, n_out_of)
        # No state passes on more than it has, so that scaled sums can only shrink.
        cdef double exponent = self.row_sum_exponent(&self.data.backward)
        self.scale(&self.data.forward.weights, exponent)
        return self.scale(&self.data.backward.weights, exponent)

    cdef int lay_matrix(
        self, Matrix* matrix, const double* log_trans, bint backward, const int32_t* n_edges
    ) except -1:
        cdef Py_ssize_t n_vectors = self.data.width // self.lanes, vector, lane, depth
        cdef Py_ssize_t* first_slice = <Py_ssize_t*>self.arena.take(
            n_vectors + 1, sizeof(Py_ssize_t)
        )
        first_slice[0] = 0
        for vector in range(n_vectors):
            depth = 0
            for lane in range(self.lanes):
                depth = max(depth, n_edges[vector * self.lanes + lane])
            first_slice[vector + 1] = first_slice[vector] + depth
        cdef Py_ssize_t sparse_cost = first_slice[n_vectors] * SPARSE_SLICE_COST
        if self.data.varies or sparse_cost > n_vectors * self.data.n_states:
            self.lay_dense_slices(matrix)
            self.lay_dense_weights(&matrix.weights, log_trans, backward)
        else:
            matrix.first_slice = first_slice
            self.take_slices(matrix, first_slice[n_vectors])
            self.arena.take_weights(&matrix.weights, first_slice[n_vectors] * self.lanes)
            for vector in reversed(range(n_vectors)):
                self.lay_sparse_slices(matrix, log_trans, backward, vector)
        self.kernels.split_weights(&matrix.weights)
        return 0

    cdef int take_slices(self, Matrix* matrix, Py_ssize_t n_slices) except -1:
        cdef Py_ssize_t n_vectors = self.data.width // self.lanes
        matrix.band_starts = <int32_t*>self.arena.take(n_vectors, sizeof(int32_t))
        memset(matrix.band_starts, -1, n_vectors * sizeof(int32_t))
        matrix.band_runs = <int32_t*>self.arena.take(n_vectors + 1, sizeof(int32_t))
        memset(matrix.band_runs, 0, (n_vectors + 1) * sizeof(int32_t))
        matrix.kinds = <char*>self.arena.take(n_slices, 1)
        matrix.sources = <int32_t*>self.arena.take(n_slices, self.lanes * sizeof(int32_t))
        return 0

    cdef int lay_dense_slices(self, Matrix* matrix) except -1:
        cdef Py_ssize_t width = self.data.width, n_vectors = width // self.lanes, vector, at
        cdef Py_ssize_t size = width * self.lanes
        matrix.dense = True
        matrix.first_slice = <Py_ssize_t*>self.arena.take(n_vectors + 1, sizeof(Py_ssize_t))
        for vector in range(n_vectors + 1):
            matrix.first_slice[vector] = vector * width
        self.take_slices(matrix, n_vectors * width)
        memset(matrix.kinds, SAME_SOURCE, n_vectors * width)
        for at in range(size):
            matrix.sources[at] = <int32_t>(at // self.lanes)
        for vector in range(1, n_vectors):
            memcpy(matrix.sources + vector * size, matrix.sources, size * sizeof(int32_t))
        return 0

    cdef int lay_dense_weights(
        self, Weights* weights, const double* log_trans, bint backward
    ) except -1:
        cdef Py_ssize_t n_states = self.data.n_states, size = self.data.width * self.data.width, i
        self.arena.take_weights(weights, self.data.n_matrices * size)
        for i in range(self.data.n_matrices):
            lay_dense(log_trans, n_states, backward, self.lanes, weights.logs + i * size)
            log_trans += n_states * n_states
        return 0

    cdef void lay_sparse_slices(
        self, Matrix* matrix, const double* log_trans, bint backward, Py_ssize_t vector
    ) noexcept:
        cdef Py_ssize_t n_states = self.data.n_states, lanes = self.lanes, target, source, at, k
        cdef Py_ssize_t first = matrix.first_slice[vector], end = matrix.first_slice[vector + 1]
        cdef double score
        for at in range(first * lanes, end * lanes):
            matrix.sources[at], matrix.weights.logs[at] = -1, -INFINITY
        for target in range(vector * lanes, min((vector + 1) * lanes, n_states)):
            at = first * lanes + target % lanes
            for source in range(n_states):
                k = target * n_states + source if backward else source * n_states + target
                score = log_trans[k]
                # The second test holds unless another thread is writing to the array.
                if score > -INFINITY and at < end * lanes:
                    matrix.sources[at], matrix.weights.logs[at] = <int32_t>source, score
                    at += lanes
        cdef bint is_band = first < end
        for k in range(first, end):
            matrix.kinds[k] = settle_sources(matrix.sources + k * lanes, lanes, self.data.width)
            is_band &= matrix.kinds[k] == CONSECUTIVE_SOURCES
            is_band &= matrix.sources[k * lanes] == matrix.sources[first * lanes] + k - first
        if is_band:
            matrix.band_starts[vector] = matrix.sources[first * lanes]
        if is_band and end - first == 3:
            matrix.band_runs[vector] = matrix.band_runs[vector + 1] + 1
            if matrix.band_runs[vector] > 1:
                if matrix.band_starts[vector + 1] != matrix.band_starts[vector] + lanes:
                    matrix.band_runs[vector] = 1

    cdef double row_sum_exponent(self, const Matrix* backward) noexcept:
        """The least power of two that no state's outgoing weights add up to more than."""
        cdef const Weights* weights = &backward.weights
        cdef double exponent = highest_exponent(weights), highest = 0, total
        cdef Py_ssize_t size = self.data.width * self.data.width, i, state, vector, first, k
        for i in range(self.data.n_matrices):
            for state in range(self.data.n_states):
                vector, first, total = state // self.lanes, i * size + state % self.lanes, 0
                for k in range(backward.first_slice[vector], backward.first_slice[vector + 1]):
                    total += weight_over(weights, first + k * self.lanes, exponent)
                highest = max(highest, total)
        # The slack keeps rows that sum to 1 but for rounding as they are.
        return exponent + ceil(log2(highest) - 1e-13) if highest > 0 else 0

    cdef int scale(self, Weights* weights, double exponent) except -1:
        cdef Py_ssize_t at
        cdef bint has_small = False
        weights.scaled = self.arena.doubles(weights.size)
        for at in range(weights.size):
            weights.scaled[at] = weight_over(weights, at, exponent)
            has_small |= weights.scaled[at] < SMALL_FACTOR and weights.logs[at] > -INFINITY
        weights.scale, weights.has_small = exponent, has_small
        return 0


cdef bint in_range(const double* scores, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(size):
        if not scores[at] < SCORE_LIMIT:
            return False
    return True


cdef double highest_exponent(const Weights* weights) noexcept nogil:
    cdef double highest = -INFINITY
    cdef Py_ssize_t at
    for at in range(weights.size):
        if weights.exponents[at] > highest:
            highest = weights.exponents[at]
    return highest if highest > -INFINITY else 0


cdef inline double weight_over(const Weights* weights, Py_ssize_t at, double power) noexcept nogil:
    """A weight divided by 2 ** power, which is about the highest. ldexp would be far slower."""
    cdef double exponent = weights.exponents[at] - power, factor
    cdef uint64_t bits = <uint64_t>(<int>exponent + 1023) << 52 if exponent > -1023 else 0
    memcpy(&factor, &bits, sizeof(double))
    return weights.mantissas[at] * factor


cdef SliceKind settle_sources(int32_t* sources, Py_ssize_t lanes, Py_ssize_t width) noexcept nogil:
    """Give the lanes with no edge, marked -1, the sources that make the slice cheapest to load."""
    cdef Py_ssize_t anchor = 0, lane
    while sources[anchor] < 0 and anchor < lanes - 1:
        anchor += 1
    cdef Py_ssize_t source = max(sources[anchor], 0), first = source - anchor
    cdef bint same = True, consecutive = 0 <= first <= width - lanes
    for lane in range(lanes):
        if sources[lane] >= 0:
            same &= sources[lane] == source
            consecutive &= sources[lane] == first + lane
    for lane in range(lanes):
        if sources[lane] < 0:
            sources[lane] = <int32_t>(first + lane if consecutive else source)
    return CONSECUTIVE_SOURCES if consecutive else SAME_SOURCE if same else SCATTERED_SOURCES
