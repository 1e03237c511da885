from cpython.object cimport PyObject
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from hmmc._native.tagging.tables cimport MATCHES, MAX_TEMPLATES, N_KINDS, REACH, Model


cdef enum:
    BLOCK = 64  # tokens looked up together, so that their cache misses overlap


# All that one token gives, whatever is around it. Its atoms follow, and then a row of scores for
# each position that it reaches.
cdef struct Record:
    uint64_t token
    float constant  # a score for every state alike
    int n_likely  # 0 if the likely states depend on the neighbours; otherwise their list comes last


cdef struct Scorer:
    const Model* model
    float margin
    # Records are worked out once and remembered, as most of any text is a few thousand words.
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
    uint16_t* chosen


cdef struct Step:
    const float* scores  # for each state
    float constant
    const uint16_t* likely  # the states within the margin of the best, ascending
    int n_likely


cdef int open_scorer(Scorer* scorer, const Model* model, float margin) except -1
cdef void close_scorer(Scorer* scorer) noexcept
cdef Step score_step(
    Scorer* scorer, PyObject** tokens, Py_ssize_t n_tokens, Py_ssize_t position
) noexcept nogil
