from libc.stdint cimport uint32_t


cdef class Cutter:
    # Cutter(segmenter) holds its model and its present user words. Threads may share it.
    cdef object _scorer, _word_list
    cdef const void* _model
    cdef const void* _words

    # Enough for a text of this many characters, or bytes of UTF-8. Align it as malloc does.
    cdef size_t scratch_bytes(self, Py_ssize_t length) noexcept nogil

    # Write where each word ends, and return the number of words. `ends` has room for `length`.
    # A character takes 1, 2 or 4 `char_bytes`, as in a str, and `ends` counts characters.
    cdef Py_ssize_t cut(
        self, const void* text, int char_bytes, Py_ssize_t length, uint32_t* ends, void* scratch,
        size_t n_scratch,
    ) noexcept nogil

    # The same, with `length` and `ends` in bytes.
    cdef Py_ssize_t cut_utf8(
        self, const char* text, Py_ssize_t length, uint32_t* ends, void* scratch, size_t n_scratch
    ) noexcept nogil
