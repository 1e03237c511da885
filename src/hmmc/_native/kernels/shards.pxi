# Cuts a batch into tiles and shards, and runs the shards on threads.
#
# The cuts depend on sizes alone, and each shard has totals of its own, which are added up in
# order. So no result depends on the number of threads.

cdef enum:
    CACHE_BYTES = 192 << 10  # what stays in a core's own cache
    BLOCK_BYTES = 4 << 20  # of one array of rows
    MIN_BLOCK_ROWS = 256
    MAX_BLOCK_ROWS = 8192
    SHARD_COST = 4_000_000  # less work than this is not worth waking a thread for
    MEMORY_COST = 20  # of keeping a number, to set against computing its block again
    MAX_KEPT = 8 << 20  # numbers in each of two arrays, over all threads
    MAX_SHARDS = 256
    MAX_TOTALS = 8 << 20  # numbers in all shards, where that leaves a few of them


cdef struct Plan:
    Py_ssize_t n_tiles
    Py_ssize_t* tile_starts  # the first sequence of each tile, then the number of sequences
    Py_ssize_t n_rows  # of the largest block
    int64_t longest  # the steps of the largest tile
    Py_ssize_t n_shards
    Py_ssize_t next_turn
    Totals* totals  # of each shard, or NULL
    volatile char* finished


cdef int plan_tiles(Plan* plan, Job* job, Py_ssize_t n_sequences, Arena arena) except -1:
    cdef const int64_t* offsets = job.offsets
    cdef Py_ssize_t first = 0, end, row_bytes = job.chain.width * sizeof(double)
    cdef int64_t max_rows = min(max(BLOCK_BYTES // row_bytes, MIN_BLOCK_ROWS), MAX_BLOCK_ROWS)
    cdef int64_t cached_rows = max(CACHE_BYTES // (2 * row_bytes + 2 * job.observation_bytes), 1)
    cdef int64_t shard_rows = max(job.n_steps // 16, SHARD_COST // job.step_cost)
    # Sharing a large dense matrix matters more than the cache, or than threads for a small batch.
    cdef bint is_large = job.chain.forward.dense and job.chain.n_states >= 32
    cdef Py_ssize_t fewest = TILE_SEQUENCES if is_large else 16 if job.chain.forward.dense else 1
    job.block_rows = max_rows if goes_back(job.operation) else min(cached_rows, max_rows)
    plan.tile_starts = <Py_ssize_t*>arena.take(n_sequences + 1, sizeof(Py_ssize_t))
    while first < n_sequences:
        end = cut_down(offsets, first, min(first + TILE_SEQUENCES, n_sequences), 1, max_rows)
        end = cut_down(offsets, first, end, fewest, cached_rows)
        end = cut_down(offsets, first, end, 32 if is_large else 1, shard_rows)
        plan.longest = max(plan.longest, offsets[end] - offsets[first])
        plan.tile_starts[plan.n_tiles] = first
        plan.n_tiles += 1
        first = end
    plan.tile_starts[plan.n_tiles] = n_sequences
    plan.n_rows = min(plan.longest, max_rows + LOOKAHEAD)
    return 0


cdef inline Py_ssize_t cut_down(
    const int64_t* offsets, Py_ssize_t first, Py_ssize_t end, Py_ssize_t fewest, int64_t n_rows
) noexcept nogil:
    """Where a tile ends if it is to fit `n_rows`, yet keep `fewest` sequences."""
    while end > first + fewest and offsets[end] - offsets[first] > n_rows:
        end -= 1
    return end


cdef Py_ssize_t count_shards(const Plan* plan, const Job* job, Py_ssize_t n_totals) noexcept nogil:
    # Clearing and adding up a shard's totals must cost little beside its work.
    cdef double worthwhile = <double>job.n_steps * job.step_cost / (SHARD_COST + 1000.0 * n_totals)
    cdef Py_ssize_t affordable = max(MAX_TOTALS // (n_totals + 1), 4)
    return max(min(<Py_ssize_t>min(worthwhile, MAX_SHARDS), affordable, plan.n_tiles), 1)


cdef Work* new_work(Job* job, Scorer scorer, Py_ssize_t lanes, Arena arena) except NULL:
    """A thread's scratch space for scoring."""
    cdef Work* work = <Work*>arena.take(1, sizeof(Work))
    memset(work, 0, sizeof(Work))
    work.job = job
    work.column_width = padded(job.scorer.n_columns, lanes)
    if job.chain == NULL or job.chain.columns != NULL:
        work.column_rows = arena.doubles(2 * CHUNK_ROWS * work.column_width)
    if job.scorer.n_mixed:
        work.panel = arena.doubles(scorer.panel_size(lanes))
    return work


cdef int take_rows(Work* work, const Plan* plan, int n_threads, Arena arena) except -1:
    """The rest of a thread's scratch space. Only split numbers touch an array's second half."""
    cdef Job* job = work.job
    cdef Py_ssize_t width = job.chain.width, n_rows = plan.n_rows
    cdef Py_ssize_t pitch = row_pitch(width if job.operation == VITERBI else 2 * width)
    cdef Py_ssize_t n_blocks = plan.longest // job.block_rows + 1 if goes_back(job.operation) else 1
    work.steps = <int64_t*>arena.take(n_rows + 1, sizeof(int64_t))
    work.rows_before = <int32_t*>arena.take(n_rows, sizeof(int32_t))
    work.keeps_blocks = (
        job.operation in (POSTERIORS, COUNTS)
        and job.step_cost > MEMORY_COST * width
        and plan.longest * width <= MAX_KEPT // n_threads
    )
    cdef Py_ssize_t size = max(n_rows * pitch, work.keeps_blocks * plan.longest * row_pitch(width))
    work.all_scores = arena.doubles(size)
    work.all_alpha = arena.doubles(size + pitch) + pitch
    work.checkpoints = arena.doubles(n_blocks * pitch)
    if job.operation == VITERBI:
        work.entries = <int64_t*>arena.take(n_blocks, sizeof(int64_t))
    else:
        work.log_scales = arena.doubles(n_rows)
        work.products = arena.doubles(n_rows * pitch)
        work.after = arena.doubles(pitch)
    size = block_fractions(job, n_rows) * (n_blocks if work.keeps_blocks else 1)
    if job.operation == COUNTS and job.scorer.n_mixed > 1 and size <= MAX_KEPT // n_threads:
        work.all_fractions = arena.doubles(size)
    if job.chain.stack != NULL:
        arena.take_weights(&work.move, width * width)
    return 0


cdef void run_shard(
    const KernelTable* kernels, Plan* plan, Work* work, Py_ssize_t shard
) noexcept nogil:
    cdef Py_ssize_t tile
    if plan.totals != NULL:
        work.totals = plan.totals[shard]
    for tile in range(
        shard * plan.n_tiles // plan.n_shards, (shard + 1) * plan.n_tiles // plan.n_shards
    ):
        if work.job.stop == RUNNING:
            kernels.run_tile(work, plan.tile_starts[tile], plan.tile_starts[tile + 1])
    plan.finished[shard] = True


cdef void run_shards(
    const KernelTable* kernels, Plan* plan, Work** works, int n_threads
) noexcept nogil:
    cdef Py_ssize_t shard, _
    works[0].hears_signals = True
    if n_threads == 1:
        for shard in range(plan.n_shards):
            run_shard(kernels, plan, works[0], shard)
        return
    # Each thread takes shards until none is left. A dynamic schedule would do that too, but would
    # then hold the calling thread, the only one that hears Ctrl-C, at a barrier.
    for _ in prange(n_threads, num_threads=n_threads, schedule="static"):
        run_free_shards(kernels, plan, works[omp_get_thread_num()], n_threads)
        if omp_get_thread_num() == 0:
            await_shards(plan, works[0].job)


cdef void run_free_shards(
    const KernelTable* kernels, Plan* plan, Work* work, int n_threads
) noexcept nogil:
    # Shards that run at the same time lie far apart: threads that first touch the same huge page
    # of the output would each have to clear it.
    cdef Py_ssize_t spacing = (plan.n_shards + n_threads - 1) // n_threads, shard
    cdef Py_ssize_t turn = take_next(&plan.next_turn)
    while turn < spacing * n_threads:
        shard = turn % n_threads * spacing + turn // n_threads
        if shard < plan.n_shards:
            run_shard(kernels, plan, work, shard)
        turn = take_next(&plan.next_turn)


cdef void await_shards(const Plan* plan, Job* job) noexcept nogil:
    cdef double began = monotonic()
    cdef Py_ssize_t shard
    for shard in range(plan.n_shards):
        while not plan.finished[shard] and job.stop == RUNNING:
            if monotonic() > began + 0.005:
                hand_over_to_python(job, 0.001)


cdef void check_signals(Job* job) noexcept nogil:
    """Taking the GIL can mean a wait of milliseconds, so this does it ten times a second."""
    cdef double now = monotonic()
    if job.next_check == 0:
        job.next_check = now + 0.1
    elif now > job.next_check:
        job.next_check = now + 0.1
        hand_over_to_python(job, 0)


cdef void hand_over_to_python(Job* job, double pause) noexcept with gil:
    try:
        PyErr_CheckSignals()
        if pause:
            sleep(pause)
    except BaseException as error:
        (<list>job.errors).append(error)
        job.stop = INTERRUPTED
