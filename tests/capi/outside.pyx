"""What a user's module might do with the C API."""

from cython.parallel cimport parallel, prange
from libc.stdint cimport int64_t, uint32_t

from hmmc.capi cimport BAD_INPUT, NO_PATH, SCRATCH_TOO_SMALL
from hmmc.capi.lattice cimport Viterbi
from hmmc.capi.segmenter cimport Cutter

FAILURES = {BAD_INPUT: "BAD_INPUT", NO_PATH: "NO_PATH", SCRATCH_TOO_SMALL: "SCRATCH_TOO_SMALL"}


def cut(Cutter cutter, bytes text, int char_bytes, size_t shortfall=0):
    """Where the words end. A `char_bytes` of 0 stands for UTF-8."""
    cdef Py_ssize_t length = len(text) // max(char_bytes, 1), n_words
    cdef size_t n_scratch = cutter.scratch_bytes(length) - shortfall
    guard = b"guard"
    scratch_owner = bytearray(b"\xff" * n_scratch + guard)
    ends_owner = bytearray(b"\xff" * 4 * length + guard)
    cdef const char* data = text
    cdef char* scratch = scratch_owner
    cdef uint32_t* ends = <uint32_t*><char*>ends_owner
    with nogil:
        if char_bytes:
            n_words = cutter.cut(data, char_bytes, length, ends, scratch, n_scratch)
        else:
            n_words = cutter.cut_utf8(data, length, ends, scratch, n_scratch)
    assert scratch_owner.endswith(guard) and ends_owner.endswith(guard)
    return FAILURES.get(n_words) or [end for end in ends[:n_words]]


def decode(
    Viterbi viterbi, Viterbi scratch_maker, Py_ssize_t max_steps, const double[:, ::1] log_emit,
    const int64_t[::1] offsets, int64_t[::1] path, double[::1] scores, int[::1] results,
):
    cdef Py_ssize_t i
    cdef void* scratch
    with nogil, parallel(num_threads=2):
        scratch = scratch_maker.new_scratch(max_steps)
        for i in prange(scores.shape[0]):
            results[i] = viterbi.decode(
                &log_emit[0, 0] + offsets[i] * viterbi.n_states, offsets[i + 1] - offsets[i],
                &path[0] + offsets[i], &scores[i], scratch,
            )
        scratch_maker.free_scratch(scratch)
