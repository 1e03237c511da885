# A step over a dense matrix: a matrix product, in blocks that fit the vector registers.
# A block's size must be a constant.

cdef inline void multiply_block(
    const Step* step, Py_ssize_t row, Py_ssize_t vector, int n_rows, int n_vectors, vec* totals
) noexcept nogil:
    """The products of some rows and vectors of states, as totals[row, vector]."""
    # A lone row sums even and odd sources apart, to halve the chain of dependent additions.
    cdef int n_parts = 2 if n_rows == 1 else 1, part, r, v, at
    cdef const double* source = step.source + row * step.pitch
    cdef const double* weights = step.weights + vector * step.width * LANES
    cdef Py_ssize_t weight_pitch = step.width * LANES, i
    cdef vec value, weight
    for at in range(n_parts * n_rows * n_vectors):
        totals[at] = empty_sum(step)
    for i in range((step.n_states + n_parts - 1) // n_parts):
        for part in range(n_parts):
            for r in range(n_rows):
                if step.shape == FOUR_ALONE:
                    value = vec_lane(step.held[(2 * i + part) // LANES], (2 * i + part) % LANES)
                else:
                    value = vec_all(source[r * step.pitch])
                for v in range(n_vectors):
                    at = (part + r) * n_vectors + v
                    weight = vec_load(weights + v * weight_pitch)
                    if step.arithmetic == MAX_PLUS and step.shape != ANY_SHAPE and i == 0:
                        totals[at] = vec_add(value, weight)  # the compiler would keep max(-inf, x)
                    else:
                        totals[at] = add_edge(step, totals[at], value, weight)
            source += 1
            weights += LANES
    for v in range(n_vectors if n_parts == 2 else 0):
        if step.arithmetic == MAX_PLUS:
            totals[v] = vec_max(totals[v], totals[n_vectors + v])
        else:
            totals[v] = vec_add(totals[v], totals[n_vectors + v])


cdef inline void finish_block(
    Step* step, Py_ssize_t row, Py_ssize_t vector, int n_rows, int n_vectors
) noexcept nogil:
    cdef vec totals[8]
    cdef int r, v
    multiply_block(step, row, vector, n_rows, n_vectors, totals)
    for r in range(n_rows):
        for v in range(n_vectors):
            finish(step, row + r, (vector + v) * LANES, totals[r * n_vectors + v])


cdef inline void store_block(
    const Step* step, Py_ssize_t row, Py_ssize_t vector, int n_rows, int n_vectors, double* products
) noexcept nogil:
    cdef vec totals[12]
    cdef int r, v
    multiply_block(step, row, vector, n_rows, n_vectors, totals)
    for r in range(n_rows):
        for v in range(n_vectors):
            vec_store(
                products + (row + r) * step.pitch + (vector + v) * LANES, totals[r * n_vectors + v]
            )


cdef inline void store_blocks(
    const Step* step, Py_ssize_t n_rows, Py_ssize_t vector, int n_vectors, double* products
) noexcept nogil:
    """Rows in fours, then the rest while these weights are still in the nearest cache."""
    cdef Py_ssize_t row
    for row in range(0, n_rows & ~3, 4):
        store_block(step, row, vector, 4, n_vectors, products)
    for row in range(n_rows & ~3, n_rows):
        store_block(step, row, vector, 1, n_vectors, products)


cdef inline int block_vectors(Py_ssize_t n_left) noexcept nogil:
    """How many vectors the next block of four rows takes: three, unless that would leave one."""
    return 3 if n_left == 3 or n_left > 4 else 2 if n_left > 1 else 1


cdef void store_products(Step step, Py_ssize_t n_rows, double* products) noexcept nogil:
    """Products alone. Finishing them here would cost registers."""
    cdef Py_ssize_t n_vectors = step.width // LANES, vector = 0
    cdef int n
    if step.arithmetic == MAX_PLUS:
        # Each maximum needs a register for its sum, which leaves none for a third vector.
        for vector in range(0, n_vectors - 1, 2):
            store_blocks(&step, n_rows, vector, 2, products)
        if n_vectors & 1:
            store_blocks(&step, n_rows, n_vectors - 1, 1, products)
        return
    while vector < n_vectors:
        n = block_vectors(n_vectors - vector)
        if n == 3:
            store_blocks(&step, n_rows, vector, 3, products)
        elif n == 2:
            store_blocks(&step, n_rows, vector, 2, products)
        else:
            store_blocks(&step, n_rows, vector, 1, products)
        vector += n


cdef inline void dense_step(Step* step, Py_ssize_t n_rows) noexcept nogil:
    cdef Py_ssize_t n_vectors = step.width // LANES, n_grouped = n_rows & ~3, row, vector
    cdef double* products = step.target if step.arithmetic == MAX_PLUS else step.products
    if step.shape != ANY_SHAPE:
        for row in range(0, n_grouped, 4):
            finish_block(step, row, 0, 4, <int>n_vectors)
    elif n_grouped:
        store_products(step[0], n_rows, products)
        for row in range(n_rows):
            for vector in range(n_vectors):
                finish(step, row, vector * LANES, vec_load(products + vector * LANES))
            products += step.pitch
        return
    for row in range(n_grouped, n_rows):
        for vector in range(0, n_vectors & ~3, 4):
            finish_block(step, row, vector, 1, 4)
        if n_vectors & 2:
            finish_block(step, row, n_vectors & ~3, 1, 2)
        if n_vectors & 1:
            finish_block(step, row, n_vectors - 1, 1, 1)
