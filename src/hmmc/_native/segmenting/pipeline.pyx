"""Segments one text without the GIL: rules, then patterns, user words and the model."""

from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memset

from hmmc._native.segmenting.matching cimport mark_words, split_removed
from hmmc._native.segmenting.rules cimport mark_rules, mark_spans
from hmmc._native.segmenting.scorer cimport read_symbols
from hmmc._native.segmenting.viterbi cimport best_cuts
from hmmc._native.segmenting.wordlist cimport EVIDENCE, FORCED, REMOVED


cdef Work segment(
    const Model* model, const Words* words, const Text* text, void* scratch, uint8_t* marks
) noexcept nogil:
    """Fill `text.length + 1` marks, using `scratch_bytes(text.length)` of aligned scratch."""
    cdef Py_ssize_t room = text.length + LOOKAHEAD
    cdef Work work
    work.length, work.marks = text.length, marks
    work.chars = <uint32_t*>scratch
    work.choices = work.chars + room
    work.symbols = <uint16_t*>(work.choices + room)
    work.classes = <uint8_t*>(work.symbols + room)
    work.hints = NULL
    if words.roles & EVIDENCE:
        work.hints = <uint8_t*>memset(work.classes + room, 0, room)

    widen(text, work.chars)
    memset(work.chars + text.length, 0, LOOKAHEAD * sizeof(uint32_t))
    memset(work.classes + text.length, 0, LOOKAHEAD)
    read_symbols(model, &work)
    mark_rules(&work)
    if text.n_kept:
        mark_spans(&work, text.kept, text.n_kept)
    if words.roles & (FORCED | EVIDENCE):
        mark_words(model, words, &work)
    best_cuts(model, &work, 0, text.length, False)
    if words.roles & REMOVED:
        split_removed(model, words, &work)
    return work


cdef inline void widen(const Text* text, uint32_t* chars) noexcept nogil:
    cdef const uint8_t* narrow = <const uint8_t*>text.data
    cdef const uint16_t* usual = <const uint16_t*>text.data
    cdef Py_ssize_t i
    if text.char_bytes == 2:
        for i in range(text.length):
            chars[i] = usual[i]
    elif text.char_bytes == 1:
        for i in range(text.length):
            chars[i] = narrow[i]
    else:
        memcpy(chars, text.data, text.length * sizeof(uint32_t))
