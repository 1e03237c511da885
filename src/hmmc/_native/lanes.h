/* The 128-bit vectors of the text decoders. Every x86-64 has SSE2 and every ARM64 has NEON,
   and their few states gain little from more, so there is nothing to choose at run time. */
#ifndef HMMC_LANES_H
#define HMMC_LANES_H
#include <stdint.h>

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
typedef __m128i Shorts;
typedef __m128 Floats;
#define shorts_load(values) _mm_loadu_si128((const __m128i *)(values))
#define shorts_add _mm_add_epi16
#define shorts_low(a) _mm_cvtepi32_ps(_mm_srai_epi32(_mm_unpacklo_epi16(a, a), 16))
#define shorts_high(a) _mm_cvtepi32_ps(_mm_srai_epi32(_mm_unpackhi_epi16(a, a), 16))
#define floats_load _mm_loadu_ps
#define floats_repeat _mm_set1_ps
#define floats_store _mm_storeu_ps
#define floats_add _mm_add_ps
#define floats_max _mm_max_ps
#define floats_low_twice(a) _mm_unpacklo_ps(a, a)
#define floats_high_twice(a) _mm_unpackhi_ps(a, a)
#define floats_greater(a, b) ((uint32_t)_mm_movemask_ps(_mm_cmpgt_ps(a, b)))

#elif defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
typedef int16x8_t Shorts;
typedef float32x4_t Floats;
#define shorts_load vld1q_s16
#define shorts_add vaddq_s16
#define shorts_low(a) vcvtq_f32_s32(vmovl_s16(vget_low_s16(a)))
#define shorts_high(a) vcvtq_f32_s32(vmovl_high_s16(a))
#define floats_load vld1q_f32
#define floats_repeat vdupq_n_f32
#define floats_store vst1q_f32
#define floats_add vaddq_f32
#define floats_max vmaxq_f32
#define floats_low_twice(a) vzip1q_f32(a, a)
#define floats_high_twice(a) vzip2q_f32(a, a)
static inline uint32_t floats_greater(Floats a, Floats b) {
    static const uint32_t bits[4] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(vcgtq_f32(a, b), vld1q_u32(bits)));
}

#else
typedef struct { int16_t at[8]; } Shorts;
typedef struct { float at[4]; } Floats;
#define EACH_LANE(type, n, value) { type r; for (int i = 0; i < n; i++) r.at[i] = value; return r; }
static inline Shorts shorts_load(const int16_t *values) EACH_LANE(Shorts, 8, values[i])
static inline Shorts shorts_add(Shorts a, Shorts b) EACH_LANE(Shorts, 8, a.at[i] + b.at[i])
static inline Floats shorts_low(Shorts a) EACH_LANE(Floats, 4, a.at[i])
static inline Floats shorts_high(Shorts a) EACH_LANE(Floats, 4, a.at[4 + i])
static inline Floats floats_load(const float *values) EACH_LANE(Floats, 4, values[i])
static inline Floats floats_repeat(float value) EACH_LANE(Floats, 4, value)
static inline Floats floats_add(Floats a, Floats b) EACH_LANE(Floats, 4, a.at[i] + b.at[i])
static inline Floats floats_max(Floats a, Floats b)
    EACH_LANE(Floats, 4, a.at[i] > b.at[i] ? a.at[i] : b.at[i])
static inline Floats floats_low_twice(Floats a) EACH_LANE(Floats, 4, a.at[i / 2])
static inline Floats floats_high_twice(Floats a) EACH_LANE(Floats, 4, a.at[2 + i / 2])
static inline void floats_store(float *values, Floats a) {
    for (int i = 0; i < 4; i++) values[i] = a.at[i];
}
static inline uint32_t floats_greater(Floats a, Floats b) {
    uint32_t bits = 0;
    for (int i = 0; i < 4; i++) bits |= (uint32_t)(a.at[i] > b.at[i]) << i;
    return bits;
}
#endif
#endif
