# One step of the search. Both kinds write their nodes after the step's own, in order of state, and
# return their number, which is 0 only for a damaged model.


cdef enum:
    MOVES_AT_ONCE = 256


cdef struct Step:
    Node* nodes  # of the step before
    Py_ssize_t n_nodes
    int number  # in the scorer's block
    const uint8_t* allowed  # for each state, or NULL
    bint is_last  # the sentence's last token
    bint is_end  # past it, where the only state is BOUNDARY


cdef inline Py_ssize_t room_for(const Model* model, const Step* step) noexcept nogil:
    """The most nodes and moves that a step writes."""
    return model.n_states * min(step.n_nodes, model.n_states) + step.n_nodes + MOVES_AT_ONCE


cdef inline Py_ssize_t advance(Search* search, const Step* step) noexcept nogil:
    """Without cells the totals are the whole score, and the way back is worked out later."""
    cdef Node* new = step.nodes + step.n_nodes
    if step.is_end:
        new[0] = Node(0, 0, BOUNDARY, BOUNDARY, 0)
        return 1
    if search.slack < INFINITY and has_clear_leader(search, step):
        if take_only_way(search, step, search.scorer.chosen[0]):
            return 1
    cdef float best = add_totals(search, step)
    cdef int i, state, n_new = choose(&search.scorer, search.totals, best - search.scorer.beam)
    for i in range(n_new):
        state = search.scorer.chosen[i]
        new[i] = Node(search.totals[state] - best, 0, state, BOUNDARY, 0)
    return prune(search, new, n_new)


cdef inline bint has_clear_leader(Search* search, const Step* step) noexcept nogil:
    """Whether the rows alone leave one state in `chosen`. This need not wait for the last step."""
    cdef const float* scores = search.scorer.scores[step.number]
    cdef float best = highest(scores, search.scorer.model.width)
    return choose(&search.scorer, scores, best - search.slack) == 1


cdef inline float add_totals(Search* search, const Step* step) noexcept nogil:
    """total(state) = rows(state) + max over nodes of score(node) + transition(node, state)

    Returns the best of them.
    """
    cdef const Model* model = search.scorer.model
    cdef const float* scores = search.scorer.scores[step.number]
    cdef const Node* node = step.nodes
    cdef const float* moves = model.transitions + node.state * model.width
    cdef float* totals = search.totals
    cdef Floats moved, score = floats_repeat(node.score)
    cdef int i, width = model.width
    for i in range(0, width, 4):
        floats_store(totals + i, floats_add(score, floats_load(moves + i)))
    for _ in range(step.n_nodes - 1):
        node += 1
        moves, score = model.transitions + node.state * width, floats_repeat(node.score)
        for i in range(0, width, 4):
            moved = floats_add(score, floats_load(moves + i))
            floats_store(totals + i, floats_max(floats_load(totals + i), moved))
    for i in range(0, width, 4):
        floats_store(totals + i, floats_add(floats_load(totals + i), floats_load(scores + i)))
    if step.allowed or step.is_last:
        for i in range(model.n_states):
            totals[i] = totals[i] if permits(model, step, i) else -INFINITY
    return highest(totals, width)


cdef inline bint permits(const Model* model, const Step* step, int state) noexcept nogil:
    if step.allowed and not step.allowed[state]:
        return False
    return not step.is_last or transition(model, state, BOUNDARY) > -INFINITY


cdef inline Py_ssize_t advance_with_cells(Search* search, const Step* step) noexcept nogil:
    """Each cell costs a lookup, so only the likely moves are scored."""
    cdef Record* record = search.scorer.block[step.number + REACH]
    cdef Choice end = Choice(BOUNDARY, 0)
    cdef const Choice* likely = record.likely
    cdef int n_likely = record.n_likely
    cdef Py_ssize_t i, n_new = 0
    cdef Node* node
    if step.is_end:
        likely, n_likely = &end, 1
    if (n_likely == 1) & (step.n_nodes == 1) and take_only_way(search, step, likely.state):
        return 1
    make_cell_keys(&search.scorer, step.number)
    for i in range(step.n_nodes if step.n_nodes > 1 else 0):
        node = step.nodes + i
        ask_leaving(&search.cells, node.previous, node.state, &node.leaving)
    if n_likely:
        n_new = extend(search, step, likely, NULL, n_likely)
    if n_new or step.is_end:
        return n_new
    # The token has no shortlist, or the scheme or the caller forbids all of it.
    answer(&search.cells)
    n_likely = choose_moves(search, step)
    return extend(search, step, search.likely, search.floors, n_likely)


cdef inline bint take_only_way(Search* search, const Step* step, int state) noexcept nogil:
    """One likely state needs no scores. Parts of speech are often like that."""
    cdef const Model* model = search.scorer.model
    cdef int previous = step.nodes[0].state
    step.nodes[step.n_nodes] = Node(0, 0, state, previous, 0)
    return transition(model, previous, state) > -INFINITY and permits(model, step, state)


cdef inline int choose_moves(Search* search, const Step* step) noexcept nogil:
    """Fill `likely` and `floors` by what the moves score without their cells."""
    cdef const float* scores = search.scorer.scores[step.number]
    cdef float floor, best = add_totals(search, step)
    cdef int i, state, n_likely = choose(&search.scorer, search.totals, best - search.scorer.beam)
    for i in range(n_likely):
        state = search.scorer.chosen[i]
        floor = max(search.totals[state] - search.slack, best - search.scorer.beam, -FLT_MAX)
        search.likely[i], search.floors[i] = Choice(state, scores[state]), floor
    return n_likely


cdef inline Py_ssize_t extend(
    Search* search, const Step* step, const Choice* likely, const float* floors, int n_likely
) noexcept nogil:
    """score(previous, state) = max over nodes in `previous` of score(node) + move(node, state)

    Moves are listed, scored and merged in loops without branches, so that their lookups overlap.
    """
    cdef Node* new = step.nodes + step.n_nodes
    cdef Py_ssize_t n_moves = 0, n_new = 0
    cdef float best = -INFINITY
    cdef bint pairs_differ = (n_likely > 1) | (step.nodes.state != (new - 1).state)
    cdef int i
    for i in range(n_likely):
        search.totals[likely[i].state] = -INFINITY
        if permits(search.scorer.model, step, likely[i].state):
            n_moves += list_moves(
                search.scorer.model, step, likely[i], floors[i] if floors else -FLT_MAX,
                new + n_new + n_moves,
            )
        if n_moves > MOVES_AT_ONCE or i == n_likely - 1:
            score_moves(search, step, new + n_new, n_moves, pairs_differ)
            n_new += merge_moves(search, new + n_new, n_moves, &best)
            n_moves = 0
    return prune(search, new, keep_close(search, new, n_new, best))


cdef inline Py_ssize_t list_moves(
    const Model* model, const Step* step, Choice choice, float floor, Node* moves
) noexcept nogil:
    cdef const Node* nodes = step.nodes
    cdef Py_ssize_t i, n_moves = 0
    cdef float score
    for i in range(step.n_nodes):
        score = nodes[i].score + transition(model, nodes[i].state, choice.state) + choice.score
        moves[n_moves] = Node(score, 0, choice.state, nodes[i].state, <uint32_t>i)
        n_moves += score >= floor
    return n_moves


cdef inline void score_moves(
    Search* search, const Step* step, Node* moves, Py_ssize_t n_moves, bint pairs_differ
) noexcept nogil:
    cdef const Node* node
    cdef Py_ssize_t i
    for i in range(n_moves):
        node = step.nodes + moves[i].back
        ask_triple(&search.cells, node.previous, node.state, moves[i].state, &moves[i].score)
        if pairs_differ:
            ask_pair(&search.cells, node.state, moves[i].state, &moves[i].score)
    answer(&search.cells)
    for i in range(n_moves):
        moves[i].score += step.nodes[moves[i].back].leaving


cdef inline Py_ssize_t merge_moves(
    Search* search, Node* moves, Py_ssize_t n_moves, float* best
) noexcept nogil:
    """Keep the best move into each node, and note in `totals` the best into each state."""
    cdef uint32_t place, last_place = UINT32_MAX
    cdef uint32_t history = 0xFFFF if search.scorer.model.order == 2 else 0
    cdef Py_ssize_t i, winner = 0, n_nodes = 0
    cdef float overall = best[0]
    cdef bint is_new
    for i in range(n_moves):
        place = <uint32_t>moves[i].state << 16 | moves[i].previous & history
        is_new, last_place = place != last_place, place
        search.totals[moves[i].state] = max(search.totals[moves[i].state], moves[i].score)
        overall = max(overall, moves[i].score)
        n_nodes += is_new
        winner = i if is_new | (moves[i].score > moves[n_nodes - 1].score) else n_nodes - 1
        moves[n_nodes - 1] = moves[winner]
    best[0] = overall
    return n_nodes


cdef inline Py_ssize_t keep_close(
    const Search* search, Node* nodes, Py_ssize_t n_nodes, float best
) noexcept nogil:
    """Only a triple can still reorder the nodes of one state, so half the slack is enough."""
    cdef Py_ssize_t i, n_kept = 0
    cdef float floor = best - search.scorer.beam, slack = search.slack / 2
    cdef float score
    for i in range(n_nodes):
        score = nodes[i].score
        nodes[n_kept] = nodes[i]
        nodes[n_kept].score = score - best
        n_kept += score >= max(floor, search.totals[nodes[i].state] - slack)
    return n_kept


cdef inline Py_ssize_t prune(const Search* search, Node* nodes, Py_ssize_t n_nodes) noexcept nogil:
    """Narrow the beam until few enough nodes are left."""
    cdef Py_ssize_t i, n_kept
    cdef float beam = search.scorer.beam
    while n_nodes > search.max_nodes and beam > 0:
        beam, n_kept = max(min(beam * 0.9, 100) - 0.1, 0), 0
        for i in range(n_nodes):
            nodes[n_kept] = nodes[i]
            n_kept += nodes[i].score >= -beam
        n_nodes = n_kept
    return min(n_nodes, search.max_nodes)
