"""A model with a user's words and patterns, and the calls that take one text."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GetLength, PyUnicode_KIND
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from hmmc._native.segmenting.characters cimport SPACE
from hmmc._native.segmenting.pipeline cimport MAX_TEXT_LENGTH, find_ends, scratch_bytes, segment
from hmmc._native.segmenting.scorer cimport (
    BLOCK, N_NARROW_TERMS, N_WIDE_TERMS, Model, Terms, find_terms,
)
from hmmc._native.segmenting.strings cimport make_spans, make_words
from hmmc._native.segmenting.viterbi cimport best_cuts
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

    def analyse(self, text):
        """The answer with its working: (marks, score, ends, terms), the last two for each step.

        Step i decides the boundary at ends[i] with the rows terms[i], all uint32. Each stretch
        between whitespace has a step for each character, and a last one with an `end` of 0.
        """
        cdef Text described
        _kept = self.describe(text, &described, -1)
        cdef const Model* model = &self.scorer.model
        cdef Py_ssize_t length = described.length
        scratch = PyBytes_FromStringAndSize(NULL, scratch_bytes(length))
        marks = bytearray(length + 1)
        ends, terms = bytearray(4 * (length + 1)), bytearray(4 * N_WIDE_TERMS * (length + 1))
        cdef Work work = segment(
            model, &self.own_words.words, &described, PyBytes_AS_STRING(scratch), marks
        )
        answer = bytes(marks)
        cdef Py_ssize_t n_steps = list_steps(
            model, &work, <uint32_t*><char*>ends, <uint32_t*><char*>terms
        )
        del ends[4 * n_steps:], terms[4 * N_WIDE_TERMS * n_steps:]
        return answer, best_cuts(model, &work, 0, length, True), ends, terms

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


cdef Py_ssize_t list_steps(
    const Model* model, const Work* work, uint32_t* ends, uint32_t* rows
) noexcept nogil:
    cdef Terms terms
    cdef Py_ssize_t start = 0, end, first, n_listed = 0
    cdef int i, term, n_steps
    while start < work.length:
        end = start
        while end < work.length and work.classes[end] != SPACE:
            end += 1
        first = start
        while start < end and first <= end:
            n_steps = <int>min(<Py_ssize_t>BLOCK, end + 1 - first)
            find_terms(model, work, start, end, first, n_steps, &terms)
            for i in range(n_steps):
                ends[n_listed] = <uint32_t>(first + i + 1 if first + i < end else 0)
                for term in range(N_WIDE_TERMS if model.wide else N_NARROW_TERMS):
                    rows[n_listed * N_WIDE_TERMS + term] = terms.rows[term][i + 2]
                n_listed += 1
            first += BLOCK
        start = end + 1
    return n_listed
