"""Builds the tables that text models decode with: rows of scores, found through a perfect hash."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmc._native import table
from hmmc.errors import InputError
from hmmc.text.counts import Keys, low_bits

_KEYS_PER_BUCKET = 3
_SLOTS_PER_KEY = (1.03, 1.2, 2.0)  # the later ones are for the rare set of keys that does not fit


def build_table(name: str, keys: Keys, values: NDArray[Any], value_bits: int) -> dict[str, Any]:
    """The arrays of a hash from distinct keys to values. A value of 0 means absent."""
    if int(values.max(initial=0)) >> value_bits or int(keys.max(initial=0)) >> (64 - value_bits):
        raise InputError(f"the model needs more than {1 << value_bits:,} distinct rows, the limit")
    keys, values = keys[values != 0], values[values != 0].astype(np.uint64)
    n_buckets = len(keys) // _KEYS_PER_BUCKET + 1
    buckets = np.empty(len(keys), np.uint32)
    table.buckets_of(keys, n_buckets, buckets)
    order = np.argsort(buckets)
    keys, values = keys[order], values[order]
    sizes = np.bincount(buckets, minlength=n_buckets)
    starts = np.concatenate([[0], np.cumsum(sizes)])
    largest_first = np.argsort(-sizes.astype(np.int16), kind="stable")
    pilots, places = np.zeros(n_buckets, np.uint16), np.empty(len(keys), np.uint32)
    for slots_per_key in _SLOTS_PER_KEY:
        slots = np.zeros(int(len(keys) * slots_per_key) + 1, np.uint64)
        taken = np.zeros(len(slots), np.uint8)
        if table.find_pilots(keys, starts, largest_first, pilots, taken, places):
            slots[places] = keys << np.uint64(value_bits) | values
            return {f"{name}.pilots": pilots, f"{name}.slots": slots}
    raise ValueError("the keys of a hash table must be distinct")


def table_entries(slots: Any, value_bits: int) -> tuple[Keys, NDArray[np.int64]]:
    """The keys of a table, ascending, and their values."""
    entries = np.sort(np.asarray(slots, np.uint64))
    entries = entries[entries != 0]
    return entries >> np.uint64(value_bits), low_bits(entries, value_bits).view(np.int64)


def distinct_rows(rows: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Integer rows stored once each, a row of zeros first, and the number of each given row."""
    # Sorting by a hash brings equal rows together, much sooner than comparing them would.
    multipliers = np.random.default_rng(0).integers(1 << 63, size=rows.shape[1], dtype=np.uint64)
    rows = np.concatenate([np.zeros((1, rows.shape[1]), rows.dtype), rows])
    hashes = np.einsum("ij,j->i", rows, multipliers, dtype=np.uint64, casting="unsafe")
    order = np.argsort(hashes)
    ordered = rows.take(order, axis=0)
    is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    numbers = np.empty(len(rows), np.intp)
    numbers[order] = np.cumsum(is_new) - 1
    return ordered[is_new], numbers[1:]
