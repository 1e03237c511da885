/* The primitives of vector.pxd on AVX-512F. */
#include <immintrin.h>

#define LANES 8
typedef __m512d vec;

#define vec_load _mm512_loadu_pd
#define vec_store _mm512_storeu_pd
#define vec_all _mm512_set1_pd
#define vec_add _mm512_add_pd
#define vec_sub _mm512_sub_pd
#define vec_mul _mm512_mul_pd
#define vec_div _mm512_div_pd
#define vec_fma _mm512_fmadd_pd
#define vec_max _mm512_max_pd
#define vec_min _mm512_min_pd
#define vec_highest _mm512_reduce_max_pd
#define vec_sum _mm512_reduce_add_pd

PRIMITIVE vec vec_load_floats(const float *from) { return _mm512_cvtps_pd(_mm256_loadu_ps(from)); }
#define vec_gather(from, at) \
    _mm512_set_pd((from)[(at)[7]], (from)[(at)[6]], (from)[(at)[5]], (from)[(at)[4]], \
                  (from)[(at)[3]], (from)[(at)[2]], (from)[(at)[1]], (from)[(at)[0]])
PRIMITIVE __m256d two_pairs(const double *low, const double *high) {
    return _mm256_insertf128_pd(_mm256_castpd128_pd256(_mm_loadu_pd(low)), _mm_loadu_pd(high), 1);
}
PRIMITIVE vec every_other_pair(const double *from, const int64_t *at) {
    return _mm512_insertf64x4(_mm512_castpd256_pd512(two_pairs(from + at[0], from + at[2])),
                              two_pairs(from + at[4], from + at[6]), 1);
}
PRIMITIVE void vec_gather_pairs(const double *from, const int64_t *at, vec *two) {
    vec even = every_other_pair(from, at), odd = every_other_pair(from, at + 1);
    two[0] = _mm512_unpacklo_pd(even, odd);
    two[1] = _mm512_unpackhi_pd(even, odd);
}
PRIMITIVE vec vec_lane(vec a, int lane) {
    return _mm512_permutexvar_pd(_mm512_set1_epi64(lane), a);
}
PRIMITIVE uint32_t vec_less_bits(vec a, vec b) { return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ); }
PRIMITIVE uint32_t vec_equal_bits(vec a, vec b) { return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ); }
PRIMITIVE vec vec_if_less(vec a, vec b, vec value) {
    return _mm512_maskz_mov_pd(_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ), value);
}
PRIMITIVE vec vec_or(vec a, vec b) {
    return _mm512_castsi512_pd(_mm512_or_si512(_mm512_castpd_si512(a), _mm512_castpd_si512(b)));
}
#define vec_shift_left(a, n) _mm512_castsi512_pd(_mm512_slli_epi64(_mm512_castpd_si512(a), n))
#define vec_shift_right(a, n) _mm512_castsi512_pd(_mm512_srli_epi64(_mm512_castpd_si512(a), n))
