"""Searches for the pilots of a perfect hash."""

from libc.stdint cimport int64_t, uint8_t

cdef int N_PILOTS = 65536


def buckets_of(const uint64_t[::1] keys, uint64_t n_buckets, uint32_t[::1] buckets):
    cdef Py_ssize_t i
    for i in range(keys.shape[0]):
        buckets[i] = scale(scramble(keys[i]), n_buckets)


def find_pilots(
    const uint64_t[::1] keys, const int64_t[::1] bucket_starts, const int64_t[::1] bucket_order,
    uint16_t[::1] pilots, uint8_t[::1] taken, uint32_t[::1] places,
):
    """Give each key a place, bucket by bucket. The keys are grouped by bucket."""
    cdef int64_t i, bucket, start
    cdef int pilot = 0
    with nogil:
        for i in range(bucket_order.shape[0]):
            bucket = bucket_order[i]
            start = bucket_starts[bucket]
            pilot = 0
            while pilot < N_PILOTS and not claim(
                &keys[start], bucket_starts[bucket + 1] - start, pilot, &taken[0], taken.shape[0],
                &places[start],
            ):
                pilot += 1
            if pilot == N_PILOTS:
                break
            pilots[bucket] = <uint16_t>pilot
    return pilot < N_PILOTS


cdef inline bint claim(
    const uint64_t* keys, int64_t n_keys, int pilot, uint8_t* taken, uint64_t n_slots,
    uint32_t* places,
) noexcept nogil:
    """Take a free slot for every key of a bucket, or for none."""
    cdef int64_t i, j
    for i in range(n_keys):
        places[i] = place(scramble(keys[i]), pilot, n_slots)
        if taken[places[i]]:
            for j in range(i):
                taken[places[j]] = False
            return False
        taken[places[i]] = True
    return True
