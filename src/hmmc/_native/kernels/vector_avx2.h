/* The primitives of vector.pxd on AVX2 with FMA. */
#include <immintrin.h>

#define LANES 4
typedef __m256d vec;

#define vec_load _mm256_loadu_pd
#define vec_store _mm256_storeu_pd
#define vec_all _mm256_set1_pd
#define vec_add _mm256_add_pd
#define vec_sub _mm256_sub_pd
#define vec_mul _mm256_mul_pd
#define vec_div _mm256_div_pd
#define vec_fma _mm256_fmadd_pd
#define vec_max _mm256_max_pd
#define vec_min _mm256_min_pd
#define vec_or _mm256_or_pd

PRIMITIVE vec vec_load_floats(const float *from) { return _mm256_cvtps_pd(_mm_loadu_ps(from)); }
/* The gather instruction is slower than four loads on most CPUs. */
#define vec_gather(from, at) \
    _mm256_set_pd((from)[(at)[3]], (from)[(at)[2]], (from)[(at)[1]], (from)[(at)[0]])
PRIMITIVE vec two_pairs(const double *low, const double *high) {
    return _mm256_insertf128_pd(_mm256_castpd128_pd256(_mm_loadu_pd(low)), _mm_loadu_pd(high), 1);
}
PRIMITIVE void vec_gather_pairs(const double *from, const int64_t *at, vec *two) {
    vec even = two_pairs(from + at[0], from + at[2]), odd = two_pairs(from + at[1], from + at[3]);
    two[0] = _mm256_unpacklo_pd(even, odd);
    two[1] = _mm256_unpackhi_pd(even, odd);
}
/* Two shuffles, as the one that crosses lanes freely is slow on AMD CPUs. */
PRIMITIVE vec vec_lane(vec a, int lane) {
    vec half = lane < 2 ? _mm256_permute2f128_pd(a, a, 0x00) : _mm256_permute2f128_pd(a, a, 0x11);
    return lane & 1 ? _mm256_unpackhi_pd(half, half) : _mm256_unpacklo_pd(half, half);
}
PRIMITIVE double vec_highest(vec a) {
    __m128d half = _mm_max_pd(_mm256_castpd256_pd128(a), _mm256_extractf128_pd(a, 1));
    return _mm_cvtsd_f64(_mm_max_sd(half, _mm_unpackhi_pd(half, half)));
}
PRIMITIVE double vec_sum(vec a) {
    __m128d half = _mm_add_pd(_mm256_castpd256_pd128(a), _mm256_extractf128_pd(a, 1));
    return _mm_cvtsd_f64(_mm_add_sd(half, _mm_unpackhi_pd(half, half)));
}
PRIMITIVE uint32_t vec_less_bits(vec a, vec b) {
    return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ));
}
PRIMITIVE uint32_t vec_equal_bits(vec a, vec b) {
    return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_EQ_OQ));
}
PRIMITIVE vec vec_if_less(vec a, vec b, vec value) {
    return _mm256_and_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ), value);
}
#define vec_shift_left(a, n) _mm256_castsi256_pd(_mm256_slli_epi64(_mm256_castpd_si256(a), n))
#define vec_shift_right(a, n) _mm256_castsi256_pd(_mm256_srli_epi64(_mm256_castpd_si256(a), n))
