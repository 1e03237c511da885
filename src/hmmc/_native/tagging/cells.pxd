# The cells of a move. They too are looked up in a queue, so that their cache misses overlap.

from libc.stdint cimport int16_t, uint64_t

from hmmc._native.table cimport find_slot, prefetch, slot_value
from hmmc._native.tagging.atoms cimport chain
from hmmc._native.tagging.scorer cimport Scorer
from hmmc._native.tagging.tables cimport (
    AFTER_ONE, AFTER_TWO, CELL_BITS, MAX_TEMPLATES, PAIR, STATE_BITS, TRIPLE, UNITS_PER_NAT,
)


cdef struct Cell:
    uint64_t key
    const uint64_t* slot
    float* score


cdef struct Cells:
    const Scorer* scorer
    Py_ssize_t length
    Cell waiting[3 * MAX_TEMPLATES]


cdef inline void ask_leaving(Cells* cells, int previous, int state, float* score) noexcept nogil:
    """What every move out of a node scores."""
    ask(cells, AFTER_ONE, state, score)
    ask(cells, AFTER_TWO, previous << STATE_BITS | state, score)


cdef inline void ask_pair(Cells* cells, int previous, int state, float* score) noexcept nogil:
    ask(cells, PAIR, previous << STATE_BITS | state, score)


cdef inline void ask_triple(
    Cells* cells, uint64_t earliest, int previous, int state, float* score
) noexcept nogil:
    ask(cells, TRIPLE, (earliest << STATE_BITS | previous) << STATE_BITS | state, score)


cdef inline void ask(Cells* cells, int kind, uint64_t states, float* score) noexcept nogil:
    """Add the cells of one kind to `score`, at the latest in `answer`."""
    cdef const Scorer* scorer = cells.scorer
    cdef int i, n_templates = scorer.model.n_templates[kind]
    if cells.length > 2 * MAX_TEMPLATES:
        answer(cells)
    cdef Cell* cell = cells.waiting + cells.length
    for i in range(n_templates):
        cell[i].key, cell[i].score = chain(scorer.keys[kind][i], states) >> CELL_BITS, score
        cell[i].slot = find_slot(&scorer.model.cells, cell[i].key)
        prefetch(cell[i].slot)
    cells.length += n_templates


cdef inline void answer(Cells* cells) noexcept nogil:
    cdef const Cell* cell = cells.waiting
    cdef int16_t units
    for _ in range(cells.length):
        units = <int16_t>slot_value(&cells.scorer.model.cells, cell.slot[0], cell.key)
        cell.score[0] += <float>units / UNITS_PER_NAT
        cell += 1
    cells.length = 0
