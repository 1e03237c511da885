# An atom is a 64-bit hash of one fact about a token, and a feature's key is a chain of atoms.
# Saved models hold keys, so no hash here may ever change.

from cpython.object cimport PyObject
from libc.stdint cimport uint32_t, uint64_t


# Strings and tuples never change, so they can be read without the GIL while a reference is held.
cdef extern from "Python.h" nogil:
    bint is_text "PyUnicode_Check"(PyObject* item)
    bint is_tuple "PyTuple_Check"(PyObject* item)
    Py_ssize_t text_length "PyUnicode_GET_LENGTH"(PyObject* text)
    int text_kind "PyUnicode_KIND"(PyObject* text)
    void* text_data "PyUnicode_DATA"(PyObject* text)
    uint32_t read_character "PyUnicode_READ"(int kind, void* data, Py_ssize_t index)
    Py_ssize_t tuple_length "PyTuple_GET_SIZE"(PyObject* items)
    PyObject* tuple_item "PyTuple_GET_ITEM"(PyObject* items, Py_ssize_t index)
    PyObject** items_of "PySequence_Fast_ITEMS"(PyObject* items)
    double float_value "PyFloat_AS_DOUBLE"(PyObject* number)


cdef enum:
    LONGEST_AFFIX = 5

# In the order of ATOMS. A tuple's further fields follow.
cdef enum:
    TOKEN = 0  # every field, with its letter case
    SYMBOL = 1  # TOKEN if that is frequent, and otherwise GROUP
    GROUP = 2  # a tuple's fields after the first, or a plain word's shape
    WORD = 3  # the first field in lower case
    SHAPE = 4
    LENGTH = 5
    LISTED_TAG = 6
    LISTED_COUNT = 7
    SUFFIX = 8
    PREFIX = SUFFIX + LONGEST_AFFIX
    FIELD = PREFIX + LONGEST_AFFIX


cdef inline uint64_t chain(uint64_t key, uint64_t atom) noexcept nogil:
    return (key + atom) * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t absorb(uint64_t hashed, uint64_t value) noexcept nogil:
    hashed = chain(hashed, value + 1)
    return hashed ^ (hashed >> 32)


cdef inline uint32_t narrow(uint32_t character) noexcept nogil:
    """A full-width form of ASCII as ASCII."""
    return character - 0xFEE0U * (character - 0xFF01U < 94U)


cdef inline uint64_t hash_text(uint64_t hashed, PyObject* text) noexcept nogil:
    cdef int kind = text_kind(text)
    cdef void* data = text_data(text)
    cdef Py_ssize_t i
    for i in range(text_length(text)):
        hashed = absorb(hashed, narrow(read_character(kind, data, i)))
    return absorb(hashed, 0x110000)


cdef inline uint64_t hash_token(PyObject* token) noexcept nogil:
    cdef uint64_t hashed = 0
    cdef Py_ssize_t i
    if is_text(token):
        return hash_text(0, token)
    for i in range(tuple_length(token)):
        hashed = hash_text(hashed, tuple_item(token, i))
    return hashed


cdef inline PyObject* word_of(PyObject* token) noexcept nogil:
    return token if is_text(token) else tuple_item(token, 0)


cdef uint64_t hash_word(PyObject* word) noexcept nogil
cdef void describe(PyObject* token, uint64_t* atoms) noexcept nogil
cdef bint is_token(PyObject* token, int n_fields) except -1
cdef bint are_tokens(tuple tokens, int n_fields) except -1
