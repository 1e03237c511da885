"""Segments many texts in parallel, and gives the answer in the form that the caller wants."""

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.unicode cimport PyUnicode_FromKindAndData, PyUnicode_READ
from cython.parallel cimport prange
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.stdlib cimport free, malloc

from hmmc._native.segmenting.characters cimport SPACE, bmp_classes
from hmmc._native.segmenting.decoder cimport Decoder
from hmmc._native.segmenting.pipeline cimport Text, find_ends, scratch_bytes, segment
from hmmc._native.segmenting.scorer cimport Model
from hmmc._native.segmenting.strings cimport make_words
from hmmc._native.segmenting.wordlist cimport WordList, Words
from hmmc._native.segmenting.work cimport CUT
from hmmc._native.threads cimport thread_count

from hmmc.errors import InputTypeError


cdef extern from "Python.h":
    int PyGC_Disable()
    int PyGC_Enable()


cdef enum:
    SHARD_CHARS = 8192
    SHARDS_PER_ROUND = 512  # Ctrl-C is heard between rounds


cdef struct Item:
    Text text
    uint8_t* marks


cdef class Batch:
    """The cuts of some texts, found on construction."""

    cdef tuple texts
    cdef list buffers
    cdef Item* items
    cdef int64_t* offsets  # the number of words before each text, and in all
    cdef Py_ssize_t* shards  # the first text of each, and the number of texts
    cdef Py_ssize_t n_shards, n_chars, longest
    cdef int n_threads

    def __cinit__(self, Decoder decoder not None, texts, n_threads):
        if isinstance(texts, str) or not hasattr(texts, "__iter__"):
            raise InputTypeError(f"texts must be a list of str, not a {type(texts).__name__}")
        # A copy, as another thread may change a list.
        self.texts, self.buffers = tuple(texts), []
        cdef Py_ssize_t n_texts = len(self.texts)
        self.offsets = <int64_t*>self.allocate((n_texts + 1) * sizeof(int64_t))
        self.items = <Item*>self.allocate(n_texts * sizeof(Item))
        self.shards = <Py_ssize_t*>self.allocate((n_texts + 1) * sizeof(Py_ssize_t))
        self.describe(decoder)
        self.n_threads = thread_count(n_threads, self.n_shards)
        cdef WordList own_words = decoder.own_words
        own_words.n_readers += 1
        try:
            self.run(&decoder.scorer.model, &own_words.words)
        finally:
            own_words.n_readers -= 1

    cdef void* allocate(self, Py_ssize_t n_bytes) except NULL:
        self.buffers.append(PyByteArray_FromStringAndSize(NULL, max(n_bytes, 1)))
        return PyByteArray_AS_STRING(self.buffers[len(self.buffers) - 1])

    cdef int describe(self, Decoder decoder) except -1:
        cdef Py_ssize_t i, shard_end = 0
        for i in range(len(self.texts)):
            kept = decoder.describe(self.texts[i], &self.items[i].text, i)
            if kept is not None:
                self.buffers.append(kept)
            if self.n_chars >= shard_end:
                self.shards[self.n_shards] = i
                self.n_shards += 1
                shard_end = self.n_chars + SHARD_CHARS
            self.n_chars += self.items[i].text.length + 1
            self.longest = max(self.longest, self.items[i].text.length)
        self.shards[self.n_shards] = len(self.texts)
        cdef uint8_t* marks = <uint8_t*>self.allocate(self.n_chars)
        for i in range(len(self.texts)):
            self.items[i].marks = marks
            marks += self.items[i].text.length + 1
        return 0

    cdef int run(self, const Model* model, const Words* words) except -1:
        cdef Py_ssize_t first = 0, last, shard, i
        cdef int n_failed = 0
        while first < self.n_shards:
            last = min(self.n_shards, first + SHARDS_PER_ROUND)
            for shard in prange(
                first, last, nogil=True, schedule="dynamic", num_threads=self.n_threads
            ):
                n_failed += not segment_shard(
                    model, words, self.items, self.shards[shard], self.shards[shard + 1],
                    self.offsets + 1,
                )
            if n_failed:
                raise MemoryError(f"no memory to segment {self.longest:,} characters")
            PyErr_CheckSignals()
            first = last
        self.offsets[0] = 0
        for i in range(len(self.texts)):
            self.offsets[i + 1] += self.offsets[i]
        return 0

    def words(self):
        cdef uint32_t* ends = <uint32_t*>self.allocate(self.longest * sizeof(uint32_t))
        cdef list results = []
        cdef Py_ssize_t i, n_words
        # New lists of strings hold no cycles, but would set off one collection after another.
        cdef bint collecting = PyGC_Disable()
        try:
            for i in range(len(self.texts)):
                n_words = find_ends(self.items[i].marks, self.items[i].text.length, ends)
                results.append(make_words(<str>self.texts[i], ends, n_words))
                PyErr_CheckSignals()
        finally:
            if collecting:
                PyGC_Enable()
        return results

    def spans(self):
        """Offsets, starts and ends, as the bytes of int64 arrays."""
        cdef Py_ssize_t n_bytes = self.offsets[len(self.texts)] * sizeof(int64_t), shard, i
        starts = PyByteArray_FromStringAndSize(NULL, n_bytes)
        ends = PyByteArray_FromStringAndSize(NULL, n_bytes)
        cdef int64_t* all_starts = <int64_t*>PyByteArray_AS_STRING(starts)
        cdef int64_t* all_ends = <int64_t*>PyByteArray_AS_STRING(ends)
        for shard in prange(
            self.n_shards, nogil=True, schedule="static", num_threads=self.n_threads
        ):
            for i in range(self.shards[shard], self.shards[shard + 1]):
                write_spans(
                    &self.items[i], all_starts + self.offsets[i], all_ends + self.offsets[i]
                )
        return self.buffers[0], starts, ends

    def joined(self, str separator not None):
        """A line for each text: its words, less the whitespace, with the separator between."""
        cdef Py_ssize_t i, gap = len(separator)
        cdef uint32_t* ends = <uint32_t*>self.allocate(self.longest * sizeof(uint32_t))
        cdef Py_ssize_t room = self.n_chars + gap * (self.offsets[len(self.texts)] + 1)
        cdef uint32_t* output = <uint32_t*>self.allocate(room * sizeof(uint32_t))
        cdef uint32_t* between = <uint32_t*>self.allocate(gap * sizeof(uint32_t))
        cdef Py_ssize_t length = 0
        for i in range(gap):
            between[i] = separator[i]
        for i in range(len(self.texts)):
            length += write_line(&self.items[i], ends, between, gap, output + length)
            output[length] = c"\n"
            length += 1
        return PyUnicode_FromKindAndData(4, output, max(0, length - 1))


cdef bint segment_shard(
    const Model* model, const Words* words, const Item* items, Py_ssize_t first, Py_ssize_t last,
    int64_t* word_counts,
) noexcept nogil:
    cdef Py_ssize_t i, j, longest = 0
    cdef uint32_t n_words
    for i in range(first, last):
        longest = max(longest, items[i].text.length)
    cdef void* scratch = malloc(scratch_bytes(longest))
    if scratch == NULL:
        return False
    for i in range(first, last):
        segment(model, words, &items[i].text, scratch, items[i].marks)
        n_words = 0
        for j in range(items[i].text.length):
            n_words += items[i].marks[j] & CUT
        word_counts[i] = n_words
    free(scratch)
    return True


cdef inline void write_spans(const Item* item, int64_t* starts, int64_t* ends) noexcept nogil:
    cdef Py_ssize_t i, n_words = 0
    for i in range(1, item.text.length + 1):
        ends[n_words] = i
        n_words += item.marks[i] & CUT
    if n_words:
        starts[0] = 0
    for i in range(1, n_words):
        starts[i] = ends[i - 1]


cdef Py_ssize_t write_line(
    const Item* item, uint32_t* ends, const uint32_t* between, Py_ssize_t gap, uint32_t* output
) noexcept:
    cdef const uint8_t* classes = bmp_classes()
    cdef void* data = <void*>item.text.data
    cdef int kind = item.text.char_bytes
    cdef Py_ssize_t i, j, start = 0, length = 0
    for i in range(find_ends(item.marks, item.text.length, ends)):
        j = start
        while j < ends[i] and is_space(classes, PyUnicode_READ(kind, data, j)):
            j += 1
        if j < ends[i]:
            for j in range(start, ends[i]):
                output[length] = PyUnicode_READ(kind, data, j)
                length += 1
            for j in range(gap):
                output[length] = between[j]
                length += 1
        start = ends[i]
    return max(0, length - gap)


cdef inline bint is_space(const uint8_t* classes, uint32_t code) noexcept:
    return code >> 16 == 0 and classes[code] == SPACE
