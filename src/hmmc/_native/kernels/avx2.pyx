"""The kernels for AVX2 with FMA. setup.py gives this module its flags."""

include "kernels.pxi"
