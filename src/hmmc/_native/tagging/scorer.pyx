"""Scores the steps of a sentence, a block at a time: a sum of rows for every state."""

from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy, memset

from hmmc._native.lanes cimport floats_add
from hmmc._native.table cimport prefetch
from hmmc._native.tagging.atoms cimport (
    GROUP, LISTED_COUNT, LISTED_TAG, SYMBOL, TOKEN, WORD, absorb, chain, describe, float_value,
    hash_text, hash_token, tuple_item, tuple_length,
)
from hmmc._native.tagging.lookups cimport N_SPREAD, enqueue, flush
from hmmc._native.tagging.phrases cimport match_phrases
from hmmc._native.tagging.tables cimport (
    BOUNDARY, FREQUENT, HINT, OWN, TAG_SHIFT, WINDOW, Template, add_row, find,
)

cdef enum:
    MEMORY = 32 << 20  # for records, of which only the part in use is ever touched
    CACHE_LINE = 64
    INDEX_BITS = 17


cdef int open_scorer(Scorer* scorer, const Model* model, float beam) except -1:
    """`scorer` is all zeros, and must be closed even if this fails."""
    scorer.model, scorer.beam = model, beam
    scorer.queue.model = model
    scorer.queue.spread = <float*>calloc(N_SPREAD * model.width, sizeof(float))
    scorer.record_size = whole_lines(
        sizeof(Record) + model.n_atoms * sizeof(uint64_t)
        + (2 * model.reach + 1) * model.width * sizeof(float)
    )
    scorer.capacity = max(MEMORY // scorer.record_size, 2 * BLOCK)
    scorer.memory = malloc(scorer.capacity * scorer.record_size + CACHE_LINE)
    scorer.records = <char*>whole_lines(<size_t>scorer.memory)
    scorer.index = <uint32_t*>calloc(1 << INDEX_BITS, sizeof(uint32_t))
    scorer.sums = <float*>malloc(BLOCK * model.width * sizeof(float))
    scorer.chosen = <uint16_t*>malloc(model.width * sizeof(uint16_t))
    if not (
        scorer.memory and scorer.index and scorer.sums and scorer.chosen and scorer.queue.spread
    ):
        raise MemoryError()
    add_record(scorer, NULL)  # number 0 stands for the space around a sentence
    finish_records(scorer, 0)
    return 0


cdef inline size_t whole_lines(size_t n_bytes) noexcept:
    return (n_bytes + CACHE_LINE - 1) // CACHE_LINE * CACHE_LINE


cdef void close_scorer(Scorer* scorer) noexcept:
    free(scorer.memory)
    free(scorer.index)
    free(scorer.sums)
    free(scorer.queue.spread)
    free(scorer.chosen)


cdef void load_block(
    Scorer* scorer, PyObject** tokens, Py_ssize_t n_tokens, Py_ssize_t start
) noexcept nogil:
    cdef const Model* model = scorer.model
    cdef int step, n_steps = <int>min(n_tokens - start, BLOCK)
    find_records(scorer, tokens, n_tokens, start)
    if model.longest_phrase > 1:
        match_phrases(model, tokens, n_tokens, start, scorer.matches)
    for step in range(n_steps):
        if sees_neighbours(model):
            scorer.scores[step] = add_context(scorer, step)
        else:
            scorer.scores[step] = row_of(model, scorer.block[step + REACH], REACH)
    flush(&scorer.queue)


cdef inline bint sees_neighbours(const Model* model) noexcept nogil:
    return model.reach or model.n_templates[WINDOW]


cdef inline float* row_of(const Model* model, Record* record, int source) noexcept nogil:
    """What the token adds to a step that sees it at this place in the window."""
    return <float*>(atoms_of(record) + model.n_atoms) + (source - REACH + model.reach) * model.width


cdef inline Record* record_at(Scorer* scorer, Py_ssize_t number) noexcept nogil:
    return <Record*>(scorer.records + number * scorer.record_size)


cdef inline float* add_context(Scorer* scorer, int step) noexcept nogil:
    cdef const Model* model = scorer.model
    cdef const float* rows[2 * REACH + 1]
    cdef int i, source, width = model.width
    cdef float* sums = scorer.sums + step * width
    cdef Floats total
    if model.reach:
        for source in range(2 * REACH + 1):
            rows[source] = row_of(model, scorer.block[step + source], source)
        for i in range(0, width, 4):
            total = floats_load(rows[0] + i)
            for source in range(1, 2 * REACH + 1):
                total = floats_add(total, floats_load(rows[source] + i))
            floats_store(sums + i, total)
    else:
        memcpy(sums, row_of(model, scorer.block[step + REACH], REACH), width * sizeof(float))
    move_window(scorer, step)
    for i in range(model.n_templates[WINDOW]):
        enqueue(&scorer.queue, key_of(&model.templates[WINDOW][i], scorer.window), 1, sums)
    return sums


cdef void find_records(
    Scorer* scorer, PyObject** tokens, Py_ssize_t n_tokens, Py_ssize_t start
) noexcept nogil:
    cdef uint64_t hashes[BLOCK + 2 * REACH]
    cdef Py_ssize_t i, origin = start - REACH
    cdef Py_ssize_t first = max(origin, 0), end = min(start + BLOCK + REACH, n_tokens)
    if scorer.n_records + BLOCK + 2 * REACH > scorer.capacity:
        memset(scorer.index, 0, sizeof(uint32_t) << INDEX_BITS)
        scorer.n_records = 1
    cdef Py_ssize_t first_new = scorer.n_records
    for i in range(min(n_tokens - start + 1, BLOCK) + 2 * REACH):
        scorer.block[i] = record_at(scorer, 0)
    if scorer.model.n_fields:
        for i in range(first, end):
            prefetch(<char*>tokens[i] + 16)  # a str's length, and then its characters
            prefetch(<char*>tokens[i] + 56)
        for i in range(first, end):
            hashes[i - origin] = hash_token(tokens[i])
            prefetch(scorer.index + (hashes[i - origin] >> (64 - INDEX_BITS)))
        for i in range(first, end):
            prefetch_record(scorer, scorer.index[hashes[i - origin] >> (64 - INDEX_BITS)])
        for i in range(first, end):
            scorer.block[i - origin] = recall(scorer, tokens[i], hashes[i - origin])
    else:
        for i in range(first, end):
            scorer.block[i - origin] = add_record(scorer, tokens[i])
    finish_records(scorer, first_new)


cdef inline void prefetch_record(Scorer* scorer, Py_ssize_t number) noexcept nogil:
    cdef Py_ssize_t offset, n_bytes = scorer.record_size if scorer.model.reach else CACHE_LINE
    for offset in range(0, n_bytes, 64):
        prefetch(<char*>record_at(scorer, number) + offset)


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
    """Its rows are not there until `finish_records`."""
    cdef const Model* model = scorer.model
    cdef Record* record = record_at(scorer, scorer.n_records)
    cdef const Template* template
    cdef bint is_known = False
    cdef int i
    scorer.n_records += 1
    memset(record, 0, scorer.record_size)
    if token and model.n_fields:
        is_known = fill_atoms(model, token, atoms_of(record))
    elif token:
        add_user_features(scorer, token, row_of(model, record, REACH))
    show_alone(scorer, record)
    for i in range(model.n_templates[OWN]):
        template = &model.templates[OWN][i]
        if not (is_known and template.skips_known):
            enqueue(
                &scorer.queue, key_of(template, scorer.window), 1,
                row_of(model, record, template.sources[0]),
            )
    return record


cdef inline void show_alone(Scorer* scorer, Record* record) noexcept nogil:
    """A template of one token finds this one, wherever it looks."""
    cdef int i
    for i in range(2 * REACH + 1):
        scorer.window[i] = atoms_of(record)


cdef void finish_records(Scorer* scorer, Py_ssize_t first) noexcept nogil:
    cdef const Model* model = scorer.model
    cdef Py_ssize_t number, state
    cdef Record* record
    cdef float* scores
    flush(&scorer.queue)
    for number in range(first, scorer.n_records):
        record = record_at(scorer, number)
        scores = row_of(model, record, REACH)
        record.constant, scores[BOUNDARY] = scores[BOUNDARY], -INFINITY
        for state in range(model.n_states, model.width):
            scores[state] = -INFINITY
        if model.has_cells and not sees_neighbours(model):
            shortlist(scorer, record)


cdef void shortlist(Scorer* scorer, Record* record) noexcept nogil:
    """Choose the likely states for good, in a model whose rows ignore the neighbours."""
    cdef const Model* model = scorer.model
    cdef const float* scores = row_of(model, record, REACH)
    cdef uint64_t key
    cdef int i, n_likely
    show_alone(scorer, record)
    memcpy(scorer.sums, scores, model.width * sizeof(float))
    for i in range(model.n_templates[HINT]):
        key = key_of(&model.templates[HINT][i], scorer.window)
        add_row(model, find(&model.rows, key), 1, scorer.sums)
    n_likely = choose(scorer, scorer.sums, highest(scorer.sums, model.width) - scorer.beam)
    record.n_likely = n_likely if n_likely <= SHORTLIST else 0
    for i in range(record.n_likely):
        record.likely[i] = Choice(scorer.chosen[i], scores[scorer.chosen[i]])


cdef bint fill_atoms(const Model* model, PyObject* token, uint64_t* atoms) noexcept nogil:
    """Returns whether training saw the token."""
    describe(token, atoms)
    cdef uint32_t familiarity = find(&model.tokens, atoms[TOKEN])
    cdef uint32_t listed = find(&model.lexicon, chain(0, atoms[WORD]))
    atoms[SYMBOL] = atoms[TOKEN] if familiarity & FREQUENT else atoms[GROUP]
    atoms[LISTED_TAG] = absorb(0, listed >> TAG_SHIFT)
    atoms[LISTED_COUNT] = absorb(1, listed % (1 << TAG_SHIFT) >> 1)
    return familiarity != 0


cdef void add_user_features(Scorer* scorer, PyObject* pairs, float* scores) noexcept nogil:
    cdef PyObject* pair
    cdef Py_ssize_t i
    for i in range(tuple_length(pairs)):
        pair = tuple_item(pairs, i)
        enqueue(
            &scorer.queue, hash_text(0, tuple_item(pair, 0)),
            <float>float_value(tuple_item(pair, 1)), scores,
        )
