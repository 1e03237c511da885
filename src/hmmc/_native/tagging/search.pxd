from cpython.object cimport PyObject
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from hmmc._native.tagging.cells cimport Cells
from hmmc._native.tagging.scorer cimport Choice, Scorer
from hmmc._native.tagging.tables cimport Tables


# A state that a token may be in. At order 2, each previous state has a node of its own.
cdef struct Node:
    float score  # of the best path here, relative to the best of the step
    float leaving  # what the cells add to every move from here
    uint16_t state
    uint16_t previous
    uint32_t back  # among the nodes of the step before; only a model with cells keeps it


cdef struct Search:
    Scorer scorer
    Cells cells
    float slack
    Py_ssize_t max_nodes  # that survive a step
    Node* nodes
    Py_ssize_t node_capacity
    Py_ssize_t* starts  # of each step's nodes; step 0 comes before the first token
    Py_ssize_t start_capacity
    # For each state of the step in hand.
    float* totals  # of the best path into it, before any cells
    Choice* likely
    float* floors  # by place in `likely`: a move that scores less is not worth its cells
    Py_ssize_t work  # since the last look for Ctrl-C


cdef class Workspace:
    cdef Search search
    cdef Tables tables
    cdef void release_excess(self) noexcept
    cdef tuple checked(self, tokens)
    cdef const uint8_t* allowed_states(self, bytes allowed, Py_ssize_t n_tokens) except? NULL


cdef int best_path(
    Search* search, PyObject** tokens, Py_ssize_t n_tokens, const uint8_t* allowed, uint16_t* path
) except -1 nogil
