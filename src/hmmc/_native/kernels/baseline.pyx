"""The kernels for any CPU of the platform: SSE2, NEON or plain C."""

include "kernels.pxi"
