"""Viterbi search within a beam."""

from cpython.exc cimport PyErr_CheckSignals
from libc.float cimport FLT_MAX
from libc.math cimport INFINITY
from libc.stdint cimport UINT32_MAX
from libc.stdlib cimport free, malloc, realloc

from hmmc._native.lanes cimport (
    Floats, floats_add, floats_load, floats_max, floats_repeat, floats_store,
)
from hmmc._native.tagging.atoms cimport are_tokens
from hmmc._native.tagging.cells cimport answer, ask_leaving, ask_pair, ask_triple
from hmmc._native.tagging.scorer cimport (
    Record, choose, close_scorer, highest, make_cell_keys, open_scorer, step_at,
)
from hmmc._native.tagging.tables cimport BOUNDARY, REACH, Model, transition

from hmmc.errors import ModelFileError

include "steps.pxi"

cdef enum:
    WORK_BETWEEN_SIGNALS = 1 << 20
    NODES_KEPT = 1 << 16
    MOST_NODES = 1 << 22


cdef class Workspace:
    """What one thread needs to search. Infinite `slack` and `beam` make the search exact.

    A path may fall `beam` behind the best. With cells, it may fall `slack` behind the best into
    the same state. Without, a state whose rows lead all others by `slack` is taken at once.
    """

    def __cinit__(self, Tables tables not None, float slack, float beam, Py_ssize_t max_nodes):
        if not (slack >= 0 and beam >= 0 and max_nodes > 0):
            raise ValueError("its beam is impossible")
        self.tables, self.search.slack, self.search.max_nodes = tables, slack, max_nodes
        open_scorer(&self.search.scorer, &tables.model, beam)
        self.search.cells.scorer = &self.search.scorer
        self.search.totals = <float*>malloc(tables.model.width * sizeof(float))
        self.search.floors = <float*>malloc(tables.model.width * sizeof(float))
        self.search.likely = <Choice*>malloc(tables.model.width * sizeof(Choice))
        if not (self.search.totals and self.search.floors and self.search.likely):
            raise MemoryError()

    def __dealloc__(self):
        close_scorer(&self.search.scorer)
        free(self.search.nodes)
        free(self.search.starts)
        free(self.search.totals)
        free(self.search.floors)
        free(self.search.likely)

    cdef void release_excess(self) noexcept:
        """Give back what a huge sentence needed."""
        if self.search.node_capacity + self.search.start_capacity > 8 * NODES_KEPT:
            free(self.search.nodes)
            free(self.search.starts)
            self.search.nodes, self.search.node_capacity = NULL, 0
            self.search.starts, self.search.start_capacity = NULL, 0

    cdef tuple checked(self, tokens):
        """The tokens as a tuple, which no other thread can change, or None if one is unfit."""
        if not isinstance(tokens, (list, tuple)):
            return None
        cdef tuple sentence = tuple(tokens)
        return sentence if are_tokens(sentence, self.tables.model.n_fields) else None

    cdef const uint8_t* allowed_states(self, bytes allowed, Py_ssize_t n_tokens) except? NULL:
        if allowed is None:
            return NULL
        if len(allowed) != n_tokens * self.tables.model.n_states:
            raise ValueError("the allowed states have the wrong size")
        return <const uint8_t*><const char*>allowed


cdef int best_path(
    Search* search, PyObject** tokens, Py_ssize_t n_tokens, const uint8_t* allowed, uint16_t* path
) except -1 nogil:
    """`allowed` is NULL or (n_tokens, n_states), and every state in it leads on to the end.

    With no `path`, the nodes of every step are kept for the caller.
    """
    cdef const Model* model = search.scorer.model
    cdef Py_ssize_t position, n_new, origin = 0  # the position of the first step that is kept
    cdef Py_ssize_t* starts
    cdef Step step
    reserve(<void**>&search.starts, &search.start_capacity, n_tokens + 3, sizeof(Py_ssize_t))
    reserve(<void**>&search.nodes, &search.node_capacity, 1, sizeof(Node))
    search.nodes[0] = Node(0, 0, BOUNDARY, BOUNDARY, 0)
    search.starts[0], search.starts[1] = 0, 1
    for position in range(n_tokens + 1):
        starts = search.starts + (position - origin)
        step.number = step_at(&search.scorer, tokens, n_tokens, position)
        step.n_nodes = starts[1] - starts[0]
        reserve(
            <void**>&search.nodes, &search.node_capacity, starts[1] + room_for(model, &step),
            sizeof(Node),
        )
        step.nodes = search.nodes + starts[0]
        step.is_last, step.is_end = position == n_tokens - 1, position == n_tokens
        step.allowed = allowed + position * model.n_states if allowed and not step.is_end else NULL
        n_new = advance_with_cells(search, &step) if model.has_cells else advance(search, &step)
        if not n_new:
            with gil:
                raise ModelFileError("the tagger is damaged: it allows no sequence of tags")
        starts[2] = starts[1] + n_new
        if starts[2] > NODES_KEPT and path and not step.is_end and is_settled(search, starts):
            start_afresh(search, position + 1 - origin, path + origin)
            origin = position + 1
        search.work += 4 + step.n_nodes * model.n_states // 8
        if search.work > WORK_BETWEEN_SIGNALS:
            search.work = 0
            with gil:
                PyErr_CheckSignals()
    if path:
        trace_back(search, n_tokens + 1 - origin, path + origin)
    return 0


cdef inline bint is_settled(const Search* search, const Py_ssize_t* starts) noexcept nogil:
    """One node decides all before it. A beam search that waits too long for that takes its best."""
    return starts[2] - starts[1] == 1 or (starts[2] > MOST_NODES and search.scorer.beam < INFINITY)


cdef void start_afresh(Search* search, Py_ssize_t n_steps, uint16_t* path) noexcept nogil:
    """Write out the path so far and forget its nodes, so that a whole book fits in memory."""
    search.nodes[0] = trace_back(search, n_steps, path)[0]
    path[n_steps - 1] = search.nodes[0].state
    search.starts[1] = 1


cdef inline const Node* trace_back(
    const Search* search, Py_ssize_t n_steps, uint16_t* path
) noexcept nogil:
    """Returns the last step's best node, and writes the states that lead to it."""
    cdef const Model* model = search.scorer.model
    cdef const Node* node = search.nodes + search.starts[n_steps]
    cdef const Node* before
    cdef Py_ssize_t position, n_before
    while node.score < 0:
        node += 1
    cdef const Node* last = node
    for position in range(n_steps - 1, 0, -1):
        before = search.nodes + search.starts[position]
        n_before = search.starts[position + 1] - search.starts[position]
        node = before + (node.back if model.has_cells else best_into(model, before, n_before, node))
        path[position - 1] = node.state
    return last


cdef inline Py_ssize_t best_into(
    const Model* model, const Node* nodes, Py_ssize_t n_nodes, const Node* after
) noexcept nogil:
    cdef Py_ssize_t i, best = 0
    cdef float score, top = -INFINITY
    for i in range(n_nodes):
        score = nodes[i].score + transition(model, nodes[i].state, after.state)
        best = i if score > top else best
        top = max(top, score)
    return best


cdef inline int reserve(
    void** items, Py_ssize_t* capacity, Py_ssize_t needed, size_t item_size
) except -1 nogil:
    if needed <= capacity[0]:
        return 0
    cdef void* moved = realloc(items[0], 2 * needed * item_size)
    if not moved:
        with gil:
            raise MemoryError()
    items[0], capacity[0] = moved, 2 * needed
    return 0
