"""Fits a model to a budget: shares rows, and finds how many entries can stay."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from hmmc.errors import InputError
from hmmc.storage import ModelFile

Shrinker = Callable[[float], ModelFile]  # from the share of entries to keep, 0 to 1

_MAX_TRIES = 12
_CLOSE_ENOUGH = 0.98
_MAX_CENTRES = 4096  # more would cost minutes, and gain little
_ROUNDS = 6
_ROWS_PER_CENTRE = 16  # in the sample that places the centres


def largest_within(shrink: Shrinker, max_bytes: int) -> ModelFile:
    best = shrink(0.0)
    low, low_bytes = 0.0, best.n_bytes
    if low_bytes > max_bytes:
        raise InputError(f"this model needs at least {low_bytes:,} bytes, not {max_bytes:,}")
    share, high, high_bytes = 1.0, 1.0, 0
    for attempt in range(_MAX_TRIES):
        file = shrink(share)
        if file.n_bytes <= max_bytes:
            best, low, low_bytes = file, share, file.n_bytes
        else:
            high, high_bytes = share, file.n_bytes
        if low == 1 or low_bytes >= _CLOSE_ENOUGH * max_bytes:
            break
        # Size is close to linear in the share. Every third try halves, in case it is not.
        aim = (max_bytes * (1 + _CLOSE_ENOUGH) / 2 - low_bytes) / (high_bytes - low_bytes)
        share = low + (high - low) * (0.5 if attempt % 3 == 2 else aim)
    return best


def cluster_rows(
    rows: NDArray[np.float32], n_centres: int
) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """Seeded k-means: the centres, and the nearest to each row."""
    n_centres = min(n_centres, _MAX_CENTRES)
    if len(rows) <= n_centres:
        return rows.copy(), np.arange(len(rows))
    sample = rows[np.random.default_rng(0).permutation(len(rows))[: n_centres * _ROWS_PER_CENTRE]]
    centres = np.unique(sample[:n_centres], axis=0)
    for _ in range(_ROUNDS):
        nearest = _nearest(sample, centres)
        sums = np.stack([np.bincount(nearest, column) for column in sample.T], axis=1)
        sizes = np.bincount(nearest)
        centres = (sums[sizes > 0] / sizes[sizes > 0, None]).astype(np.float32)
    return centres, _nearest(rows, centres)


def _nearest(rows: NDArray[np.float32], centres: NDArray[np.float32]) -> NDArray[np.intp]:
    half_norms = np.square(centres).sum(axis=1) / 2
    blocks = np.array_split(rows, len(rows) // 256 + 1)
    return np.concatenate([(block @ centres.T - half_norms).argmax(axis=1) for block in blocks])
