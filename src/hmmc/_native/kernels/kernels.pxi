# The kernels, from the bottom tier up. Each instruction set's module is this file and nothing else.
from cpython.pycapsule cimport PyCapsule_New
from libc.float cimport DBL_MAX, DBL_MIN
from libc.math cimport INFINITY, M_PI, fabs, frexp, isinf, isnan, ldexp, lgamma, log
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from hmmc._native.kernels.structs cimport *
from hmmc._native.kernels.vector cimport *

include "elementary.pxi"
include "tiles.pxi"

include "symbols.pxi"
include "panels.pxi"
include "densities.pxi"
include "mixing.pxi"
include "moments.pxi"
include "gaps.pxi"
include "scores.pxi"

include "steps.pxi"
include "dense.pxi"
include "sparse.pxi"
include "split.pxi"
include "varying.pxi"
include "watch.pxi"
include "centring.pxi"
include "recursions.pxi"
include "results.pxi"
include "counts.pxi"
include "passes.pxi"

cdef KernelTable kernel_table = KernelTable(
    LANES, split_weights, run_tile, write_scores, log_softmax
)
table = PyCapsule_New(&kernel_table, "hmmc.KernelTable", NULL)
