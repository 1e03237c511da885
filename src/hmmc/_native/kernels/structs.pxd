# What the Python-facing modules and the kernels of every instruction set agree on.
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t


cdef extern from *:
    """
    #define HMMC_SCORE_LIMIT 1e200
    #define HMMC_SMALL_FACTOR 1e-90
    """
    # Scores stay under this, so that no sum of them overflows.
    const double SCORE_LIMIT "HMMC_SCORE_LIMIT"
    # A product of three factors of this size does not underflow.
    const double SMALL_FACTOR "HMMC_SMALL_FACTOR"


cdef enum:
    MAX_LANES = 8
    CACHE_LINE = 64
    TILE_SEQUENCES = 64  # the most sequences that advance together
    CHUNK_ROWS = 64  # rows that are scored at a time
    PANEL_VECTORS = 4  # a panel is this many vectors of observations
    LOOKAHEAD = 64  # steps past a block's end from which Viterbi traces it back


cdef enum Operation:
    LOG_LIKELIHOOD, FORWARD, FILTER, BACKWARD, POSTERIORS, COUNTS, VITERBI, MAXIMA


# Start, end or transition scores, in the form that each arithmetic needs.
cdef struct Weights:
    Py_ssize_t size
    double* logs
    double* mantissas  # weight = mantissa * 2 ** exponent
    double* exponents
    double* scaled  # weight = scaled * 2 ** scale
    double scale
    bint has_small  # some scaled weight is under SMALL_FACTOR, but not a true zero


cdef enum SliceKind:
    SAME_SOURCE, CONSECUTIVE_SOURCES, SCATTERED_SOURCES


# Transitions as slices. A slice holds one edge for each of a vector of target states, and a
# lane with no edge has weight zero. A dense matrix has a slice for every source.
cdef struct Matrix:
    bint dense
    Py_ssize_t* first_slice  # of each vector of targets, then the number of slices
    int32_t* band_starts  # of a vector whose slices are adjacent diagonals, otherwise -1
    int32_t* band_runs  # how many vectors, from each on, lie on the same three diagonals
    char* kinds
    int32_t* sources  # [slice, lane], ascending in each lane
    Weights weights  # [matrix, slice, lane]


cdef struct ChainData:
    Py_ssize_t n_states
    Py_ssize_t width  # n_states, padded to whole vectors
    Weights start
    Weights end
    Matrix forward  # the targets are the next states
    Matrix backward  # the targets are the previous states
    double* unreachable  # 1 for padding and for states that no edge enters, otherwise 0
    bint varies  # each step has its own transitions, from `stack` or picked by the job's moves
    Py_ssize_t n_matrices  # laid out in `forward` and `backward`; none if there is a stack
    const double* stack  # [step, from, to] log scores, or NULL
    int32_t* columns  # the emission column of each state, or NULL for its own number


cdef enum Family:
    GIVEN, CATEGORICAL, POISSON, MULTINOMIAL, DIAGONAL, FULL


cdef struct ScorerData:
    Family family
    Py_ssize_t n_columns
    Py_ssize_t n_features
    # Categorical: a row for each symbol, then one for a missing symbol.
    Py_ssize_t n_symbols
    Py_ssize_t table_width
    const double* log_table
    const double* scaled_table
    const double* log_scales
    bint has_small
    # The other families: n_mixed components for each column.
    Py_ssize_t n_mixed
    double log_n_mixed
    const double* log_weights  # [component]
    const double* constants  # [component], the log weight and normaliser together
    const double* means  # [component, feature]
    const double* factors  # log rates, 1 / deviation, or the inverse Cholesky factor
    const double* covars
    Py_ssize_t n_moments  # sums for each component; see moments.pxi


cdef enum NumberType:
    FLOAT64, FLOAT32, INT64, INT32


cdef enum Stop:
    RUNNING, BAD_INPUT, INTERRUPTED


# One call's input and output, shared by its threads.
cdef struct Job:
    Operation operation
    const ChainData* chain
    const ScorerData* scorer
    const char* observations
    NumberType number_type
    Py_ssize_t observation_bytes
    Py_ssize_t n_steps
    const int64_t* offsets  # the first step of each sequence, then the number of steps
    const int64_t* known  # these three may be NULL
    const int64_t* moves
    const double* previous  # log alpha of a step before the first
    Py_ssize_t block_rows  # of a sequence that has a tile to itself
    Py_ssize_t step_cost  # roughly, in multiply-adds

    double* log_likelihoods
    int64_t* path
    double* table  # [step, state], or NULL
    double* last  # log alpha of the last step, less the log-likelihood, or NULL
    bint impossible  # some sequence has probability zero
    int64_t lost_digits  # 1 + a sequence whose probabilities are lost in rounding, or 0
    volatile int stop
    void (*check_signals)(Job* job) noexcept nogil
    double next_check
    void* errors  # a list, for what a signal handler raises


# Where a shard adds up its expected counts.
cdef struct Totals:
    double* start
    double* end
    double* transitions  # laid out as the forward weights, or as the stack
    double* emissions


# One thread's scratch space.
cdef struct Work:
    Job* job
    Totals totals
    bint hears_signals
    Py_ssize_t cost_since_check
    Py_ssize_t prefetched  # these two are in bytes of observations
    Py_ssize_t prefetch_end
    Py_ssize_t pitch  # from one row of a block to the next
    int64_t* steps  # the step of each row
    int32_t* rows_before  # the row of the step before it
    double* log_scales  # the log of what each row's scores were divided by
    double* scores
    double* alpha  # row -1 is the step before the block
    double* products
    double* fractions  # of the block's mixture components, by panel, or NULL if not kept
    double* all_scores  # `scores`, `alpha` and `fractions` are the block's part of these three
    double* all_alpha
    double* all_fractions
    bint keeps_blocks  # they have room for a whole sequence of scaled rows
    double* after  # the backward pass's row for the step after the block
    double* checkpoints  # row -1 of each block
    int64_t* entries  # the best path's state in each of those rows
    Py_ssize_t column_width
    double* column_rows  # a chunk's rows by emission column
    double* panel  # see panels.pxi
    Weights move  # one matrix of the stack


cdef struct KernelTable:
    Py_ssize_t lanes
    void (*split_weights)(Weights* weights) noexcept nogil
    void (*run_tile)(Work* work, Py_ssize_t first, Py_ssize_t end) noexcept nogil
    void (*write_scores)(Work* work) noexcept nogil
    void (*log_softmax)(
        double* rows, Py_ssize_t n_rows, Py_ssize_t width, double* panel
    ) noexcept nogil


cdef inline Py_ssize_t padded(Py_ssize_t n, Py_ssize_t lanes) noexcept nogil:
    """Whole vectors, and a multiple of four for the unrolled loops."""
    cdef Py_ssize_t unit = max(lanes, 4)
    return (n + unit - 1) // unit * unit


cdef inline Py_ssize_t row_pitch(Py_ssize_t size) noexcept nogil:
    """Rows a large power of two apart would compete for the same cache sets."""
    return size + MAX_LANES if size % 64 == 0 else size


cdef inline Py_ssize_t block_fractions(const Job* job, Py_ssize_t n_rows) noexcept nogil:
    """Room for the mixture components of a block, in whole panels."""
    return padded(n_rows, CHUNK_ROWS) * job.scorer.n_columns * job.scorer.n_mixed


cdef inline bint goes_back(Operation operation) noexcept nogil:
    """Whether the operation returns to blocks that the forward pass has left."""
    return operation == POSTERIORS or operation == COUNTS or operation == VITERBI


cdef inline void lay_dense(
    const double* log_trans, Py_ssize_t n_states, bint backward, Py_ssize_t lanes, double* slices
) noexcept nogil:
    """Copy a [from, to] matrix into dense slices."""
    cdef Py_ssize_t width = padded(n_states, lanes), vector, source, lane, target
    cdef Py_ssize_t source_stride = 1 if backward else n_states
    cdef Py_ssize_t target_stride = n_states if backward else 1
    for vector in range(width // lanes):
        for source in range(width):
            for lane in range(lanes):
                target = vector * lanes + lane
                slices[lane] = (
                    log_trans[source * source_stride + target * target_stride]
                    if source < n_states and target < n_states else -INFINITY
                )
            slices += lanes


cdef inline void add_slices(
    const ChainData* chain, Py_ssize_t lanes, const double* slices, double* matrix
) noexcept nogil:
    """Add values laid out as the forward slices to a [from, to] matrix."""
    cdef Py_ssize_t target, vector, k, at, source
    for target in range(chain.n_states):
        vector = target // lanes
        for k in range(chain.forward.first_slice[vector], chain.forward.first_slice[vector + 1]):
            at = k * lanes + target % lanes
            source = chain.forward.sources[at]
            if source < chain.n_states:
                matrix[source * chain.n_states + target] += slices[at]
