"""A segmenter's own words: a growing hash table, behind filters of the words and their prefixes."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.unicode cimport PyUnicode_AsUCS4
from libc.math cimport log1p
from libc.string cimport memcmp, memcpy

MAX_LENGTH = MAX_WORD_LENGTH
ROLES = {"forced": FORCED, "evidence": EVIDENCE, "removed": REMOVED}


cdef class WordList:
    def __cinit__(self, n_entries=0, n_chars=0):
        """Makes room for at least this many words and characters."""
        if n_chars >> 31:
            raise MemoryError("a segmenter's own words hold too many characters")
        entry_bits, char_bits = (3 * n_entries // 2 + 8).bit_length(), (n_chars + 256).bit_length()
        self.entry_capacity, self.char_capacity = (2 << entry_bits) // 3, 1 << char_bits
        self.words.entries = <Entry*>allocate(1 << entry_bits, sizeof(Entry))
        self.words.chars = <uint32_t*>allocate(1 << char_bits, sizeof(uint32_t))
        self.words.shift = 64 - entry_bits
        self.words.pairs = new_filter(max(entry_bits - 3, 4))
        self.words.longer = new_filter(char_bits - 4)

    def __dealloc__(self):
        PyMem_Free(self.words.entries)
        PyMem_Free(self.words.chars)
        PyMem_Free(self.words.pairs.cells)
        PyMem_Free(self.words.longer.cells)

    cdef WordList copy(self, Py_ssize_t n_more_entries, Py_ssize_t n_more_chars):
        cdef WordList other = WordList(self.n_entries + n_more_entries, self.n_chars + n_more_chars)
        cdef Entry entry
        cdef Py_ssize_t i
        for i in range(<Py_ssize_t>1 << 64 - self.words.shift):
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
            or self.n_entries + len(entries) > self.entry_capacity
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


cdef void* allocate(size_t n_items, size_t item_bytes) except NULL:
    cdef void* memory = PyMem_Calloc(n_items, item_bytes)
    if memory == NULL:
        raise MemoryError("no memory for a segmenter's own words")
    return memory


cdef Filter new_filter(int n_bits):
    return Filter(<uint64_t*>allocate(<size_t>1 << n_bits, sizeof(uint64_t)), 64 - n_bits)


cdef void insert(WordList target, Entry entry) noexcept:
    """Add or change the word that lies just past the used characters."""
    cdef Words* words = &target.words
    cdef const uint32_t* chars = words.chars + target.n_chars
    cdef uint64_t bits
    cdef int i, place
    entry.key = 0
    for i in range(entry.length):
        entry.key = extend_key(entry.key, chars[i])
        if i:
            bits, place = WORD if i + 1 == entry.length else PREFIX, filter_place(entry.key)
            filter_cell(words.longer if i > 1 else words.pairs, entry.key)[0] |= (
                bits << place | bits >> (-place & 63)
            )
    words.singles[chars[0] % N_SINGLES] |= entry.length == 1
    cdef Entry* slot = <Entry*>find_entry(words, chars, entry.length, entry.key)
    entry.offset = slot.offset
    if not slot.length:
        entry.offset = <uint32_t>target.n_chars
        target.n_chars += entry.length
        target.n_entries += 1
    slot[0] = entry
    words.roles |= entry.role


cdef const Entry* find_entry(
    const Words* words, const uint32_t* chars, Py_ssize_t length, uint64_t key
) noexcept nogil:
    """The word's entry, or else the empty one where it belongs."""
    cdef uint64_t place = spread(key) >> words.shift
    cdef const Entry* entry = words.entries + place
    while entry.length and not (
        entry.key == key
        and entry.length == length
        and (
            length <= MAX_EXACT_LENGTH
            or memcmp(words.chars + entry.offset, chars, length * sizeof(uint32_t)) == 0
        )
    ):
        place = (place + 1) << words.shift >> words.shift
        entry = words.entries + place
    return entry


cdef const Entry* find_word(
    const Words* words, const uint32_t* chars, Py_ssize_t length
) noexcept nogil:
    cdef uint64_t key = 0
    cdef Py_ssize_t i
    for i in range(length):
        key = extend_key(key, chars[i])
    return find_entry(words, chars, length, key)
