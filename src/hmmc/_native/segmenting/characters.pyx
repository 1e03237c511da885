"""Sorts characters into the classes that the rules need, and folds those that score alike."""

from libc.string cimport memset


cdef extern from "segmenting/unicode_tables.h" nogil:
    """
    #define N_CLASS_RUNS ((int)(sizeof CLASS_RUNS / sizeof CLASS_RUNS[0]))
    """
    const int N_CLASS_RUNS
    const unsigned int CLASS_RUNS[]
    const unsigned short WIDTHS[]

cdef uint8_t classes[BMP_SIZE]


cdef const uint8_t* bmp_classes() noexcept nogil:
    return classes


cpdef uint8_t class_of(uint32_t code) noexcept nogil:
    if code < BMP_SIZE:
        return classes[code]
    cdef int low = 0, high = N_CLASS_RUNS, middle
    while high - low > 1:
        middle = (low + high) // 2
        if CLASS_RUNS[middle] >> 4 <= code:
            low = middle
        else:
            high = middle
    return CLASS_RUNS[low] & 15


cpdef uint32_t fold(uint32_t code) noexcept nogil:
    """What the model sees: one width, one digit, one letter and one kind of whitespace."""
    cdef uint8_t kind = class_of(code)
    if kind == DIGIT:
        return c"0"
    if kind == LETTER:
        return c"a"
    if kind == SPACE:
        return c" "
    return WIDTHS[code & 0xFF] if code >> 8 == 0xFF else code


cdef void fill_classes() noexcept:
    cdef uint32_t start, end = BMP_SIZE
    cdef int run
    for run in reversed(range(N_CLASS_RUNS)):
        start = CLASS_RUNS[run] >> 4
        if start < end:
            memset(classes + start, CLASS_RUNS[run] & 15, end - start)
            end = start


fill_classes()
