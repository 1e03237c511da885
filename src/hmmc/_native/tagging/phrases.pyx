"""Finds the lexicon's phrases in a sentence."""

from libc.stdint cimport uint32_t
from libc.string cimport memset

from hmmc._native.tagging.atoms cimport chain, hash_word, word_of
from hmmc._native.tagging.tables cimport (
    BEGINS_PHRASE, BLOCK, MAX_PHRASE, N_MATCHES, ROW_BITS, TAG_SHIFT, find,
)

cdef enum:
    LONGEST_MATCH = 6  # longer matches count as this long


cdef struct Candidate:
    uint64_t key
    uint32_t listed
    int first


cdef void match_phrases(
    const Model* model, PyObject** tokens, Py_ssize_t n_tokens, Py_ssize_t start, uint64_t* matches
) noexcept nogil:
    """For a block of tokens: the longest phrase that starts at, passes through and ends at each.

    All candidates grow by a token together, so that their cache misses overlap.
    """
    cdef uint64_t words[BLOCK + 2 * MAX_PHRASE]
    cdef Candidate candidates[BLOCK + MAX_PHRASE]
    cdef int i, n_kept, length = 1, lead = <int>min(start, model.longest_phrase - 1)
    cdef int n_noted = <int>min(n_tokens - start, BLOCK), n_candidates = lead + n_noted
    cdef int n_words = lead + <int>min(n_tokens - start, BLOCK + model.longest_phrase - 1)
    memset(matches, 0, min(n_noted + 1, BLOCK) * N_MATCHES * sizeof(uint64_t))
    for i in range(n_words):
        words[i] = hash_word(word_of(tokens[start - lead + i]))
    for i in range(n_candidates):
        candidates[i] = Candidate(chain(0, words[i]), 0, i)
    while n_candidates and length < model.longest_phrase:
        n_candidates -= candidates[n_candidates - 1].first + length == n_words
        for i in range(n_candidates):
            candidates[i].key = chain(candidates[i].key, words[candidates[i].first + length])
            candidates[i].listed = find(&model.lexicon, candidates[i].key)
        length, n_kept = length + 1, 0
        for i in range(n_candidates):
            if candidates[i].listed >> TAG_SHIFT:
                note(matches, n_noted, candidates[i].first - lead, length, candidates[i].listed)
            candidates[n_kept] = candidates[i]
            n_kept += candidates[i].listed & BEGINS_PHRASE
        n_candidates = n_kept


cdef inline void note(
    uint64_t* matches, int n_noted, int first, int length, uint32_t listed
) noexcept nogil:
    cdef uint64_t match = <uint64_t>min(length, LONGEST_MATCH) << ROW_BITS | listed >> TAG_SHIFT
    cdef int i, place, last = first + length - 1
    for i in range(max(first, 0), min(last + 1, n_noted)):
        place = i * N_MATCHES + (i > first) + (i == last)
        matches[place] = max(matches[place], match)
