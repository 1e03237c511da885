/* The primitives of vector.pxd in plain C, for any other CPU. */
#define LANES 2
typedef union {
    double lane[LANES];
    uint64_t bits[LANES];
} vec;

#define EACH_LANE(field, value)              \
    {                                        \
        vec result;                          \
        int i;                               \
        for (i = 0; i < LANES; i++) {        \
            result.field[i] = (value);       \
        }                                    \
        return result;                       \
    }

PRIMITIVE vec vec_load(const double *from) EACH_LANE(lane, from[i])
PRIMITIVE vec vec_load_floats(const float *from) EACH_LANE(lane, from[i])
PRIMITIVE vec vec_pair(double a, double b) EACH_LANE(lane, i ? b : a)
#define vec_gather(from, at) vec_pair((from)[(at)[0]], (from)[(at)[1]])
PRIMITIVE vec vec_all(double value) EACH_LANE(lane, value)
PRIMITIVE vec vec_lane(vec a, int lane) { return vec_all(a.lane[lane]); }
PRIMITIVE vec vec_add(vec a, vec b) EACH_LANE(lane, a.lane[i] + b.lane[i])
PRIMITIVE vec vec_sub(vec a, vec b) EACH_LANE(lane, a.lane[i] - b.lane[i])
PRIMITIVE vec vec_mul(vec a, vec b) EACH_LANE(lane, a.lane[i] * b.lane[i])
PRIMITIVE vec vec_div(vec a, vec b) EACH_LANE(lane, a.lane[i] / b.lane[i])
PRIMITIVE vec vec_fma(vec a, vec b, vec c) EACH_LANE(lane, a.lane[i] * b.lane[i] + c.lane[i])
PRIMITIVE vec vec_max(vec a, vec b) EACH_LANE(lane, a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i])
PRIMITIVE vec vec_min(vec a, vec b) EACH_LANE(lane, a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i])
PRIMITIVE vec vec_if_less(vec a, vec b, vec value)
    EACH_LANE(lane, a.lane[i] < b.lane[i] ? value.lane[i] : 0.0)
PRIMITIVE vec vec_or(vec a, vec b) EACH_LANE(bits, a.bits[i] | b.bits[i])
PRIMITIVE vec vec_shift_left(vec a, int n) EACH_LANE(bits, a.bits[i] << n)
PRIMITIVE vec vec_shift_right(vec a, int n) EACH_LANE(bits, a.bits[i] >> n)

PRIMITIVE void vec_gather_pairs(const double *from, const int64_t *at, vec *two) {
    two[0] = vec_gather(from, at);
    two[1] = vec_gather(from + 1, at);
}
PRIMITIVE void vec_store(double *to, vec a) { memcpy(to, a.lane, sizeof a.lane); }
PRIMITIVE double vec_highest(vec a) { return a.lane[0] > a.lane[1] ? a.lane[0] : a.lane[1]; }
PRIMITIVE double vec_sum(vec a) { return a.lane[0] + a.lane[1]; }
PRIMITIVE uint32_t vec_less_bits(vec a, vec b) {
    return (a.lane[0] < b.lane[0]) | (a.lane[1] < b.lane[1]) << 1;
}
PRIMITIVE uint32_t vec_equal_bits(vec a, vec b) {
    return (a.lane[0] == b.lane[0]) | (a.lane[1] == b.lane[1]) << 1;
}
