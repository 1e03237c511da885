"""The best paths through a lattice, one after another.

After Viterbi's forward maxima, every other path is the best one with some detours, each at a known
loss. Detours wait in a heap, so each further path costs one walk back.
"""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[Any]
Path = NDArray[np.intp]


def best_paths(
    log_start: Scores, log_trans: Scores, log_emit: Scores, log_end: Scores | None = None
) -> Iterator[tuple[float, Path]]:
    """Every possible path of one non-empty sequence with its score, best first.

    The arguments are those of `hmmc.lattice`.
    """
    n_steps, n_states = log_emit.shape
    moves = np.broadcast_to(log_trans, (n_steps, n_states, n_states))
    best = np.empty((n_steps, n_states))
    best[0] = log_start + log_emit[0]
    for step in range(1, n_steps):
        best[step] = (best[step - 1, :, None] + moves[step]).max(axis=0) + log_emit[step]
    finals = best[-1] if log_end is None else best[-1] + log_end

    # Each entry is a path that leaves an earlier one by taking `state` at `step`.
    serial = count()
    heap = [
        (-finals[state], next(serial), n_steps - 1, state, np.zeros(n_steps, np.intp))
        for state in np.flatnonzero(finals > -np.inf)
    ]
    heapq.heapify(heap)
    while heap:
        cost, _, branch, state, parent = heapq.heappop(heap)
        path = parent.copy()
        path[branch] = state
        for step in reversed(range(branch)):
            arrivals = best[step] + moves[step + 1, :, path[step + 1]]
            path[step] = arrivals.argmax()
            for other in np.flatnonzero(arrivals > -np.inf):
                if other != path[step]:
                    loss = arrivals[path[step]] - arrivals[other]
                    heapq.heappush(heap, (cost + loss, next(serial), step, other, path))
        yield float(-cost), path
