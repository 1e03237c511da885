from hmmc._native.segmenting.pipeline cimport Text
from hmmc._native.segmenting.scorer cimport Scorer
from hmmc._native.segmenting.wordlist cimport WordList


cdef class Decoder:
    cdef readonly Scorer scorer
    cdef WordList own_words
    cdef public tuple patterns
    cdef object describe(self, object text, Text* described, Py_ssize_t index)
    cdef list decode(self, object text, bint as_spans)
