from libc.stdint cimport uint8_t, uint32_t, uint64_t


cdef enum:
    MAX_WORD_LENGTH = 255

cdef enum:  # what a segmenter does with a listed word
    FORCED = 1
    EVIDENCE = 2
    REMOVED = 4

cdef enum:  # what the filter says of a string, rarely in error
    MAY_BE_WORD = 1
    MAY_BE_PREFIX = 2


cdef struct Entry:
    uint32_t offset  # into Words.chars
    uint8_t length  # 0 in an empty slot
    uint8_t role
    uint8_t log_count  # in eighths of a nat
    uint8_t check  # a few bits of the hash, which spare most comparisons


cdef struct Words:
    Entry* entries  # open addressing
    int entry_bits
    uint8_t* filter  # four cells a byte
    int filter_bits
    uint32_t* chars
    int roles  # every role that occurs


cdef class WordList:
    cdef Words words
    cdef Py_ssize_t n_entries, n_chars, char_capacity
    cdef int n_readers
    cdef WordList copy(self, Py_ssize_t n_more_entries, Py_ssize_t n_more_chars)
    cdef WordList extended(self, list entries, int role)


cdef const Entry* find_entry(
    const Words* words, const uint32_t* chars, Py_ssize_t length, uint64_t hashed
) noexcept nogil


cdef inline uint64_t extend_hash(uint64_t hashed, uint32_t code) noexcept nogil:
    return ((hashed ^ hashed >> 32) + code + 1) * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t hash_of(const uint32_t* chars, Py_ssize_t length) noexcept nogil:
    cdef uint64_t hashed = 0
    cdef Py_ssize_t i
    for i in range(length):
        hashed = extend_hash(hashed, chars[i])
    return hashed


cdef inline int filter_cell(const Words* words, uint64_t hashed) noexcept nogil:
    cdef uint64_t cell = hashed >> (64 - words.filter_bits)
    return words.filter[cell >> 2] >> 2 * (cell & 3) & 3
