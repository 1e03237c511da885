from cpython.object cimport PyObject
from libc.float cimport FLT_MAX
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from hmmc._native.lanes cimport (
    Floats, floats_greater, floats_load, floats_max, floats_repeat, floats_store,
)
from hmmc._native.tagging.lookups cimport Queue
from hmmc._native.tagging.tables cimport (
    BLOCK, MATCHES, MAX_TEMPLATES, N_KINDS, N_MATCHES, PAIR, REACH, Model, key_of,
)


cdef extern from * nogil:
    """
    /* For each mask of four lanes, those whose bit is clear. */
    static const unsigned char N_LANES_KEPT[16] = {4, 3, 3, 2, 3, 2, 2, 1, 3, 2, 2, 1, 2, 1, 1, 0};
    static const unsigned short LANES_KEPT[16][4] = {
        {0, 1, 2, 3}, {1, 2, 3}, {0, 2, 3}, {2, 3}, {0, 1, 3}, {1, 3}, {0, 3}, {3},
        {0, 1, 2}, {1, 2}, {0, 2}, {2}, {0, 1}, {1}, {0}, {0}};
    """
    const uint8_t N_LANES_KEPT[16]
    const uint16_t LANES_KEPT[16][4]


cdef enum:
    SHORTLIST = 5


cdef struct Choice:
    int state
    float score


# All that one token gives, whatever is around it. Its atoms follow, and then a row of scores for
# each position that it reaches. An HMM seldom reads past the first cache line.
cdef struct Record:
    float constant  # a score for every state alike
    int n_likely  # 0 if the likely states are too many, or depend on the neighbours
    Choice likely[SHORTLIST]  # in order of state


cdef struct Scorer:
    const Model* model
    float beam
    Queue queue
    uint16_t* chosen  # room for every state
    # Records are worked out once and remembered, as most of any text is a few thousand words.
    void* memory
    char* records
    uint32_t* index
    Py_ssize_t record_size
    Py_ssize_t n_records
    Py_ssize_t capacity
    # The block in hand. Step i has the record block[i + REACH].
    Record* block[BLOCK + 2 * REACH]
    uint64_t matches[BLOCK * N_MATCHES]
    const float* scores[BLOCK]  # the sum of each step's rows, less the record's constant
    float* sums
    # The step in hand.
    const uint64_t* window[MATCHES + 1]
    uint64_t keys[N_KINDS][MAX_TEMPLATES]


cdef int open_scorer(Scorer* scorer, const Model* model, float beam) except -1
cdef void close_scorer(Scorer* scorer) noexcept
cdef void load_block(
    Scorer* scorer, PyObject** tokens, Py_ssize_t n_tokens, Py_ssize_t start
) noexcept nogil


cdef inline int step_at(
    Scorer* scorer, PyObject** tokens, Py_ssize_t n_tokens, Py_ssize_t position
) noexcept nogil:
    """The position's step in the block. Positions come in order, from 0 to n_tokens, the end."""
    cdef int step = <size_t>position % BLOCK
    if step == 0:
        load_block(scorer, tokens, n_tokens, position)
    return step


cdef inline uint64_t* atoms_of(const Record* record) noexcept nogil:
    return <uint64_t*>(record + 1)


cdef inline void move_window(Scorer* scorer, int step) noexcept nogil:
    cdef int i
    for i in range(2 * REACH + 1):
        scorer.window[i] = atoms_of(scorer.block[step + i])
    scorer.window[MATCHES] = scorer.matches + step * N_MATCHES


cdef inline void make_cell_keys(Scorer* scorer, int step) noexcept nogil:
    cdef int kind, i
    move_window(scorer, step)
    for kind in range(PAIR, N_KINDS):
        for i in range(scorer.model.n_templates[kind]):
            scorer.keys[kind][i] = key_of(&scorer.model.templates[kind][i], scorer.window)


cdef inline float highest(const float* scores, int width) noexcept nogil:
    cdef Floats best = floats_repeat(-INFINITY)
    cdef float lanes[4]
    cdef int i
    for i in range(0, width, 4):
        best = floats_max(best, floats_load(scores + i))
    floats_store(lanes, best)
    return max(max(lanes[0], lanes[1]), max(lanes[2], lanes[3]))


cdef inline int choose(Scorer* scorer, const float* scores, float lowest) noexcept nogil:
    """List in `chosen` the possible states that score at least `lowest`."""
    cdef Floats floor = floats_repeat(max(lowest, -FLT_MAX))
    cdef uint16_t* chosen = scorer.chosen
    cdef uint64_t states, first = 0
    cdef uint32_t left_out
    cdef int i
    for i in range(0, scorer.model.width, 4):
        left_out = floats_greater(floor, floats_load(scores + i))
        memcpy(&states, LANES_KEPT[left_out], sizeof(states))
        states += first
        memcpy(chosen, &states, sizeof(states))
        chosen, first = chosen + N_LANES_KEPT[left_out], first + 0x0004000400040004ULL
    return <int>(chosen - scorer.chosen)
