"""Finds the rows whose sum scores each step of a text."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy, memset

from hmmc._native.segmenting.characters cimport (
    BMP_SIZE, EMOJI, PLAIN, SPACE, SYMBOL, bmp_classes, class_of, fold,
)
from hmmc._native.table cimport find_pilot, open_table, place, prefetch, scramble, slot_value


cdef enum:
    NUMBER_MASK = (1 << SYMBOL_BITS) - 1
    MAX_ROW_BITS = 64 - 3 * SYMBOL_BITS

LAYOUT = {
    "symbol_bits": SYMBOL_BITS,
    "row_bits": MAX_ROW_BITS,
    "n_zero_rows": N_ZERO_ROWS,
    "shape_rows": SHAPE_ROWS,
    "n_shapes": N_SHAPES,
    "units_per_nat": UNITS_PER_NAT,
}


cdef class Scorer:
    """Owns a model's arrays, and checks once that no lookup can leave them."""

    def __cinit__(
        self, const uint32_t[::1] alphabet not None, const uint16_t[::1] symbols not None,
        const uint32_t[::1] unigrams not None, list tables not None,
        const int16_t[::1] rows not None, int n_edges, bint wide,
    ):
        if n_edges not in (16, 64) or len(tables) > 2:
            raise ValueError("its rows have an impossible shape")
        cdef Py_ssize_t i, n_symbols = symbols.shape[0]
        cdef Py_ssize_t n_first_rows = rows.shape[0] // n_edges - (N_ZERO_ROWS - 1)
        if n_first_rows + N_ZERO_ROWS - 1 < SHAPE_ROWS + (N_SHAPES if wide else 0):
            raise ValueError("it has too few rows")
        if not (
            alphabet.shape[0] + N_RESERVED == n_symbols == unigrams.shape[0] <= 1 << SYMBOL_BITS
        ):
            raise ValueError("its alphabet has an impossible size")
        for i in range(n_symbols):
            if symbols[i] & NUMBER_MASK != i or unigrams[i] >= n_first_rows:
                raise ValueError("its alphabet points outside its rows")
        for i, (pilots, slots) in enumerate(tables):
            open_table(
                &self.model.tables[i], pilots, slots, MAX_ROW_BITS,
                min(n_first_rows, 1 << MAX_ROW_BITS),
            )
        self.arrays = alphabet, symbols, unigrams, list(tables), rows
        self.model.alphabet, self.model.symbols = &alphabet[0], &symbols[0]
        self.model.n_symbols, self.model.unigrams = n_symbols, &unigrams[0]
        self.model.n_tables, self.model.rows = len(tables), &rows[0]
        self.model.n_edges, self.model.wide = n_edges, wide
        self.bmp_symbols = bytearray(BMP_SIZE * sizeof(uint16_t))
        self.model.bmp_symbols = map_bmp(&self.model, <uint16_t*><char*>self.bmp_symbols)


cdef const uint16_t* map_bmp(const Model* model, uint16_t* symbols) noexcept nogil:
    cdef const uint8_t* classes = bmp_classes()
    cdef Py_ssize_t i
    for i in range(BMP_SIZE):
        symbols[i] = model.symbols[UNKNOWN]
        if classes[i] != PLAIN or i >= 0xFF00:
            symbols[i] = symbol_of(model, <uint32_t>i)
    for i in range(N_RESERVED, model.n_symbols):
        if model.alphabet[i - N_RESERVED] < BMP_SIZE:
            symbols[model.alphabet[i - N_RESERVED]] = model.symbols[i]
    return symbols


cdef uint16_t symbol_of(const Model* model, uint32_t code) noexcept nogil:
    cdef uint32_t folded = fold(code)
    cdef uint8_t kind = class_of(folded)
    if kind == SPACE:
        return model.symbols[EDGE]
    cdef Py_ssize_t low = N_RESERVED, high = model.n_symbols, middle
    while low < high:
        middle = (low + high) // 2
        if model.alphabet[middle - N_RESERVED] == folded:
            return model.symbols[middle]
        if model.alphabet[middle - N_RESERVED] < folded:
            low = middle + 1
        else:
            high = middle
    return model.symbols[UNKNOWN_PUNCTUATION if kind == SYMBOL or kind == EMOJI else UNKNOWN]


cdef void read_symbols(const Model* model, Work* work) noexcept nogil:
    cdef const uint8_t* class_table = bmp_classes()
    cdef const uint16_t* symbol_table = model.bmp_symbols
    cdef const uint32_t* chars = work.chars
    cdef uint8_t* classes = work.classes
    cdef uint16_t* symbols = work.symbols
    cdef Py_ssize_t i
    cdef uint32_t code
    for i in range(work.length):
        code = chars[i]
        if code < BMP_SIZE:
            classes[i], symbols[i] = class_table[code], symbol_table[code]
        else:
            classes[i], symbols[i] = class_of(code), symbol_of(model, code)


cdef void find_terms(
    const Model* model, const Work* work, Py_ssize_t start, Py_ssize_t end, Py_ssize_t first,
    int n_steps, Terms* terms,
) noexcept nogil:
    """The rows of steps `first` onwards, with the span from `start` to `end` as a sentence.

    Step `first + i` is at index i + 2, after the two steps whose n-grams a wide model reads again.
    """
    cdef uint16_t padded[BLOCK + 4]
    cdef const uint16_t* window = padded + 2
    cdef Py_ssize_t low = max(start, first - 2), high = min(end, first + n_steps)
    cdef int i, n_places = n_steps + 2
    for i in range(4):
        padded[i] = model.symbols[EDGE]
    padded[n_steps + 3] = model.symbols[EDGE]
    memcpy(padded + 4 + low - first, work.symbols + low, (high - low) * sizeof(uint16_t))

    for i in range(n_places):
        terms.rows[UNIGRAM][i] = model.unigrams[window[i] & NUMBER_MASK]
    find_ngrams(model, window, n_places, terms)
    for i in range(n_places):
        terms.rows[HINT][i] = 0
    if work.hints != NULL:
        for i in range(high - first):
            terms.rows[HINT][i + 2] = HINT_ROWS + work.hints[first + i]
    if model.wide:
        for i in range(2, n_places):
            terms.rows[LAST_UNIGRAM][i] = terms.rows[UNIGRAM][i - 1] + 1
            terms.rows[FIRST_UNIGRAM][i] = terms.rows[UNIGRAM][i - 2] + 2
            terms.rows[LAST_BIGRAM][i] = terms.rows[BIGRAM][i - 1] + 1
            terms.rows[SHAPE][i] = SHAPE_ROWS + shape_of(window[i - 2], window[i - 1], window[i])


cdef inline void find_ngrams(
    const Model* model, const uint16_t* window, int n_places, Terms* terms
) noexcept nogil:
    # Each pass starts the loads that the next one needs, so that cache misses overlap.
    cdef uint64_t keys[2][BLOCK + 2]
    cdef uint64_t hashes[2][BLOCK + 2]
    cdef uint32_t places[2][BLOCK + 2]
    cdef Table table
    cdef const int16_t* rows = model.rows
    cdef size_t n_edges = model.n_edges
    cdef uint32_t row
    cdef int i, n
    for i in range(n_places):
        keys[0][i] = (window[i - 1] & NUMBER_MASK) << SYMBOL_BITS | window[i] & NUMBER_MASK
        keys[1][i] = <uint64_t>(window[i - 2] & NUMBER_MASK) << 2 * SYMBOL_BITS | keys[0][i]
    for n in range(model.n_tables):
        table = model.tables[n]
        for i in range(1 + n, n_places):
            hashes[n][i] = scramble(keys[n][i])
            places[n][i] = find_pilot(&table, hashes[n][i])[0]
    for n in range(model.n_tables):
        table = model.tables[n]
        for i in range(1 + n, n_places):
            places[n][i] = place(hashes[n][i], places[n][i], table.n_slots)
            prefetch(table.slots + places[n][i])
    for n in range(model.n_tables):
        table = model.tables[n]
        for i in range(1 + n, n_places):
            row = slot_value(&table, table.slots[places[n][i]], keys[n][i])
            terms.rows[BIGRAM + n][i] = row
            prefetch(rows + row * n_edges)
    for n in range(model.n_tables, 2):
        memset(terms.rows[BIGRAM + n], 0, n_places * sizeof(uint32_t))


cdef inline uint32_t shape_of(uint16_t first, uint16_t last, uint16_t this) noexcept nogil:
    """The three symbols' shapes, and whether the newest repeats another."""
    return (
        (this == first) << 7 | (this == last) << 6
        | (first >> SYMBOL_BITS) << 4 | (last >> SYMBOL_BITS) << 2 | this >> SYMBOL_BITS
    )
