"""A segmenter's own words: a growing hash table, behind a small filter of their prefixes."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.unicode cimport PyUnicode_AsUCS4
from libc.math cimport log1p
from libc.string cimport memcmp, memcpy

MAX_LENGTH = MAX_WORD_LENGTH
ROLES = {"forced": FORCED, "evidence": EVIDENCE, "removed": REMOVED}


cdef class WordList:
    def __cinit__(self, Py_ssize_t n_entries=0, Py_ssize_t n_chars=0):
        """Makes room for at least this many words and characters."""
        if n_chars >> 31:
            raise MemoryError("a segmenter's own words hold too many characters")
        self.words.entry_bits = (2 * n_entries + 8).bit_length()
        self.char_capacity = 1 << (n_chars + 64).bit_length()
        self.words.filter_bits = (4 * self.char_capacity - 1).bit_length()
        self.words.entries = <Entry*>PyMem_Calloc(<size_t>1 << self.words.entry_bits, sizeof(Entry))
        self.words.filter = <uint8_t*>PyMem_Calloc(<size_t>1 << self.words.filter_bits - 2, 1)
        self.words.chars = <uint32_t*>PyMem_Calloc(self.char_capacity, sizeof(uint32_t))
        if not (self.words.entries and self.words.filter and self.words.chars):
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.words.entries)
        PyMem_Free(self.words.filter)
        PyMem_Free(self.words.chars)

    cdef WordList copy(self, Py_ssize_t n_more_entries, Py_ssize_t n_more_chars):
        cdef WordList other = WordList(self.n_entries + n_more_entries, self.n_chars + n_more_chars)
        cdef Entry entry
        cdef Py_ssize_t i
        for i in range(<Py_ssize_t>1 << self.words.entry_bits):
            entry = self.words.entries[i]
            if entry.length:
                memcpy(
                    other.words.chars + other.n_chars, self.words.chars + entry.offset,
                    entry.length * sizeof(uint32_t),
                )
                insert(other, entry)
        return other

    cdef WordList extended(self, list entries, int role):
        """This list with checked (word, count, tag) entries added, in place if nobody reads it."""
        cdef Py_ssize_t n_chars = sum([len(<str?>item[0]) for item in entries])
        cdef WordList target = self
        if (
            self.n_readers
            or 2 * (self.n_entries + len(entries)) > <Py_ssize_t>1 << self.words.entry_bits
            or self.n_chars + n_chars > self.char_capacity
        ):
            target = self.copy(len(entries), n_chars)
        cdef Entry entry
        for word, count, _ in entries:
            if not 0 < len(word) <= MAX_WORD_LENGTH:
                raise ValueError(f"a word has an impossible length, {len(word)}")
            entry.length, entry.role = len(word), role
            entry.log_count = <uint8_t>(8 * log1p(max(0, min(count or 0, 10**13))))
            PyUnicode_AsUCS4(word, <Py_UCS4*>target.words.chars + target.n_chars, entry.length, 0)
            insert(target, entry)
        return target


cdef void insert(WordList target, Entry entry) noexcept:
    """Add or change the word that lies just past the used characters."""
    cdef Words* words = &target.words
    cdef const uint32_t* chars = words.chars + target.n_chars
    cdef uint64_t hashed = 0, cell
    cdef int i
    for i in range(entry.length):
        hashed = extend_hash(hashed, chars[i])
        cell = hashed >> (64 - words.filter_bits)
        words.filter[cell >> 2] |= (
            (MAY_BE_PREFIX if i + 1 < entry.length else MAY_BE_WORD) << 2 * (cell & 3)
        )
    cdef Entry* slot = <Entry*>find_entry(words, chars, entry.length, hashed)
    entry.offset, entry.check = slot.offset, <uint8_t>(hashed >> 24)
    if not slot.length:
        entry.offset = <uint32_t>target.n_chars
        target.n_chars += entry.length
        target.n_entries += 1
    slot[0] = entry
    words.roles |= entry.role


cdef const Entry* find_entry(
    const Words* words, const uint32_t* chars, Py_ssize_t length, uint64_t hashed
) noexcept nogil:
    """The word's entry, or else the empty one where it belongs."""
    cdef size_t place = hashed >> (64 - words.entry_bits)
    cdef const Entry* entry = words.entries + place
    while entry.length and not (
        entry.length == length
        and entry.check == <uint8_t>(hashed >> 24)
        and memcmp(words.chars + entry.offset, chars, length * sizeof(uint32_t)) == 0
    ):
        place = (place + 1) & ((<size_t>1 << words.entry_bits) - 1)
        entry = words.entries + place
    return entry
