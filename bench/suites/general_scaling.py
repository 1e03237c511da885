"""How `hmmc.hmm` scales with states and features, with a second core, and with sparsity."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.harness import Case
from bench.models import OPERATIONS, Problem, job, one_core, same_answer
from bench.suites.general import MODELS, case
from hmmc import hmm

SIZES_BETWEEN = [
    *[("categorical", n_states, 200_000, 1) for n_states in [2, 3, 5, 10]],
    ("categorical", 45, 50_000, 1),
    ("categorical", 100, 20_000, 1),
    *[(family, 8, 50_000, n) for family in ["diag", "full"] for n in [1, 39]],
]


def cases(data: Path) -> Iterator[Case]:
    yield from second_core()
    with one_core():
        yield from band()
        for family, n_states, n_steps, n_features in SIZES_BETWEEN:
            for layout in ["short", "long"]:
                problem = Problem(family, n_states, n_steps, layout == "short", n_features)
                for operation in OPERATIONS:
                    name = f"{family} N={n_states} D={n_features} {layout}, {operation}"
                    yield case(name, problem, operation)


def second_core() -> Iterator[Case]:
    for family, n_states, n_steps in MODELS:
        problem = Problem(family, n_states, 4 * n_steps, short=True)
        for operation in OPERATIONS:
            entrants = {
                "hmmc, 2 threads": job(hmm, problem, operation, problem.lengths, n_threads=2),
                "hmmc, 1 thread": job(hmm, problem, operation, problem.lengths, n_threads=1),
            }
            name = f"second core, {family} N={n_states}, {operation}"
            yield Case(name, entrants, problem.n_steps, "steps", np.array_equal)


def band() -> Iterator[Case]:
    """The dense model is the same, but for transitions of 1e-30 in place of zeros."""
    for layout in ["short", "long"]:
        banded, dense = (Problem("categorical", 1024, 10_000, layout == "short") for _ in range(2))
        weights = np.triu(np.tril(banded.parameters["transmat_"], 1), -1)
        banded.parameters["transmat_"] = weights / weights.sum(axis=1, keepdims=True)
        dense.parameters["transmat_"] = banded.parameters["transmat_"] + 1e-30
        for operation in OPERATIONS[:3]:
            entrants = {
                "hmmc, band of 3": job(hmm, banded, operation, banded.lengths),
                "hmmc, dense": job(hmm, dense, operation, dense.lengths),
            }
            name = f"band, N=1024 {layout}, {operation}"
            yield Case(
                name, entrants, banded.n_steps, "steps", same_answer if banded.short else None
            )
