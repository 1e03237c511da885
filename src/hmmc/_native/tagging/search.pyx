"""Viterbi search over the states that each token is likely to take, within a beam."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdlib cimport free, realloc

from hmmc._native.tagging.atoms cimport is_token
from hmmc._native.tagging.scorer cimport (
    Step, choose_all, close_scorer, make_cell_keys, open_scorer, score_step,
)
from hmmc._native.tagging.tables cimport BOUNDARY, Model, transition

from hmmc.errors import ModelFileError

cdef Py_ssize_t WORK_BETWEEN_SIGNALS = 1 << 20


cdef struct Limits:
    const uint8_t* allowed  # for each state, or NULL
    bint must_end


cdef class Workspace:
    """What one thread needs to search. Infinite `margin` and `beam` make the search exact."""

    def __cinit__(self, Tables tables not None, float margin, float beam, Py_ssize_t max_nodes):
        if not (margin >= 0 and beam >= 0 and max_nodes > 0):
            raise ValueError("its beam is impossible")
        self.tables, self.search.beam, self.search.max_nodes = tables, beam, max_nodes
        open_scorer(&self.search.scorer, &tables.model, margin)

    def __dealloc__(self):
        close_scorer(&self.search.scorer)
        free(self.search.nodes)
        free(self.search.starts)

    cdef tuple checked(self, tokens):
        """The tokens as a tuple, which no other thread can change, or None if one is unfit."""
        if not isinstance(tokens, (list, tuple)):
            return None
        cdef tuple sentence = tuple(tokens)
        for token in sentence:
            if not is_token(<PyObject*>token, self.tables.model.n_fields):
                return None
        return sentence

    cdef const uint8_t* allowed_states(self, bytes allowed, Py_ssize_t n_tokens) except? NULL:
        if allowed is None:
            return NULL
        if len(allowed) != n_tokens * self.tables.model.n_states:
            raise ValueError("the allowed states have the wrong size")
        return <const uint8_t*><const char*>allowed


cdef int best_path(
    Search* search, PyObject** tokens, Py_ssize_t n_tokens, const uint8_t* allowed, uint16_t* path
) except -1 nogil:
    """`allowed` is NULL or (n_tokens, n_states), and every state in it leads on to the end."""
    cdef const Model* model = search.scorer.model
    cdef Py_ssize_t position, node
    cdef Limits limits
    cdef Step step
    reserve(<void**>&search.starts, &search.start_capacity, n_tokens + 3, sizeof(Py_ssize_t))
    reserve(<void**>&search.nodes, &search.node_capacity, 1, sizeof(Node))
    search.nodes[0] = Node(0, BOUNDARY, BOUNDARY, 0)
    search.starts[0], search.starts[1] = 0, 1
    for position in range(n_tokens + 1):
        step = score_step(&search.scorer, tokens, n_tokens, position)
        limits.allowed = NULL
        if allowed and position < n_tokens:
            limits.allowed = allowed + position * model.n_states
        limits.must_end = position == n_tokens - 1
        if not take_only_way(search, search.starts + position, &step, limits):
            advance(search, search.starts + position, &step, limits)
        search.work += 4
        if search.work > WORK_BETWEEN_SIGNALS:
            search.work = 0
            with gil:
                PyErr_CheckSignals()
    node = search.starts[n_tokens + 1]
    while search.nodes[node].score < 0:
        node += 1
    for position in range(n_tokens - 1, -1, -1):
        node = search.nodes[node].back
        path[position] = search.nodes[node].state
    return 0


cdef inline bint permits(const Model* model, Limits limits, int state) noexcept nogil:
    if limits.allowed and not limits.allowed[state]:
        return False
    return not limits.must_end or transition(model, state, BOUNDARY) > -INFINITY


cdef inline bint take_only_way(
    Search* search, Py_ssize_t* starts, const Step* step, Limits limits
) noexcept nogil:
    """One node and one likely state need no scores. Parts of speech are often like that."""
    cdef const Model* model = search.scorer.model
    if (step.n_likely != 1) | (starts[1] - starts[0] != 1) | (starts[1] == search.node_capacity):
        return False
    cdef int state = step.likely[0].state, previous = search.nodes[starts[0]].state
    if transition(model, previous, state) == -INFINITY or not permits(model, limits, state):
        return False
    search.nodes[starts[1]] = Node(0, state, previous, starts[0])
    starts[2] = starts[1] + 1
    return True


cdef inline int advance(
    Search* search, Py_ssize_t* starts, Step* step, Limits limits
) except -1 nogil:
    """From the nodes starts[0]:starts[1], add those up to starts[2]."""
    cdef Py_ssize_t node, n_new, first = starts[0], end = starts[1]
    cdef int n_states = search.scorer.model.n_states
    cdef float best
    make_cell_keys(&search.scorer)
    if end - first > 1:
        for node in range(first, end):
            search.nodes[node].score += leaving_score(&search.scorer, &search.nodes[node])
    while True:
        reserve(
            <void**>&search.nodes, &search.node_capacity,
            end + step.n_likely * min(end - first, n_states), sizeof(Node),
        )
        n_new = extend(search, first, end, step, limits, &best)
        if best > -INFINITY:
            break
        # The scheme or the caller forbids every likely state.
        if step.n_likely == n_states - 1 or (step.n_likely and step.likely[0].state == BOUNDARY):
            with gil:
                raise ModelFileError("the tagger is damaged: it allows no sequence of tags")
        choose_all(&search.scorer, step)
    starts[2] = end + prune(search, search.nodes + end, n_new, best)
    search.work += (end - first) * step.n_likely
    return 0


cdef inline Py_ssize_t extend(
    Search* search, Py_ssize_t first, Py_ssize_t end, const Step* step, Limits limits, float* best
) noexcept nogil:
    """score(previous, state) = max over nodes in `previous` of score(node) + move(node, state)

    Nodes stand in order of state, so those that a new node chooses among are neighbours.
    """
    cdef const Scorer* scorer = &search.scorer
    cdef const Model* model = scorer.model
    cdef const Node* nodes = search.nodes
    cdef Node* new = search.nodes + end
    cdef Py_ssize_t node, back
    cdef int i, state, previous
    cdef float score, top, overall = -INFINITY
    cdef bint keeps_pairs = model.order == 2
    cdef bint pairs_differ = step.n_likely > 1 or nodes[first].state != nodes[end - 1].state
    for i in range(step.n_likely):
        state = step.likely[i].state
        node = first if permits(model, limits, state) else end
        while node < end:
            top, back = -INFINITY, node
            while True:
                previous = nodes[node].state
                score = nodes[node].score + transition(model, previous, state)
                if keeps_pairs and score > -INFINITY:
                    score += triple_score(scorer, &nodes[node], state)
                elif model.n_templates[PAIR] and score > -INFINITY:
                    score += pair_score(scorer, previous, state)
                back = node if score > top else back
                top = max(top, score)
                node += 1
                if node == end or (keeps_pairs and nodes[node].state != previous):
                    break
            if keeps_pairs and pairs_differ and top > -INFINITY:
                top += pair_score(scorer, previous, state)
            top += step.likely[i].score
            new[0] = Node(top, state, nodes[back].state, back)
            new += top > -INFINITY
            overall = max(overall, top)
    best[0] = overall
    return new - (nodes + end)


cdef inline Py_ssize_t prune(
    const Search* search, Node* nodes, Py_ssize_t n_nodes, float best
) noexcept nogil:
    """Keep the nodes within the beam, and narrow it until few enough are left."""
    cdef Py_ssize_t i, n_kept = 0
    cdef float beam = search.beam
    cdef Node node
    while True:
        for i in range(n_nodes):
            node = nodes[i]
            node.score = node.score - best if node.score < best else 0
            nodes[n_kept] = node
            n_kept += node.score >= -beam
        if n_kept <= search.max_nodes or beam == 0:
            return min(n_kept, search.max_nodes)
        n_nodes, n_kept, best = n_kept, 0, 0
        beam = max(min(beam * 0.9, 100) - 0.1, 0)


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
