"""The best paths through a lattice, one after another.

After Viterbi's forward maxima, every other path is the best one with some detours, each at a known
loss. Detours wait in a heap, so each further path costs one walk back.
"""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc.engine import Chain, GivenScores, Trellis

Scores = NDArray[Any]
Path = NDArray[np.intp]


class Detours(NamedTuple):
    """The ways to leave a path, by taking another state at one step and the best way to it."""

    path: Path
    costs: Scores  # (step - first_step, state): the new path's score, negated
    first_step: int
    order: Path  # flat places in `costs`, cheapest first


def best_paths(
    log_start: Scores, log_trans: Scores, log_emit: Scores, log_end: Scores | None = None
) -> Iterator[tuple[float, Path]]:
    """Every possible path of one non-empty sequence with its score, best first.

    The arguments are those of `hmmc.lattice`.
    """
    n_steps, n_states = log_emit.shape
    moves = np.broadcast_to(log_trans, (n_steps, n_states, n_states))
    best = Trellis(Chain(log_start, log_trans), GivenScores(n_states), log_emit).maxima()
    finals = best[-1] if log_end is None else best[-1] + log_end

    heap: list[tuple[float, int, int, Detours]] = []
    serial = count()

    def offer(detours: Detours, rank: int) -> None:
        if rank < len(detours.order):
            cost = detours.costs.flat[detours.order[rank]]
            heapq.heappush(heap, (cost, next(serial), rank, detours))

    offer(_detours(np.full(n_steps, -1), -finals[None], n_steps - 1), 0)
    while heap:
        cost, _, rank, detours = heapq.heappop(heap)
        row, state = divmod(int(detours.order[rank]), n_states)
        branch, path = detours.first_step + row, detours.path.copy()
        # Before its own detour the parent is the best way to each state on it.
        step = branch
        while step >= 0 and path[step] != state:
            path[step] = state
            state = (best[step - 1] + moves[step, :, state]).argmax()
            step -= 1
        yield float(-cost), path

        steps = np.arange(branch)
        arrivals = best[:branch] + moves[steps + 1, :, path[1 : branch + 1]]
        costs = cost + (arrivals[steps, path[:branch], None] - arrivals)
        costs[steps, path[:branch]] = np.inf
        offer(detours, rank + 1)
        offer(_detours(path, costs, 0), 0)


def _detours(path: Path, costs: Scores, first_step: int) -> Detours:
    possible = np.flatnonzero(costs < np.inf)
    return Detours(path, costs, first_step, possible[costs.flat[possible].argsort(kind="stable")])
