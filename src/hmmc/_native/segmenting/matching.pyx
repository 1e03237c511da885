"""Applies a segmenter's own words to a text: as constraints, as evidence, or as words to avoid."""

from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from hmmc._native.segmenting.scorer cimport BLOCK, UNITS_PER_NAT
from hmmc._native.segmenting.viterbi cimport best_cuts
from hmmc._native.segmenting.wordlist cimport (
    EVIDENCE, FORCED, MAX_WORD_LENGTH, MAY_BE_PREFIX, MAY_BE_WORD, REMOVED, Entry, extend_hash,
    filter_cell, find_entry, hash_of,
)
from hmmc._native.segmenting.work cimport (
    CUT, ENDS_LONG, ENDS_PAIR, ENDS_TRIPLE, FIXED, INSIDE_LONG, SPLIT, THIRD_OF_LONG, claim,
    holds_claimed_cut, is_joined,
)


cdef enum:
    MAX_RIVALS = 16  # longer chains of overlapping words are settled piecemeal, in linear time
    MARGIN = 3  # characters on each side that the model sees when it picks among rivals


cdef struct Match:
    Py_ssize_t start
    Py_ssize_t end
    uint8_t log_count


# Overlapping matches, by start and then longest first, so a match follows any that contains it.
cdef struct Rivals:
    Match matches[MAX_RIVALS]
    int count
    Py_ssize_t end


cdef void mark_words(const Model* model, const Words* words, Work* work) noexcept nogil:
    cdef Rivals rivals
    cdef Py_ssize_t starts[BLOCK]
    cdef Py_ssize_t first = 0, i
    rivals.count, rivals.end = 0, 0
    while first < work.length:
        for i in range(find_starts(words, work, first, starts)):
            match_at(model, words, work, starts[i], &rivals)
        first += BLOCK
    settle(model, work, &rivals)


cdef inline Py_ssize_t find_starts(
    const Words* words, const Work* work, Py_ssize_t first, Py_ssize_t* starts
) noexcept nogil:
    """The few places in a block where a word may start, found without a branch."""
    cdef Py_ssize_t i, n_starts = 0
    cdef uint64_t one, two
    for i in range(first, min(first + BLOCK, work.length)):
        one = extend_hash(0, work.chars[i])
        two = extend_hash(one, work.chars[i + 1])
        starts[n_starts] = i
        n_starts += (filter_cell(words, one) & MAY_BE_WORD | filter_cell(words, two)) != 0
    return n_starts


cdef inline void match_at(
    const Model* model, const Words* words, Work* work, Py_ssize_t start, Rivals* rivals
) noexcept nogil:
    cdef const Entry* found[MAX_WORD_LENGTH]
    cdef const Entry* entry
    cdef uint64_t hashed = 0
    cdef int length = 0, n_found = 0, cell = MAY_BE_PREFIX, i
    while cell & MAY_BE_PREFIX and length < min(<Py_ssize_t>MAX_WORD_LENGTH, work.length - start):
        hashed = extend_hash(hashed, work.chars[start + length])
        length += 1
        cell = filter_cell(words, hashed)
        if cell & MAY_BE_WORD:
            entry = find_entry(words, work.chars + start, length, hashed)
            if entry.role == FORCED:
                found[n_found] = entry
                n_found += 1
            elif entry.role == EVIDENCE:
                add_hints(work.hints + start, length)
    for i in reversed(range(n_found)):
        if not fits(work.marks, start, start + found[i].length):
            continue
        if start >= rivals.end or rivals.count == MAX_RIVALS:
            settle(model, work, rivals)
        rivals.matches[rivals.count] = Match(start, start + found[i].length, found[i].log_count)
        rivals.count += 1
        rivals.end = max(rivals.end, start + found[i].length)


cdef inline void add_hints(uint8_t* hints, int length) noexcept nogil:
    cdef int i
    if length == 2:
        hints[1] |= ENDS_PAIR
    elif length == 3:
        hints[2] |= ENDS_TRIPLE
    elif length > 3:
        hints[2] |= THIRD_OF_LONG
        for i in range(3, length - 1):
            hints[i] |= INSIDE_LONG
        hints[length - 1] |= ENDS_LONG


cdef inline bint fits(const uint8_t* marks, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """A word does not match inside a cluster, a number or a longer word, or across a claim."""
    return not (
        is_joined(marks[start]) or is_joined(marks[end]) or holds_claimed_cut(marks, start, end)
    )


cdef void settle(const Model* model, Work* work, Rivals* rivals) noexcept nogil:
    """Claim the best match until none fits. One inside another waits until that one has lost."""
    cdef const Match* outermost[MAX_RIVALS]
    cdef Match* match
    cdef int i, n_outermost = 1
    while n_outermost:
        n_outermost = 0
        for i in range(rivals.count):
            match = &rivals.matches[i]
            if match.end > (outermost[n_outermost - 1].end if n_outermost else match.start):
                if fits(work.marks, match.start, match.end):
                    outermost[n_outermost] = match
                    n_outermost += 1
        if n_outermost:
            match = <Match*>(pick(model, work, outermost, n_outermost))
            claim(work.marks, match.start, match.end)
            match.end = 0
    rivals.count, rivals.end = 0, 0


cdef const Match* pick(
    const Model* model, Work* work, const Match** matches, int n_matches
) noexcept nogil:
    """The match under which the model finds the best reading of the text around them all."""
    if n_matches == 1 or matches[0].end <= matches[1].start:
        return matches[0]
    cdef Py_ssize_t start = max(0, matches[0].start - MARGIN)
    cdef Py_ssize_t end = min(work.length, matches[n_matches - 1].end + MARGIN)
    cdef uint8_t saved[MAX_WORD_LENGTH + 1]
    cdef const Match* match
    cdef const Match* best = matches[0]
    cdef double score, best_score = -INFINITY
    cdef int i
    for i in range(n_matches):
        match = matches[i]
        memcpy(saved, work.marks + match.start, match.end - match.start + 1)
        claim(work.marks, match.start, match.end)
        score = best_cuts(model, work, start, end, True) + match.log_count * UNITS_PER_NAT / 8.0
        memcpy(work.marks + match.start, saved, match.end - match.start + 1)
        if score > best_score:
            best, best_score = match, score
    return best


cdef void split_removed(const Model* model, const Words* words, Work* work) noexcept nogil:
    """Split each word of the answer that the user has removed, and look at its parts again."""
    cdef Py_ssize_t start = 0, end
    cdef const uint32_t* chars
    while start < work.length:
        end = start + 1
        while not work.marks[end] & CUT:
            end += 1
        chars = work.chars + start
        if not (
            end - start <= MAX_WORD_LENGTH
            and find_entry(words, chars, end - start, hash_of(chars, end - start)).role == REMOVED
            and split_word(model, work, start, end)
        ):
            start = end


cdef bint split_word(
    const Model* model, Work* work, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    """Force the cut that the model minds least. False if the rules allow none."""
    cdef double score, best_score = -INFINITY
    cdef Py_ssize_t i, best = 0
    for i in range(start + 1, end):
        if not work.marks[i] & FIXED:
            work.marks[i] = SPLIT
            score = best_cuts(model, work, start, end, True)
            work.marks[i] = 0
            if score > best_score:
                best, best_score = i, score
    if best:
        work.marks[best] = SPLIT
        best_cuts(model, work, start, end, False)
    return best != 0
