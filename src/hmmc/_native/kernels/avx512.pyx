"""The kernels for AVX-512. setup.py gives this module its flags."""

include "kernels.pxi"
