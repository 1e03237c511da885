/* The primitives of vector.pxd on SSE2, which every x86-64 CPU has. */
#include <emmintrin.h>

#define LANES 2
typedef __m128d vec;

#define vec_load _mm_loadu_pd
#define vec_store _mm_storeu_pd
#define vec_all _mm_set1_pd
#define vec_add _mm_add_pd
#define vec_sub _mm_sub_pd
#define vec_mul _mm_mul_pd
#define vec_div _mm_div_pd
#define vec_max _mm_max_pd
#define vec_min _mm_min_pd
#define vec_or _mm_or_pd

PRIMITIVE vec vec_fma(vec a, vec b, vec c) { return _mm_add_pd(_mm_mul_pd(a, b), c); }
PRIMITIVE vec vec_load_floats(const float *from) { return _mm_set_pd(from[1], from[0]); }
#define vec_gather(from, at) _mm_set_pd((from)[(at)[1]], (from)[(at)[0]])
PRIMITIVE void vec_gather_pairs(const double *from, const int64_t *at, vec *two) {
    vec even = _mm_loadu_pd(from + at[0]), odd = _mm_loadu_pd(from + at[1]);
    two[0] = _mm_unpacklo_pd(even, odd);
    two[1] = _mm_unpackhi_pd(even, odd);
}
PRIMITIVE vec vec_lane(vec a, int lane) {
    return lane ? _mm_unpackhi_pd(a, a) : _mm_unpacklo_pd(a, a);
}
PRIMITIVE double vec_highest(vec a) { return _mm_cvtsd_f64(_mm_max_sd(a, _mm_unpackhi_pd(a, a))); }
PRIMITIVE double vec_sum(vec a) { return _mm_cvtsd_f64(_mm_add_sd(a, _mm_unpackhi_pd(a, a))); }
PRIMITIVE uint32_t vec_less_bits(vec a, vec b) { return _mm_movemask_pd(_mm_cmplt_pd(a, b)); }
PRIMITIVE uint32_t vec_equal_bits(vec a, vec b) { return _mm_movemask_pd(_mm_cmpeq_pd(a, b)); }
PRIMITIVE vec vec_if_less(vec a, vec b, vec value) { return _mm_and_pd(_mm_cmplt_pd(a, b), value); }
#define vec_shift_left(a, n) _mm_castsi128_pd(_mm_slli_epi64(_mm_castpd_si128(a), n))
#define vec_shift_right(a, n) _mm_castsi128_pd(_mm_srli_epi64(_mm_castpd_si128(a), n))
