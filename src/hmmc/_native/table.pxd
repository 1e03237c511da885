# A perfect hash from integer keys to row numbers, in the manner of PTHash: a key's bucket holds
# a pilot, chosen so that no two keys share a slot. A slot is key << value_bits | value.

from libc.stdint cimport uint16_t, uint32_t, uint64_t


cdef extern from * nogil:
    """
    #if defined(__GNUC__)
    #define hmmc_prefetch(address) __builtin_prefetch(address)
    #elif defined(_M_X64)
    #include <xmmintrin.h>
    #define hmmc_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
    #else
    #define hmmc_prefetch(address) ((void)(address))
    #endif
    """
    void prefetch "hmmc_prefetch"(const void* address)


cdef struct Table:
    const uint16_t* pilots
    const uint64_t* slots
    uint64_t n_buckets
    uint64_t n_slots
    uint64_t n_values
    int value_bits


cdef inline int open_table(
    Table* table, const uint16_t[::1] pilots, const uint64_t[::1] slots, int value_bits,
    uint64_t n_values,
) except -1:
    """The caller keeps both arrays alive. Whatever they hold, values stay below n_values."""
    if not (0 < pilots.shape[0] <= slots.shape[0] and slots.shape[0] >> 31 == 0):
        raise ValueError("a hash table has an impossible size")
    if not (0 < value_bits <= 32 and 0 < n_values <= <uint64_t>1 << value_bits):
        raise ValueError("a hash table has an impossible number of rows")
    table.pilots, table.n_buckets = &pilots[0], pilots.shape[0]
    table.slots, table.n_slots = &slots[0], slots.shape[0]
    table.value_bits, table.n_values = value_bits, n_values
    return 0


cdef inline uint64_t scramble(uint64_t key) noexcept nogil:
    key *= 0x9E3779B97F4A7C15ULL
    return (key ^ (key >> 32)) * 0xD6E8FEB86659FD93ULL


cdef inline uint32_t scale(uint64_t hashed, uint64_t n) noexcept nogil:
    """The high bits of a hash, mapped onto range(n) without a division."""
    return <uint32_t>(((hashed >> 32) * n) >> 32)


cdef inline uint32_t place(uint64_t hashed, uint64_t pilot, uint64_t n_slots) noexcept nogil:
    return scale((hashed ^ (pilot * 0x9E3779B97F4A7C15ULL)) * 0xD6E8FEB86659FD93ULL, n_slots)


cdef inline const uint16_t* find_pilot(const Table* table, uint64_t hashed) noexcept nogil:
    return table.pilots + scale(hashed, table.n_buckets)


cdef inline const uint64_t* find_slot(const Table* table, uint64_t key) noexcept nogil:
    """The only slot that can hold the key. It is not read, so that it can be prefetched."""
    cdef uint64_t hashed = scramble(key)
    return table.slots + place(hashed, find_pilot(table, hashed)[0], table.n_slots)


cdef inline uint32_t slot_value(const Table* table, uint64_t slot, uint64_t key) noexcept nogil:
    """The key's value, or 0 if the slot holds another key."""
    cdef uint64_t value = slot ^ (key << table.value_bits)
    return <uint32_t>value & (0U - <uint32_t>(value < table.n_values))


cdef inline uint32_t look_up(const Table* table, uint64_t key) noexcept nogil:
    return slot_value(table, find_slot(table, key)[0], key)
