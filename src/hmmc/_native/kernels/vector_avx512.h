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
