"""Turns cuts into Python objects. Short words are kept, as making a str is the dearest step."""

from cpython.list cimport PyList_New
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF, Py_XINCREF
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport uint8_t, uint16_t, uint64_t

from hmmc._native.table cimport prefetch


cdef extern from "Python.h":
    PyObject* substring "PyUnicode_Substring"(PyObject*, Py_ssize_t, Py_ssize_t) except NULL
    void PyList_SET_ITEM(object, Py_ssize_t, PyObject*)


ctypedef fused Char:
    uint8_t
    uint16_t
    uint32_t


cdef enum:
    CACHE_BITS = 14
    CHAR_BITS = 20  # three characters and a length fill a key
    UNCACHED = 1  # the key of any other word
    RUN = 64


cdef struct Cached:
    uint64_t key  # shifted left, over a bit that says it was used
    PyObject* word  # NULL until it recurs, so that rare words take no memory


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
    # Entries, then the objects in them, are each prefetched a whole pass before they are used.
    cdef list words = PyList_New(n_words)
    cdef uint64_t keys[RUN]
    cdef Py_ssize_t first = 0, i, n
    cdef uint32_t start = 0, next_start = 0
    while first < n_words:
        n = min(<Py_ssize_t>RUN, n_words - first)
        for i in range(n):
            keys[i] = key_of(chars + next_start, ends[first + i] - next_start)
            next_start = ends[first + i]
            prefetch(entry_for(keys[i]))
        for i in range(n):
            prefetch(entry_for(keys[i]).word)
        for i in range(n):
            PyList_SET_ITEM(words, first + i, word_for(keys[i], text, start, ends[first + i]))
            start = ends[first + i]
        first += RUN
    return words


cdef inline uint64_t key_of(const Char* chars, uint64_t length) noexcept:
    cdef uint64_t first = chars[0], middle = chars[length >> 1], last = chars[length - 1]
    cdef uint64_t key = ((length << CHAR_BITS | first) << CHAR_BITS | middle) << CHAR_BITS | last
    return key if (length >> 2 | (first | middle | last) >> CHAR_BITS) == 0 else UNCACHED


cdef inline Cached* entry_for(uint64_t key) noexcept:
    return cache + (key * 0x9E3779B97F4A7C15ULL >> 64 - CACHE_BITS)


cdef inline PyObject* word_for(uint64_t key, str text, uint32_t start, uint32_t end) except NULL:
    """A new reference. A word that was used since the last miss on its entry stays for now."""
    cdef Cached* cached = entry_for(key)
    if cached.key >> 1 == key:
        if cached.word == NULL:
            cached.word = substring(<PyObject*>text, start, end)
        cached.key |= 1
        Py_XINCREF(cached.word)
        return cached.word
    if cached.key & 1:
        cached.key -= 1
    elif key != UNCACHED:
        Py_XDECREF(cached.word)
        cached.key, cached.word = key << 1, NULL
    return substring(<PyObject*>text, start, end)


cdef list make_spans(const uint32_t* ends, Py_ssize_t n_words):
    cdef list spans = PyList_New(n_words)
    cdef Py_ssize_t i
    cdef object start = 0, end
    for i in range(n_words):
        end = ends[i]
        span = start, end
        Py_XINCREF(<PyObject*>span)
        PyList_SET_ITEM(spans, i, <PyObject*>span)
        start = end
    return spans
