"""Scores each step of a sentence: a sum of rows for every state, and the keys of its cells."""

from libc.math cimport INFINITY
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy, memset

from hmmc._native.table cimport find_slot, prefetch, slot_value
from hmmc._native.tagging.atoms cimport (
    GROUP, LISTED_COUNT, LISTED_TAG, SYMBOL, TOKEN, WORD, absorb, chain, describe, float_value,
    hash_text, hash_token, hash_word, tuple_item, tuple_length, word_of,
)
from hmmc._native.tagging.tables cimport (
    BEGINS_PHRASE, BOUNDARY, FREQUENT, HINT, OWN, ROW_BITS, WINDOW, Template, add_row, find, key_of,
)

cdef enum:
    MEMORY = 32 << 20  # for records, of which only the part in use is ever touched
    CACHE_LINE = 64
    INDEX_BITS = 17
    LONGEST_MATCH = 6  # longer matches count as this long


cdef int open_scorer(Scorer* scorer, const Model* model, float margin) except -1:
    """`scorer` is all zeros, and must be closed even if this fails."""
    scorer.model, scorer.margin = model, margin
    scorer.record_size = whole_lines(
        sizeof(Record) + model.n_atoms * sizeof(uint64_t)
        + (2 * model.reach + 1) * model.width * sizeof(float)
    )
    scorer.capacity = max(MEMORY // scorer.record_size, 2 * BLOCK)
    scorer.memory = malloc(scorer.capacity * scorer.record_size + CACHE_LINE)
    scorer.records = <char*>whole_lines(<size_t>scorer.memory)
    scorer.index = <uint32_t*>calloc(1 << INDEX_BITS, sizeof(uint32_t))
    scorer.sums = <float*>malloc(model.width * sizeof(float))
    scorer.chosen = <Choice*>malloc(model.width * sizeof(Choice))
    if not (scorer.memory and scorer.index and scorer.sums and scorer.chosen):
        raise MemoryError()
    add_record(scorer, NULL)  # number 0 stands for the space around a sentence
    return 0


cdef inline size_t whole_lines(size_t n_bytes) noexcept:
    return (n_bytes + CACHE_LINE - 1) // CACHE_LINE * CACHE_LINE


cdef void close_scorer(Scorer* scorer) noexcept:
    free(scorer.memory)
    free(scorer.index)
    free(scorer.sums)
    free(scorer.chosen)


cdef Step score_step(
    Scorer* scorer, PyObject** tokens, Py_ssize_t n_tokens, Py_ssize_t position
) noexcept nogil:
    """Positions come in order from 0. The last, n_tokens, can only take BOUNDARY."""
    cdef const Model* model = scorer.model
    cdef int i, slot = <size_t>position % BLOCK
    cdef Step step
    if slot == 0:
        load_block(scorer, tokens, n_tokens, position)
    cdef Record** records = &scorer.block[slot]
    for i in range(2 * REACH + 1):
        scorer.window[i] = atoms_of(records[i])
    scorer.window[MATCHES] = scorer.matches[slot]
    step.constant = records[REACH].constant
    step.likely, step.n_likely = records[REACH].likely, records[REACH].n_likely
    step.scores = row_of(model, records[REACH], REACH)
    if position == n_tokens:
        scorer.chosen[0] = Choice(BOUNDARY, 0)
        step.likely, step.n_likely, step.constant = scorer.chosen, 1, 0
    elif not step.n_likely:
        add_context(scorer, records)
        step.scores, step.likely = scorer.sums, scorer.chosen
        step.n_likely = choose(scorer, scorer.sums)
    return step


cdef void choose_all(Scorer* scorer, Step* step) noexcept nogil:
    cdef int state
    for state in range(1, scorer.model.n_states):
        scorer.chosen[state - 1] = Choice(state, step.scores[state])
    step.likely, step.n_likely = scorer.chosen, scorer.model.n_states - 1


cdef inline uint64_t* atoms_of(Record* record) noexcept nogil:
    return <uint64_t*>(record + 1)


cdef inline float* row_of(const Model* model, Record* record, int source) noexcept nogil:
    """What the token adds to a step that sees it at this place in the window."""
    return <float*>(atoms_of(record) + model.n_atoms) + (source - REACH + model.reach) * model.width


cdef inline Record* record_at(Scorer* scorer, Py_ssize_t number) noexcept nogil:
    return <Record*>(scorer.records + number * scorer.record_size)


cdef inline void add_context(Scorer* scorer, Record** records) noexcept nogil:
    cdef const Model* model = scorer.model
    cdef const uint64_t* slots[MAX_TEMPLATES]
    cdef uint64_t* keys = scorer.keys[WINDOW]
    cdef const float* rows[2 * REACH + 1]
    cdef float* sums = scorer.sums
    cdef int i, source
    for i in range(model.n_templates[WINDOW]):
        keys[i] = key_of(&model.templates[WINDOW][i], scorer.window) >> ROW_BITS
        slots[i] = find_slot(&model.rows, keys[i])
        prefetch(slots[i])
    if model.reach == REACH:
        for source in range(2 * REACH + 1):
            rows[source] = row_of(model, records[source], source)
        for i in range(model.width):
            sums[i] = rows[0][i] + rows[1][i] + rows[2][i] + rows[3][i] + rows[4][i]
    else:
        memcpy(sums, row_of(model, records[REACH], REACH), model.width * sizeof(float))
    for i in range(model.n_templates[WINDOW]):
        add_row(model, slot_value(&model.rows, slots[i][0], keys[i]), 1, sums)


cdef inline int choose(Scorer* scorer, const float* scores) noexcept nogil:
    """List in `chosen` the states within the margin of the best."""
    cdef float[4] best = [-INFINITY, -INFINITY, -INFINITY, -INFINITY]
    cdef Choice* chosen = scorer.chosen
    cdef int i, lane, n_chosen = 0
    for i in range(0, scorer.model.width, 4):
        for lane in range(4):
            best[lane] = max(best[lane], scores[i + lane])
    cdef float floor = max(max(best[0], best[1]), max(best[2], best[3])) - scorer.margin
    for i in range(1, scorer.model.n_states):
        chosen[n_chosen] = Choice(i, scores[i])
        n_chosen += scores[i] >= floor
    return n_chosen


cdef void load_block(
    Scorer* scorer, PyObject** tokens, Py_ssize_t n_tokens, Py_ssize_t start
) noexcept nogil:
    cdef uint64_t hashes[BLOCK + 2 * REACH]
    cdef Py_ssize_t i, origin = start - REACH
    cdef Py_ssize_t first = max(origin, 0), end = min(start + BLOCK + REACH, n_tokens)
    if scorer.n_records + BLOCK + 2 * REACH > scorer.capacity:
        memset(scorer.index, 0, sizeof(uint32_t) << INDEX_BITS)
        scorer.n_records = 1
    for i in range(min(n_tokens - start + 1, BLOCK) + 2 * REACH):
        scorer.block[i] = record_at(scorer, 0)
    if not scorer.model.n_fields:
        for i in range(first, end):
            scorer.block[i - origin] = add_record(scorer, tokens[i])
        return
    for i in range(first, end):
        hashes[i - origin] = hash_token(tokens[i])
        prefetch(scorer.index + (hashes[i - origin] >> (64 - INDEX_BITS)))
    for i in range(first, end):
        prefetch(record_at(scorer, scorer.index[hashes[i - origin] >> (64 - INDEX_BITS)]))
    for i in range(first, end):
        scorer.block[i - origin] = recall(scorer, tokens[i], hashes[i - origin])
    if scorer.model.longest_phrase > 1:
        match_phrases(scorer, tokens, n_tokens, start)


cdef inline Record* recall(Scorer* scorer, PyObject* token, uint64_t hashed) noexcept nogil:
    """Two neighbouring places of the index can hold a token, and the newer comer has the first."""
    cdef size_t place = hashed >> (64 - INDEX_BITS)
    cdef Record* record = record_at(scorer, scorer.index[place])
    if atoms_of(record)[TOKEN] == hashed:
        return record
    record = record_at(scorer, scorer.index[place ^ 1])
    if atoms_of(record)[TOKEN] == hashed:
        return record
    if scorer.index[place]:
        scorer.index[place ^ 1] = scorer.index[place]
    scorer.index[place] = <uint32_t>scorer.n_records
    return add_record(scorer, token)


cdef Record* add_record(Scorer* scorer, PyObject* token) noexcept nogil:
    cdef const Model* model = scorer.model
    cdef Record* record = record_at(scorer, scorer.n_records)
    cdef float* scores = row_of(model, record, REACH)
    cdef uint32_t familiarity = 0
    cdef int state
    scorer.n_records += 1
    memset(record, 0, scorer.record_size)
    if token and model.n_fields:
        familiarity = fill_atoms(model, token, atoms_of(record))
    elif token:
        add_user_features(model, token, scores)
    add_own_rows(model, record, familiarity != 0)
    record.constant, scores[BOUNDARY] = scores[BOUNDARY], -INFINITY
    for state in range(model.n_states, model.width):
        scores[state] = -INFINITY
    if not model.reach and not model.n_templates[WINDOW]:
        shortlist(scorer, record)
    return record


cdef void shortlist(Scorer* scorer, Record* record) noexcept nogil:
    """Choose the likely states for good, in a model whose rows ignore the neighbours."""
    cdef const Model* model = scorer.model
    cdef const uint64_t* window[2 * REACH + 1]
    cdef const float* scores = row_of(model, record, REACH)
    cdef int i, n_likely
    for i in range(2 * REACH + 1):
        window[i] = atoms_of(record)
    memcpy(scorer.sums, scores, model.width * sizeof(float))
    for i in range(model.n_templates[HINT]):
        add_row(model, find(&model.rows, key_of(&model.templates[HINT][i], window)), 1, scorer.sums)
    n_likely = choose(scorer, scorer.sums)
    record.n_likely = n_likely if n_likely <= SHORTLIST else 0
    for i in range(record.n_likely):
        record.likely[i] = Choice(scorer.chosen[i].state, scores[scorer.chosen[i].state])


cdef uint32_t fill_atoms(const Model* model, PyObject* token, uint64_t* atoms) noexcept nogil:
    """Returns the token's value in `tokens`."""
    describe(token, atoms)
    cdef uint32_t familiarity = find(&model.tokens, atoms[TOKEN])
    cdef uint32_t listed = find(&model.lexicon, chain(0, atoms[WORD]))
    atoms[SYMBOL] = atoms[TOKEN] if familiarity & FREQUENT else atoms[GROUP]
    atoms[LISTED_TAG], atoms[LISTED_COUNT] = absorb(0, listed >> 5), absorb(1, listed >> 1 & 15)
    return familiarity


cdef void add_own_rows(const Model* model, Record* record, bint is_known) noexcept nogil:
    cdef const uint64_t* window[2 * REACH + 1]
    cdef uint32_t rows[MAX_TEMPLATES]
    cdef const Template* templates = model.templates[OWN]
    cdef int i
    for i in range(2 * REACH + 1):
        window[i] = atoms_of(record)
    for i in range(model.n_templates[OWN]):
        rows[i] = find(&model.rows, key_of(&templates[i], window))
        prefetch(model.entries + rows[i])
    for i in range(model.n_templates[OWN]):
        if not (is_known and templates[i].skips_known):
            add_row(model, rows[i], 1, row_of(model, record, templates[i].sources[0]))


cdef void add_user_features(const Model* model, PyObject* pairs, float* scores) noexcept nogil:
    cdef PyObject* pair
    cdef Py_ssize_t i
    for i in range(tuple_length(pairs)):
        pair = tuple_item(pairs, i)
        add_row(
            model, find(&model.rows, hash_text(0, tuple_item(pair, 0))),
            <float>float_value(tuple_item(pair, 1)), scores,
        )


cdef void match_phrases(
    Scorer* scorer, PyObject** tokens, Py_ssize_t n_tokens, Py_ssize_t start
) noexcept nogil:
    """Note the longest listed phrase that starts at, passes through and ends at each token."""
    cdef const Model* model = scorer.model
    cdef Py_ssize_t first, last, i, end = min(start + BLOCK, n_tokens)
    cdef uint64_t key, match
    cdef uint64_t* noted
    cdef uint32_t listed
    memset(scorer.matches, 0, min(n_tokens - start + 1, BLOCK) * sizeof(scorer.matches[0]))
    for first in range(max(0, start - model.longest_phrase + 1), end):
        key = chain(0, word_at(scorer, tokens, start, first))
        for last in range(first + 1, min(first + model.longest_phrase, n_tokens)):
            key = chain(key, word_at(scorer, tokens, start, last))
            listed = find(&model.lexicon, key)
            if listed >> 5:
                match = <uint64_t>min(last - first + 1, LONGEST_MATCH) << ROW_BITS | listed >> 5
                for i in range(max(first, start), min(last + 1, end)):
                    noted = &scorer.matches[i - start][(i > first) + (i == last)]
                    noted[0] = max(noted[0], match)
            if not listed & BEGINS_PHRASE:
                break


cdef inline uint64_t word_at(
    Scorer* scorer, PyObject** tokens, Py_ssize_t start, Py_ssize_t position
) noexcept nogil:
    if start <= position < start + BLOCK:
        return atoms_of(scorer.block[position - start + REACH])[WORD]
    return hash_word(word_of(tokens[position]))
