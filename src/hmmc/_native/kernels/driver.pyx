"""Compiles models for the kernels, and runs the kernels over batches without the GIL."""

cimport cython
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.pyport cimport PY_SSIZE_T_MAX
from cpython.time cimport monotonic
from cython.parallel cimport prange
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, ceil, exp, log, log2
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from hmmc._native.kernels.structs cimport *
from hmmc._native.openmp cimport omp_get_thread_num, take_next
from hmmc._native.threads cimport thread_count

from time import sleep

import numpy as np

include "arena.pxi"
include "chain.pxi"
include "scorer.pxi"
include "shards.pxi"

cdef object empty = np.empty, PATH_TYPE = np.dtype(np.int64)
cdef dict NUMBER_TYPES = {
    np.dtype(np.float64): FLOAT64,
    np.dtype(np.float32): FLOAT32,
    np.dtype(np.int64): INT64,
    np.dtype(np.int32): INT32,
}


class BadInput(Exception):
    """The kernels met a length, observation, known state or move that they cannot use."""


class ImpossibleSequence(Exception):
    """A sequence has probability zero, so it has no path and no posteriors."""


class LostDigits(Exception):
    """The probabilities of the sequence that the argument numbers are lost in rounding."""


@cython.final
cdef class Batch:
    """Sequences under a model, for one operation. The caller has checked shapes and types."""

    cdef Job job
    cdef Chain chain
    cdef Scorer scorer
    cdef Arena arena
    cdef Py_buffer observations
    cdef Py_ssize_t n_sequences
    cdef const int64_t[::1] known, moves
    cdef object n_threads
    cdef list errors

    def __cinit__(
        self,
        Chain chain,
        Scorer scorer not None,
        observations,
        const int64_t[::1] lengths=None,
        const int64_t[::1] known=None,
        const int64_t[::1] moves=None,
        n_threads=None,
    ):
        self.chain, self.scorer, self.n_threads = chain, scorer, n_threads
        self.arena, self.errors = Arena(), []
        PyObject_GetBuffer(observations, &self.observations, PyBUF_C_CONTIGUOUS)
        self.job.n_steps = self.observations.shape[0]
        self.job.observations = <const char*>self.observations.buf
        self.job.number_type = NUMBER_TYPES[observations.dtype]
        self.job.observation_bytes = scorer.data.n_features * self.observations.itemsize
        self.job.scorer, self.job.step_cost = &scorer.data, 40 + scorer.cost
        self.job.check_signals, self.job.errors = check_signals, <void*>self.errors
        if chain is not None:
            self.job.chain = &chain.data
            self.job.step_cost += chain.step_cost()
        if known is not None:
            self.known, self.job.known = known, &known[0]
        if moves is not None:
            self.moves, self.job.moves = moves, &moves[0]
        self.add_up_lengths(lengths)

    def __dealloc__(self):
        PyBuffer_Release(&self.observations)

    cdef int add_up_lengths(self, const int64_t[::1] lengths) except -1:
        cdef int64_t total = 0, length
        cdef Py_ssize_t i
        self.n_sequences = 1 if lengths is None else lengths.shape[0]
        cdef int64_t* offsets = <int64_t*>self.arena.take(self.n_sequences + 1, sizeof(int64_t))
        offsets[0] = 0
        for i in range(self.n_sequences):
            length = self.job.n_steps if lengths is None else lengths[i]
            if not 0 <= length <= self.job.n_steps - total:
                raise BadInput
            total += length
            offsets[i + 1] = total
        if total != self.job.n_steps:
            raise BadInput
        self.job.offsets = offsets
        return 0

    def log_likelihood(self):
        return self.run(LOG_LIKELIHOOD)

    def viterbi(self):
        path = empty(self.job.n_steps, PATH_TYPE)
        self.job.path = <int64_t*>address(path)
        return self.run(VITERBI), path

    def maxima(self):
        return self.tabulate(MAXIMA)[1]

    def forward(self):
        return self.tabulate(FORWARD)[1]

    def backward(self):
        return self.tabulate(BACKWARD)[1]

    def filter(self):
        return self.tabulate(FILTER)

    def advance(self, previous, bint filtered):
        """The gain in log-likelihood, `Job.last`, and if asked for the filtered probabilities."""
        last = empty(self.job.chain.n_states)
        self.job.last = <double*>address(last)
        if previous is not None:
            self.job.previous = <double*>address(previous)
        table = self.new_table(self.job.chain.n_states) if filtered else None
        return self.run(FILTER if filtered else LOG_LIKELIHOOD).item(), last, table

    def posteriors(self):
        return self.tabulate(POSTERIORS)

    def expected_counts(self, bint posteriors):
        """Log-likelihoods; start, transition and end counts; posteriors; raw emission totals."""
        cdef const ChainData* chain = self.job.chain
        cdef Py_ssize_t n_states = chain.n_states, width = chain.width
        # Where each step has a matrix of its own, no two shards add to the same count.
        cdef bint by_step = chain.stack != NULL
        table = self.new_table(n_states) if posteriors else None
        n_matrices = self.job.n_steps if by_step else chain.n_matrices
        transitions = np.zeros((n_matrices, n_states, n_states))
        cdef double* counts = <double*>address(transitions)
        cdef Py_ssize_t emissions_at = 2 * width + chain.forward.weights.size, shard, i
        cdef Py_ssize_t n_totals = emissions_at + self.scorer.n_totals(self.chain.lanes)

        cdef Plan plan = self.plan(COUNTS, n_totals)
        cdef Py_ssize_t pitch = padded(n_totals, MAX_LANES) + MAX_LANES
        cdef double* totals = self.arena.doubles(plan.n_shards * pitch)
        cdef double* own
        memset(totals, 0, plan.n_shards * pitch * sizeof(double))
        plan.totals = <Totals*>self.arena.take(plan.n_shards, sizeof(Totals))
        for shard in range(plan.n_shards):
            own = totals + shard * pitch
            plan.totals[shard].start, plan.totals[shard].end = own, own + width
            plan.totals[shard].transitions = counts if by_step else own + 2 * width
            plan.totals[shard].emissions = own + emissions_at
        log_likelihoods = self.execute(&plan)

        sums = np.asarray(<double[:plan.n_shards, :pitch]>totals).sum(axis=0)
        cdef double* slices = <double*>address(sums) + 2 * width
        for i in range(chain.n_matrices):
            add_slices(chain, self.chain.lanes, slices + i * width * width, counts)
            counts += n_states * n_states
        if not chain.varies:
            transitions = transitions[0]
        start, end = sums[:n_states], sums[width:width + n_states]
        return log_likelihoods, start, transitions, end, table, sums[emissions_at:n_totals]

    def log_scores(self, table):
        """Every step's log scores, by the kernels of `table`. This needs no chain."""
        cdef KernelTable* kernels = <KernelTable*>PyCapsule_GetPointer(table, "hmmc.KernelTable")
        cdef Work* work = new_work(&self.job, self.scorer, kernels.lanes, self.arena)
        scores = self.new_table(self.scorer.data.n_columns)
        work.hears_signals = True
        with nogil:
            kernels.write_scores(work)
        self.raise_if_stopped()
        return scores

    def viterbi_work(self, Py_ssize_t max_steps):
        """Space for hmmc.capi to decode one sequence at a time in. The batch owns it."""
        (<int64_t*>self.job.offsets)[1] = self.job.n_steps = max_steps
        cdef Plan plan = self.plan(VITERBI, 0)
        cdef Work* work = new_work(&self.job, self.scorer, self.chain.lanes, self.arena)
        take_rows(work, &plan, 1, self.arena)
        return PyCapsule_New(work, "hmmc.Work", NULL)

    cdef new_table(self, Py_ssize_t n_columns):
        table = empty((self.job.n_steps, n_columns))
        self.job.table = <double*>address(table)
        return table

    cdef tuple tabulate(self, Operation operation):
        table = self.new_table(self.job.chain.n_states)
        return self.run(operation), table

    cdef run(self, Operation operation):
        cdef Plan plan = self.plan(operation, 0)
        return self.execute(&plan)

    cdef Plan plan(self, Operation operation, Py_ssize_t n_totals) except *:
        cdef Plan plan
        memset(&plan, 0, sizeof(Plan))
        self.job.operation = operation
        plan_tiles(&plan, &self.job, self.n_sequences, self.arena)
        plan.n_shards = count_shards(&plan, &self.job, n_totals)
        plan.finished = <char*>self.arena.take(plan.n_shards, 1)
        memset(<char*>plan.finished, 0, plan.n_shards)
        return plan

    cdef execute(self, Plan* plan):
        cdef int n_threads = thread_count(self.n_threads, plan.n_shards), thread
        cdef const KernelTable* kernels = self.chain.kernels
        cdef Work** works = <Work**>self.arena.take(n_threads, sizeof(Work*))
        for thread in range(n_threads):
            works[thread] = new_work(&self.job, self.scorer, kernels.lanes, self.arena)
            take_rows(works[thread], plan, n_threads, self.arena)
        log_likelihoods = empty(self.n_sequences)
        self.job.log_likelihoods = <double*>address(log_likelihoods)
        with nogil:
            run_shards(kernels, plan, works, n_threads)
        self.raise_if_stopped()
        return log_likelihoods

    cdef int raise_if_stopped(self) except -1:
        if self.errors:
            raise self.errors.pop()
        if self.job.stop == BAD_INPUT:
            raise BadInput
        cdef bint needs_path = self.job.operation not in (LOG_LIKELIHOOD, FORWARD, MAXIMA)
        if self.job.impossible and needs_path and self.job.last == NULL:
            raise ImpossibleSequence
        if self.job.lost_digits and (needs_path or self.job.last != NULL):
            raise LostDigits(self.job.lost_digits - 1)
        return 0


def log_softmax(table, double[:, ::1] rows):
    """Normalise rows of logs in place, by the kernels of `table`."""
    cdef KernelTable* kernels = <KernelTable*>PyCapsule_GetPointer(table, "hmmc.KernelTable")
    cdef Arena arena = Arena()
    cdef double* panel = arena.doubles(rows.shape[1] * PANEL_VECTORS * kernels.lanes)
    with nogil:
        kernels.log_softmax(&rows[0, 0], rows.shape[0], rows.shape[1], panel)


cdef void* address(array) except? NULL:
    """Where a new array's data is. This takes a fraction of the time of a typed memoryview."""
    cdef Py_buffer buffer
    PyObject_GetBuffer(array, &buffer, PyBUF_WRITABLE)
    cdef void* data = buffer.buf
    PyBuffer_Release(&buffer)
    return data
