"""Shows NumPy what the search sees: its lattice, each state's scores, each template's keys."""

from cpython.object cimport PyObject
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint16_t, uint64_t

from hmmc._native.table cimport Table, look_up, open_table
from hmmc._native.tagging.atoms cimport items_of
from hmmc._native.tagging.cells cimport answer, ask_leaving, ask_pair, ask_triple
from hmmc._native.tagging.scorer cimport Scorer, make_cell_keys, move_window, step_at
from hmmc._native.tagging.search cimport Node, Search, Workspace, best_path
from hmmc._native.tagging.tables cimport (
    BOUNDARY, N_KINDS, REACH, ROW_BITS, Model, Template, key_of, transition,
)

import numpy as np

from hmmc.errors import InputError

cdef Py_ssize_t MAX_LATTICE_CELLS = 1 << 27


def lattice_of(Workspace workspace not None, tokens, bytes allowed, Py_ssize_t max_nodes):
    """The nodes that survive the search, and the scores of all moves between them.

    Returns states (T + 1, K) and moves (T + 1, K, K), padded with BOUNDARY and -inf. The last step
    is the move to the sentence's end, and the first comes from node 0.
    """
    cdef tuple sentence = checked(workspace, tokens)
    cdef Search* search = &workspace.search
    cdef PyObject** items = items_of(<PyObject*>sentence)
    cdef Py_ssize_t position, n_tokens = len(sentence), width = 1
    cdef int step
    search.max_nodes = max(1, max_nodes)
    best_path(search, items, n_tokens, workspace.allowed_states(allowed, n_tokens), NULL)
    for position in range(n_tokens + 1):
        width = max(width, search.starts[position + 2] - search.starts[position + 1])
    if n_tokens * width * width > MAX_LATTICE_CELLS:
        raise InputError(
            f"a sentence of {n_tokens:,} tokens is too long to weigh every tag of; "
            f"split it into sentences of at most {MAX_LATTICE_CELLS // (width * width):,}"
        )
    cdef int32_t[:, ::1] states = np.zeros((n_tokens + 1, width), np.int32)
    cdef double[:, :, ::1] moves = np.full((n_tokens + 1, width, width), -INFINITY)
    for position in range(n_tokens + 1):
        step = step_at(&search.scorer, items, n_tokens, position)
        make_cell_keys(&search.scorer, step)
        fill_step(search, position, step, states[position], moves[position])
    return states.base, moves.base


cdef void fill_step(
    Search* search, Py_ssize_t position, int step, int32_t[::1] states, double[:, ::1] moves,
) noexcept:
    cdef const Scorer* scorer = &search.scorer
    cdef const Model* model = scorer.model
    cdef const Py_ssize_t* starts = search.starts + position
    cdef const Node* before
    cdef const Node* after
    cdef Py_ssize_t i, j
    cdef float of_cells
    for j in range(starts[2] - starts[1]):
        after = &search.nodes[starts[1] + j]
        states[j] = after.state
        for i in range(starts[1] - starts[0]):
            before = &search.nodes[starts[0] + i]
            if model.order == 1 or before.state == after.previous:
                of_cells = 0
                ask_leaving(&search.cells, before.previous, before.state, &of_cells)
                ask_pair(&search.cells, before.state, after.state, &of_cells)
                ask_triple(&search.cells, before.previous, before.state, after.state, &of_cells)
                answer(&search.cells)
                moves[i, j] = (
                    <double>transition(model, before.state, after.state) + of_cells
                    + (rows_score(scorer, step, after.state) if after.state != BOUNDARY else 0)
                )


cdef inline float rows_score(const Scorer* scorer, int step, Py_ssize_t state) noexcept:
    return scorer.scores[step][state] + scorer.block[step + REACH].constant


def scores_of(Workspace workspace not None, tokens):
    """The sum of rows for each token and state, (T, n_states)."""
    cdef tuple sentence = checked(workspace, tokens)
    cdef Py_ssize_t position, state, n_tokens = len(sentence)
    cdef float[:, ::1] scores = np.empty((n_tokens, workspace.tables.model.n_states), np.float32)
    cdef PyObject** items = items_of(<PyObject*>sentence)
    cdef int step
    for position in range(n_tokens):
        step = step_at(&workspace.search.scorer, items, n_tokens, position)
        for state in range(scores.shape[1]):
            scores[position, state] = rows_score(&workspace.search.scorer, step, state)
    return scores.base


def keys_of(Workspace workspace not None, list sentences not None, bint with_end=False):
    """Each template's key at each token and, if asked, each sentence's end: (n_templates, T)."""
    cdef list checked_sentences = [checked(workspace, tokens) for tokens in sentences]
    cdef Py_ssize_t position, column = 0
    cdef Py_ssize_t n_columns = sum(map(len, checked_sentences)) + with_end * len(sentences)
    cdef uint64_t[:, ::1] keys = np.empty((workspace.tables.n_templates, n_columns), np.uint64)
    cdef Scorer* scorer = &workspace.search.scorer
    cdef const Template* template
    cdef tuple sentence
    cdef int kind, i, step
    for sentence in checked_sentences:
        for position in range(len(sentence) + with_end):
            step = step_at(scorer, items_of(<PyObject*>sentence), len(sentence), position)
            move_window(scorer, step)
            for kind in range(N_KINDS):
                for i in range(scorer.model.n_templates[kind]):
                    template = &scorer.model.templates[kind][i]
                    keys[template.number, column] = key_of(template, scorer.window)
            column += 1
    return keys.base


def look_up_all(const uint16_t[::1] pilots, const uint64_t[::1] slots, const uint64_t[::1] keys):
    cdef int32_t[::1] values = np.empty(keys.shape[0], np.int32)
    cdef Py_ssize_t i
    cdef Table table
    open_table(&table, pilots, slots, ROW_BITS, 1 << ROW_BITS)
    for i in range(keys.shape[0]):
        values[i] = look_up(&table, keys[i])
    return values.base


cdef tuple checked(Workspace workspace, tokens):
    cdef tuple sentence = workspace.checked(tokens)
    if sentence is None:
        raise TypeError("the tokens do not fit the model")
    return sentence
