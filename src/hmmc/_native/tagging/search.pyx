"""Viterbi search over the states that each token is likely to take, within a beam."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdlib cimport free, malloc, realloc

from hmmc._native.tagging.atoms cimport is_token
from hmmc._native.tagging.scorer cimport Step, close_scorer, open_scorer, score_step
from hmmc._native.tagging.tables cimport BOUNDARY, Model

from hmmc.errors import ModelFileError

cdef Py_ssize_t WORK_BETWEEN_SIGNALS = 1 << 20


cdef class Workspace:
    """What one thread needs to search. Infinite `margin` and `beam` make the search exact."""

    def __cinit__(self, Tables tables not None, float margin, float beam, Py_ssize_t max_nodes):
        cdef int state
        if not (margin >= 0 and beam >= 0 and max_nodes > 0):
            raise ValueError("its beam is impossible")
        self.tables, self.search.beam, self.search.max_nodes = tables, beam, max_nodes
        open_scorer(&self.search.scorer, &tables.model, margin)
        self.search.all_states = <uint16_t*>malloc(tables.model.n_states * sizeof(uint16_t))
        if not self.search.all_states:
            raise MemoryError()
        for state in range(tables.model.n_states):
            self.search.all_states[state] = state

    def __dealloc__(self):
        close_scorer(&self.search.scorer)
        free(self.search.all_states)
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
    cdef Step step
    reserve(<void**>&search.starts, &search.start_capacity, n_tokens + 3, sizeof(Py_ssize_t))
    reserve(<void**>&search.nodes, &search.node_capacity, 1, sizeof(Node))
    search.nodes[0] = Node(0, BOUNDARY, BOUNDARY, 0)
    search.starts[0], search.starts[1] = 0, 1
    for position in range(n_tokens + 1):
        step = score_step(&search.scorer, tokens, n_tokens, position)
        if position == n_tokens:
            step.likely, step.n_likely = search.all_states + BOUNDARY, 1
            advance(search, position, &step, NULL, False)
        else:
            advance(
                search, position, &step, allowed + position * model.n_states if allowed else NULL,
                position == n_tokens - 1,
            )
    node = search.starts[n_tokens + 1]
    while search.nodes[node].score < 0:
        node += 1
    for position in range(n_tokens - 1, -1, -1):
        node = search.nodes[node].back
        path[position] = search.nodes[node].state
    return 0


cdef inline int advance(
    Search* search, Py_ssize_t position, Step* step, const uint8_t* allowed, bint is_last
) except -1 nogil:
    """Add the nodes of one step."""
    cdef Py_ssize_t node, first = search.starts[position], end = search.starts[position + 1]
    cdef Py_ssize_t n_new
    cdef float best
    if end - first > 1:
        for node in range(first, end):
            search.nodes[node].score += leaving_score(&search.scorer, &search.nodes[node])
    while True:
        reserve(
            <void**>&search.nodes, &search.node_capacity,
            end + step.n_likely * min(end - first, search.scorer.model.n_states), sizeof(Node),
        )
        n_new = extend(search, first, end, step, allowed, is_last, &best)
        if best > -INFINITY:
            break
        # The scheme or the caller forbids every likely state.
        if step.likely == search.all_states + 1 or step.likely == search.all_states:
            with gil:
                raise ModelFileError("the tagger is damaged: it allows no sequence of tags")
        step.likely, step.n_likely = search.all_states + 1, search.scorer.model.n_states - 1
    search.starts[position + 2] = end + prune(search, search.nodes + end, n_new, best)
    search.work += (end - first) * step.n_likely
    if search.work > WORK_BETWEEN_SIGNALS:
        search.work = 0
        with gil:
            PyErr_CheckSignals()
    return 0


cdef inline Py_ssize_t extend(
    Search* search, Py_ssize_t first, Py_ssize_t end, const Step* step, const uint8_t* allowed,
    bint is_last, float* best,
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
    # One way forward needs no scores, and most steps of a part-of-speech tagger are like that.
    cdef bint has_choice = step.n_likely > 1 or end - first > 1
    cdef bint pairs_differ = step.n_likely > 1 or nodes[first].state != nodes[end - 1].state
    for i in range(step.n_likely):
        state = step.likely[i]
        if allowed and not allowed[state]:
            continue
        if is_last and model.transitions[state * model.n_states + BOUNDARY] == -INFINITY:
            continue
        node = first
        while node < end:
            top, back = -INFINITY, node
            while True:
                previous = nodes[node].state
                score = nodes[node].score + model.transitions[previous * model.n_states + state]
                if has_choice and score > -INFINITY:
                    if model.order == 2:
                        score += triple_score(scorer, &nodes[node], state)
                    else:
                        score += pair_score(scorer, previous, state)
                back = node if score > top else back
                top = max(top, score)
                node += 1
                if node == end or (model.order == 2 and nodes[node].state != previous):
                    break
            if pairs_differ and model.order == 2 and top > -INFINITY:
                top += pair_score(scorer, previous, state)
            if state != BOUNDARY:
                top += step.scores[state]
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
