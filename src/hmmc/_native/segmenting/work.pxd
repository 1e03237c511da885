# One text on its way through the segmenter. marks[i] describes the boundary before character i.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memset


cdef enum:
    CUT = 1  # the answer: a word starts here
    FIXED = 2  # the model has no say
    CLAIMED = 4  # by a pattern or a user word, which no later one may undo
    IN_CLUSTER = 8
    JOIN = FIXED
    SPLIT = FIXED | CUT

# What a listed word tells the step that reads a character, if the list is only evidence.
cdef enum:
    ENDS_PAIR = 1
    ENDS_TRIPLE = 2
    THIRD_OF_LONG = 4
    INSIDE_LONG = 8
    ENDS_LONG = 16
    N_HINTS = 32


cdef struct Work:
    Py_ssize_t length
    uint32_t* chars  # followed by zeros, as are the classes, so that rules can look ahead
    uint8_t* classes
    uint16_t* symbols
    uint8_t* hints  # or NULL
    uint32_t* choices  # Viterbi's back pointers, one bit a state
    uint8_t* marks  # length + 1 of them


cdef inline bint is_joined(uint8_t mark) noexcept nogil:
    return mark & SPLIT == JOIN


cdef inline bint holds_claimed_cut(
    const uint8_t* marks, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(start + 1, end):
        if marks[i] == SPLIT | CLAIMED:
            return True
    return False


cdef inline void claim(uint8_t* marks, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """Make a span one word."""
    memset(marks + start + 1, JOIN | CLAIMED, end - start - 1)
    marks[start] = SPLIT | CLAIMED
    marks[end] = SPLIT | CLAIMED
