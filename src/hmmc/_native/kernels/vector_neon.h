/* The primitives of vector.pxd on NEON, which every 64-bit ARM CPU has. */
#include <arm_neon.h>

#define LANES 2
typedef float64x2_t vec;

#define vec_load vld1q_f64
#define vec_store vst1q_f64
#define vec_all vdupq_n_f64
#define vec_add vaddq_f64
#define vec_sub vsubq_f64
#define vec_mul vmulq_f64
#define vec_div vdivq_f64
#define vec_max vmaxnmq_f64
#define vec_min vminnmq_f64
#define vec_highest vmaxnmvq_f64
#define vec_sum vaddvq_f64

PRIMITIVE uint32_t lane_bits(uint64x2_t mask) {
    return (uint32_t)((vgetq_lane_u64(mask, 0) & 1) | (vgetq_lane_u64(mask, 1) & 2));
}

PRIMITIVE vec vec_fma(vec a, vec b, vec c) { return vfmaq_f64(c, a, b); }
PRIMITIVE vec vec_load_floats(const float *from) { return vcvt_f64_f32(vld1_f32(from)); }
#define vec_gather(from, at) vsetq_lane_f64((from)[(at)[1]], vdupq_n_f64((from)[(at)[0]]), 1)
PRIMITIVE void vec_gather_pairs(const double *from, const int64_t *at, vec *two) {
    vec even = vld1q_f64(from + at[0]), odd = vld1q_f64(from + at[1]);
    two[0] = vzip1q_f64(even, odd);
    two[1] = vzip2q_f64(even, odd);
}
PRIMITIVE vec vec_lane(vec a, int lane) { return lane ? vzip2q_f64(a, a) : vzip1q_f64(a, a); }
PRIMITIVE uint32_t vec_less_bits(vec a, vec b) { return lane_bits(vcltq_f64(a, b)); }
PRIMITIVE uint32_t vec_equal_bits(vec a, vec b) { return lane_bits(vceqq_f64(a, b)); }
PRIMITIVE vec vec_if_less(vec a, vec b, vec value) {
    return vreinterpretq_f64_u64(vandq_u64(vcltq_f64(a, b), vreinterpretq_u64_f64(value)));
}
PRIMITIVE vec vec_or(vec a, vec b) {
    return vreinterpretq_f64_u64(vorrq_u64(vreinterpretq_u64_f64(a), vreinterpretq_u64_f64(b)));
}
#define vec_shift_left(a, n) vreinterpretq_f64_u64(vshlq_n_u64(vreinterpretq_u64_f64(a), n))
#define vec_shift_right(a, n) vreinterpretq_f64_u64(vshrq_n_u64(vreinterpretq_u64_f64(a), n))
