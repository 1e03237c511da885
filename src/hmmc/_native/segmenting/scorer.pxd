from libc.stdint cimport int16_t, uint16_t, uint32_t

from hmmc._native.segmenting.work cimport N_HINTS, Work
from hmmc._native.table cimport Table


# A symbol is a folded character's number in the model, with its shape in the two top bits.
cdef enum:
    SYMBOL_BITS = 14
    EDGE = 0  # whitespace, and whatever lies beyond a text's ends
    UNKNOWN = 1
    UNKNOWN_PUNCTUATION = 2
    N_RESERVED = 3

# Step t sees the characters t - 2, t - 1 and t. Its scores are a sum of one row for each term.
cdef enum:
    UNIGRAM  # the n-grams that end at t
    BIGRAM
    TRIGRAM
    HINT
    N_NARROW_TERMS
    LAST_UNIGRAM = N_NARROW_TERMS  # a wide model has rows for the rest of the window too
    FIRST_UNIGRAM
    LAST_BIGRAM
    SHAPE
    N_WIDE_TERMS

# Rows start with zeros, for what the model lacks. An n-gram's rows follow each other.
cdef enum:
    N_ZERO_ROWS = 3
    HINT_ROWS = N_ZERO_ROWS
    SHAPE_ROWS = HINT_ROWS + N_HINTS
    N_SHAPES = 256

cdef enum:
    BLOCK = 128  # steps scored at a time: enough to overlap cache misses, few enough for L1
    UNITS_PER_NAT = 64  # rows hold whole numbers


cdef struct Model:
    const uint16_t* bmp_symbols
    const uint32_t* alphabet  # the code points of the symbols after the reserved ones, ascending
    const uint16_t* symbols
    Py_ssize_t n_symbols
    const uint32_t* unigrams
    Table tables[2]  # bigrams and trigrams
    int n_tables
    const int16_t* rows
    int n_edges  # a row's length
    bint wide


cdef struct Terms:
    uint32_t rows[N_WIDE_TERMS][BLOCK + 2]


cdef class Scorer:
    cdef Model model
    cdef tuple arrays
    cdef bytearray bmp_symbols


cdef void read_symbols(const Model* model, Work* work) noexcept nogil
cdef void find_terms(
    const Model* model, const Work* work, Py_ssize_t start, Py_ssize_t end, Py_ssize_t first,
    int n_steps, Terms* terms,
) noexcept nogil
