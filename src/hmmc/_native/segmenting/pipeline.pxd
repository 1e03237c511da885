from libc.stdint cimport int64_t, uint8_t, uint32_t

from hmmc._native.segmenting.scorer cimport Model
from hmmc._native.segmenting.wordlist cimport Words
from hmmc._native.segmenting.work cimport CUT, Work


cdef enum:
    MAX_TEXT_LENGTH = 0x7FFFFFFF
    LOOKAHEAD = 4  # zeros after a text's characters and classes
    SCRATCH_PER_CHAR = 12


cdef struct Text:
    const void* data
    int char_bytes  # 1, 2 or 4, as in a str
    Py_ssize_t length
    const int64_t* kept  # (start, end) pairs to keep whole
    Py_ssize_t n_kept


cdef Work segment(
    const Model* model, const Words* words, const Text* text, void* scratch, uint8_t* marks
) noexcept nogil


cdef inline size_t scratch_bytes(Py_ssize_t length) noexcept nogil:
    return SCRATCH_PER_CHAR * (<size_t>length + LOOKAHEAD)


cdef inline Py_ssize_t find_ends(
    const uint8_t* marks, Py_ssize_t length, uint32_t* ends
) noexcept nogil:
    """Where each word ends. Without a branch, as the cuts are too irregular to predict."""
    cdef Py_ssize_t i, n_words = 0
    for i in range(1, length + 1):
        ends[n_words] = <uint32_t>i
        n_words += marks[i] & CUT
    return n_words
