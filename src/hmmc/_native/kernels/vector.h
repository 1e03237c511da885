/* A vector of doubles on each instruction set. The compiler's flags pick one.
 *
 * Loads and stores need no alignment. vec_max and vec_min return b where a is NaN, and a
 * comparison with NaN is false. The *_bits comparisons set bit i for lane i. */
#ifndef HMMC_VECTOR_H
#define HMMC_VECTOR_H

#include <stdint.h>
#include <string.h>

/* The kernels are specialised by inlining functions with constant arguments, so `cdef inline`
 * has to be an order rather than a hint. */
#undef CYTHON_INLINE
#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define CYTHON_INLINE __forceinline
#define prefetch(address) ((void)(address))
static __forceinline int lowest_bit(uint32_t bits) {
    unsigned long index;
    _BitScanForward(&index, bits);
    return (int)index;
}
#else
#define CYTHON_INLINE inline __attribute__((always_inline, unused))
#define prefetch __builtin_prefetch
#define lowest_bit __builtin_ctz
#endif
#define PRIMITIVE static CYTHON_INLINE

#if defined(HMMC_PLAIN_C)
#include "vector_plain.h"
#elif defined(__AVX512F__)
#include "vector_avx512.h"
#elif defined(__AVX2__) && (defined(__FMA__) || defined(_MSC_VER))
#include "vector_avx2.h"
#elif defined(__SSE2__) || defined(_M_X64)
#include "vector_sse2.h"
#elif defined(__aarch64__) || defined(_M_ARM64)
#include "vector_neon.h"
#else
#include "vector_plain.h"
#endif

#define ALL_LANES ((1 << LANES) - 1)

#endif
