from libc.stdint cimport int16_t, uint32_t


cdef extern from "lanes.h" nogil:
    ctypedef struct Shorts:
        pass
    ctypedef struct Floats:
        pass
    Shorts shorts_load(const int16_t* values)
    Shorts shorts_add(Shorts a, Shorts b)
    Floats shorts_low(Shorts a)
    Floats shorts_high(Shorts a)
    Floats floats_load(const float* values)
    Floats floats_repeat(float value)
    void floats_store(float* values, Floats a)
    Floats floats_add(Floats a, Floats b)
    Floats floats_max(Floats a, Floats b)
    Floats floats_low_twice(Floats a)
    Floats floats_high_twice(Floats a)
    uint32_t floats_greater(Floats a, Floats b)
