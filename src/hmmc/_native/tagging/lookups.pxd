# Finding a row takes three reads, each of which may miss the cache: its pilot, its slot and its
# entries. Lookups therefore wait in a queue, and each kind of read is made for all of them at once.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from hmmc._native.lanes cimport floats_add, floats_load, floats_store
from hmmc._native.table cimport find_pilot, find_slot, prefetch, scramble, slot_value
from hmmc._native.tagging.tables cimport ROW_BITS, Model, add_row


cdef enum:
    QUEUE_LENGTH = 256
    N_SPREAD = 4096


cdef struct Lookup:
    uint64_t key
    const uint64_t* slot
    float* scores
    float weight
    uint32_t row


cdef struct Queue:
    const Model* model
    int length
    Lookup waiting[QUEUE_LENGTH]
    # Long rows belong to common features. The first to claim a place is spread out to every state.
    uint32_t spread_rows[N_SPREAD]
    float* spread  # (N_SPREAD, width), of zeros


cdef inline void enqueue(Queue* queue, uint64_t key, float weight, float* scores) noexcept nogil:
    """Add the key's row to `scores`, at the latest in `flush`."""
    cdef Lookup* lookup = &queue.waiting[queue.length]
    lookup.key, lookup.weight, lookup.scores = key >> ROW_BITS, weight, scores
    prefetch(find_pilot(&queue.model.rows, scramble(lookup.key)))
    queue.length += 1
    if queue.length == QUEUE_LENGTH:
        flush(queue)


cdef inline void flush(Queue* queue) noexcept nogil:
    cdef const Model* model = queue.model
    cdef Lookup* waiting = queue.waiting
    cdef uint8_t sparse[QUEUE_LENGTH]
    cdef uint8_t dense[QUEUE_LENGTH]
    cdef Py_ssize_t i, n_sparse = 0, n_dense = 0, length = queue.length
    cdef uint32_t row
    cdef bint is_spread
    for i in range(length):
        waiting[i].slot = find_slot(&model.rows, waiting[i].key)
        prefetch(waiting[i].slot)
    for i in range(length):
        row = waiting[i].row = slot_value(&model.rows, waiting[i].slot[0], waiting[i].key)
        prefetch(model.entries + row)
        is_spread = queue.spread_rows[row % N_SPREAD] == row
        sparse[n_sparse] = dense[n_dense] = <uint8_t>i
        n_sparse += (row != 0) & (not is_spread)
        n_dense += (row != 0) & is_spread
    for i in range(n_dense):
        add_spread(queue, waiting + dense[i])
    for i in range(n_sparse):
        add_sparse(queue, waiting + sparse[i])
    queue.length = 0


cdef inline void add_spread(const Queue* queue, const Lookup* lookup) noexcept nogil:
    cdef int i, width = queue.model.width
    cdef const float* spread = queue.spread + lookup.row % N_SPREAD * width
    cdef float* scores = lookup.scores
    for i in range(0, width, 4):
        floats_store(scores + i, floats_add(floats_load(scores + i), floats_load(spread + i)))


cdef inline void add_sparse(Queue* queue, const Lookup* lookup) noexcept nogil:
    cdef const Model* model = queue.model
    cdef uint32_t place = lookup.row % N_SPREAD
    cdef Py_ssize_t n_entries = add_row(model, lookup.row, lookup.weight, lookup.scores)
    # Without the weights of a dict's features, sums are exact, and so the same in any order.
    if (4 * n_entries > model.width) & (not queue.spread_rows[place]) & (model.n_fields > 0):
        queue.spread_rows[place] = lookup.row
        add_row(model, lookup.row, 1, queue.spread + place * model.width)
