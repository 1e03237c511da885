"""Applies a segmenter's own words to a text: as constraints, as evidence, or as words to avoid."""

from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from hmmc._native.segmenting.scorer cimport BLOCK, UNITS_PER_NAT
from hmmc._native.segmenting.viterbi cimport best_cuts
from hmmc._native.segmenting.wordlist cimport (
    EVIDENCE, FORCED, MAX_WORD_LENGTH, N_SINGLES, PREFIX, PRESENT, REMOVED, WORD, Filter,
    extend_key, filter_bits, filter_cell, find_entry, find_word, spread,
)
from hmmc._native.segmenting.work cimport (
    CLAIMED, CUT, ENDS_LONG, ENDS_PAIR, ENDS_TRIPLE, FIXED, INSIDE_LONG, SPLIT, THIRD_OF_LONG,
    claim, holds_claimed_cut, is_joined,
)
from hmmc._native.table cimport prefetch


cdef enum:
    MAX_RIVALS = 16  # longer chains of overlapping words are settled piecemeal, in linear time
    MARGIN = 3  # characters on each side that the model sees when it picks among constraints
    MAX_ROUNDS = 8  # of decoding again around removed words


cdef struct Start:
    Py_ssize_t place
    uint64_t key  # of the characters read so far
    uint64_t lengths  # of the eight longest forced words here, a byte each, longest lowest


# A word that has passed the filter.
cdef struct Likely:
    Start* start
    uint64_t key
    int length


cdef struct Match:
    Py_ssize_t start
    Py_ssize_t end


# Overlapping matches, by start and then longest first, so a match follows any that contains it.
cdef struct Rivals:
    Match matches[MAX_RIVALS]
    int count
    Py_ssize_t end


cdef void mark_words(const Model* model, const Words* words, Work* work) noexcept nogil:
    cdef Rivals rivals
    cdef Start starts[BLOCK]
    cdef Py_ssize_t first = 0
    cdef int i, n_starts
    rivals.count, rivals.end = 0, 0
    while first < work.length:
        n_starts = find_starts(words, work, first, starts)
        find_words(words, work, starts, n_starts)
        for i in range(n_starts):
            enlist(model, words, work, starts[i].place, starts[i].lengths, &rivals)
        first += BLOCK
    settle(model, words, work, &rivals)


cdef inline int find_starts(
    const Words* words, const Work* work, Py_ssize_t first, Start* starts
) noexcept nogil:
    """The few places in a block where a word may start, found without a branch."""
    cdef const uint32_t* chars = work.chars + first
    cdef uint8_t passed[BLOCK]
    cdef Filter pairs = words.pairs
    cdef int i, n_starts = 0, n_places = <int>min(<Py_ssize_t>BLOCK, work.length - first)
    for i in range(n_places):
        passed[i] = words.singles[chars[i] % N_SINGLES] | PRESENT & filter_bits(
            pairs, extend_key(extend_key(0, chars[i]), chars[i + 1])
        )
    for i in range(n_places):
        starts[n_starts].place = first + i
        n_starts += passed[i]
    return n_starts


cdef inline void find_words(
    const Words* words, Work* work, Start* starts, int n_starts
) noexcept nogil:
    """All starts grow by a character at a time, so that their cache misses overlap."""
    cdef Start* growing[BLOCK]
    cdef Likely likely[2 * BLOCK]
    cdef Start* start
    cdef Filter filter = words.pairs
    cdef uint64_t bits
    cdef int i, n_growing = n_starts, n_kept, n_likely = 0, n_fetched = 0, length = 1
    for i in range(n_starts):
        growing[i] = start = &starts[i]
        start.key, start.lengths = extend_key(0, work.chars[start.place]), 0
        likely[n_likely] = Likely(start, start.key, 1)
        n_likely += words.singles[work.chars[start.place] % N_SINGLES]
        start.key = extend_key(start.key, work.chars[start.place + 1])
    while n_growing and length < MAX_WORD_LENGTH:
        length += 1
        n_growing -= growing[n_growing - 1].place + length > work.length
        if n_likely > BLOCK:
            record(words, work, likely, n_likely)
            n_likely, n_fetched = 0, 0
        n_kept = 0
        for i in range(n_growing):
            growing[n_kept] = start = growing[i]
            likely[n_likely] = Likely(start, start.key, length)
            bits = filter_bits(filter, start.key)
            n_likely += bits & WORD == WORD
            n_kept += bits & PREFIX == PREFIX
            start.key = extend_key(start.key, work.chars[start.place + length])
        for i in range(n_kept):
            prefetch(filter_cell(words.longer, growing[i].key))
        for i in range(n_fetched, n_likely):
            prefetch(words.entries + (spread(likely[i].key) >> words.shift))
        n_growing, n_fetched, filter = n_kept, n_likely, words.longer
    record(words, work, likely, n_likely)


cdef inline void record(
    const Words* words, Work* work, const Likely* likely, int n_likely
) noexcept nogil:
    cdef Start* start
    cdef int i, role
    for i in range(n_likely):
        start = likely[i].start
        role = find_entry(words, work.chars + start.place, likely[i].length, likely[i].key).role
        if role == FORCED:
            start.lengths = start.lengths << 8 | likely[i].length
        elif role == EVIDENCE:
            add_hints(work.hints + start.place, likely[i].length)


cdef inline void enlist(
    const Model* model, const Words* words, Work* work, Py_ssize_t start, uint64_t lengths,
    Rivals* rivals,
) noexcept nogil:
    cdef Py_ssize_t end
    while lengths:
        end = start + <Py_ssize_t>(lengths & 255)
        lengths >>= 8
        if start >= rivals.end or rivals.count == MAX_RIVALS:
            settle(model, words, work, rivals)
        rivals.matches[rivals.count] = Match(start, end)
        rivals.count += 1
        rivals.end = max(rivals.end, end)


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


cdef void settle(const Model* model, const Words* words, Work* work, Rivals* rivals) noexcept nogil:
    """Claim the best match until none fits. One inside another waits until that one has lost."""
    cdef const Match* outermost[MAX_RIVALS]
    cdef Match* match
    cdef int i, n_outermost, n_left = rivals.count
    while n_left:
        n_outermost = 0
        for i in range(rivals.count):
            match = &rivals.matches[i]
            if match.end > (outermost[n_outermost - 1].end if n_outermost else match.start):
                if fits(work.marks, match.start, match.end):
                    outermost[n_outermost] = match
                    n_outermost += 1
        if not n_outermost:
            break
        match = <Match*>pick(model, words, work, outermost, n_outermost)
        claim(work.marks, match.start, match.end)
        match.end = 0
        n_left -= 1
    rivals.count, rivals.end = 0, 0


cdef const Match* pick(
    const Model* model, const Words* words, Work* work, const Match** matches, int n_matches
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
        score = find_word(words, work.chars + match.start, match.end - match.start).log_count
        score = score * UNITS_PER_NAT / 8 + best_cuts(model, work, start, end, True)
        memcpy(work.marks + match.start, saved, match.end - match.start + 1)
        if score > best_score:
            best, best_score = match, score
    return best


cdef void split_removed(const Model* model, const Words* words, Work* work) noexcept nogil:
    """Force a cut into each removed word of the answer and decode again, until none is left.

    The answer thus stays the best path under its constraints, as probabilities need.
    """
    for _ in range(MAX_ROUNDS):
        if not force_cuts(model, words, work):
            return
        best_cuts(model, work, 0, work.length, False)
    # A cut may bring out another removed word without end. Holding the rest still stops that.
    cdef Py_ssize_t i
    while force_cuts(model, words, work):
        pass
    for i in range(work.length):
        work.marks[i] |= FIXED


cdef bint force_cuts(const Model* model, const Words* words, Work* work) noexcept nogil:
    """False if no removed word is left that the rules allow a cut in."""
    cdef Py_ssize_t start = 0, end, place
    cdef bint any_forced = False
    while start < work.length:
        end = start + 1
        while not work.marks[end] & CUT:
            end += 1
        if find_word(words, work.chars + start, end - start).role == REMOVED:
            place = cheapest_cut(model, work, start, end)
            if place:
                work.marks[place], any_forced = SPLIT | CLAIMED, True
        start = end
    return any_forced


cdef Py_ssize_t cheapest_cut(
    const Model* model, Work* work, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    """The place inside a word where the model minds a cut least, or 0 for none."""
    cdef Py_ssize_t low = max(0, start - MARGIN), high = min(work.length, end + MARGIN), i, best = 0
    cdef uint8_t saved[MAX_WORD_LENGTH + 2 * MARGIN]
    cdef double score, best_score = -INFINITY
    memcpy(saved, work.marks + low, high - low)
    for i in range(start + 1, end):
        if not work.marks[i] & FIXED:
            work.marks[i] = SPLIT
            score = best_cuts(model, work, low, high, True)
            memcpy(work.marks + low, saved, high - low)
            if score > best_score:
                best, best_score = i, score
    return best
