# Why a call did nothing. These are negative, and any other result is a success.
cdef enum:
    BAD_INPUT = -1
    SCRATCH_TOO_SMALL = -2
    NO_PATH = -3
