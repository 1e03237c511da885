# The order in which steps are computed.
#
# A tile is a few sequences that advance together, longest first, so that a transition is loaded
# once for all of them. Its rows are packed by time: every sequence's step 0, then step 1 of those
# that have one, and so on. A sequence too long to keep has a tile to itself, and passes through
# memory a block at a time.

cdef enum Arithmetic:
    SCALED  # sums of plain products, watched for underflow
    SPLIT  # sums of split numbers; a row is its mantissas, then its exponents
    MAX_PLUS  # maxima of logs


cdef struct Tile:
    Arithmetic arithmetic
    Py_ssize_t n_slots
    int64_t origin  # the earliest step
    # By slot:
    int64_t sequence[TILE_SEQUENCES]
    int64_t first_step[TILE_SEQUENCES]
    int64_t length[TILE_SEQUENCES + 1]  # with a 0 after the last
    Py_ssize_t last_row[TILE_SEQUENCES]
    int64_t state[TILE_SEQUENCES]  # Viterbi's, as it traces back
    double log_scale[TILE_SEQUENCES]  # the likelihood is total * 2 ** exponent * exp(log_scale)
    double exponent[TILE_SEQUENCES]
    double total[TILE_SEQUENCES]
    # The block in memory:
    int64_t begin
    int64_t end
    Py_ssize_t n_rows
    # The watch on scaled sums:
    bint may_underflow
    bint inexact
    bint centres  # see centring.pxi


cdef enum:
    COST_BETWEEN_CHECKS = 2_000_000


cdef inline bint must_stop(Work* work, Py_ssize_t n_rows) noexcept nogil:
    """Account for some work, and now and then let Python handle Ctrl-C."""
    work.cost_since_check += n_rows * work.job.step_cost
    if work.cost_since_check < COST_BETWEEN_CHECKS:
        return False
    work.cost_since_check = 0
    if work.hears_signals:
        work.job.check_signals(work.job)
    return work.job.stop != RUNNING


cdef void fill_tile(Work* work, Tile* tile, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    """Give each sequence from `first` to `end` a slot. Empty ones are done with at once."""
    cdef Job* job = work.job
    cdef const int64_t* offsets = job.offsets + first
    cdef int32_t keys[TILE_SEQUENCES]
    cdef int32_t slot
    cdef Py_ssize_t n = end - first, i, j
    for i in range(n):
        keys[i] = <int32_t>(min(offsets[i + 1] - offsets[i], 1 << 24) * TILE_SEQUENCES - i)
    tile.n_slots, tile.origin = n, offsets[0]
    for i in range(n):
        # Counting the longer ones vectorises, where a sort would mispredict its branches.
        slot = 0
        for j in range(n):
            slot += keys[j] > keys[i]
        tile.sequence[slot] = first + i
        tile.first_step[slot] = offsets[i]
        tile.length[slot] = offsets[i + 1] - offsets[i]
        if tile.length[slot] == 0:
            job.log_likelihoods[first + i] = 0
            tile.n_slots -= 1
    tile.length[n] = 0
    cdef int64_t ahead = min(2 * offsets[n] - offsets[0], job.n_steps) if n > 1 else 0
    work.prefetched = offsets[n] * job.observation_bytes
    work.prefetch_end = ahead * job.observation_bytes


cdef void pack_block(Work* work, Tile* tile, int64_t begin, int64_t end) noexcept nogil:
    """Number the rows of times `begin` to `end`. Several sequences are always one block."""
    cdef Py_ssize_t n = tile.n_slots, n_before = 1, row = 0, slot
    cdef int64_t* steps = work.steps
    cdef int32_t* rows_before = work.rows_before
    cdef int64_t time = begin, first_step = tile.first_step[0]
    end = min(end, tile.length[0]) if n == 1 else tile.length[0]
    while n > 1 or time == begin:
        for slot in range(n):
            steps[row + slot] = tile.first_step[slot] + time
            rows_before[row + slot] = <int32_t>(row + slot - n_before)
        row += n
        n_before = n
        time += 1
        while n > 0 and tile.length[n - 1] <= time:
            n -= 1
    # The longest sequence goes on alone.
    for slot in range(end - time):
        steps[row + slot] = first_step + time + slot
        rows_before[row + slot] = <int32_t>(row + slot - 1)
    if time < end:
        rows_before[row] = <int32_t>(row - n_before)
    tile.begin, tile.end, tile.n_rows = begin, end, row + end - time


cdef inline Py_ssize_t active_slots(const Tile* tile, Py_ssize_t n, int64_t time) noexcept nogil:
    """How many sequences reach `time`, given that `n` of them do."""
    while tile.length[n] > time:
        n += 1
    return n


cdef inline void prefetch_observations(Work* work, Py_ssize_t n) noexcept nogil:
    """Fetch a little of the next tile. The hardware cannot follow a tile's reads."""
    cdef Py_ssize_t at = work.prefetched
    cdef Py_ssize_t end = min(at + n * work.job.observation_bytes, work.prefetch_end)
    while at < end:
        prefetch(work.job.observations + at)
        at += CACHE_LINE
    work.prefetched = at


cdef inline void prefetch_path(Work* work, int64_t first, Py_ssize_t n) noexcept nogil:
    """Nor can it follow the writes of Viterbi's trace."""
    cdef Py_ssize_t line
    for line in range((n + 7) // 8):
        prefetch(work.job.path + first + 8 * line)


cdef inline void copy_row(double* target, const double* source, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t vector, i
    for vector in range(n // LANES):
        vec_store(target + vector * LANES, vec_load(source + vector * LANES))
    for i in range(LANES - 1):
        if i < n % LANES:
            target[n - 1 - i] = source[n - 1 - i]


cdef inline void add_row(double* target, const double* source, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t vector, at
    for vector in range(width // LANES):
        at = vector * LANES
        vec_store(target + at, vec_add(vec_load(target + at), vec_load(source + at)))


cdef inline double row_highest(const double* row, Py_ssize_t width) noexcept nogil:
    cdef vec highest = vec_load(row)
    cdef Py_ssize_t vector
    for vector in range(1, width // LANES):
        highest = vec_max(highest, vec_load(row + vector * LANES))
    return vec_highest(highest)


cdef inline void scale_row(double* row, Py_ssize_t width, double factor) noexcept nogil:
    cdef Py_ssize_t vector
    for vector in range(width // LANES):
        vec_store(row + vector * LANES, vec_mul(vec_load(row + vector * LANES), vec_all(factor)))
