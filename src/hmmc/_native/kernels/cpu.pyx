"""Picks the widest instruction set that this CPU runs, or the one that HMMC_SIMD names."""

import os
from importlib import import_module
from importlib.util import find_spec

from hmmc.errors import InputError


cdef extern from *:
    """
    #if defined(_MSC_VER) && defined(_M_X64)
    #include <intrin.h>
    /* `features` are bits of leaf 7's EBX; `registers` are those of XCR0, which the OS saves. */
    static int cpu_has(unsigned features, unsigned registers) {
        const int fma_and_osxsave = 1 << 12 | 1 << 27;
        int leaf[4];
        __cpuid(leaf, 1);
        if ((leaf[2] & fma_and_osxsave) != fma_and_osxsave) return 0;
        if ((_xgetbv(0) & registers) != registers) return 0;
        __cpuidex(leaf, 7, 0);
        return ((unsigned)leaf[1] & features) == features;
    }
    /* MSVC's /arch also allows BMI1 and BMI2, and with AVX-512 its DQ, CD, BW and VL parts. */
    #define has_avx2() cpu_has(0x00000128u, 0x06)
    #define has_avx512() cpu_has(0xD0030128u, 0xE6)
    #elif defined(__x86_64__)
    #define has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    #define has_avx512() (has_avx2() && __builtin_cpu_supports("avx512f"))
    #else
    #define has_avx2() 0
    #define has_avx512() 0
    #endif
    """
    bint has_avx2()
    bint has_avx512()


def supported():
    """The instruction sets that are built and that this CPU runs, widest first."""
    runs = {"avx512": has_avx512(), "avx2": has_avx2(), "baseline": True}
    return [name for name in runs if runs[name] and find_spec(f"{__package__}.{name}")]


def load(name):
    """The kernel table of an instruction set."""
    if name not in supported():
        raise InputError(f"HMMC_SIMD must be one of {supported()} on this CPU, not {name!r}")
    return import_module(f"{__package__}.{name}").table


instruction_set = os.environ.get("HMMC_SIMD", "").strip().lower() or supported()[0]
table = load(instruction_set)
