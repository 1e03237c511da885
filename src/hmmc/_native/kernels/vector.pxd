# All that the kernels know of an instruction set.
from libc.stdint cimport int32_t, int64_t, uint32_t


cdef extern from "kernels/vector.h" nogil:
    enum: LANES
    enum: ALL_LANES  # the bits of a comparison that holds in every lane
    ctypedef struct vec:
        pass

    vec vec_load(const double* source)
    vec vec_load_floats(const float* source)
    vec vec_gather(const double* source, const int32_t* at)
    vec vec_gather_far "vec_gather"(const double* source, const int64_t* at)
    vec vec_gather_floats "vec_gather"(const float* source, const int64_t* at)
    vec vec_gather_int64 "vec_gather"(const int64_t* source, const int64_t* at)
    vec vec_gather_int32 "vec_gather"(const int32_t* source, const int64_t* at)
    # Gathers from `source` and from `source + 1`, at little more than the cost of one.
    void vec_gather_pairs(const double* source, const int64_t* at, vec* two)
    vec vec_all(double value)
    vec vec_lane(vec a, int lane)  # that lane in every lane
    void vec_store(double* target, vec a)

    vec vec_add(vec a, vec b)
    vec vec_sub(vec a, vec b)
    vec vec_mul(vec a, vec b)
    vec vec_div(vec a, vec b)
    vec vec_fma(vec a, vec b, vec c)  # a * b + c
    vec vec_max(vec a, vec b)
    vec vec_min(vec a, vec b)
    double vec_highest(vec a)
    double vec_sum(vec a)

    vec vec_if_less(vec a, vec b, vec value)  # value where a < b, and 0 elsewhere
    uint32_t vec_less_bits(vec a, vec b)
    uint32_t vec_equal_bits(vec a, vec b)
    int lowest_bit(uint32_t bits)  # bits must not be 0

    # These treat each lane as 64 bits.
    vec vec_or(vec a, vec b)
    vec vec_shift_left(vec a, int n)
    vec vec_shift_right(vec a, int n)

    void prefetch(const void* address)
