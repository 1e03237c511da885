from hmmc._native.segmenting.scorer cimport Model
from hmmc._native.segmenting.wordlist cimport Words
from hmmc._native.segmenting.work cimport Work


cdef void mark_words(const Model* model, const Words* words, Work* work) noexcept nogil
cdef void split_removed(const Model* model, const Words* words, Work* work) noexcept nogil
