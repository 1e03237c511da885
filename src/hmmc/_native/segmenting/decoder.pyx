"""A model with a user's words and patterns, and the calls that take one text."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GetLength, PyUnicode_KIND
from libc.stdint cimport int64_t, uint8_t, uint64_t

from hmmc._native.segmenting.pipeline cimport MAX_TEXT_LENGTH, find_ends, scratch_bytes, segment
from hmmc._native.segmenting.scorer cimport Model
from hmmc._native.segmenting.strings cimport make_spans, make_words
from hmmc._native.segmenting.work cimport Work

from hmmc.errors import InputError, InputTypeError


cdef enum:
    STACK_BYTES = 16384  # a text that fits is too short to be worth releasing the GIL for


cdef class Decoder:
    def __cinit__(self, Scorer scorer not None):
        self.scorer, self.own_words, self.patterns = scorer, WordList(), ()

    def add_words(self, list entries not None, int role):
        self.own_words = self.own_words.extended(entries, role)

    def cut(self, text):
        return self.decode(text, False)

    def spans(self, text):
        return self.decode(text, True)

    cdef list decode(self, object text, bint as_spans):
        cdef Text described
        _kept = self.describe(text, &described, -1)
        cdef WordList own_words = self.own_words
        cdef const Model* model = &self.scorer.model
        cdef size_t n_scratch = scratch_bytes(described.length)
        cdef uint64_t stack[STACK_BYTES >> 3]
        cdef uint8_t* memory = <uint8_t*>stack
        cdef Work work
        if n_scratch + described.length < STACK_BYTES:
            work = segment(model, &own_words.words, &described, memory, memory + n_scratch)
        else:
            memory = <uint8_t*>PyMem_Malloc(n_scratch + described.length + 1)
            if memory == NULL:
                raise MemoryError(f"no memory to segment {described.length:,} characters")
            own_words.n_readers += 1
            with nogil:
                work = segment(model, &own_words.words, &described, memory, memory + n_scratch)
            own_words.n_readers -= 1
        cdef Py_ssize_t n_words = find_ends(work.marks, work.length, work.choices)
        try:
            if as_spans:
                return make_spans(work.choices, n_words)
            return make_words(<str>text, work.choices, n_words)
        finally:
            if memory != <uint8_t*>stack:
                PyMem_Free(memory)

    cdef object describe(self, object text, Text* described, Py_ssize_t index):
        """Point `described` at a str. Returns what holds its pattern matches, to be kept alive."""
        if not isinstance(text, str):
            name = "text" if index < 0 else f"texts[{index}]"
            raise InputTypeError(f"{name} must be a str, not {type(text).__name__}")
        described.length = PyUnicode_GetLength(text)
        if described.length > MAX_TEXT_LENGTH:
            raise InputError(f"a text may have {MAX_TEXT_LENGTH:,} characters at most")
        described.data, described.char_bytes = PyUnicode_DATA(text), PyUnicode_KIND(text)
        described.n_kept = 0
        if not self.patterns:
            return None
        spans = [hit.span() for regex in self.patterns for hit in regex.finditer(text) if hit[0]]
        kept = PyBytes_FromStringAndSize(NULL, 2 * sizeof(int64_t) * len(spans))
        cdef int64_t* pairs = <int64_t*>PyBytes_AS_STRING(kept)
        for span in spans:
            pairs[2 * described.n_kept], pairs[2 * described.n_kept + 1] = span
            described.n_kept += 1
        described.kept = pairs
        return kept
