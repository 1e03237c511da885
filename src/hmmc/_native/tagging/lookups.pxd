# Finding a row takes three reads, each of which may miss the cache: its pilot, its slot and its
# entries. Lookups therefore wait in a queue, and each kind of read is made for all of them at once.

from libc.stdint cimport uint32_t, uint64_t

from hmmc._native.table cimport find_pilot, find_slot, prefetch, scramble, slot_value
from hmmc._native.tagging.tables cimport ROW_BITS, Model, add_row


cdef enum:
    QUEUE_LENGTH = 256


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
    cdef int i, n_found = 0
    cdef uint32_t row
    for i in range(queue.length):
        waiting[i].slot = find_slot(&model.rows, waiting[i].key)
        prefetch(waiting[i].slot)
    for i in range(queue.length):
        row = slot_value(&model.rows, waiting[i].slot[0], waiting[i].key)
        prefetch(model.entries + row)
        waiting[n_found].scores, waiting[n_found].weight = waiting[i].scores, waiting[i].weight
        waiting[n_found].row = row
        n_found += row != 0
    for i in range(n_found):
        add_row(model, waiting[i].row, waiting[i].weight, waiting[i].scores)
    queue.length = 0
