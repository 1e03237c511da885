"""Viterbi over boundary bits.

A position tag is a function of the boundaries around its character, so a state is just the last
three boundaries (five for six tags), newest lowest. An edge is a state and one more boundary.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int16_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy

from hmmc._native.lanes cimport (
    Floats, Shorts, floats_add, floats_greater, floats_high_twice, floats_load, floats_low_twice,
    floats_max, floats_store, shorts_add, shorts_high, shorts_load, shorts_low,
)
from hmmc._native.segmenting.characters cimport SPACE
from hmmc._native.segmenting.scorer cimport BLOCK, N_NARROW_TERMS, N_WIDE_TERMS, Terms, find_terms
from hmmc._native.segmenting.work cimport CUT, FIXED, SPLIT


cdef struct EightStates:
    float scores[8]

cdef struct ThirtyTwoStates:
    float scores[32]

ctypedef fused States:
    EightStates
    ThirtyTwoStates

# For each value of a mark's two low bits, what it adds to states that end in 0, 1, 0 and 1.
cdef float[16] CONSTRAINTS = [0, 0, 0, 0, 0, 0, 0, 0] + [0, -INFINITY, 0, -INFINITY] + [
    -INFINITY, 0, -INFINITY, 0
]


cdef double best_cuts(
    const Model* model, Work* work, Py_ssize_t start, Py_ssize_t end, bint scored
) noexcept nogil:
    """Decide the boundaries inside a span, each stretch between whitespace as a sentence.

    Returns the best path's score if `scored`; otherwise stretches with no choice are skipped.
    """
    cdef EightStates eight
    cdef ThirtyTwoStates thirty_two
    cdef const uint8_t* space
    cdef Py_ssize_t stop, undecided
    cdef double score = 0
    while start < end:
        space = <const uint8_t*>memchr(work.classes + start, SPACE, end - start)
        stop = end if space == NULL else space - work.classes
        undecided = start + 1
        while undecided < stop and work.marks[undecided] & FIXED:
            undecided += 1
        if undecided < stop or (scored and start < stop):
            if model.n_edges == 16:
                score += decode(model, work, start, stop, &eight)
            else:
                score += decode(model, work, start, stop, &thirty_two)
        start = stop + 1
    return score


cdef double decode(
    const Model* model, Work* work, Py_ssize_t start, Py_ssize_t end, States* states
) noexcept nogil:
    """Step t decides the boundary after character t. One more step reads the sentence's end."""
    cdef int n_states = sizeof(States) // sizeof(float), i, n_steps
    cdef uint32_t state = n_states - 1
    cdef Terms terms
    cdef uint8_t marks[BLOCK]
    cdef double score = 0
    cdef float best
    cdef Py_ssize_t first = start
    for i in range(n_states - 1):
        states.scores[i] = -INFINITY
    states.scores[state] = 0
    while first <= end:
        n_steps = <int>min(<Py_ssize_t>BLOCK, end + 1 - first)
        find_terms(model, work, start, end, first, n_steps, &terms)
        memcpy(marks, work.marks + first + 1, min(n_steps, end - first))
        for i in range(<int>min(<Py_ssize_t>n_steps, max(0, end - 1 - first)), n_steps):
            marks[i] = SPLIT
        advance(model, &terms, marks, n_steps, states, work.choices + first)
        # Scores are whole numbers, and stay exact in a float if they return to zero each block.
        state, best = 0, states.scores[0]
        for i in range(1, n_states):
            if states.scores[i] > best:
                state, best = i, states.scores[i]
        for i in range(n_states):
            states.scores[i] -= best
        score += best
        first += BLOCK
    trace_back(work.choices, work.marks, start, end, state, n_states)
    return score


cdef inline void advance(
    const Model* model, const Terms* terms, const uint8_t* marks, int n_steps, States* states,
    uint32_t* choices,
) noexcept nogil:
    # best'[s] = max over the dropped bit b of best[e >> 1] + score[e], where e = b * n_states + s
    cdef int n_vectors = sizeof(States) // sizeof(Floats), step, i
    cdef const int16_t* rows = model.rows
    cdef bint wide = model.wide
    cdef Floats best[8]
    cdef Floats edges[16]
    cdef Floats constraint
    cdef Shorts scores
    cdef uint32_t chosen
    for i in range(n_vectors):
        best[i] = floats_load(states.scores + 4 * i)
    for step in range(n_steps):
        for i in range(n_vectors):
            scores = sum_rows(rows + 8 * i, 8 * n_vectors, terms, step + 2, wide)
            edges[2 * i] = floats_add(floats_low_twice(best[i]), shorts_low(scores))
            edges[2 * i + 1] = floats_add(floats_high_twice(best[i]), shorts_high(scores))
        constraint = floats_load(CONSTRAINTS + 4 * (marks[step] & SPLIT))
        chosen = 0
        for i in range(n_vectors):
            chosen |= floats_greater(edges[n_vectors + i], edges[i]) << 4 * i
            best[i] = floats_add(floats_max(edges[i], edges[n_vectors + i]), constraint)
        choices[step] = chosen
    for i in range(n_vectors):
        floats_store(states.scores + 4 * i, best[i])


cdef inline Shorts sum_rows(
    const int16_t* rows, size_t row_length, const Terms* terms, int place, bint wide
) noexcept nogil:
    cdef Shorts total = shorts_load(rows + terms.rows[0][place] * row_length)
    cdef int term
    for term in range(1, N_NARROW_TERMS):
        total = shorts_add(total, shorts_load(rows + terms.rows[term][place] * row_length))
    if wide:
        for term in range(N_NARROW_TERMS, N_WIDE_TERMS):
            total = shorts_add(total, shorts_load(rows + terms.rows[term][place] * row_length))
    return total


cdef inline void trace_back(
    const uint32_t* choices, uint8_t* marks, Py_ssize_t start, Py_ssize_t end, uint32_t state,
    uint32_t n_states,
) noexcept nogil:
    """The state after step t holds the boundary before character t in its second bit."""
    cdef uint64_t oldest = n_states >> 1
    cdef Py_ssize_t step
    for step in range(end, start + 1, -1):
        state = state >> 1 | <uint32_t>(choices[step] * oldest >> state & oldest)
        marks[step - 1] = marks[step - 1] & ~CUT | state >> 1 & 1
