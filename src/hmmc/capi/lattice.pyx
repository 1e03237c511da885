"""Decodes a buffer of scores without the GIL. lattice.pxd describes each call."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.ref cimport Py_INCREF, Py_XDECREF

from hmmc._native.kernels.structs cimport RUNNING, Job, KernelTable, Work
from hmmc.capi cimport BAD_INPUT, NO_PATH, SCRATCH_TOO_SMALL

import numpy as np

from hmmc._native.kernels import cpu
from hmmc._native.kernels.driver import Batch
from hmmc.engine import Chain, GivenScores
from hmmc.errors import InputError


cdef struct Scratch:
    PyObject* chain
    PyObject* batch  # owns the work
    Work* work
    Py_ssize_t max_steps


cdef class Viterbi:
    def __cinit__(self, log_start, log_trans, log_end=None):
        chain = Chain(log_start, log_trans, log_end)
        if chain.stack_size is not None:
            raise InputError("log_trans must be one (n_states, n_states) matrix")
        self.n_states, self._chain = chain.n_states, chain.compiled
        self._scorer = GivenScores(self.n_states).compiled
        self._kernels = PyCapsule_GetPointer(cpu.table, "hmmc.KernelTable")

    cdef void* new_scratch(self, Py_ssize_t max_steps) except NULL nogil:
        cdef Scratch* scratch
        cdef Work* work
        with gil:
            if max_steps < 0:
                raise InputError(f"max_steps cannot be negative, and is {max_steps}")
            batch = Batch(self._chain, self._scorer, np.empty((0, self.n_states)))
            work = <Work*>PyCapsule_GetPointer(batch.viterbi_work(max_steps), "hmmc.Work")
            scratch = <Scratch*>PyMem_Malloc(sizeof(Scratch))
            if scratch == NULL:
                raise MemoryError
            Py_INCREF(batch)
            scratch[0] = Scratch(<PyObject*>self._chain, <PyObject*>batch, work, max_steps)
        return scratch

    cdef void free_scratch(self, void* scratch) noexcept nogil:
        if scratch != NULL:
            with gil:
                Py_XDECREF((<Scratch*>scratch).batch)
                PyMem_Free(scratch)

    cdef int decode(
        self, const double* log_emit, Py_ssize_t n_steps, int64_t* path, double* score,
        void* scratch,
    ) noexcept nogil:
        cdef const Scratch* own = <const Scratch*>scratch
        if own == NULL or n_steps > own.max_steps:
            return SCRATCH_TOO_SMALL
        if n_steps < 0 or own.chain != <PyObject*>self._chain:
            return BAD_INPUT
        cdef int64_t[2] offsets = [0, n_steps]
        cdef Job* job = own.work.job
        job.observations, job.n_steps, job.offsets = <const char*>log_emit, n_steps, offsets
        job.path, job.log_likelihoods = path, score
        job.stop, job.impossible = RUNNING, False
        (<const KernelTable*>self._kernels).run_tile(own.work, 0, 1)
        if job.stop != RUNNING:
            return BAD_INPUT
        return NO_PATH if job.impossible else 0
