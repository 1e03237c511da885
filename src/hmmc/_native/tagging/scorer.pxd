from cpython.object cimport PyObject
from libc.stdint cimport uint32_t, uint64_t

from hmmc._native.tagging.tables cimport (
    MATCHES, MAX_TEMPLATES, N_KINDS, PAIR, REACH, Model, key_of,
)


cdef enum:
    BLOCK = 64  # tokens looked up together, so that their cache misses overlap
    SHORTLIST = 5


cdef struct Choice:
    int state
    float score


# All that one token gives, whatever is around it. Its atoms follow, and then a row of scores for
# each position that it reaches. An HMM seldom reads past the first cache line.
cdef struct Record:
    float constant  # a score for every state alike
    int n_likely  # 0 if the likely states are too many, or depend on the neighbours
    Choice likely[SHORTLIST]


cdef struct Scorer:
    const Model* model
    float margin
    # Records are worked out once and remembered, as most of any text is a few thousand words.
    void* memory
    char* records
    uint32_t* index
    Py_ssize_t record_size
    Py_ssize_t n_records
    Py_ssize_t capacity
    # The block in hand.
    Record* block[BLOCK + 2 * REACH]
    uint64_t matches[BLOCK][3]
    # The step in hand.
    const uint64_t* window[MATCHES + 1]
    uint64_t keys[N_KINDS][MAX_TEMPLATES]
    float* sums
    Choice* chosen


cdef struct Step:
    const float* scores  # for each state
    float constant
    const Choice* likely  # the states within the margin of the best, ascending
    int n_likely


cdef int open_scorer(Scorer* scorer, const Model* model, float margin) except -1
cdef void close_scorer(Scorer* scorer) noexcept
cdef Step score_step(
    Scorer* scorer, PyObject** tokens, Py_ssize_t n_tokens, Py_ssize_t position
) noexcept nogil
cdef void choose_all(Scorer* scorer, Step* step) noexcept nogil


cdef inline void make_cell_keys(Scorer* scorer) noexcept nogil:
    """For the step in hand."""
    cdef int kind, i
    for kind in range(PAIR, N_KINDS):
        for i in range(scorer.model.n_templates[kind]):
            scorer.keys[kind][i] = key_of(&scorer.model.templates[kind][i], scorer.window)
