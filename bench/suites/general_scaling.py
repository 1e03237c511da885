"""How `hmmc.hmm` scales with states and features, with a second core, and with sparsity."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from bench.harness import Case
from bench.models import OPERATIONS, Problem, job, one_core, same_answer
from bench.suites.general import MODELS, case
from hmmc import hmm

SIZES_BETWEEN = [
    *[("categorical", n_states, 200_000, 1) for n_states in [2, 3, 5, 10]],
    ("categorical", 45, 50_000, 1),
    ("categorical", 100, 10_000, 1),
    *[(family, 8, 50_000, 1) for family in ["diag", "full"]],
    *[(family, 8, 20_000, 39) for family in ["diag", "full"]],
]


def cases(data: Path) -> Iterator[Case]:
    yield from second_core()
    with one_core():
        yield from band()
        yield from ceiling()
        for family, n_states, n_steps, n_features in SIZES_BETWEEN:
            for layout in ["short", "long"]:
                problem = Problem(family, n_states, n_steps, layout == "short", n_features)
                for operation in OPERATIONS:
                    name = f"{family} N={n_states} D={n_features} {layout}, {operation}"
                    yield case(name, problem, operation)


def second_core() -> Iterator[Case]:
    for family, n_states, n_steps in MODELS:
        problem = Problem(family, n_states, max(4 * n_steps, 40_000), short=True)
        for operation in OPERATIONS:
            entrants = {
                "hmmc, 2 threads": job(hmm, problem, operation, problem.lengths, n_threads=2),
                "hmmc, 1 thread": job(hmm, problem, operation, problem.lengths, n_threads=1),
            }
            name = f"second core, {family} N={n_states}, {operation}"
            yield Case(name, entrants, problem.n_steps, "steps", np.array_equal)


def ceiling() -> Iterator[Case]:
    """The speed-up here is the share of the machine's matrix-multiply rate that a job reaches."""
    for n_states, n_steps in [(45, 50_000), (64, 50_000), (100, 10_000), (256, 5_000)]:
        problem = Problem("categorical", n_states, n_steps, short=True)
        n_moves = n_steps - len(problem.lengths)
        for n_passes, operation in enumerate(["score", "posteriors", "EM"], 1):
            square = np.ones((round((n_passes * n_moves * n_states**2) ** (1 / 3)),) * 2)
            entrants = {
                "hmmc": job(hmm, problem, operation, problem.lengths),
                "as many multiply-adds in BLAS": partial(np.matmul, square, square.copy()),
            }
            yield Case(f"ceiling, N={n_states} short, {operation}", entrants, n_steps, "steps")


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
