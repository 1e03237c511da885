"""The rest of `hmmc.hmm`, on one core: other families, methods and inputs.

Where no library has the method, the entrant's name says what stands in for it.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from hmmlearn import hmm as hmmlearn
from nltk.tag.hmm import HiddenMarkovModelTrainer

from bench.harness import Case
from bench.models import OPERATIONS, Problem, blank_model, job, new_model, one_core, same_answer
from bench.peers import dynamax_hmm
from bench.suites.general import case
from hmmc import hmm

SYMBOLS = partial(Problem, "categorical", 4)
VECTORS = partial(Problem, "diag", 8)


def cases(data: Path) -> Iterator[Case]:
    with one_core():
        for family in ["poisson", "multinomial"]:
            problem = Problem(family, 8, 20_000, short=True)
            yield from (case(f"{family}, {name}", problem, name) for name in OPERATIONS)
        for new_problem in [SYMBOLS, VECTORS]:
            yield from methods(new_problem)
        yield from training()
        yield from awkward_inputs()
        yield from second_order()


def methods(new_problem: Callable[..., Problem]) -> Iterator[Case]:
    short, long, brief = (
        new_problem(50_000, True),
        new_problem(50_000, False),
        new_problem(1000, False),
    )
    ours, theirs = new_model(hmm, long), new_model(hmmlearn, long, implementation="scaling")
    family, X = long.family, long.observations
    for operation in ["filter", "MAP path"]:
        yield case(f"{family}, {operation}", short, operation)

    entrants = {"hmmc": lambda: ours.sample(1000), "hmmlearn": lambda: theirs.sample(1000)}
    yield Case(f"{family}, sample", entrants, 1000, "steps")

    expected = long.parameters["emissionprob_" if family == "categorical" else "means_"]
    entrants = {
        "hmmc": lambda: ours.predict_next(X),
        "hmmlearn's last posteriors": lambda: (
            theirs.predict_proba(X)[-1] @ theirs.transmat_ @ expected
        ),
    }
    yield Case(f"{family}, predict_next", entrants, len(X), "steps", same_answer)

    entrants = {"hmmc": lambda: ours.stream().extend(X), "dynamax": dynamax_hmm.job(long, "filter")}
    yield Case(f"{family}, stream.extend", entrants, len(X), "steps", same_answer)

    each = brief.observations[:, 0] if family == "categorical" else brief.observations
    entrants = {
        "hmmc": lambda: list(map(ours.stream().update, each)),
        "dynamax": dynamax_hmm.stream(brief),
    }
    yield Case(f"{family}, stream.update", entrants, len(each), "steps", same_answer)


def training() -> Iterator[Case]:
    for problem in [
        SYMBOLS(20_000, False),
        VECTORS(20_000, False),
        Problem("mixture", 5, 5000, False),
    ]:
        settings = {"n_iter": 10, "tol": -np.inf, "random_state": 0}
        ours = blank_model(hmm, problem, **settings)
        theirs = blank_model(hmmlearn, problem, implementation="scaling", **settings)
        X = new_model(hmm, problem).sample(problem.n_steps, random_state=0)[0]
        entrants = {"hmmc": partial(ours.fit, X), "hmmlearn": partial(theirs.fit, X)}
        name = f"{problem.family}, default start and 10 iterations"
        yield Case(name, entrants, len(X), "steps", grade=partial(fit_per_step, X))

    problem = SYMBOLS(100_000, True)
    X, states = new_model(hmm, problem).sample(problem.n_steps, random_state=0)
    pairs = np.split(np.column_stack([X, states]), problem.lengths.cumsum()[:-1])
    labelled = [list(map(tuple, sequence.tolist())) for sequence in pairs]
    entrants = {
        "hmmc": lambda: blank_model(hmm, problem).fit(X, problem.lengths, states),
        "NLTK": lambda: HiddenMarkovModelTrainer().train_supervised(labelled),
    }
    yield Case("categorical, supervised fit", entrants, len(X), "steps")


def fit_per_step(X: np.ndarray, model: Any) -> str:
    return f"{model.score(X) / len(X):.3f} nats a step"


def awkward_inputs() -> Iterator[Case]:
    """Each changes one thing in a plain problem, before its jobs are made."""
    single = VECTORS(50_000, True)
    vars(single)["observations"] = single.observations.astype(np.float32)
    skewed = VECTORS(50_000, True)
    ends = np.random.default_rng(0).lognormal(3, 2, skewed.n_steps).astype(int).cumsum()
    vars(skewed)["lengths"] = np.diff([0, *np.unique(ends[(ends > 0) & (ends < 50_000)]), 50_000])
    ordered = VECTORS(50_000, True)
    moves = np.eye(8) + np.eye(8, k=1)
    ordered.parameters.update(startprob_=np.eye(8)[0], transmat_=moves / moves.sum(1)[:, None])
    for operation in OPERATIONS:
        yield beside_hmmlearn(f"diag, float32, {operation}", single, operation)
        yield beside_hmmlearn(f"diag, lengths from 1 to thousands, {operation}", skewed, operation)
        yield beside_hmmlearn(f"diag, left to right, {operation}", ordered, operation, "log")
    for operation in ["score", "decode"]:
        name = f"categorical, one sequence of 5 M, {operation}"
        yield beside_hmmlearn(name, SYMBOLS(5_000_000, False), operation)


def beside_hmmlearn(name: str, problem: Problem, operation: str, mode: str = "scaling") -> Case:
    entrants = {
        "hmmc": job(hmm, problem, operation, problem.lengths),
        "hmmlearn": job(hmmlearn, problem, operation, problem.lengths, implementation=mode),
    }
    return Case(name, entrants, problem.n_steps, "steps", same_answer)


def second_order() -> Iterator[Case]:
    """hmmlearn gets a state for each pair of states, which is what its users must do."""
    pairs, problem = Problem("categorical", 16, 50_000, True), SYMBOLS(50_000, True)
    transmat = np.random.default_rng(0).dirichlet(np.ones(4), (4, 4))
    problem.parameters.update(transmat_=transmat, first_transmat_=transmat[0])
    pairs.parameters.update(
        startprob_=np.pad(problem.parameters["startprob_"], (0, 12)),
        transmat_=np.einsum("abc,bd->abdc", transmat, np.eye(4)).reshape(16, 16),
        emissionprob_=np.tile(problem.parameters["emissionprob_"], (4, 1)),
    )
    for operation in OPERATIONS:
        entrants = {
            "hmmc": job(hmm, problem, operation, problem.lengths, order=2),
            "hmmlearn on pairs": job(
                hmmlearn, pairs, operation, pairs.lengths, implementation="scaling"
            ),
        }
        agree = same_answer if operation == "score" else None
        yield Case(f"categorical, order 2, {operation}", entrants, pairs.n_steps, "steps", agree)
