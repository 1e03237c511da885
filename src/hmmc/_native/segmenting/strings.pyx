"""Turns cuts into Python objects. Making a str costs more than finding it, so short ones are kept."""

from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF, Py_XDECREF
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_Substring
from libc.stdint cimport uint8_t, uint16_t, uint64_t


ctypedef fused Char:
    uint8_t
    uint16_t
    uint32_t


cdef enum:
    CACHE_BITS = 14
    CHAR_BITS = 20  # three characters and a length fill a key


cdef struct Cached:
    uint64_t key
    PyObject* word


# Shared by every segmenter, and guarded by the GIL.
cdef Cached cache[1 << CACHE_BITS]


cdef list make_words(str text, const uint32_t* ends, Py_ssize_t n_words):
    cdef const void* data = PyUnicode_DATA(text)
    if PyUnicode_KIND(text) == 2:
        return slice_words(text, <const uint16_t*>data, ends, n_words)
    if PyUnicode_KIND(text) == 1:
        return slice_words(text, <const uint8_t*>data, ends, n_words)
    return slice_words(text, <const uint32_t*>data, ends, n_words)


cdef inline list slice_words(str text, const Char* chars, const uint32_t* ends, Py_ssize_t n_words):
    cdef list words = PyList_New(n_words)
    cdef Py_ssize_t i
    cdef uint32_t start = 0, end
    cdef uint64_t first, middle, last, key
    cdef Cached* cached
    for i in range(n_words):
        end = ends[i]
        first, middle, last = chars[start], chars[(start + end) >> 1], chars[end - 1]
        if end - start > 3 or (first | middle | last) >> CHAR_BITS:
            word = PyUnicode_Substring(text, start, end)
        else:
            key = (((<uint64_t>(end - start) << CHAR_BITS | first) << CHAR_BITS) | middle)
            key = key << CHAR_BITS | last
            cached = cache + (key * 0x9E3779B97F4A7C15ULL >> 64 - CACHE_BITS)
            if cached.key != key:
                remember(cached, key, PyUnicode_Substring(text, start, end))
            word = <object>cached.word
        Py_INCREF(word)
        PyList_SET_ITEM(words, i, word)
        start = end
    return words


cdef inline void remember(Cached* cached, uint64_t key, word) noexcept:
    Py_INCREF(word)
    Py_XDECREF(cached.word)
    cached.key, cached.word = key, <PyObject*>word


cdef list make_spans(const uint32_t* ends, Py_ssize_t n_words):
    cdef list spans = PyList_New(n_words)
    cdef Py_ssize_t i
    cdef object start = 0, end
    for i in range(n_words):
        end = ends[i]
        span = start, end
        Py_INCREF(span)
        PyList_SET_ITEM(spans, i, span)
        start = end
    return spans
