from libc.stdint cimport uint8_t, uint32_t, uint64_t


cdef enum:
    MAX_WORD_LENGTH = 255
    MAX_EXACT_LENGTH = 3  # up to here, no two words share a key
    N_SINGLES = 4096

cdef enum:  # what a segmenter does with a listed word
    FORCED = 1
    EVIDENCE = 2
    REMOVED = 4


# A key's bits in its cell of a filter, before they are turned to a place of its own.
cdef enum:
    PRESENT = 1
    WORD = PRESENT | 1 << 11 | 1 << 28
    PREFIX = PRESENT | 1 << 19


cdef struct Entry:
    uint64_t key
    uint32_t offset  # into Words.chars
    uint8_t length  # 0 in an empty slot
    uint8_t role
    uint8_t log_count  # in eighths of a nat


# A Bloom filter of words and their proper prefixes.
cdef struct Filter:
    uint64_t* cells
    int shift


cdef struct Words:
    Entry* entries  # open addressing
    int shift
    uint32_t* chars
    Filter pairs  # of two characters; small, as every place in a text is tried on it
    Filter longer
    uint8_t singles[N_SINGLES]  # by low bits: whether a character may be a word alone
    int roles  # every role that occurs


cdef class WordList:
    cdef Words words
    cdef Py_ssize_t n_entries, n_chars, entry_capacity, char_capacity
    cdef int n_readers
    cdef WordList copy(self, Py_ssize_t n_more_entries, Py_ssize_t n_more_chars)
    cdef WordList extended(self, list entries, int role)


cdef const Entry* find_entry(
    const Words* words, const uint32_t* chars, Py_ssize_t length, uint64_t key
) noexcept nogil
cdef const Entry* find_word(
    const Words* words, const uint32_t* chars, Py_ssize_t length
) noexcept nogil


cdef inline uint64_t extend_key(uint64_t key, uint32_t code) noexcept nogil:
    """Characters as the digits of a number, in an odd base so that long words overflow well."""
    return key * 0x1FF3D1 + code + 1


cdef inline uint64_t spread(uint64_t key) noexcept nogil:
    return key * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t* filter_cell(Filter filter, uint64_t key) noexcept nogil:
    return filter.cells + (spread(key) >> filter.shift)


cdef inline int filter_place(uint64_t key) noexcept nogil:
    return spread(key) >> 26 & 63


cdef inline uint64_t filter_bits(Filter filter, uint64_t key) noexcept nogil:
    """The key's cell, turned so that its bits can be tested against WORD and PREFIX."""
    cdef uint64_t cell = filter_cell(filter, key)[0]
    return cell >> filter_place(key) | cell << (-filter_place(key) & 63)
