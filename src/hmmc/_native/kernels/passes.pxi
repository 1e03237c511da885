# Runs an operation over one tile: the arithmetic to use, and the order of its blocks.

cdef void run_tile(Work* work, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    """Do the job's operation for the sequences from `first` to `end`."""
    cdef Operation operation = work.job.operation
    cdef Tile tile
    fill_tile(work, &tile, first, end)
    if tile.n_slots == 0:
        return
    if operation == VITERBI:
        begin_pass(work, &tile, MAX_PLUS)
        find_paths(work, &tile)
        if tile.inexact:
            begin_pass(work, &tile, MAX_PLUS)
            tile.centres = True
            find_paths(work, &tile)
        return
    if operation == MAXIMA:
        begin_pass(work, &tile, MAX_PLUS)
        sweep_forward(work, &tile)
        return
    # Log alpha and log beta must be right however small, which scaling cannot promise.
    cdef bint split = operation == FORWARD or operation == BACKWARD or work.job.chain.stack != NULL
    begin_pass(work, &tile, SPLIT if split else SCALED)
    if operation != BACKWARD:
        sweep_forward(work, &tile)
    if tile.inexact:
        begin_pass(work, &tile, SPLIT)
        sweep_forward(work, &tile)
    if operation == BACKWARD or operation == POSTERIORS or operation == COUNTS:
        sweep_backward(work, &tile)


cdef void begin_pass(Work* work, Tile* tile, Arithmetic arithmetic) noexcept nogil:
    cdef const ChainData* chain = work.job.chain
    cdef Py_ssize_t slot
    tile.arithmetic = arithmetic
    tile.inexact = False
    tile.centres = arithmetic == SPLIT and work.job.operation != FORWARD
    tile.may_underflow = chain.start.has_small or chain.forward.weights.has_small
    for slot in range(tile.n_slots):
        tile.log_scale[slot], tile.exponent[slot], tile.total[slot] = 0, 0, 1
    work.pitch = row_pitch(2 * chain.width if arithmetic == SPLIT else chain.width)
    work.scores, work.alpha, work.fractions = work.all_scores, work.all_alpha, work.all_fractions
    if work.job.previous != NULL:
        load_previous(work, tile)


cdef void load_previous(Work* work, Tile* tile) noexcept nogil:
    cdef const ChainData* chain = work.job.chain
    cdef double* row = work.alpha - work.pitch
    copy_row(row, work.job.previous, chain.n_states)
    pad_row(row, chain.n_states, chain.width)
    if tile.arithmetic == SCALED:
        tile.may_underflow |= scale_rows(row, 1, chain.width, work.pitch, tile.log_scale)
    else:
        split_rows(row, 1, chain.width, work.pitch)


cdef inline int64_t last_block(Work* work, const Tile* tile) noexcept nogil:
    return (tile.length[0] - 1) // work.job.block_rows if tile.n_slots == 1 else 0


cdef inline bint keeps_blocks(const Work* work, const Tile* tile) noexcept nogil:
    return work.keeps_blocks and tile.arithmetic == SCALED


cdef void move_to_block(Work* work, Tile* tile, int64_t block, Py_ssize_t extra) noexcept nogil:
    cdef const Job* job = work.job
    cdef int64_t begin = block * job.block_rows
    pack_block(work, tile, begin, begin + job.block_rows + extra)
    if keeps_blocks(work, tile):
        work.scores = work.all_scores + begin * work.pitch
        work.alpha = work.all_alpha + begin * work.pitch
        if work.fractions != NULL:
            work.fractions = work.all_fractions + block * block_fractions(job, job.block_rows)


cdef bint forward_block(Work* work, Tile* tile, int64_t block, Py_ssize_t extra) noexcept nogil:
    """Alpha for a block and `extra` steps more. False if there is no use in going on."""
    move_to_block(work, tile, block, extra)
    score_block(work, tile)
    if work.job.stop != RUNNING:
        return False
    if block > 0:
        copy_row(work.alpha - work.pitch, checkpoint(work, block), work.pitch)
    run_forward(work, tile)
    return work.job.stop == RUNNING and not tile.inexact


cdef inline double* checkpoint(Work* work, int64_t block) noexcept nogil:
    """The row before a block. An operation that never goes back needs only the latest."""
    return work.checkpoints + (block * work.pitch if goes_back(work.job.operation) else 0)


cdef void save_checkpoint(Work* work, int64_t next_block) noexcept nogil:
    cdef const double* last_row = work.alpha + (work.job.block_rows - 1) * work.pitch
    copy_row(checkpoint(work, next_block), last_row, work.pitch)


cdef void sweep_forward(Work* work, Tile* tile) noexcept nogil:
    cdef int64_t last = last_block(work, tile), block
    cdef double earlier_scales = 0  # summing by blocks rounds less
    for block in range(last + 1):
        if not forward_block(work, tile, block, 0):
            return
        if work.job.operation == MAXIMA:
            write_table(work, tile, work.alpha)
        elif work.job.operation == FORWARD or work.job.operation == FILTER:
            write_forward(work, tile)
        if block < last:
            save_checkpoint(work, block + 1)
            earlier_scales, tile.log_scale[0] = earlier_scales + tile.log_scale[0], 0
    tile.log_scale[0] += earlier_scales
    if tile.arithmetic == MAX_PLUS:
        close_paths(work, tile)
    else:
        close_sums(work, tile)
    if work.job.last != NULL:
        write_last(work, tile)


cdef void sweep_backward(Work* work, Tile* tile) noexcept nogil:
    """The forward sweep left its last block in memory. Others may need computing again."""
    cdef int64_t last = last_block(work, tile), block
    for block in range(last, -1, -1):
        if work.job.operation == BACKWARD:
            move_to_block(work, tile, block, 0)
            score_block(work, tile)
        elif block < last and keeps_blocks(work, tile):
            move_to_block(work, tile, block, 0)
        elif block < last:
            tile.may_underflow = False  # these steps have passed the watch already
            forward_block(work, tile, block, 0)
        if work.job.stop != RUNNING:
            return
        run_backward(work, tile)
        if work.job.stop != RUNNING:
            return
        copy_row(work.after, work.scores, work.pitch)
        if work.job.table != NULL:
            write_table(work, tile, work.products)
        if work.job.operation == COUNTS:
            add_counts(work, tile)


cdef void find_paths(Work* work, Tile* tile) noexcept nogil:
    """Viterbi. Paths nearly always merge within a few steps, so each block is traced at once from
    a guess a little past its end. Only a block that the next one does not join is done again."""
    cdef const int64_t* path = work.job.path + tile.first_step[0]
    cdef int64_t last = last_block(work, tile), block
    for block in range(last + 1):
        if not forward_block(work, tile, block, LOOKAHEAD):
            return
        if block < last:
            save_checkpoint(work, block + 1)
            tile.state[0] = best_state(
                work.alpha + (tile.n_rows - 1) * work.pitch, work.job.chain.width
            )
        else:
            close_paths(work, tile)
        run_backward(work, tile)
        work.entries[block] = tile.state[0]
    if tile.inexact:
        return
    for block in range(last - 1, -1, -1):
        tile.state[0] = work.entries[block + 1]
        if path[(block + 1) * work.job.block_rows - 1] != tile.state[0]:
            if not forward_block(work, tile, block, 0):
                return
            run_backward(work, tile)
            work.entries[block] = tile.state[0]
