"""Segments a buffer without the GIL. segmenter.pxd describes each call."""

from libc.stdint cimport uint8_t

from hmmc._native.segmenting.decoder cimport Decoder
from hmmc._native.segmenting.pipeline cimport (
    MAX_TEXT_LENGTH, Text, find_ends, scratch_bytes as pipeline_bytes, segment,
)
from hmmc._native.segmenting.scorer cimport Model
from hmmc._native.segmenting.wordlist cimport WordList, Words
from hmmc.capi cimport BAD_INPUT, SCRATCH_TOO_SMALL

from hmmc.errors import InputError, InputTypeError
from hmmc.text.segmenter import Segmenter


cdef enum:
    MAX_CODE_POINT = 0x10FFFF


cdef class Cutter:
    def __cinit__(self, segmenter):
        if not isinstance(segmenter, Segmenter):
            raise InputTypeError(f"a Cutter needs a Segmenter, not a {type(segmenter).__name__}")
        cdef Decoder decoder = segmenter._decoder
        if decoder.patterns:
            raise InputError("a Cutter cannot apply a segmenter's patterns: they need the GIL")
        # While a list has readers, add_word changes a copy of it.
        cdef WordList word_list = decoder.own_words
        word_list.n_readers += 1
        self._scorer, self._word_list = decoder.scorer, word_list
        self._model, self._words = &decoder.scorer.model, &word_list.words

    def __dealloc__(self):
        if self._word_list is not None:
            (<WordList>self._word_list).n_readers -= 1

    cdef size_t scratch_bytes(self, Py_ssize_t length) noexcept nogil:
        # The pipeline's own, then the characters of a UTF-8 text, then the marks.
        return pipeline_bytes(length) + sizeof(uint32_t) * length + length + 1

    cdef Py_ssize_t cut(
        self, const void* text, int char_bytes, Py_ssize_t length, uint32_t* ends, void* scratch,
        size_t n_scratch,
    ) noexcept nogil:
        if not 0 <= length <= MAX_TEXT_LENGTH or char_bytes not in (1, 2, 4):
            return BAD_INPUT
        if scratch == NULL or n_scratch < self.scratch_bytes(length):
            return SCRATCH_TOO_SMALL
        if char_bytes == 4 and not are_code_points(<const uint32_t*>text, length):
            return BAD_INPUT
        cdef Text described = Text(text, char_bytes, length, NULL, 0)
        cdef uint8_t* marks = <uint8_t*>scratch + self.scratch_bytes(length) - (length + 1)
        segment(<const Model*>self._model, <const Words*>self._words, &described, scratch, marks)
        return find_ends(marks, length, ends)

    cdef Py_ssize_t cut_utf8(
        self, const char* text, Py_ssize_t length, uint32_t* ends, void* scratch, size_t n_scratch
    ) noexcept nogil:
        if not 0 <= length <= MAX_TEXT_LENGTH:
            return BAD_INPUT
        if scratch == NULL or n_scratch < self.scratch_bytes(length):
            return SCRATCH_TOO_SMALL
        cdef const uint8_t* encoded = <const uint8_t*>text
        # Counting first puts the characters where `cut` leaves room for them.
        cdef Py_ssize_t i, n_chars = 0
        for i in range(length):
            n_chars += not is_continuation(encoded[i])
        cdef uint32_t* chars = <uint32_t*>(<char*>scratch + pipeline_bytes(n_chars))
        if not decode_utf8(encoded, length, chars):
            return BAD_INPUT
        cdef Py_ssize_t n_words = self.cut(chars, 4, n_chars, ends, scratch, n_scratch)
        count_in_bytes(chars, ends, n_words)
        return n_words


cdef bint are_code_points(const uint32_t* chars, Py_ssize_t length) noexcept nogil:
    cdef bint too_high = False
    cdef Py_ssize_t i
    for i in range(length):
        too_high |= chars[i] > MAX_CODE_POINT
    return not too_high


cdef inline bint is_continuation(uint8_t byte) noexcept nogil:
    return byte >> 6 == 2


cdef inline int utf8_size(uint32_t code) noexcept nogil:
    return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)


cdef bint decode_utf8(const uint8_t* text, Py_ssize_t length, uint32_t* chars) noexcept nogil:
    """False if the bytes are not UTF-8."""
    cdef const uint8_t* end = text + length
    cdef uint32_t code
    cdef int size, i
    while text < end:
        size = 1 + (text[0] >= 0xC0) + (text[0] >= 0xE0) + (text[0] >= 0xF0)
        if is_continuation(text[0]) or size > end - text:
            return False
        code = text[0] & 0xFF >> size
        for i in range(1, size):
            if not is_continuation(text[i]):
                return False
            code = code << 6 | text[i] & 0x3F
        if utf8_size(code) != size or 0xD800 <= code <= 0xDFFF or code > MAX_CODE_POINT:
            return False
        chars[0] = code
        chars += 1
        text += size
    return True


cdef void count_in_bytes(const uint32_t* chars, uint32_t* ends, Py_ssize_t n_words) noexcept nogil:
    cdef uint32_t at = 0, n_bytes = 0
    cdef Py_ssize_t word
    for word in range(n_words):
        while at < ends[word]:
            n_bytes += utf8_size(chars[at])
            at += 1
        ends[word] = n_bytes
